/* Ending a run when its energy has decayed, and warning of one that ends too soon.
 * The verdict rests on the energies at multiples of MAXWELL_ENERGY_GAP steps. Every run has those,
 * whatever its ranks and bursts, and a resumed run has them again from its journal. */
#include "apps/maxwell/results/state.h"

#include "apps/case/keys.h"

/* With this part of the peak energy left, a spectrum is off by about its square root. */
static const double spectrum_limit = 1e-4;

/* An envelope takes at least so many energies, as one alone may fall where the poles hold it all.
 */
enum { LEAST_WINDOW = 4 };

/* A case's own waveform is read at no more times than this. */
enum { WAVEFORM_SAMPLES = 1000000 };

kerf_status maxwell_waveform_end(const maxwell_results *results, const maxwell_source *source,
                                 int64_t last, int64_t stride, double level, double *end,
                                 kerf_error *error) {
  const double step = results->run->step;
  double peak = 0, value = 0;
  *end = 0;
  for (int64_t n = 0; n <= last; n += stride) {
    KERF_TRY(maxwell_source_waveform(results->spec, source, (double)n * step, &value, error));
    peak = fmax(peak, fabs(value));
    if (fabs(value) > level * peak)
      *end = (double)(n + stride) * step + source->crossing;
  }
  return KERF_OK;
}

/* The fields trade energy with poles, so theirs alone swings, and we watch it for a period of the
 * lowest frequency. With no band that is a wave's way across the mesh and back. 0 with no poles. */
static double swing_time(const maxwell_model *model) {
  const maxwell_case *spec = model->spec;
  double band[2], size = 0, index = 0;
  for (const maxwell_material *m = spec->materials; m < spec->materials + spec->material_count; m++)
    if (m->pole_count > 0)
      index = fmax(index, fmax(1, sqrt(m->eps_r * m->mu_r)));
  if (index > 0 && maxwell_case_band(spec, band))
    return 1 / band[0];
  for (int d = 0; d < 3; d++)
    size = hypot(size, model->high[d] - model->low[d]);
  return 2 * size * model->mesh->unit * index / MAXWELL_LIGHT_SPEED;
}

kerf_status maxwell_ending_start(maxwell_results *results, kerf_error *error) {
  const maxwell_case *spec = results->spec;
  maxwell_ending *ending = &results->ending;
  const int64_t last = results->run->planned_steps;
  const double gaps = ceil(swing_time(results->model) / (MAXWELL_ENERGY_GAP * results->run->step));
  ending->window = gaps > 0 ? (int64_t)fmin(fmax(LEAST_WINDOW, gaps), 1e12) : 0;
  for (int i = 0; spec->time.decay > 0 && i < spec->source_count; i++) {
    double end = maxwell_source_end(&spec->sources[i]);
    if (spec->sources[i].waveform)
      KERF_TRY(maxwell_waveform_end(results, &spec->sources[i], last, 1 + last / WAVEFORM_SAMPLES,
                                    sqrt(spec->time.decay), &end, error));
    ending->earliest = fmax(ending->earliest, end);
  }
  return KERF_OK;
}

kerf_status maxwell_ending_note(maxwell_results *results, int64_t step, kerf_error *error) {
  maxwell_ending *ending = &results->ending;
  if (step % MAXWELL_ENERGY_GAP != 0)
    return KERF_OK;
  ending->peak = fmax(ending->peak, results->energy);
  kerf_text_append(&ending->energies, &results->energy, sizeof results->energy);
  return kerf_text_check(&ending->energies, error);
}

/* The envelope over the peak, given an energy that follows those noted. NAN if all were zero. */
static double energy_left(const maxwell_ending *ending, double energy) {
  const double *energies = (const void *)ending->energies.data;
  const int64_t count = (int64_t)(ending->energies.length / sizeof *energies);
  double envelope = energy;
  for (int64_t i = count > ending->window ? count - ending->window : 0; i < count; i++)
    envelope = fmax(envelope, energies[i]);
  return envelope / fmax(ending->peak, energy);
}

bool maxwell_results_decayed(maxwell_results *results, int64_t step, double energy) {
  maxwell_ending *ending = &results->ending;
  const double decay = results->spec->time.decay;
  const bool last = step == results->run->planned_steps;
  const bool judged =
      decay > 0 && (last || (step % MAXWELL_ENERGY_GAP == 0 &&
                             (double)step * results->run->step >= ending->earliest));
  if (last || judged)
    ending->left = energy_left(ending, energy);
  if (!judged)
    return false;
  ending->decayed = ending->left <= decay && (double)step * results->run->step >= ending->earliest;
  kerf_comm_share(&ending->decayed, sizeof ending->decayed);
  return ending->decayed;
}

const char *maxwell_ending_cause(const maxwell_results *results) {
  if (!results->finished)
    return NULL;
  return results->ending.decayed ? "decay" : results->spec->time.steps ? "steps" : "stop";
}

static void warn_of_spectra(const maxwell_results *results, double time) {
  const maxwell_case *spec = results->spec;
  const maxwell_monitor *monitor = spec->monitors;
  while (monitor < spec->monitors + spec->monitor_count && monitor->frequency_count == 0)
    monitor++;
  const bool watched = monitor < spec->monitors + spec->monitor_count;
  if ((watched || spec->frequency_count) && results->ending.left > spectrum_limit)
    case_warn(case_root(spec->file), "time", &results->model->warnings,
              "the run was cut short: it ends at %.3g s with %.2g of the peak energy left, so "
              "spectra such as \"%s\" miss the rest of the response; run longer, and add "
              "decay = 1e-6 to end in time",
              time, results->ending.left, watched ? monitor->name : "ports");
}

void maxwell_ending_warn(const maxwell_results *results) {
  const maxwell_case *spec = results->spec;
  const maxwell_ending *ending = &results->ending;
  const double time = (double)results->run->steps * results->run->step;
  const case_value *keys = case_find(case_root(spec->file), "time");
  if (spec->time.decay == 0)
    warn_of_spectra(results, time);
  else if (!ending->decayed && !isnan(ending->left))
    case_warn(keys, "decay", &results->model->warnings,
              "the run was cut short: it ends at %.3g s with %.2g of the peak energy left, where "
              "%g was asked for%s; raise time.%s",
              time, ending->left, spec->time.decay,
              time < ending->earliest ? ", and before its sources have finished" : "",
              spec->time.steps ? "steps" : "stop");
}
