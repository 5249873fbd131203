/* The S-matrix. With the waves of each excitation as a column, those that leave are B = S A.
 * Solving that, and not dividing by the one incident wave, removes what the other ports reflect. */
#include "apps/maxwell/results/network.h"

#include "apps/case/keys.h"

#include <kerf/system.h>
#include <stdlib.h>
#include <string.h>

/* LAPACK, with matrices by columns. The trailing arguments are the lengths of Fortran's strings. */
void zgesv_(const int *size, const int *sides, double complex *a, const int *lda, int *pivots,
            double complex *b, const int *ldb, int *info);
void zgesvd_(const char *left, const char *right, const int *rows, const int *columns,
             double complex *a, const int *lda, double *values, double complex *u, const int *ldu,
             double complex *vt, const int *ldvt, double complex *work, const int *work_size,
             double *real_work, int *info, size_t, size_t);

/* A gain, or a lack of symmetry, above this draws a warning. */
static const double figure_limit = 0.01;

/* So does an incident wave whose spectrum is below this share of the most that it could have. */
static const double weak_level = 1e-3;

typedef struct {
  maxwell_network *network;
  const maxwell_results **excitations; /* [column] */
  double complex (*sums)[2];           /* [frequency][column][port] */
  double complex *in, *out, *work;     /* the first two are [port][column] */
  double *values;
  int *pivots;
  kerf_pool scratch;
} extraction;

