/* report.html. */
#include "apps/maxwell/results/network.h"

#include <inttypes.h>
#include <kerf/report.h>
#include <math.h>

static const kerf_axis time_axis = {.label = "time", .unit = "s"};

static void add_facts(const maxwell_results *results, kerf_text *page) {
  const maxwell_run whole = maxwell_whole_run(results), *run = &whole;
  const maxwell_case *spec = results->spec;
  kerf_report_facts_begin(page);
  kerf_report_fact(page, "Status", "%s", results->record->status);
  kerf_report_fact(page, "Mesh", "%s, %" PRId64 " cells", results->model->mesh->name,
                   results->model->cells);
  if (maxwell_results_are_plane(results))
    kerf_report_fact(page, "Polarisation", "2D, %s",
                     spec->ez ? "Ez with Hx and Hy" : "Hz with Ex and Ey");
  kerf_report_fact(page, "Method", "order %d, %s flux, %s, %s", spec->order,
                   spec->centered ? "centred" : "upwind", spec->leapfrog ? "leapfrog" : "RK4",
                   spec->precision);
  kerf_report_fact(page, "Size", "%" PRId64 " DoFs in %s", run->dofs,
                   kerf_quantity_format((double)run->device_bytes, 3, "B").text);
  kerf_report_fact(page, results->first->next ? "Time, in all" : "Time",
                   "%s in %" PRId64 " steps of %s",
                   kerf_quantity_format((double)run->steps * run->step, 4, "s").text, run->steps,
                   kerf_quantity_format(run->step, 4, "s").text);
  kerf_report_fact(page, "Target", "%s", run->target);
  kerf_report_fact(page, "Kernel", "%s", run->schedule);
  kerf_report_fact(page, "Device", "%s", run->device);
  kerf_report_fact(page, "Ranks", "%d", kerf_ranks());
  kerf_report_fact(page, "Speed", "%.3g GDoF/s for %.3g s", maxwell_run_rate(run), run->seconds);
  results = results->first;
  if (isfinite(results->energy) && !results->next)
    kerf_report_fact(page, "Final energy", "%s",
                     kerf_quantity_format(results->energy, 6, maxwell_energy_unit(results)).text);
  if (isfinite(results->l2_error))
    kerf_report_fact(page, "L2 error", "%.4e", results->l2_error);
  if (isfinite(results->relative_l2_error))
    kerf_report_fact(page, "Relative error", "%.4e", results->relative_l2_error);
  kerf_report_facts_end(page);
}

/* Three curves against time. */
static void add_traces(kerf_text *page, const char *title, kerf_axis axis,
                       const char *const names[3], const kerf_trace traces[3]) {
  kerf_curve curves[3];
  for (int c = 0; c < 3; c++)
    curves[c] = (kerf_curve){names[c], &traces[c]};
  const kerf_plot plot = {
      .title = title, .x = time_axis, .y = axis, .curve_count = 3, .curves = curves};
  kerf_plot_draw(page, &plot);
}

