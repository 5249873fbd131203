#include <kerf/csv.h>

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static kerf_status report_failure(const kerf_csv *csv, kerf_error *error) {
  return KERF_FAIL(error, "cannot write %s: %s", csv->path, strerror(errno));
}

kerf_status kerf_csv_open(kerf_csv *csv, const char *path, const char *heading, kerf_error *error) {
  *csv = (kerf_csv){.file = fopen(path, "we"), .path = path, .columns = 1};
  for (const char *letter = heading; *letter; letter++)
    csv->columns += *letter == ',';
  if (!csv->file || fprintf(csv->file, "%s\n", heading) < 0)
    return report_failure(csv, error);
  return KERF_OK;
}

kerf_status kerf_csv_row(kerf_csv *csv, const double *values, kerf_error *error) {
  for (int column = 0; column < csv->columns; column++) {
    const double value = isnan(values[column]) ? NAN : values[column]; /* never "-nan" */
    if (fprintf(csv->file, "%.17g%c", value, column + 1 < csv->columns ? ',' : '\n') < 0)
      return report_failure(csv, error);
  }
  return KERF_OK;
}

kerf_status kerf_csv_flush(kerf_csv *csv, kerf_error *error) {
  return csv->file && fflush(csv->file) != 0 ? report_failure(csv, error) : KERF_OK;
}

kerf_status kerf_csv_close(kerf_csv *csv, kerf_error *error) {
  const bool failed = csv->file && fclose(csv->file) != 0;
  csv->file = NULL;
  return failed ? report_failure(csv, error) : KERF_OK;
}
