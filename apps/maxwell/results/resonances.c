/* The modes in the field at a point, once the sources have stopped. */
#include "apps/maxwell/results/state.h"

#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* A case's own waveform has gone quiet once it stays below this part of its peak. */
static const double quiet_level = 1e-9;

/* A record of fewer periods than this, at the middle of the band, draws a warning. */
static const double ample_periods = 5;

/* In a lossy case, the scheme's share of a mode's decay above which it draws a warning. */
static const double scheme_share_limit = 0.1;

/* With the centred flux, a line below this part of the signal's peak may well be unphysical. */
static const double centred_floor = 0.05;

/* When the last built-in pulse ends. */
static double pulses_end(const maxwell_case *spec) {
  double end = 0;
  for (int s = 0; s < spec->source_count; s++)
    end = fmax(end, maxwell_source_end(&spec->sources[s])); /* fmax passes over NAN */
  return end;
}

void maxwell_resonances_start(const maxwell_results *results, maxwell_ringing *ringing) {
  const double step = ceil(pulses_end(results->spec) / results->run->step);
  ringing->first_step = (int64_t)fmin(step, (double)results->run->planned_steps + 1);
}

kerf_status maxwell_resonances_add(maxwell_recorder *recorder, const double field[6],
                                   kerf_error *error) {
  if (recorder->count < recorder->ringing.first_step)
    return KERF_OK;
  double weighed[MAXWELL_COMPONENTS];
  for (int c = 0; c < MAXWELL_COMPONENTS; c++)
    weighed[c] = c < 3 ? field[c] : MAXWELL_IMPEDANCE * field[c];
  kerf_text_append(&recorder->ringing.record, weighed, sizeof weighed);
  if (recorder->ringing.record.failed)
    return KERF_FAIL(error, "out of memory for the samples of the monitor \"%s\"; take fewer steps",
                     recorder->spec->name);
  return KERF_OK;
}

KERF_PRINTF(3)
static void warn(const maxwell_results *results, const maxwell_recorder *recorder,
                 const char *format, ...) {
  kerf_error reason;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason.message, sizeof reason.message, format, arguments);
  va_end(arguments);
  kerf_text_print(&results->model->warnings, "resonances \"%s\": %s\n", recorder->spec->name,
                  reason.message);
}

/* The part of the record in which no source acts. Where that is too short to search, it is left
 * empty, with a warning. */
static kerf_status find_free_part(const maxwell_results *results, maxwell_recorder *recorder,
                                  kerf_signal *signal, kerf_error *error) {
  maxwell_ringing *ringing = &recorder->ringing;
  const double step = results->run->step, end = (double)(recorder->count - 1) * step;
  const int64_t latest = recorder->count - KERF_HARMONIC_LEAST_SAMPLES;
  int64_t first = ringing->first_step;
  if (first > latest) {
    const double free_from = pulses_end(results->spec);
    warn(results, recorder,
         "none found, because the run is too short: it ends at %s, and the field rings freely only "
         "from %s; set time.stop to %.2g or more",
         kerf_quantity_format(end, 3, "s").text, kerf_quantity_format(free_from, 3, "s").text,
         free_from + 4 * ample_periods / recorder->spec->band[1]);
    return KERF_OK;
  }
  for (int s = 0; s < results->spec->source_count; s++) {
    double quiet_from = 0;
    if (results->spec->sources[s].waveform)
      KERF_TRY(maxwell_waveform_end(results, &results->spec->sources[s], recorder->count - 1, 1,
                                    quiet_level, &quiet_from, error));
    const int64_t quiet = (int64_t)ceil(quiet_from / step * (1 - 1e-12));
    if (quiet > latest) {
      warn(results, recorder,
           "none found, because %s[%d].waveform is still on when the run ends at %s; let it "
           "fall below %g of its peak, and run on for ten periods or more",
           results->port < 0 ? "sources" : "ports", (results->port < 0 ? s : results->port) + 1,
           kerf_quantity_format(end, 3, "s").text, quiet_level);
      return KERF_OK;
    }
    first = quiet > first ? quiet : first;
  }
  const double *samples = (const void *)ringing->record.data;
  *signal = (kerf_signal){.samples = samples + MAXWELL_COMPONENTS * (first - ringing->first_step),
                          .count = recorder->count - first,
                          .channels = MAXWELL_COMPONENTS,
                          .step = step};
  ringing->start = (double)first * step;
  ringing->end = end;
  return KERF_OK;
}