static int by_size(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static kerf_status sort_frequencies(maxwell_results *results, int *count, kerf_error *error) {
  const maxwell_case *spec = results->spec;
  double *sorted = NULL;
  KERF_TAKE(&results->pool, sorted, spec->frequency_count, error);
  memcpy(sorted, spec->frequencies, spec->frequency_count * sizeof *sorted);
  qsort(sorted, spec->frequency_count, sizeof *sorted, by_size);
  for (int f = 0; f < spec->frequency_count; f++)
    if (*count == 0 || sorted[f] > sorted[*count - 1])
      sorted[(*count)++] = sorted[f];
  results->network->frequencies = sorted;
  return KERF_OK;
}

static double complex (*sums_of(const extraction *job, int frequency, int column))[2] {
  const maxwell_network *network = job->network;
  return job->sums + ((int64_t)frequency * network->column_count + column) * network->ports;
}

/* The sum of |V + Z I| at the excited port, which bounds its spectrum. */
static double incident_bound(const maxwell_results *results, double Z) {
  const double(*samples)[2] = (const void *)results->ports.samples.data;
  double bound = 0;
  for (int64_t n = 0; n + 1 < results->ports.count; n++) {
    const double *at = samples[n * results->spec->port_count + results->port];
    bound += fabs(at[0] + Z * at[1]);
  }
  return bound;
}

static kerf_status list_columns(extraction *job, maxwell_results *results, kerf_error *error) {
  maxwell_network *network = job->network;
  KERF_TAKE(&results->pool, network->columns, network->ports, error);
  KERF_TAKE(&job->scratch, job->excitations, network->ports, error); // NOLINT(*sizeof*)
  for (const maxwell_results *each = results->first; each && each->finished; each = each->next) {
    if (incident_bound(each, 1) == 0) {
      case_warn(each->spec->ports[each->port].entry, NULL, &results->model->warnings,
                "has no S-parameters, as the run ended before its wave began; run longer");
      continue;
    }
    job->excitations[network->column_count] = each;
    network->columns[network->column_count++] = each->port;
  }
  return KERF_OK;
}

static void warn_of_weak_wave(const extraction *job, int column, int count, kerf_text *warnings) {
  const maxwell_results *results = job->excitations[column];
  const maxwell_port *port = &results->model->ports[results->port];
  const double *frequencies = job->network->frequencies;
  const double Z = maxwell_port_impedance(port, frequencies[count - 1]);
  const double bound = incident_bound(results, Z);
  for (int f = 0; f < count; f++) {
    const double complex *at = sums_of(job, f, column)[results->port];
    const double level = cabs(at[0] + maxwell_port_impedance(port, frequencies[f]) * at[1]) / bound;
    if (level < weak_level) {
      case_warn(port->spec->entry, NULL, warnings,
                "its incident wave is %.0f dB down at %s, so the S-parameters there are mostly "
                "error; give it a waveform or a band that covers the frequencies",
                -20 * log10(level), kerf_quantity_format(frequencies[f], 4, "Hz").text);
      return;
    }
  }
}

/* Row-major A and B are LAPACK's transposes, so this solves A' S' = B'. It leaves S in `out`. */
static kerf_status solve_columns(const extraction *job, int f, kerf_error *error) {
  const maxwell_network *network = job->network;
  const int columns = network->column_count;
  int info = 0;
  for (int c = 0; c < columns; c++)
    for (int port = 0; port < network->ports; port++)
      maxwell_waves_split(&network->model->ports[port], network->frequencies[f],
                          sums_of(job, f, c)[port], &job->in[port * columns + c],
                          &job->out[port * columns + c]);
  for (int row = 0; row < columns; row++)
    memmove(job->in + row * columns, job->in + network->columns[row] * columns,
            columns * sizeof *job->in);
  zgesv_(&columns, &network->ports, job->in, &columns, job->pivots, job->out, &columns, &info);
  for (int i = 0; i < network->ports * columns; i++)
    info |= !isfinite(cabs(job->out[i]));
  if (info != 0)
    return KERF_FAIL(error,
                     "the ports have no S-parameters at %g Hz, as no wave reaches their reference "
                     "planes; give them a band that covers it, or a shorter shift",
                     network->frequencies[f]);
  return KERF_OK;
}

static int work_size(const maxwell_network *network) {
  return 8 * network->ports;
}

static kerf_status fill_frequency(const extraction *job, int f, kerf_error *error) {
  const maxwell_network *network = job->network;
  const int ports = network->ports, columns = network->column_count, *listed = network->columns;
  const int one = 1, size = work_size(network);
  double complex *s = network->s + (int64_t)f * ports * ports;
  int info = 0;
  KERF_TRY(solve_columns(job, f, error));
  for (int i = 0; i < ports * ports; i++)
    s[i] = CMPLX(NAN, NAN);
  for (int i = 0; i < ports * columns; i++)
    s[i / columns * ports + listed[i % columns]] = job->out[i];
  network->reciprocity[f] = NAN;
  for (int i = 0; i < columns; i++)
    for (int j = 0; j < i; j++)
      network->reciprocity[f] =
          fmax(network->reciprocity[f],
               cabs(s[listed[i] * ports + listed[j]] - s[listed[j] * ports + listed[i]]));
  zgesvd_("N", "N", &columns, &ports, job->out, &columns, job->values, NULL, &one, NULL, &one,
          job->work, &size, job->values + ports, &info, 1, 1);
  network->passivity[f] = job->values[0];
  return info == 0 ? KERF_OK : KERF_FAIL(error, "LAPACK's zgesvd failed with code %d", info);
}

int maxwell_network_worst(const maxwell_network *network, const double *figures) {
  int worst = 0;
  for (int f = 0; f < network->count; f++)
    worst = figures[f] > figures[worst] ? f : worst;
  return worst;
}

static void warn_of_figures(const maxwell_network *network, kerf_text *warnings) {
  const case_value *root = case_root(network->model->spec->file);
  const int active = maxwell_network_worst(network, network->passivity);
  const int uneven = maxwell_network_worst(network, network->reciprocity);
  if (network->passivity[active] > 1 + figure_limit)
    case_warn(root, "ports", warnings,
              "the S-parameters are not passive: at %s a wave can leave %.4g times as large as it "
              "came; run longer, with a smaller time.decay, or raise the order",
              kerf_quantity_format(network->frequencies[active], 4, "Hz").text,
              network->passivity[active]);
  if (network->reciprocity[uneven] > figure_limit)
    case_warn(root, "ports", warnings,
              "the S-parameters are not reciprocal: at %s Sij and Sji differ by %.2g; run longer, "
              "with a smaller time.decay, or raise the order",
              kerf_quantity_format(network->frequencies[uneven], 4, "Hz").text,
              network->reciprocity[uneven]);
}

static kerf_status extract(extraction *job, maxwell_results *results, int count,
                           kerf_error *error) {
  maxwell_network *network = job->network;
  const int ports = network->ports, columns = network->column_count;
  KERF_TAKE(&results->pool, network->s, (size_t)count * ports * ports, error);
  KERF_TAKE(&results->pool, network->passivity, count, error);
  KERF_TAKE(&results->pool, network->reciprocity, count, error);
  KERF_TAKE(&job->scratch, job->sums, (size_t)count * columns * ports, error);
  KERF_TAKE(&job->scratch, job->in, ports * columns, error);
  KERF_TAKE(&job->scratch, job->out, (ports + 1) * columns, error); /* OpenBLAS reads past it */
  KERF_TAKE(&job->scratch, job->work, work_size(network), error);
  KERF_TAKE(&job->scratch, job->values, 6 * ports, error);
  KERF_TAKE(&job->scratch, job->pivots, ports, error);
#pragma omp parallel for
  for (int f = 0; f < count; f++)
    for (int c = 0; c < columns; c++)
      maxwell_waves_sum(job->excitations[c], network->frequencies[f], sums_of(job, f, c));
  for (int c = 0; c < columns; c++)
    warn_of_weak_wave(job, c, count, &results->model->warnings);
  for (int f = 0; f < count; f++)
    KERF_TRY(fill_frequency(job, f, error));
  network->count = count;
  warn_of_figures(network, &results->model->warnings);
  return KERF_OK;
}

static kerf_status write_touchstone(maxwell_results *results, kerf_error *error) {
  const char *name = NULL, *path = NULL;
  kerf_text text = {0};
  KERF_FORMAT(&results->pool, name, error, "%s", maxwell_touchstone_name(results->spec).text);
  KERF_TRY(kerf_output_claim(results->record->output, name, &path, error));
  maxwell_touchstone_print(results->network, &text);
  kerf_status status = kerf_text_check(&text, error);
  if (status == KERF_OK)
    status = kerf_file_write(path, text.data, text.length, error);
  kerf_text_release(&text);
  results->network->file = status == KERF_OK ? name : NULL;
  return status;
}

/* The phasors at ports that only listen, relative to the source as a monitor's are. */
static kerf_status receive(extraction *job, maxwell_results *results, int count,
                           kerf_error *error) {
  maxwell_network *network = job->network;
  double complex *scales = NULL;
  bool excited = false;
  KERF_TAKE(&job->scratch, scales, count, error);
  KERF_TRY(maxwell_phasor_scales(results, network->frequencies, count, 1, scales, &excited, error));
  if (!excited)
    return KERF_OK;
  KERF_TAKE(&results->pool, network->received, (size_t)count * network->ports, error);
  for (int f = 0; f < count; f++) {
    double complex(*phasors)[2] = network->received + (int64_t)f * network->ports;
    maxwell_waves_sum(results, network->frequencies[f], phasors);
    for (int i = 0; i < 2 * network->ports; i++)
      phasors[i / 2][i % 2] *= scales[f];
  }
  network->count = count;
  return KERF_OK;
}

static kerf_status find(extraction *job, maxwell_results *results, kerf_error *error) {
  int count = 0;
  KERF_TRY(sort_frequencies(results, &count, error));
  if (results->port < 0)
    return results->finished && results->spec->source_count > 0
               ? receive(job, results, count, error)
               : KERF_OK;
  KERF_TRY(list_columns(job, results, error));
  if (job->network->column_count == 0)
    return KERF_OK;
  KERF_TRY(extract(job, results, count, error));
  return write_touchstone(results, error);
}

kerf_status maxwell_network_find(maxwell_results *results, kerf_error *error) {
  extraction job = {.network = results->network};
  *job.network = (maxwell_network){.model = results->model, .ports = results->spec->port_count};
  const kerf_status status = results->spec->frequency_count ? find(&job, results, error) : KERF_OK;
  kerf_pool_release(&job.scratch);
  return status;
}

double complex maxwell_network_input(const maxwell_network *network, int frequency, int port) {
  const double complex s = maxwell_network_s(network, frequency, port, port);
  return maxwell_port_impedance(&network->model->ports[port], network->frequencies[frequency]) *
         (1 + s) / (1 - s);
}

kerf_quantity maxwell_network_name(const maxwell_network *network, int to, int from) {
  kerf_quantity name;
  snprintf(name.text, sizeof name.text, "S%d%s%d", to + 1, network->ports > 9 ? "," : "", from + 1);
  return name;
}
