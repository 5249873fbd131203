/* What a run tells of its direct solver. */
#ifndef PROBLEM_FACTORS_H
#define PROBLEM_FACTORS_H

#include <kerf/direct.h>
#include <kerf/json.h>

/* The member `direct` of summary.json. */
void record_add_factors(const kerf_direct_facts *facts, kerf_json *json);

/* A section of report.html. */
void record_report_factors(const kerf_direct_facts *facts, kerf_text *page);

/* A line for the terminal: the prediction, until there are factors. */
void record_describe_factors(const kerf_direct_facts *facts, kerf_text *text);

#endif