static void add_field_traces(const maxwell_recorder *recorder, kerf_text *page) {
  static const char *const names[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
  add_traces(page, "Electric field", (kerf_axis){.label = "E", .unit = "V/m"}, names,
             recorder->traces);
  add_traces(page, "Magnetic field", (kerf_axis){.label = "H", .unit = "A/m"}, names + 3,
             recorder->traces + 3);
}

static void add_energy(const maxwell_results *results, kerf_text *page) {
  static const char *const names[MAXWELL_ENERGIES] = {"total", "electric", "magnetic"};
  /* A linear axis would hide the end of a long decay, or the start of a divergence. */
  const bool steep = !(results->energy >= 1e-2 * results->peak_energy) || !results->finished;
  const kerf_axis axis = {.label = "energy",
                          .unit = maxwell_energy_unit(results),
                          .logarithmic = steep,
                          .from_zero = true};
  kerf_report_heading(page, "Energy");
  add_traces(page, "Energy in the mesh", axis, names, results->energy_traces);
}

/* Peaks stand out best on a linear axis, as long as the weakest mode shows on it. */
static bool spans_decades(const kerf_modes *found) {
  double weakest = INFINITY, strongest = 0;
  for (int i = 0; i < found->count; i++) {
    weakest = fmin(weakest, found->modes[i].amplitude);
    strongest = fmax(strongest, found->modes[i].amplitude);
  }
  return found->count == 0 || strongest > 30 * weakest;
}

static void add_spectrum(const maxwell_ringing *ringing, kerf_text *page) {
  const int count = ringing->found.count;
  kerf_pool scratch = {0};
  kerf_error error;
  kerf_mark *marks = kerf_pool_take(&scratch, count, sizeof *marks, &error);
  bool made = marks != NULL;
  for (int i = 0; made && i < count; i++) {
    marks[i].x = ringing->found.modes[i].frequency;
    marks[i].label = kerf_pool_format(&scratch, &error, "%d", i + 1);
    made = marks[i].label != NULL;
  }
  const kerf_plot plot = {.title = count > 0 ? "Spectrum, with the modes marked" : "Spectrum",
                          .x = {.label = "frequency", .unit = "Hz"},
                          .y = {.label = "amplitude",
                                .unit = "V/m",
                                .logarithmic = spans_decades(&ringing->found),
                                .from_zero = true},
                          .curve_count = 1,
                          .curves = &(kerf_curve){"spectrum", &ringing->spectrum},
                          .mark_count = count,
                          .marks = marks};
  if (made)
    kerf_plot_draw(page, &plot);
  page->failed |= !made;
  kerf_pool_release(&scratch);
}

static void add_modes(const maxwell_ringing *ringing, kerf_text *page) {
  kerf_report_table_begin(page, maxwell_mode_headings, MAXWELL_MODE_COLUMNS);
  for (int i = 0; i < ringing->found.count; i++) {
    kerf_quantity cells[MAXWELL_MODE_COLUMNS];
    const char *texts[MAXWELL_MODE_COLUMNS];
    maxwell_mode_cells(ringing, i, cells);
    for (int column = 0; column < MAXWELL_MODE_COLUMNS; column++)
      texts[column] = cells[column].text;
    kerf_report_row(page, texts, MAXWELL_MODE_COLUMNS);
  }
  kerf_report_table_end(page);
  kerf_report_paragraph(page, KERF_REPORT_PLAIN,
                        "The fit error is relative to the frequency; the mesh and the "
                        "time step add their own. Q is left out where no decay shows above it.");
  kerf_report_paragraph(
      page, KERF_REPORT_PLAIN,
      "The scheme's Q is what the flux and the time step alone would give, and the physical Q is "
      "what remains without them: 1/Q is the sum of their inverses. %s",
      maxwell_damping_note(ringing));
}

static void add_resonances(const maxwell_recorder *recorder, kerf_text *page) {
  const maxwell_ringing *ringing = &recorder->ringing;
  if (ringing->end > ringing->start)
    kerf_report_paragraph(page, KERF_REPORT_PLAIN,
                          "From the free ringing between %s and %s. At this length the spectrum "
                          "blurs modes less than about %s apart; the fit resolves closer ones.",
                          kerf_quantity_format(ringing->start, 4, "s").text,
                          kerf_quantity_format(ringing->end, 4, "s").text,
                          kerf_quantity_format(2 / (ringing->end - ringing->start), 2, "Hz").text);
  if (ringing->spectrum.added > 0)
    add_spectrum(ringing, page);
  if (ringing->found.count > 0)
    add_modes(ringing, page);
  else
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "No modes; the warning above says why.");
}

static void add_monitor(const maxwell_results *results, const maxwell_recorder *recorder,
                        kerf_text *page) {
  const maxwell_monitor *monitor = recorder->spec;
  if (maxwell_has_frames(monitor)) {
    kerf_report_heading(page, "Fields \"%s\"", recorder->name);
    if (recorder->count > 0)
      kerf_report_paragraph(page, KERF_REPORT_PLAIN, "Open %s in ParaView. Frames: %" PRId64 ".",
                            recorder->file, recorder->count);
    else
      kerf_report_paragraph(page, KERF_REPORT_PLAIN, "The run ended before the first frame.");
    maxwell_slices_report(results, recorder, page);
    return;
  }
  if (monitor->frequency_count) {
    maxwell_spectrum_report(results, recorder, page);
    return;
  }
  const char *noun = monitor->type == MAXWELL_PROBE ? "Probe" : "Resonances";
  const double *at = monitor->at;
  if (maxwell_results_are_plane(results))
    kerf_report_heading(page, "%s \"%s\" at (%g, %g)", noun, recorder->name, at[0], at[1]);
  else
    kerf_report_heading(page, "%s \"%s\" at (%g, %g, %g)", noun, recorder->name, at[0], at[1],
                        at[2]);
  if (monitor->type == MAXWELL_RESONANCES)
    add_resonances(recorder, page);
  add_field_traces(recorder, page);
}

static void add_monitors(const maxwell_results *results, maxwell_watch type, kerf_text *page) {
  for (int m = 0; m < results->spec->monitor_count; m++)
    if (results->spec->monitors[m].type == type)
      add_monitor(results, &results->recorders[m], page);
}

static void add_excitation(const maxwell_results *results, kerf_text *page) {
  if (results->first->next) {
    kerf_report_heading(page, "With port %d excited", results->port + 1);
    kerf_report_paragraph(
        page, KERF_REPORT_PLAIN, "It %s %s, after %" PRId64 " steps.",
        results->finished ? "ended at" : "was stopped at",
        kerf_quantity_format((double)results->run->steps * results->run->step, 4, "s").text,
        results->run->steps);
  }
  for (maxwell_watch type = MAXWELL_FAR_FIELD; type <= MAXWELL_FIELD_PHASORS; type++)
    add_monitors(results, type, page);
  add_monitors(results, MAXWELL_RESONANCES, page);
  add_monitors(results, MAXWELL_PROBE, page);
  if (results->spec->port_count)
    maxwell_waves_report(results, page);
  add_energy(results, page);
  add_monitors(results, MAXWELL_FIELDS, page);
}

void maxwell_report_print(const void *context, kerf_text *page) {
  const maxwell_results *results = context;
  add_facts(results, page);
  if (results->spec->port_count)
    maxwell_network_report(results->network, page);
  for (const maxwell_results *each = results->first; each != results->next; each = each->next)
    add_excitation(each, page);
}
