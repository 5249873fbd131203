/* How much of a mode's decay is the scheme's own. docs/results.md gives the method. */
#include "apps/maxwell/results/state.h"

#include <complex.h>
#include <math.h>

/* Evaluations of the right-hand side from one sample of the flux's power to the next. In steps it
 * is a multiple of the solver's batch, at whose ends the energy is known. */
enum { SAMPLE_GAP = 128 };

/* The samples that an estimate needs, and those that it takes where the record has them. */
enum { LEAST_SAMPLES = 3, AMPLE_SAMPLES = 16 };

static bool has_lossy_wall(const maxwell_case *spec) {
  for (int i = 0; i < spec->boundary_count; i++)
    if (spec->boundaries[i].type == MAXWELL_ABSORBING || spec->boundaries[i].resistance > 0 ||
        spec->boundaries[i].is_port)
      return true;
  return false;
}

/* sigma / (2 eps) where that is the same everywhere, and no wall, layer or pole takes energy: every
 * mode's physical decay. Else NAN. */
static double common_decay(const maxwell_case *spec) {
  double decay = NAN;
  if (has_lossy_wall(spec))
    return NAN;
  for (const maxwell_material *m = spec->materials; m < spec->materials + spec->material_count;
       m++) {
    const double own = m->conductivity / (2 * MAXWELL_PERMITTIVITY * m->eps_r);
    if (m->pec)
      continue;
    if (m->pml || m->pole_count > 0 || !m->decays_evenly || fabs(own - decay) > 1e-12 * own)
      return NAN;
    decay = own;
  }
  return decay;
}

static bool is_estimated(const maxwell_case *spec) {
  return !spec->centered && isnan(common_decay(spec));
}

static int64_t sample_gap(const maxwell_results *results) {
  return SAMPLE_GAP / results->run->step_evaluations;
}

bool maxwell_results_wants_dissipation(const maxwell_results *results, int64_t step) {
  for (int m = 0; m < results->spec->monitor_count; m++)
    if (results->spec->monitors[m].type == MAXWELL_RESONANCES)
      return step % sample_gap(results) == 0 && step >= results->recorders[m].ringing.first_step &&
             is_estimated(results->spec);
  return false;
}

kerf_status maxwell_results_dissipation(maxwell_results *results, const maxwell_dissipation *sample,
                                        kerf_error *error) {
  if (!results->record->output)
    return KERF_OK;
  const double values[] = {sample->electric, sample->magnetic, sample->power};
  KERF_TRY(maxwell_journal_add(results, MAXWELL_DISSIPATION_ROW, sample->step, values, 3, error));
  kerf_text_append(&results->dissipation, sample, sizeof *sample);
  return kerf_text_check(&results->dissipation, error);
}

/* RK4 multiplies a mode of the operator, of eigenvalue x / step, by a polynomial in x. Newton's
 * method finds the x that gives the mode as it was measured. */
static double stepper_decay(const maxwell_results *results, const kerf_mode *mode) {
  if (results->spec->leapfrog)
    return 0;
  const double step = results->run->step;
  const double complex measured = step * CMPLX(-mode->decay, 2 * M_PI * mode->frequency);
  double complex x = measured;
  for (int i = 0; i < 12; i++) {
    const double complex slope = 1 + x * (1 + x / 2 * (1 + x / 3));
    x -= (slope + x * x * x * x / 24 - cexp(measured)) / slope;
  }
  return creal(x - measured) / step;
}

static double hann(double part) {
  return part > 0 && part < 1 ? (1 - cos(2 * M_PI * part)) / 2 : 0;
}

/* The decay that the flux gives the whole field, under a window. Static fields do not count, as
 * what oscillates has equal electric and magnetic energies. NAN with too few samples. */
static double mean_flux_decay(const maxwell_results *results, double start, double length) {
  const maxwell_dissipation *samples = (const void *)results->dissipation.data;
  double electric = 0, magnetic = 0, power = 0;
  int count = 0;
  for (size_t i = 0; i < results->dissipation.length / sizeof *samples; i++) {
    const double window = hann(((double)samples[i].step * results->run->step - start) / length);
    electric += window * window * samples[i].electric;
    magnetic += window * window * samples[i].magnetic;
    power += window * window * samples[i].power;
    count += window > 0;
  }
  return count >= LEAST_SAMPLES ? fmax(0, power) / (4 * fmin(electric, magnetic)) : NAN;
}

/* The highest frequency at which the case speaks of the field. */
static double top_frequency(const maxwell_case *spec, const maxwell_monitor *monitor) {
  double top = monitor->band[1];
  for (int i = 0; i < spec->source_count; i++)
    top = fmax(top, spec->sources[i].band[1]);
  return top;
}

