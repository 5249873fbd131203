/* Checkpoints that are damaged, or belong to another case. */
#include "tests/restart/results.h"

#include "runtime/mesh/store.h"

#include <fcntl.h>
#include <kerf/checkpoint.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SAVING "--set checkpoint.every_steps=50 --set time.steps=100"

static void expect_refusal(const char *options, int ranks, const char *message) {
  const char *before = fingerprint("out");
  JOB_RUN(2, KERF_RUN " %s -n %d --restart", options, ranks);
  job_expect_message(message);
  ck_assert_str_eq(fingerprint("out"), before);
}

/* To version1.lua, which has a little of everything. */
static const char *const changes[][2] = {
    {"mesh.box.cells={2,2,1}", "it has a mesh of 12 cells"},
    {"mesh.box.size={20,9,8.000001}", "this one has a mesh of 12 cells"},
    {"mesh.refine=1", "this one has a mesh of 96 cells"},
    {"mesh.unit=m", "it has mesh.unit = 0.01 m, and this one has mesh.unit = 1 m"},
    {"order=1 --set time.scheme=rk4 --set materials[1].conductivity=0", "this one has order = 1"},
    {"time.step=2e-11", "this one has time.step = 2e-11"},
    {"time.step=auto", "it has time.step = 1e-11"},
    {"materials[1].eps_r=2.0000001", "this one has materials[1].eps_r = 2.0000001"},
    {"materials[1].mu_r=1", "it has materials[1].mu_r = 1.5"},
    {"materials[1].conductivity=2e-3", "this one has materials[1].conductivity = 0.002"},
    {"boundaries[4].type=pmc", "boundaries and currents on groups"},
    {"boundaries[1]=nil", "boundaries and currents on groups"},
    {"sources[2].on=xmax", "boundaries and currents on groups"},
    {"sources[1].at={3,4,3}", "this one has sources[1].at = 3 4 3"},
    {"sources[1].direction={1,0,0}", "this one has sources[1].direction = 1 0 0"},
    {"sources[1].amplitude=2", "this one has sources[1].amplitude = 2"},
    {"sources[1].band={3e8,4e9}", "sources[1].band"},
    {"'sources[2].waveform=function(t) return t end'", "sources[2].waveform("},
    {"'sources[2].profile=function(x, y) return y end'", "sources[2].profile at"},
    {"sources[2]=nil", "it has sources[2].type = surface_current"},
    {"'initial=function(x) return x, 0, 0, 0, 0, 0 end'", "this one has initial at"},
    {"initial=nil", "it has initial at"},
    {"monitors[1].at={1,1,1}", "this one has monitors[1].at = 1 1 1"},
    {"monitors[1].name=q", "this one has monitors[1] = probe q"},
    {"monitors[3].every=1e-10", "this one has monitors[3].every = 1e-10"},
    {"monitors[3]=nil", "it has monitors[3] = fields f"},
    {"time.steps=19", "would end at step 19, and its checkpoint is at step 20"},
    /* Each of these three compiles kernels for its own sake. */
    {"flux=centered", "this one has flux = centered"},
    {"precision=f32", "this one has precision = f32"},
    {"time.scheme=rk4", "this one has time.scheme = rk4"}};

START_TEST(a_checkpoint_of_another_case_is_refused) {
  SHELL("cp version1.lua case.lua");
  JOB_RUN(0, KERF_RUN);
  for (int i = 0; i < KERF_COUNT(changes) - (test_is_long() ? 0 : 2); i++)
    expect_refusal(test_format("--set %s", changes[i][0]), test_is_long() || i % 10 == 0 ? 3 : 1,
                   changes[i][1]);
  expect_exact_resumption("", 2);
}
END_TEST

static long size_of(const char *path) {
  struct stat found;
  ck_assert_int_eq(stat(path, &found), 0);
  return found.st_size;
}

static void flip(const char *path, long offset) {
  unsigned char byte = 0;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  const bool read = pread(file, &byte, 1, offset) == 1;
  byte ^= 1 << offset % 8;
  if (!read || pwrite(file, &byte, 1, offset) != 1)
    ck_abort_msg("cannot change byte %ld of %s", offset, path);
  close(file);
}

