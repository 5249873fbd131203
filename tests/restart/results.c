#include "tests/restart/results.h"

#include "runtime/mesh/store.h"

#include <math.h>
#include <stdlib.h>

enum { CELL_LIMIT = 4096 };

static kerf_pool copies;

long step_of(const char *checkpoint) {
  if (access(checkpoint, F_OK) != 0)
    return -1;
  double step = -1;
  const hid_t properties = store_access(), file = H5Fopen(checkpoint, H5F_ACC_RDONLY, properties);
  const hid_t attribute = H5Aopen(file, "steps", H5P_DEFAULT);
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &step) < 0)
    ck_abort_msg("%s is not whole", checkpoint);
  H5Aclose(attribute);
  H5Fclose(file);
  H5Pclose(properties);
  return (long)step;
}

void await_checkpoint(long step) {
  while (step_of(CHECKPOINT) <= step)
    job_poll();
}

const char *summary_text(const char *key) {
  return test_json_text(test_read("out/summary.json"), key);
}

long summary_count(const char *key) {
  return (long)test_json_number(test_read("out/summary.json"), key);
}

const char *fingerprint(const char *folder) {
  const char *output = NULL;
  ck_assert_int_eq(test_shell(&output, "cd %s && cksum $(ls -A) | cksum", folder), 0);
  return output;
}

static double peak_of(const double *values, int count) {
  double peak = 0;
  for (int i = 0; i < count; i++)
    peak = fmax(peak, fabs(values[i]));
  return peak;
}

static void expect_close(const char *what, const double *found, const double *expected, int count,
                         double margin) {
  for (int i = 0; i < count; i++)
    if (!(fabs(found[i] - expected[i]) <= margin))
      ck_abort_msg("%s, entry %d: %.17g, not %.17g", what, i, found[i], expected[i]);
}

void expect_same_column(const char *table, const char *name, double tolerance) {
  const test_series found = test_csv_column(test_format("out/%s", table), name),
                    expected = test_csv_column(test_format("expected/%s", table), name);
  const double peak = peak_of(expected.values, expected.count);
  ck_assert_msg(found.count == expected.count, "%s has %d rows, not %d", table, found.count,
                expected.count);
  ck_assert_msg(peak > 0, "%s of %s is empty, and so shows nothing", name, table);
  expect_close(test_format("%s of %s", name, table), found.values, expected.values, found.count,
               tolerance * peak);
}

void expect_same_tables(double tolerance) {
  static const char *const fields[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"}, *const energies[] = {
                                                                                "energy_j",
                                                                                "electric_j",
                                                                                "magnetic_j"};
  /* Each rank count adds the cells' energies in its own order: some tens of roundings. */
  const double rounding = strcmp(summary_text("case.precision"), "f32") == 0 ? 2e-6 : 1e-14;
  ck_assert_str_eq(summary_text("status"), "done");
  expect_same_column("p.csv", "time_s", 0);
  for (int i = 0; i < KERF_COUNT(fields); i++)
    expect_same_column("p.csv", fields[i], tolerance);
  expect_same_column("energy.csv", "time_s", 0);
  for (int i = 0; i < KERF_COUNT(energies); i++)
    expect_same_column("energy.csv", energies[i], tolerance + rounding);
  if (tolerance > 0)
    return;
  SHELL("cmp out/p.csv expected/p.csv && cmp out/modes.csv expected/modes.csv");
  ck_assert_str_eq(summary_text("results.modes"),
                   test_json_text(test_read("expected/summary.json"), "results.modes"));
}

/* The cells of all pieces of a frame. Each has `width` values of Points, E and H. */
typedef struct {
  const double *arrays[3];
} cell;

typedef struct {
  int count, width;
  double peaks[3];
  cell cells[CELL_LIMIT];
} frame;

/* The value of the next attribute with this start, or NULL. Moves *cursor past the start. */
static const char *next_value(const char **cursor, const char *start) {
  const char *found = strstr(*cursor, start);
  if (!found)
    return NULL;
  *cursor = found + strlen(start);
  return test_format("%.*s", (int)strcspn(*cursor, "\""), *cursor);
}

static long number_after(const char *text, const char *start) {
  const char *value = next_value(&text, start);
  ck_assert_ptr_nonnull(value);
  return strtol(value, NULL, 10);
}

