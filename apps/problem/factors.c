#include "apps/problem/factors.h"

#include <inttypes.h>
#include <kerf/report.h>
#include <math.h>

void record_add_factors(const kerf_direct_facts *facts, kerf_json *json) {
  const bool factored = facts->factorizations > 0;
  kerf_json_object(json, "direct");
  kerf_json_integer(json, "unknowns", facts->unknowns);
  kerf_json_integer(json, "condensed_unknowns", facts->condensed_unknowns);
  kerf_json_integer(json, "condensed_entries", facts->condensed_entries);
  kerf_json_string(json, "ordering", facts->ordering);
  kerf_json_integer(json, "factor_entries", facts->factor_entries);
  kerf_json_number(json, "flops", facts->flops);
  kerf_json_number(json, "predicted_bytes", facts->predicted_bytes);
  kerf_json_number(json, "factor_bytes", factored ? facts->factor_bytes : NAN);
  kerf_json_number(json, "condition", factored ? facts->condition : NAN);
  kerf_json_integer(json, "analyses", facts->analyses);
  kerf_json_integer(json, "factorizations", facts->factorizations);
  kerf_json_integer(json, "solves", facts->solves);
  kerf_json_integer(json, "retries", facts->retries);
  kerf_json_number(json, "analyze_seconds", facts->analyze_seconds);
  kerf_json_number(json, "condense_seconds", facts->condense_seconds);
  kerf_json_number(json, "factor_seconds", facts->factor_seconds);
  kerf_json_number(json, "solve_seconds", facts->solve_seconds);
  kerf_json_end(json);
}

static double bytes_of(const kerf_direct_facts *facts) {
  return facts->factorizations > 0 ? facts->factor_bytes : facts->predicted_bytes;
}

void record_report_factors(const kerf_direct_facts *facts, kerf_text *page) {
  kerf_report_heading(page, "Direct solver");
  kerf_report_facts_begin(page);
  kerf_report_fact(page, "Unknowns", "%" PRId64 ", and %" PRId64 " after condensation",
                   facts->unknowns, facts->condensed_unknowns);
  kerf_report_fact(page, "Factors", "%" PRId64 " entries in %s, ordered by %s",
                   facts->factor_entries, kerf_quantity_format(bytes_of(facts), 3, "B").text,
                   facts->ordering);
  if (facts->factorizations > 0)
    kerf_report_fact(page, "Condition number", "about %.0e", facts->condition);
  kerf_report_fact(page, "Analysis", "%.3g s", facts->analyze_seconds);
  kerf_report_fact(page, "Condensation", "%.3g s", facts->condense_seconds);
  kerf_report_fact(page, "Factorisations", "%d in %.3g s", facts->factorizations,
                   facts->factor_seconds);
  kerf_report_fact(page, "Solves", "%d in %.3g s", facts->solves, facts->solve_seconds);
  kerf_report_facts_end(page);
}

void record_describe_factors(const kerf_direct_facts *facts, kerf_text *text) {
  kerf_text_print(text,
                  "%s%" PRId64 " unknowns after condensation, %.3g entries in %.4g MB, %.3g "
                  "operations\n",
                  facts->factorizations > 0 ? "Factors: " : "factors    ",
                  facts->condensed_unknowns, (double)facts->factor_entries, 1e-6 * bytes_of(facts),
                  facts->flops);
}