static void flip_last_byte_of(const char *dataset) {
  const hid_t file = H5Fopen(CHECKPOINT, H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t set = H5Dopen2(file, dataset, H5P_DEFAULT);
  ck_assert_int_ge(set, 0);
  const long end = (long)(H5Dget_offset(set) + H5Dget_storage_size(set));
  H5Dclose(set);
  H5Fclose(file);
  flip(CHECKPOINT, end - 1);
}

static void set_version(int version) {
  const hid_t file = H5Fopen(CHECKPOINT, H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "kerf_checkpoint_version", H5P_DEFAULT);
  ck_assert_int_ge(H5Awrite(attribute, H5T_NATIVE_INT, &version), 0);
  H5Aclose(attribute);
  H5Fclose(file);
}

START_TEST(a_damaged_checkpoint_is_refused_and_the_one_before_resumes) {
  static const char *const datasets[] = {"values", "ids", "checksums", "journal", "identity"};
  static const char *const others[] = {": >", "truncate -s -1", "truncate -s 3000", "echo text >",
                                       "cp mesh.h5"};
  static const char remedy[] = "; remove it to resume from " PREVIOUS ", or start afresh";
  const int ranks = 1 + 2 * _i;
  JOB_RUN(0, "kerf mesh prepare case.lua --parts 2 -o mesh.h5");
  JOB_RUN(0, KERF_RUN " " SAVING " -n 2");
  SHELL("cp " CHECKPOINT " whole.h5");
  for (int i = 0; i < KERF_COUNT(datasets); i++) {
    flip_last_byte_of(datasets[i]);
    expect_refusal(SAVING, ranks, remedy);
    SHELL("cp whole.h5 " CHECKPOINT);
  }
  set_version(3);
  expect_refusal(SAVING, ranks, "is of version 3, and this kerf reads up to version 2");
  for (int i = 0; i < KERF_COUNT(others); i++) {
    SHELL("cp whole.h5 " CHECKPOINT " && %s " CHECKPOINT, others[i]);
    expect_refusal(SAVING, i == 1 ? ranks : 1, remedy);
  }
  SHELL("rm " CHECKPOINT);
  JOB_RUN(0, KERF_RUN " " SAVING " -n %d --restart", ranks);
  ck_assert_int_eq(summary_count("resumed_from_step"), 50);
  solve_expected("", 100);
  expect_same_results(0);
}
END_TEST

/* The library alone, which is quick enough to try every byte. */
enum { CELLS = 3, WIDTH = 4, NUMBERS = 5, JOURNAL = 6, TOTAL = CELLS * WIDTH + NUMBERS + JOURNAL };

static double held[TOTAL];

static void visit(const void *loads, kerf_index cell, double *values) {
  memcpy(loads ? held + WIDTH * cell : values, loads ? values : held + WIDTH * cell,
         WIDTH * sizeof *values);
}

static kerf_status transfer(bool loads, kerf_error *error) {
  static kerf_id ids[CELLS] = {7, 2, 5000000000};
  double *numbers = held + CELLS * WIDTH, *history = numbers + NUMBERS;
  const kerf_mesh mesh = {.cell_count = CELLS, .cell_ids = ids};
  const kerf_named_number named[] = {{"a", numbers},     {"b", numbers + 1}, {"c", numbers + 2},
                                     {"d", numbers + 3}, {"e", numbers + 4}, {0}};
  kerf_checkpoint state = {
      "a case\n", named, NULL, &mesh, WIDTH, visit, .context = loads ? held : NULL};
  KERF_TRY(kerf_journal_open(".", &state.journal, error));
  if (!loads)
    fwrite(history, sizeof *history, JOURNAL, state.journal);
  kerf_status status =
      (loads ? kerf_checkpoint_read : kerf_checkpoint_write)(&state, "small.h5", "none", error);
  if (status == KERF_OK && (fseek(state.journal, 0, SEEK_SET) != 0 ||
                            fread(history, sizeof *history, JOURNAL, state.journal) != JOURNAL))
    status = KERF_FAIL(error, "the journal is short");
  fclose(state.journal);
  return status;
}

/* A byte that nothing uses, such as padding, may change. */
static bool is_refused_or_harmless(long offset) {
  kerf_error error = {""};
  memset(held, 0, sizeof held);
  const kerf_status status = transfer(true, &error);
  for (int i = 0; status == KERF_OK && i < TOTAL; i++)
    if (held[i] != i + 0.1)
      ck_abort_msg("damage at byte %ld changes value %d unnoticed", offset, i);
  if (status != KERF_OK && (status != KERF_BAD_INPUT || !strstr(error.message, "is damaged")))
    ck_abort_msg("damage at byte %ld gives: %s", offset, error.message);
  return status != KERF_OK;
}

START_TEST(damage_to_any_byte_is_refused_or_harmless_and_prints_nothing) {
  kerf_error error;
  for (int i = 0; i < TOTAL; i++)
    held[i] = i + 0.1;
  ASSERT_OK(transfer(false, &error));
  ck_assert(!is_refused_or_harmless(-1));
  const int log = open("said", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), shown = dup(STDERR_FILENO);
  dup2(log, STDERR_FILENO);
  size_t refused = 0;
  for (long offset = size_of("small.h5"); offset-- > 0;) {
    flip("small.h5", offset);
    refused += is_refused_or_harmless(offset);
    flip("small.h5", offset);
  }
  ck_assert_uint_gt(refused, sizeof held);
  for (long size = size_of("small.h5") - 1; size >= 0; size -= test_is_long() ? 1 : 13)
    ck_assert(truncate("small.h5", size) == 0 && is_refused_or_harmless(size));
  dup2(shown, STDERR_FILENO);
  ck_assert_str_eq(test_read("said"), "");
}
END_TEST

/* A flip in HDF5's own structures leaves the library in states that its shutdown must survive. */
START_TEST(damage_anywhere_ends_a_job_in_order) {
  JOB_RUN(0, KERF_RUN " " SAVING " -n 2");
  solve_expected("", 100);
  SHELL("cp -a out whole");
  const long size = size_of(CHECKPOINT);
  for (long offset = 9; offset < size; offset += 1 + (test_is_long() ? offset / 25 : 6 * offset)) {
    flip(CHECKPOINT, offset);
    const char *before = fingerprint("out");
    job_start(KERF_RUN " " SAVING " -n 2 --restart");
    const int status = job_wait();
    if (status == 0) {
      expect_same_results(0);
    } else {
      job_expect_message("is damaged");
      ck_assert_int_eq(status, 2);
      ck_assert_str_eq(fingerprint("out"), before);
    }
    SHELL("rm -r out && cp -a whole out");
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("refused checkpoints");
  TCase *tests = test_case(suite, "refusals");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  tcase_add_test(tests, a_checkpoint_of_another_case_is_refused);
  TEST_ADD_SAMPLE(tests, a_damaged_checkpoint_is_refused_and_the_one_before_resumes, 2, 0);
  tcase_add_test(tests, damage_to_any_byte_is_refused_or_harmless_and_prints_nothing);
  tcase_add_test(tests, damage_anywhere_ends_a_job_in_order);
  return suite;
}
