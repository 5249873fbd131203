/* The tables and frames of the Fourier monitors. docs/results.md describes them. */
#include "apps/maxwell/results/spectra.h"

#include <string.h>

#define SPECTRUM "frequency_hz,wavelength_m,"
#define FAR_FIELD ",e_theta_re,e_theta_im,e_phi_re,e_phi_im"
#define ANTENNA(watts)                                                                             \
  "phi_deg,directivity_dbi,gain_dbi,realized_gain_dbi" FAR_FIELD                                   \
  ",radiation_efficiency,total_efficiency,accepted_" watts ",radiated_" watts                      \
  ",input_resistance_ohm,input_reactance_ohm"

const char *maxwell_spectrum_heading(const maxwell_results *results,
                                     const maxwell_monitor *monitor) {
  const bool flat = maxwell_results_are_plane(results);
  switch (monitor->type) {
  case MAXWELL_FAR_FIELD:
    if (results->port >= 0)
      return flat ? "frequency_hz," ANTENNA("w_per_m") : "frequency_hz,theta_deg," ANTENNA("w");
    if (results->model->incidence.source < 0)
      return flat ? "frequency_hz,phi_deg,directivity_dbi" FAR_FIELD
                  : "frequency_hz,theta_deg,phi_deg,directivity_dbi" FAR_FIELD;
    return flat ? "frequency_hz,phi_deg,width_m" FAR_FIELD
                : "frequency_hz,theta_deg,phi_deg,rcs_m2" FAR_FIELD;
  case MAXWELL_CROSS_SECTIONS:
    return flat ? SPECTRUM "scattering_m,absorption_m,extinction_m"
                : SPECTRUM "scattering_m2,absorption_m2,extinction_m2";
  case MAXWELL_POWER:
    return flat ? SPECTRUM "power_w_per_m" : SPECTRUM "power_w";
  case MAXWELL_REFLECTANCE:
    return SPECTRUM "reflectance";
  case MAXWELL_TRANSMITTANCE:
    return SPECTRUM "transmittance";
  default:
    return SPECTRUM "Ex_re,Ex_im,Ey_re,Ey_im,Ez_re,Ez_im,Hx_re,Hx_im,Hy_re,Hy_im,Hz_re,Hz_im";
  }
}

kerf_quantity maxwell_spectrum_column(const maxwell_spectrum *spectrum, int column) {
  const char *start = spectrum->heading;
  kerf_quantity name;
  for (int i = 0; i < column; i++)
    start += strcspn(start, ",") + 1;
  snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(start, ","), start);
  return name;
}

/* They divide by the same sums of the plane wave's waveform, or else the first source's. */
kerf_status maxwell_phasor_scales(const maxwell_results *results, const double *frequencies,
                                  int count, int stride, double complex *scales, bool *excited,
                                  kerf_error *error) {
  const maxwell_case *spec = results->spec;
  const maxwell_incidence *wave = &results->model->incidence;
  const maxwell_source *source = &spec->sources[wave->source < 0 ? 0 : wave->source];
  const maxwell_run *run = results->run;
  for (int64_t step = 0; step < run->steps; step += stride) {
    double value = 0;
    KERF_TRY(maxwell_source_waveform(spec, source, (double)step * run->step, &value, error));
    *excited = *excited || value != 0;
    for (int f = 0; value != 0 && f < count; f++)
      scales[f] += value * maxwell_phase(frequencies[f], (double)step * run->step);
  }
  const double lead = wave->source < 0 ? 0 : wave->start * results->model->mesh->unit / wave->speed;
  for (int f = 0; *excited && f < count; f++)
    scales[f] = maxwell_phase(frequencies[f], lead) / scales[f];
  return KERF_OK;
}

static void fill_powers(const maxwell_phasors *phasors, maxwell_powers powers, double *columns) {
  const maxwell_incidence *wave = &phasors->model->incidence;
  if (phasors->spec->type == MAXWELL_POWER) {
    columns[0] = powers.total;
  } else if (phasors->spec->type == MAXWELL_REFLECTANCE) {
    columns[0] = -powers.scattered / powers.incident;
  } else if (phasors->spec->type == MAXWELL_TRANSMITTANCE) {
    columns[0] = powers.total / powers.incident;
  } else {
    const double amplitude = phasors->model->spec->sources[wave->source].amplitude;
    const double intensity = amplitude * amplitude / (2 * wave->impedance);
    columns[0] = powers.scattered / intensity;
    columns[1] = -powers.total / intensity;
    columns[2] = columns[0] + columns[1];
  }
}

static void fill_point(const maxwell_phasors *phasors, int frequency, double columns[12]) {
  double complex field[1][6] = {{0}};
  if (phasors->model->points[phasors->monitor].cell != KERF_ELSEWHERE)
    maxwell_phasors_read(phasors, 0, frequency, field);
  for (int c = 0; c < 12; c++)
    columns[c] = (c % 2 ? cimag(field[0][c / 2]) : creal(field[0][c / 2])) + 0.0;
  kerf_comm_sums(columns, 12);
}

