/* A far field under a port: its gains and efficiencies. The directivity is relative to the power
 * that is radiated, the gain to what the port accepts, and the realized gain to what it is offered.
 */
#include "apps/maxwell/results/network.h"

#include "apps/case/keys.h"

/* The share of the port's power that may go unexplained without a warning. */
static const double balance_limit = 0.01;

void maxwell_antenna_fill(const maxwell_feed *feed, double radiated, double directivity,
                          double *levels) {
  const double efficiency = feed->accepted > 0 ? radiated / feed->accepted : NAN;
  levels[1] = isnan(efficiency) ? NAN : maxwell_decibels(directivity * efficiency);
  levels[2] = maxwell_decibels(directivity * radiated / feed->incident);
  levels[MAXWELL_RADIATION_EFFICIENCY] = efficiency;
  levels[MAXWELL_TOTAL_EFFICIENCY] = radiated / feed->incident;
  levels[MAXWELL_ACCEPTED_POWER] = feed->accepted;
  levels[MAXWELL_RADIATED_POWER] = radiated;
  levels[MAXWELL_INPUT_RESISTANCE] = creal(feed->impedance);
  levels[MAXWELL_INPUT_REACTANCE] = cimag(feed->impedance);
}

const double *maxwell_antenna_peak(const maxwell_recorder *recorder, int frequency) {
  const maxwell_spectrum *table = &recorder->spectrum;
  const int64_t directions = maxwell_direction_count(recorder->spec);
  const double *first = table->values + (frequency * directions + 1) * table->columns -
                        MAXWELL_ANTENNA_COLUMNS,
               *peak = first;
  for (int64_t d = 1; d < directions; d++)
    peak = first[d * table->columns] > *peak ? first + d * table->columns : peak;
  return peak;
}

/* Whether the power that enters can leave only by radiation and by the other ports. */
static bool is_lossless(const maxwell_case *spec) {
  for (const maxwell_material *m = spec->materials; m < spec->materials + spec->material_count; m++)
    if (m->conductivity > 0 || m->pole_count > 0)
      return false;
  for (int i = 0; i < spec->boundary_count; i++)
    if (!spec->boundaries[i].is_port && spec->boundaries[i].resistance > 0)
      return false;
  return true;
}

kerf_status maxwell_antenna_warn(const maxwell_results *results, const maxwell_recorder *recorder,
                                 kerf_error *error) {
  const maxwell_monitor *spec = recorder->spec;
  double lost[2] = {0}, at[2] = {0}; /* the least share of the accepted power, and the largest */
  for (int f = 0; f < spec->frequency_count; f++) {
    maxwell_feed feed;
    KERF_TRY(maxwell_waves_feed(results, spec->frequencies[f], &feed, error));
    const double left = feed.passed + maxwell_antenna_peak(recorder, f)[MAXWELL_RADIATED_POWER];
    const double share = feed.accepted > 0 ? 1 - left / feed.accepted : -INFINITY;
    if (share < lost[0] || share > lost[1]) {
      lost[share > 0] = share;
      at[share > 0] = spec->frequencies[f];
    }
  }
  if (lost[0] < -balance_limit)
    case_warn(spec->entry, NULL, &results->model->warnings,
              "at %s more power leaves than the port accepts, so the gain is too high; run longer, "
              "with a smaller time.decay, and keep the frequencies within the port's band",
              kerf_quantity_format(at[0], 4, "Hz").text);
  if (lost[1] > balance_limit && is_lossless(results->spec))
    case_warn(
        spec->entry, NULL, &results->model->warnings,
        "the case has no loss, yet at %s %.1f%% of the port's power does not come out, so the "
        "gain is too low; %s, and see that the surface encloses the antenna",
        kerf_quantity_format(at[1], 4, "Hz").text, 100 * lost[1],
        results->spec->centered ? "run longer"
                                : "the upwind flux takes it at sharp edges, so raise the order or "
                                  "use smaller cells there");
  return KERF_OK;
}

void maxwell_antenna_digest(const maxwell_recorder *recorder, kerf_text *digest) {
  int best = 0;
  for (int f = 1; f < recorder->spec->frequency_count; f++)
    best =
        maxwell_antenna_peak(recorder, f)[2] > maxwell_antenna_peak(recorder, best)[2] ? f : best;
  const double *peak = maxwell_antenna_peak(recorder, best);
  kerf_text_print(digest,
                  "Far field \"%s\" at %s: directivity %.2f dBi, gain %.2f dBi, realized %.2f dBi, "
                  "radiation efficiency %.3g%%\n",
                  recorder->name,
                  kerf_quantity_format(recorder->spec->frequencies[best], 5, "Hz").text, peak[0],
                  peak[1], peak[2], 100 * peak[MAXWELL_RADIATION_EFFICIENCY]);
}
