/* Stacks of vectors, in files as NumPy and HDF5 lay them out. */
#include "tests/support/support.h"

#include <kerf/stack.h>

static kerf_pool pool;
static kerf_error error;

static const char *write_npy(int version, const char *header, const void *numbers, size_t bytes) {
  unsigned char file[512] = {0x93, 'N', 'U', 'M', 'P', 'Y', version, 0, strlen(header)};
  const size_t start = (version == 1 ? 10 : 12) + strlen(header);
  memcpy(file + start - strlen(header), header, strlen(header) + 1);
  memcpy(file + start, numbers, bytes);
  ASSERT_OK(kerf_file_write(test_path("a.npy"), file, start + bytes, &error));
  return test_path("a.npy");
}

static void assert_rows(const char *path, const char *dataset, int count, const double *expected) {
  kerf_stack stack;
  double values[8];
  ASSERT_OK(kerf_stack_open(&pool, path, dataset, &stack, &error));
  ck_assert(stack.count == count && stack.count * stack.length == 8);
  for (int i = 0; i < count; i++)
    ASSERT_OK(kerf_stack_read(&stack, i, values + i * stack.length, &error));
  ck_assert_mem_eq(values, expected, sizeof values);
  kerf_pool_release(&pool);
}

static const double numbers[8] = {0, 1, 2, 3, 4, 5, 6, -7};

#define HEADER(type, order, shape)                                                                 \
  "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }\n"

START_TEST(every_usual_array_is_read) {
  assert_rows(write_npy(1, HEADER("<f8", "False", "(2, 4)"), numbers, 64), NULL, 2, numbers);
  assert_rows(write_npy(2, HEADER("<f8", "False", "(8,)"), numbers, 64), NULL, 1, numbers);
  assert_rows(
      write_npy(3, HEADER("<f4", "True", "(2, 2, 2)"), (float[]){0, 4, 2, 6, 1, 5, 3, -7}, 32),
      NULL, 2, numbers);
  assert_rows(write_npy(1, HEADER(">i2", "False", "(4L, 2L)"),
                        (signed char[]){0, 0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, -1, -7}, 16),
              NULL, 4, numbers);
}

START_TEST(what_is_written_is_read) {
  const char *path = test_path("a"), *dataset = _i ? "u" : NULL;
  int64_t offset = 0;
  ASSERT_OK(kerf_stack_reserve(path, dataset, 2, 4, &offset, &error));
  ASSERT_OK(kerf_stack_write(path, offset + 32, numbers + 4, 4, &error));
  ASSERT_OK(kerf_stack_write(path, offset, numbers, 4, &error));
  assert_rows(path, NULL, 2, numbers);
  ck_assert_int_eq(kerf_stack_write("/dev/full", 0, numbers, 4, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "No space left");
}

static void assert_refused(const char *path, const char *dataset, const char *message) {
  kerf_stack stack;
  ck_assert_int_eq(kerf_stack_open(&pool, path, dataset, &stack, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, message);
  kerf_pool_release(&pool);
}

START_TEST(anything_else_is_refused) {
  int64_t offset = 0;
  assert_refused(write_npy(1, HEADER("<f8", "False", "(2, 4)"), numbers, 63), NULL, "is cut short");
  assert_refused(write_npy(1, HEADER("<f8", "False", "(4294967296, 4294967296)"), numbers, 8), NULL,
                 "is cut short");
  assert_refused(write_npy(1, HEADER("<c16", "False", "(2, 2)"), numbers, 64), NULL,
                 "real numbers");
  assert_refused(write_npy(1, HEADER("|O", "False", "(2,)"), numbers, 64), NULL, "real numbers");
  assert_refused(write_npy(1, HEADER("<f8", "False", "(0, 4)"), numbers, 0), NULL, "an empty one");
  assert_refused(write_npy(1, HEADER("<f8", "False", "()"), numbers, 8), NULL, "no array");
  assert_refused(write_npy(1, "{'shape': (2, ", numbers, 0), NULL, "damaged header");
  assert_refused(write_npy(4, "", numbers, 0), NULL, "version 4");
  assert_refused(test_write("a.csv", "1,2\n"), NULL, "neither a .npy file nor");
  assert_refused(test_path(""), NULL, "Is a directory");
  ASSERT_OK(kerf_stack_reserve(test_path("a.h5"), "u", 1, 1, &offset, &error));
  ASSERT_OK(kerf_stack_reserve(test_path("a.h5"), "v", 1, 1, &offset, &error));
  assert_refused(test_path("a.h5"), NULL, "so name it; it has u, v");
  assert_refused(test_path("a.h5"), "w", "has no dataset \"w\"; it has u, v");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Stacks of vectors");
  TCase *tests = test_case(suite, "stack");
  tcase_add_test(tests, every_usual_array_is_read);
  tcase_add_loop_test(tests, what_is_written_is_read, 0, 2);
  tcase_add_test(tests, anything_else_is_refused);
  return suite;
}