static kerf_status fill_spectrum(maxwell_phasors *phasors, const maxwell_spectrum *table,
                                 kerf_error *error) {
  maxwell_cover cover;
  if (phasors->spec->on)
    KERF_TRY(maxwell_cover_create(phasors, &cover, error));
  for (int f = 0; f < phasors->spec->frequency_count; f++) {
    double *row = table->values + (int64_t)f * table->columns;
    row[0] = phasors->spec->frequencies[f];
    row[1] = phasors->spec->wavelengths ? phasors->spec->wavelengths[f] * phasors->model->mesh->unit
                                        : MAXWELL_LIGHT_SPEED / row[0];
    if (phasors->spec->on)
      fill_powers(phasors, maxwell_cover_powers(&cover, f), row + 2);
    else
      fill_point(phasors, f, row + 2);
  }
  return KERF_OK;
}

kerf_status maxwell_spectrum_create(maxwell_results *results, const maxwell_monitor *monitor,
                                    maxwell_spectrum *table, kerf_error *error) {
  const bool far = monitor->type == MAXWELL_FAR_FIELD;
  *table = (maxwell_spectrum){.heading = maxwell_spectrum_heading(results, monitor),
                              .columns = 1,
                              .rows = monitor->frequency_count *
                                      (far ? maxwell_direction_count(monitor) : 1)};
  for (const char *letter = table->heading; *letter; letter++)
    table->columns += *letter == ',';
  KERF_TAKE(&results->pool, table->values, table->rows * table->columns, error);
  return KERF_OK;
}

kerf_status maxwell_spectrum_write(const maxwell_results *results, maxwell_recorder *recorder,
                                   const maxwell_spectrum *table, kerf_error *error) {
  recorder->spectrum = *table;
  for (; results->record->output && recorder->count < table->rows; recorder->count++)
    KERF_TRY(kerf_csv_row(&recorder->csv, table->values + recorder->count * table->columns, error));
  return KERF_OK;
}

static kerf_status make_table(maxwell_phasors *phasors, kerf_error *error) {
  maxwell_results *results = phasors->results;
  maxwell_spectrum table;
  KERF_TRY(maxwell_spectrum_create(results, phasors->spec, &table, error));
  KERF_TRY(phasors->spec->type == MAXWELL_FAR_FIELD ? maxwell_far_field(phasors, &table, error)
                                                    : fill_spectrum(phasors, &table, error));
  return maxwell_spectrum_write(results, &results->recorders[phasors->monitor], &table, error);
}

typedef struct {
  const maxwell_phasors *phasors;
  int frequency;
  bool imaginary;
} field_part;

static void read_part(const void *context, kerf_index cell, double (*values)[6]) {
  const field_part *part = context;
  const kerf_shape shape = kerf_mesh_shape(part->phasors->model->mesh, cell);
  double complex both[KERF_NODE_LIMIT][6];
  maxwell_phasors_read(part->phasors, cell, part->frequency, both);
  for (int node = 0; node < part->phasors->results->elements->of[shape]->node_count; node++)
    for (int c = 0; c < 6; c++)
      values[node][c] = part->imaginary ? cimag(both[node][c]) : creal(both[node][c]);
}

static kerf_status write_fields(maxwell_phasors *phasors, kerf_error *error) {
  const int count = phasors->spec->frequency_count;
  const int shown = count < MAXWELL_PICTURE_LIMIT ? count : MAXWELL_PICTURE_LIMIT;
  for (int f = 0, picture = 0; f < count; f++) {
    const field_part parts[2] = {{phasors, f, false}, {phasors, f, true}};
    const double frequency = phasors->spec->frequencies[f];
    const maxwell_snapshot snapshots[2] = {{frequency, &parts[0], read_part},
                                           {frequency, &parts[1], read_part}};
    const bool shows = f == maxwell_spread(picture, shown, count);
    picture += shows;
    KERF_TRY(maxwell_frame_write(phasors->results, phasors->monitor, snapshots, 2, error));
    if (shows)
      KERF_TRY(maxwell_slice_take(phasors->results, phasors->monitor, snapshots, 2, error));
  }
  return KERF_OK;
}

static kerf_status use_sums(maxwell_phasors *phasors, kerf_error *error) {
  const maxwell_monitor *spec = phasors->spec;
  bool excited = false;
  KERF_TAKE(&phasors->scratch, phasors->scales, spec->frequency_count, error);
  KERF_TRY(maxwell_phasor_scales(phasors->results, spec->frequencies, spec->frequency_count,
                                 phasors->sums->stride, phasors->scales, &excited, error));
  if (!excited)
    return KERF_OK;
  return spec->type == MAXWELL_FIELD_PHASORS ? write_fields(phasors, error)
                                             : make_table(phasors, error);
}

kerf_status maxwell_results_sums(maxwell_results *results, int monitor, const maxwell_sums *sums,
                                 kerf_error *error) {
  maxwell_phasors phasors = {results, results->model, monitor, &results->spec->monitors[monitor],
                             .sums = sums};
  const kerf_status status = use_sums(&phasors, error);
  kerf_pool_release(&phasors.scratch);
  return status;
}

void maxwell_spectrum_summarise(const maxwell_recorder *recorder, kerf_json *json) {
  const maxwell_spectrum *table = &recorder->spectrum;
  for (int64_t row = 0; row < recorder->count; row++) {
    kerf_json_object(json, NULL);
    for (int column = 0; column < table->columns; column++)
      kerf_json_number(json, maxwell_spectrum_column(table, column).text,
                       table->values[row * table->columns + column]);
    kerf_json_end(json);
  }
}
