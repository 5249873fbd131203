/* The CSV files of points and far fields. Each row starts with what sets its solve apart. */
#include "apps/helmholtz/results.h"

#include <stdio.h>
#include <string.h>

enum { COLUMN_LIMIT = 10 };

/* Returns how many columns it has filled. */
static int start_row(const helmholtz_run *run, int solve, double row[COLUMN_LIMIT]) {
  const helmholtz_setting setting = helmholtz_setting_of(run->model, solve);
  row[0] = setting.frequency;
  row[1] = setting.wavelength * run->model->mesh->unit;
  row[2] = setting.angle;
  if (run->spec->swept < 0)
    return 3;
  row[3] = creal(run->spec->materials[run->spec->swept].eps_r[setting.step]);
  row[4] = cimag(run->spec->materials[run->spec->swept].eps_r[setting.step]);
  return 5;
}

static kerf_status write_solve(const helmholtz_run *run, int monitor, int solve, kerf_csv *csv,
                               kerf_error *error) {
  const helmholtz_monitor *spec = &run->spec->monitors[monitor];
  const helmholtz_reading *reading = &run->readings[monitor];
  double row[COLUMN_LIMIT], *rest = row + start_row(run, solve, row);
  for (int i = 0; i < spec->count; i++) {
    const size_t at = (size_t)solve * spec->count + i;
    if (spec->type == HELMHOLTZ_POINTS) {
      const double own[] = {spec->points[i].at[0], spec->points[i].at[1],
                            creal(reading->values[at]), cimag(reading->values[at])};
      memcpy(rest, own, sizeof own);
    } else {
      const helmholtz_widths *total = &reading->totals[solve];
      const double own[] = {spec->phi[i], reading->widths[at], total->scattering, total->absorption,
                            total->scattering + total->absorption};
      memcpy(rest, own, sizeof own);
    }
    KERF_TRY(kerf_csv_row(csv, row, error));
  }
  return KERF_OK;
}

kerf_status helmholtz_table_write(helmholtz_run *run, int monitor, kerf_error *error) {
  const helmholtz_monitor *spec = &run->spec->monitors[monitor];
  const char *name = NULL;
  case_phrase heading;
  kerf_csv csv = {0};
  snprintf(heading.text, sizeof heading.text, "frequency_hz,wavelength_m,angle_deg,%s%s",
           run->spec->swept < 0 ? "" : "eps_r_re,eps_r_im,",
           spec->type == HELMHOLTZ_FAR_FIELD
               ? "phi_deg,width_m,scattering_m,absorption_m,extinction_m"
           : run->spec->is_hz ? "x,y,Hz_re,Hz_im"
                              : "x,y,Ez_re,Ez_im");
  KERF_FORMAT(&run->context.pool, name, error, "%s.csv", spec->name);
  kerf_status status = record_open_table(&run->record, name, heading.text, &csv, error);
  for (int solve = 0; solve < run->solved && status == KERF_OK; solve++)
    status = write_solve(run, monitor, solve, &csv, error);
  KERF_TRY(record_close_table(&csv, status, error));
  run->readings[monitor].file = name;
  return KERF_OK;
}