static void read_piece(const char *path, frame *whole) {
  static const char *const names[] = {"Name=\"Points\"", "Name=\"E\"", "Name=\"H\""};
  kerf_text bytes = {0};
  kerf_error error;
  ASSERT_OK(kerf_file_read(path, &bytes, &error));
  const char *text = kerf_text_string(&bytes), *data = strstr(text, "\n_");
  const int cells = (int)number_after(text, "NumberOfCells=\"");
  const int values = 3 * (int)number_after(text, "NumberOfPoints=\"");
  ck_assert(data && whole->count + cells <= CELL_LIMIT);
  whole->width = cells ? values / cells : whole->width;
  for (int a = 0; a < 3; a++) {
    const char *start = data + 2 + number_after(strstr(text, names[a]), "offset=\"") + 8;
    double *array = kerf_pool_take(&copies, values, sizeof *array, &error);
    ck_assert_msg(start + values * sizeof *array < text + bytes.length, "%s is cut short", path);
    memcpy(array, start, values * sizeof *array);
    whole->peaks[a] = fmax(whole->peaks[a], peak_of(array, values));
    for (int i = 0; i < cells; i++)
      whole->cells[whole->count + i].arrays[a] = array + i * whole->width;
  }
  whole->count += cells;
  kerf_text_release(&bytes);
}

static int by_corners(const void *left, const void *right) {
  const double *a = ((const cell *)left)->arrays[0], *b = ((const cell *)right)->arrays[0];
  for (int i = 0; i < 4 * 3; i++)
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
  return 0;
}

/* Gives the number of its files. */
static int read_frame(const char *folder, const char *name, frame *whole) {
  const char *path = test_format("%s/%s", folder, name), *list = "";
  int files = 1;
  memset(whole, 0, sizeof *whole);
  if (strstr(name, ".pvtu"))
    list = test_read(path);
  else
    read_piece(path, whole);
  for (const char *piece; (piece = next_value(&list, "Source=\"")); files++)
    read_piece(test_format("%s/%s", folder, piece), whole);
  qsort(whole->cells, whole->count, sizeof *whole->cells, by_corners);
  return files;
}

static int expect_same_frame(const char *name, const char *expected_name, double tolerance) {
  static frame found, expected;
  const int files = read_frame("out", name, &found);
  read_frame("expected", expected_name, &expected);
  ck_assert(found.count > 0 && found.count == expected.count && found.width == expected.width);
  for (int i = 0; i < found.count; i++)
    for (int a = 0; a < 3; a++)
      expect_close(name, found.cells[i].arrays[a], expected.cells[i].arrays[a], found.width,
                   a ? tolerance * expected.peaks[a] : 0);
  kerf_pool_release(&copies);
  return files;
}

void expect_same_results(double tolerance) {
  const char *found = test_read("out/f.pvd"), *expected = test_read("expected/f.pvd");
  int files = 0;
  expect_same_tables(tolerance);
  for (const char *time; (time = next_value(&expected, "timestep=\""));) {
    ck_assert_pstr_eq(next_value(&found, "timestep=\""), time);
    files += expect_same_frame(next_value(&found, "file=\""), next_value(&expected, "file=\""),
                               tolerance);
  }
  ck_assert_ptr_null(next_value(&found, "timestep=\""));
  ck_assert_int_gt(files, 1);
  ck_assert_int_eq(test_count_files("out", "f_*"), files);
  SHELL("! ls -A out | grep -vxE 'f_.*|f.pvd|(p|modes|energy).csv|summary.json|report.html|"
        "checkpoint(.previous)?.h5|.kerf-files'");
}

void solve_expected(const char *options, long steps) {
  JOB_RUN(0, KERF_RUN " %s --set time.steps=%ld --set checkpoint={} -o expected", options, steps);
}

void expect_exact_resumption(const char *options, int ranks) {
  const long step = step_of(CHECKPOINT), steps = step + 101;
  ck_assert_int_ge(step, 0);
  JOB_RUN(0, KERF_RUN " %s --set time.steps=%ld -n %d --restart", options, steps, ranks);
  ck_assert_int_eq(summary_count("resumed_from_step"), step);
  ck_assert_int_eq(summary_count("ranks"), ranks);
  solve_expected(options, steps);
  expect_same_results(0);
}
