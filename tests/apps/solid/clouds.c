#include "tests/apps/solid/clouds.h"

#include <kerf/text.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static kerf_pool kept;

const char *variant(const char *example, const char *lines) {
  return test_write(
      "case.lua",
      test_format("local case = (function()\n%s\nend)()\n"
                  "case.monitors[#case.monitors] = { type = 'fields', name = 'points' }\n"
                  "%s\nreturn case\n",
                  test_read(example), lines));
}

void solve(const char *file, const char *words) {
  assert_kerf(0, "run", file, settings(words));
}

static long attribute(const char *text, const char *name) {
  const char *found = strstr(text, test_format("%s=\"", name));
  ck_assert_msg(found, "no %s", name);
  return strtol(strchr(found, '"') + 1, NULL, 10);
}

/* Arrays are appended raw after an underscore, each behind its size in 8 bytes. */
static void read_field(const char *text, const char *name, int components, size_t member,
                       point *points) {
  const char *header = strstr(text, test_format("Name=\"%s\"", name));
  ck_assert_msg(header, "no field %s", name);
  const char *values = strchr(strstr(text, "<AppendedData"), '_') + 9 + attribute(header, "offset");
  const size_t size = components * sizeof(double);
  for (long i = 0, count = attribute(text, "NumberOfPoints"); i < count; i++)
    memcpy((char *)&points[i] + member, values + i * size, size);
}

static int by_id(const void *a, const void *b) {
  return (int)(((const point *)a)->id - ((const point *)b)->id);
}

static kerf_status take_points(cloud *made, int count, kerf_error *error) {
  KERF_TAKE(&kept, made->points, count, error);
  return KERF_OK;
}

cloud read_points(const char *extra) {
  const int ranks = (int)number("ranks"), total = (int)number("totals.points");
  cloud made = {.fewest = total};
  kerf_error error;
  ASSERT_OK(take_points(&made, total, &error));
  for (int rank = 0; rank < ranks; rank++) {
    const char *name = ranks == 1 ? "out/points.vtu" : test_format("out/points.%d.vtu", rank);
    kerf_text file = {0};
    ASSERT_OK(kerf_file_read(test_path(name), &file, &error));
    const char *text = file.data;
    const int count = (int)attribute(text, "NumberOfPoints");
    point *own = made.points + made.count;
    ck_assert_int_le(made.count += count, total);
    made.fewest = count < made.fewest ? count : made.fewest;
    made.most = count > made.most ? count : made.most;
    read_field(text, "id", 1, offsetof(point, id), own);
    read_field(text, "initial_volume", 1, offsetof(point, volume), own);
    read_field(text, "initial_position", 3, offsetof(point, origin), own);
    read_field(text, "Points", 3, offsetof(point, place), own);
    read_field(text, "stress", 6, offsetof(point, stress), own);
    if (extra)
      read_field(text, extra, 1, offsetof(point, extra), own);
    kerf_text_release(&file);
  }
  ck_assert_int_eq(made.count, total);
  qsort(made.points, made.count, sizeof *made.points, by_id);
  return made;
}

/* Unlike fmax, it keeps what is not a number. */
static void raise_to(double *largest, double value) {
  *largest = isnan(*largest) || fabs(value) <= *largest ? *largest : fabs(value);
}

void assert_same_points(cloud first, cloud second, double tolerance) {
  double shift = 0, stress = 0, shift_error = 0, stress_error = 0;
  ck_assert_int_eq(first.count, second.count);
  for (int i = 0; i < first.count; i++) {
    const point *a = &first.points[i], *b = &second.points[i];
    ck_assert(a->id == b->id && a->volume == b->volume);
    for (int k = 0; k < 6; k++) {
      ck_assert(a->origin[k % 3] == b->origin[k % 3]);
      raise_to(&shift, a->place[k % 3] - a->origin[k % 3]);
      raise_to(&shift_error, a->place[k % 3] - b->place[k % 3]);
      raise_to(&stress, a->stress[k]);
      raise_to(&stress_error, a->stress[k] - b->stress[k]);
    }
  }
  printf("places differ by %.2g, and stresses by %.2g\n", shift_error / shift,
         stress_error / stress);
  ck_assert_double_le(shift_error, tolerance * shift);
  ck_assert_double_le(stress_error, tolerance * stress);
}