static kerf_status trace_spectrum(const kerf_signal *signal, const double band[2],
                                  kerf_trace *trace, kerf_error *error) {
  const double high = fmin(band[1], 0.5 / signal->step);
  if (!(band[0] < high))
    return KERF_OK;
  kerf_pool scratch = {0};
  kerf_spectrum spectrum;
  const kerf_status status =
      kerf_signal_spectrum(&scratch, signal, KERF_SPECTRUM_SMOOTH, band[0], high, &spectrum, error);
  for (int64_t k = 0; status == KERF_OK && k < spectrum.count; k++) {
    double size = 0;
    for (int c = 0; c < signal->channels; c++)
      size = hypot(size, cabs(spectrum.bins[k * signal->channels + c]));
    kerf_trace_add(trace, (double)(spectrum.first + k) * spectrum.spacing, size);
  }
  kerf_pool_release(&scratch);
  return status;
}

/* The centred flux has undamped, unphysical modes at all frequencies, and nothing at one point
 * tells them from weak true ones. Returns how many lines are left out. */
static int drop_weak_lines(kerf_modes *found, const kerf_signal *signal) {
  const double least = centred_floor * kerf_signal_peak(signal);
  const int count = found->count;
  found->count = 0;
  for (int i = 0; i < count; i++)
    if (found->modes[i].amplitude >= least)
      found->modes[found->count++] = found->modes[i];
  return count - found->count;
}

/* Says why the list is empty, or cannot be trusted whole. */
static void explain(const maxwell_results *results, const maxwell_recorder *recorder,
                    const kerf_signal *signal, int dropped) {
  const maxwell_ringing *ringing = &recorder->ringing;
  const double *band = recorder->spec->band, length = ringing->end - ringing->start;
  const double middle = (band[0] + band[1]) / 2, highest = 0.5 / signal->step;
  const char *outcome = ringing->found.count == 0 ? "none found" : "some may be missing";
  if (kerf_signal_peak(signal) == 0)
    warn(results, recorder,
         "none found, because the field at its point is zero; give the case a source or an initial "
         "field that reaches the point");
  else if (band[1] > highest)
    warn(results, recorder,
         "%s, because the time step shows nothing above %s; lower the band, or refine the mesh",
         outcome, kerf_quantity_format(highest, 3, "Hz").text);
  else if (length * middle < ample_periods)
    warn(results, recorder,
         "%s, because the run is too short: the field rings freely for only %.2g periods; set "
         "time.stop to %.2g or more",
         outcome, length * middle, ringing->start + 3 * ample_periods / middle);
  else if (results->spec->centered && results->spec->source_count > 0)
    warn(results, recorder,
         "%s, because a source also rings the centred flux's many unphysical modes; use "
         "flux = \"upwind\" with RK4, which damps them",
         ringing->found.count == 0 ? outcome : "some may be false or missing");
  else if (dropped > 0)
    warn(results, recorder,
         "%s, because %d weak lines are left out as the centred flux's unphysical modes; use "
         "flux = \"upwind\" with RK4, which damps those",
         outcome, dropped);
  else if (ringing->found.doubtful_count > 0)
    warn(results, recorder,
         "%s, because %s of ringing is too short to pin down %d of its oscillations; raise "
         "time.stop, or narrow the band of the source",
         outcome, kerf_quantity_format(length, 3, "s").text, ringing->found.doubtful_count);
  else if (ringing->found.count == 0)
    warn(results, recorder,
         "none found, because nothing rings at its point from %s to %s; widen the band, see that "
         "the source covers it, or move the source or the point off a node",
         kerf_quantity_format(band[0], 4, "Hz").text, kerf_quantity_format(band[1], 4, "Hz").text);
}

