/* The outcome of a run, for the terminal. */
#include "apps/maxwell/results/network.h"

#include <inttypes.h>
#include <math.h>

enum { MODES_SHOWN = 30 };

static const int column_widths[MAXWELL_MODE_COLUMNS] = {6, 17, 11, 16, 11, 11, 12};

static void print_modes(const maxwell_recorder *recorder, kerf_text *digest) {
  const kerf_modes *found = &recorder->ringing.found;
  kerf_text_print(digest, "Resonances \"%s\", %s to %s:%s\n", recorder->name,
                  kerf_quantity_format(recorder->spec->band[0], 4, "Hz").text,
                  kerf_quantity_format(recorder->spec->band[1], 4, "Hz").text,
                  found->count == 0 ? " none" : "");
  if (found->count == 0)
    return;
  for (int column = 0; column < MAXWELL_MODE_COLUMNS; column++)
    kerf_text_print(digest, "%*s", column_widths[column], maxwell_mode_headings[column]);
  for (int i = 0; i < found->count && i < MODES_SHOWN; i++) {
    kerf_quantity cells[MAXWELL_MODE_COLUMNS];
    maxwell_mode_cells(&recorder->ringing, i, cells);
    kerf_text_print(digest, "\n");
    for (int column = 0; column < MAXWELL_MODE_COLUMNS; column++)
      kerf_text_print(digest, "%*s", column_widths[column], cells[column].text);
  }
  if (found->count > MODES_SHOWN)
    kerf_text_print(digest, "\n  and %d more in %s", found->count - MODES_SHOWN, recorder->file);
  kerf_text_print(digest, "\n  %s\n", maxwell_damping_note(&recorder->ringing));
}

static void print_totals(const maxwell_results *results, kerf_text *digest) {
  if (isfinite(results->energy))
    kerf_text_print(digest, "Final energy: %s\n",
                    kerf_quantity_format(results->energy, 6, maxwell_energy_unit(results)).text);
  if (results->ending.decayed)
    kerf_text_print(
        digest, "The energy fell to %.2g of its peak by %s, which ended the %s\n",
        results->ending.left,
        kerf_quantity_format((double)results->run->steps * results->run->step, 4, "s").text,
        results->first->next ? "excitation" : "run");
  if (!isfinite(results->l2_error))
    return;
  kerf_text_print(digest, "L2 error: %.4e", results->l2_error);
  if (isfinite(results->relative_l2_error))
    kerf_text_print(digest, " (relative %.4e)", results->relative_l2_error);
  kerf_text_print(digest, "\n");
}

static void print_excitation(const maxwell_results *results, kerf_text *digest) {
  if (results->first->next)
    kerf_text_print(digest, "With port %d excited:\n", results->port + 1);
  for (int m = 0; m < results->spec->monitor_count; m++)
    if (results->spec->monitors[m].type == MAXWELL_RESONANCES)
      print_modes(&results->recorders[m], digest);
    else if (maxwell_is_antenna(results, &results->recorders[m]))
      maxwell_antenna_digest(&results->recorders[m], digest);
  print_totals(results, digest);
}

static void print_files(const maxwell_results *results, kerf_text *digest) {
  kerf_text_print(digest, ", energy%s.csv", results->suffix);
  if (results->spec->port_count)
    kerf_text_print(digest, ", ports%s.csv", results->suffix);
  for (int m = 0; m < results->spec->monitor_count; m++)
    if (results->recorders[m].count > 0)
      kerf_text_print(digest, ", %s", results->recorders[m].file);
}

void maxwell_digest_print(const maxwell_results *results, kerf_text *digest) {
  const maxwell_run whole = maxwell_whole_run(results), *run = &whole;
  for (const maxwell_results *each = results->first; each != results->next; each = each->next)
    print_excitation(each, digest);
  maxwell_network_digest(results->network, digest);
  kerf_text_print(digest,
                  "Run %s: %" PRId64 " steps of %" PRId64 " DoFs in %.3g s, %.3g GDoF/s on %s\n",
                  results->record->status, run->steps, run->dofs, run->seconds,
                  maxwell_run_rate(run), run->target);
  kerf_text_print(digest, "Results in %s: report.html, summary.json", results->record->folder);
  if (results->network->file)
    kerf_text_print(digest, ", %s", results->network->file);
  for (const maxwell_results *each = results->first; each != results->next; each = each->next)
    print_files(each, digest);
  kerf_text_print(digest, "\n");
}