/* The flux damps a wave as this power of its frequency. */
static double flux_law(const maxwell_case *spec, double frequency) {
  return pow(frequency, 2 * spec->order + 2);
}

/* The mean of flux_law(f / top) over the energy of a signal under the same window. */
static kerf_status mean_law(const maxwell_case *spec, kerf_signal signal, double top,
                            kerf_pool *scratch, double *mean, kerf_error *error) {
  double *windowed = NULL, energy = 0, moment = 0;
  KERF_TAKE(scratch, windowed, signal.count * signal.channels, error);
  for (int64_t n = 0; n < signal.count; n++)
    for (int64_t i = n * signal.channels; i < (n + 1) * signal.channels; i++)
      windowed[i] = signal.samples[i] * hann((double)n / (double)(signal.count - 1));
  signal.samples = windowed;
  const double high = fmin(1.5 * top, 0.5 / signal.step);
  const double low = fmin(2 / ((double)signal.count * signal.step), high / 2); /* above DC's line */
  kerf_spectrum spectrum;
  KERF_TRY(
      kerf_signal_spectrum(scratch, &signal, KERF_SPECTRUM_PLAIN, low, high, &spectrum, error));
  for (int64_t k = 0; k < spectrum.count; k++)
    for (int c = 0; c < signal.channels; c++) {
      const double size = cabs(spectrum.bins[k * signal.channels + c]);
      energy += size * size;
      moment += size * size * flux_law(spec, (double)(spectrum.first + k) * spectrum.spacing / top);
    }
  *mean = moment / energy;
  return KERF_OK;
}

/* The flux's decay at the frequency `top`, from the part of the record in which the strongest mode
 * is alive. */
static kerf_status calibrate(const maxwell_results *results, const maxwell_ringing *ringing,
                             kerf_signal signal, double top, double *decay, kerf_error *error) {
  const kerf_mode *strongest = ringing->found.modes;
  for (int i = 1; i < ringing->found.count; i++)
    if (ringing->found.modes[i].amplitude > strongest->amplitude)
      strongest = &ringing->found.modes[i];
  const double alive = fmax(4 / (fabs(strongest->decay) * signal.step),
                            (double)(AMPLE_SAMPLES * sample_gap(results)));
  signal.count = (int64_t)fmin((double)signal.count, alive);
  kerf_pool scratch = {0};
  double mean = NAN;
  const kerf_status status = mean_law(results->spec, signal, top, &scratch, &mean, error);
  kerf_pool_release(&scratch);
  *decay =
      mean_flux_decay(results, ringing->start, (double)(signal.count - 1) * signal.step) / mean;
  return status;
}

/* The Q of a part of a mode's decay; NAN unless it is above `floor`. */
static double quality_of(const kerf_mode *mode, double decay, double floor) {
  return decay > floor ? M_PI * mode->frequency / decay : NAN;
}

/* `flux` is the flux's estimated decay, where the case needs that. */
static maxwell_damping split(const maxwell_results *results, const kerf_mode *mode, double flux) {
  const maxwell_case *spec = results->spec;
  const double noise = 2 * M_PI * mode->frequency * mode->error, known = common_decay(spec);
  if (spec->centered && spec->leapfrog)
    return (maxwell_damping){NAN, known == 0 ? NAN : kerf_mode_quality(mode)};
  if (!isnan(known))
    return (maxwell_damping){quality_of(mode, mode->decay - known, noise),
                             quality_of(mode, known, 0)};
  const double scheme = stepper_decay(results, mode) + flux;
  const double possible = scheme > mode->decay && mode->decay > noise ? mode->decay : scheme;
  return (maxwell_damping){quality_of(mode, possible, 0),
                           quality_of(mode, mode->decay - possible, noise)};
}

kerf_status maxwell_damping_split(maxwell_results *results, maxwell_recorder *recorder,
                                  const kerf_signal *signal, kerf_error *error) {
  maxwell_ringing *ringing = &recorder->ringing;
  const double top = top_frequency(results->spec, recorder->spec);
  double flux = 0;
  KERF_TAKE(&results->pool, ringing->damping, ringing->found.count, error);
  ringing->estimated = is_estimated(results->spec);
  ringing->lossless = common_decay(results->spec) == 0;
  if (ringing->estimated && ringing->found.count > 0)
    KERF_TRY(calibrate(results, ringing, *signal, top, &flux, error));
  ringing->unmeasured = isnan(flux);
  for (int i = 0; i < ringing->found.count; i++) {
    const kerf_mode *mode = &ringing->found.modes[i];
    ringing->damping[i] =
        split(results, mode, flux * flux_law(results->spec, mode->frequency / top));
  }
  return KERF_OK;
}