/* Says where the scheme's own damping spoils a Q. */
static void check_damping(const maxwell_results *results, const maxwell_recorder *recorder) {
  const maxwell_ringing *ringing = &recorder->ringing;
  int count = 0;
  double worst = 0, frequency = 0;
  for (int i = 0; i < ringing->found.count && !ringing->lossless; i++) {
    const double share = kerf_mode_quality(&ringing->found.modes[i]) / ringing->damping[i].scheme;
    count += share > scheme_share_limit;
    if (share > worst) {
      worst = share;
      frequency = ringing->found.modes[i].frequency;
    }
  }
  if (ringing->unmeasured)
    warn(results, recorder,
         "the run is too short to estimate how much of Q is the scheme's own damping; raise "
         "time.stop");
  else if (count > 0)
    warn(
        results, recorder,
        "the scheme's own damping is over a tenth of the decay of %d of the %d modes, and %s%.0f%% "
        "at %s, so their Q is too low; %s",
        count, ringing->found.count, ringing->estimated ? "about " : "", 100 * worst,
        kerf_quantity_format(frequency, 4, "Hz").text,
        results->spec->centered ? "shorten time.step" : "raise the order, or use smaller cells");
}

kerf_status maxwell_resonances_find(maxwell_results *results, maxwell_recorder *recorder,
                                    bool failed, kerf_error *error) {
  maxwell_ringing *ringing = &recorder->ringing;
  if (failed) {
    warn(results, recorder, "none were sought, because the run failed");
    return KERF_OK;
  }
  kerf_signal signal = {0};
  KERF_TRY(find_free_part(results, recorder, &signal, error));
  if (signal.count == 0)
    return KERF_OK;
  const double *band = recorder->spec->band;
  KERF_TRY(kerf_harmonic_invert(&results->pool, &signal, band, &ringing->found, error));
  const int dropped = results->spec->centered ? drop_weak_lines(&ringing->found, &signal) : 0;
  const kerf_status status = maxwell_damping_split(results, recorder, &signal, error);
  if (status != KERF_OK) {
    ringing->found.count = 0; /* the summary is written even so */
    return status;
  }
  KERF_TRY(trace_spectrum(&signal, band, &ringing->spectrum, error));
  explain(results, recorder, &signal, dropped);
  check_damping(results, recorder);
  for (int i = 0; i < ringing->found.count; i++) {
    const kerf_mode *mode = &ringing->found.modes[i];
    const double row[] = {
        mode->frequency,   kerf_mode_quality(mode),    mode->amplitude,
        mode->error,       ringing->damping[i].scheme, ringing->damping[i].physical,
        ringing->estimated};
    KERF_TRY(kerf_csv_row(&recorder->csv, row, error));
  }
  return KERF_OK;
}

const char *const maxwell_mode_headings[MAXWELL_MODE_COLUMNS] = {
    "mode", "frequency", "Q", "amplitude", "fit error", "scheme Q", "physical Q"};

static kerf_quantity quality_cell(double quality, bool estimated, bool rough) {
  kerf_quantity cell = {"-"};
  if (!isnan(quality))
    snprintf(cell.text, sizeof cell.text,
             rough           ? "%s%.1e"
             : quality < 1e5 ? "%s%.5g"
                             : "%s%.2e",
             estimated ? "~" : "", quality);
  return cell;
}

void maxwell_mode_cells(const maxwell_ringing *ringing, int index,
                        kerf_quantity cells[MAXWELL_MODE_COLUMNS]) {
  const kerf_mode *mode = &ringing->found.modes[index];
  const size_t size = sizeof cells->text;
  snprintf(cells[0].text, size, "%d", index + 1);
  cells[1] = kerf_quantity_format(mode->frequency, 9, "Hz");
  cells[2] = quality_cell(kerf_mode_quality(mode), false, false);
  snprintf(cells[3].text, size, "%.3e V/m", mode->amplitude);
  snprintf(cells[4].text, size, "%.0e", mode->error);
  cells[5] = quality_cell(ringing->damping[index].scheme, ringing->estimated, ringing->estimated);
  cells[6] = quality_cell(ringing->damping[index].physical, ringing->estimated, false);
}

const char *maxwell_damping_note(const maxwell_ringing *ringing) {
  return ringing->lossless    ? "The case has no loss, so any decay is the scheme's own."
         : ringing->estimated ? "~ marks an estimate: the scheme's Q may be off by a factor of 3."
                              : "The split of Q between the scheme and the physics is exact.";
}
