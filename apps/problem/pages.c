/* The frame of summary.json and of report.html. docs/results.md describes them. */
#include "apps/problem/record.h"

#include <inttypes.h>
#include <kerf/comm.h>
#include <kerf/report.h>
#include <kerf/system.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { SUMMARY_FORMAT = 1 };

size_t record_peak_host_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (size_t)kerf_comm_max(1024.0 * (double)usage.ru_maxrss);
}

/* Copies the warning at *cursor, and moves on to the next. */
static bool next_warning(const char **cursor, kerf_error *warning) {
  const size_t length = strcspn(*cursor, "\n");
  if (**cursor == '\0')
    return false;
  kerf_error_set(warning, "%.*s", (int)length, *cursor);
  *cursor += length + ((*cursor)[length] == '\n');
  return true;
}

static void add_warnings(kerf_json *json, const run_record *record) {
  const char *cursor = kerf_text_string(record->warnings);
  kerf_json_array(json, "warnings");
  for (kerf_error warning; next_warning(&cursor, &warning);)
    kerf_json_string(json, NULL, warning.message);
  kerf_json_end(json);
}

static void add_case(kerf_json *json, const run_record *record) {
  kerf_text ready = {0};
  case_to_json(record->file, &ready);
  json->text->failed |= ready.failed;
  kerf_json_splice(json, "case", kerf_text_string(&ready));
  kerf_text_release(&ready);
}

void record_add_size(const run_machine *machine, const kerf_mesh *mesh, int64_t cells, int64_t dofs,
                     kerf_json *json) {
  kerf_json_string(json, "target", machine->target);
  kerf_json_string(json, "device", machine->device);
  kerf_json_integer(json, "ranks", kerf_ranks());
  kerf_json_string(json, "element", kerf_shapes[mesh->shape].name);
  kerf_json_integer(json, "cells", cells);
  kerf_json_integer(json, "dofs", dofs);
  kerf_json_integer(json, "device_bytes", (int64_t)machine->device_bytes);
  kerf_json_integer(json, "peak_host_bytes", (int64_t)machine->host_bytes);
}

void record_add_numbers(kerf_json *json, const char *key, const double *numbers, int count) {
  kerf_json_array(json, key);
  for (int i = 0; i < count; i++)
    kerf_json_number(json, NULL, numbers[i]);
  kerf_json_end(json);
}

static void print_summary(const run_record *record, const record_pages *pages, kerf_text *text) {
  kerf_json json = {.text = text, .indented = true};
  kerf_json_object(&json, NULL);
  kerf_json_integer(&json, "format", SUMMARY_FORMAT);
  kerf_json_string(&json, "status", record->status);
  if (*record->cause.message)
    kerf_json_string(&json, "cause", record->cause.message);
  kerf_json_string(&json, "problem", case_problem(record->file));
  pages->facts(pages->results, &json);
  add_warnings(&json, record);
  kerf_json_object(&json, "totals");
  pages->totals(pages->results, &json);
  kerf_json_end(&json);
  kerf_json_object(&json, "results");
  pages->monitors(pages->results, &json);
  kerf_json_end(&json);
  add_case(&json, record);
  kerf_json_end(&json);
  kerf_text_print(text, "\n");
}

static void add_notices(const run_record *record, kerf_text *page) {
  if (*record->cause.message)
    kerf_report_paragraph(page, KERF_REPORT_FAILURE, "Run %s: %s", record->status,
                          record->cause.message);
  const char *cursor = kerf_text_string(record->warnings);
  for (kerf_error warning; next_warning(&cursor, &warning);)
    kerf_report_paragraph(page, KERF_REPORT_WARNING, "%s", warning.message);
}

void record_report_size(const run_record *record, const run_machine *machine, const kerf_mesh *mesh,
                        int64_t cells, int64_t dofs, kerf_text *page) {
  kerf_report_facts_begin(page);
  kerf_report_fact(page, "Status", "%s", record->status);
  kerf_report_fact(page, "Mesh", "%s, %" PRId64 " %s", mesh->name, cells,
                   kerf_shapes[mesh->shape].plural);
  kerf_report_fact(page, "Size", "%" PRId64 " DoFs in %s", dofs,
                   kerf_quantity_format((double)machine->device_bytes, 3, "B").text);
  kerf_report_fact(page, "Target", "%s", machine->target);
  kerf_report_fact(page, "Device", "%s", machine->device);
  kerf_report_fact(page, "Ranks", "%d", kerf_ranks());
}

void record_report_numbers(kerf_text *page, const double *numbers, int count) {
  char texts[count][32];
  const char *cells[count];
  for (int i = 0; i < count; i++) {
    snprintf(texts[i], sizeof texts[i], "%.12g", numbers[i]);
    cells[i] = texts[i];
  }
  kerf_report_row(page, cells, count);
}

enum { LISTING_LIMIT = 1 << 18 }; /* bytes; a far field can fill megabytes */

static void print_report(const run_record *record, const record_pages *pages, kerf_text *page) {
  kerf_report_begin(page, case_path(record->file));
  add_notices(record, page);
  pages->report(pages->results, page);
  kerf_text summary = {0};
  print_summary(record, pages, &summary);
  page->failed |= summary.failed;
  kerf_report_listing(page, "The summary, with the case and its defaults",
                      summary.length > LISTING_LIMIT
                          ? "It is too long for this page; see summary.json."
                          : kerf_text_string(&summary));
  kerf_text_release(&summary);
  kerf_report_end(page);
}

void record_end_begin(record_end *end, run_record *record, const char *status, const char *cause) {
  *end = (record_end){.record = record};
  record->status = status;
  kerf_error_set(&record->cause, "%s", cause && strcmp(status, "done") != 0 ? cause : "");
}

void record_end_note(record_end *end, kerf_status status) {
  if (status == KERF_OK || end->status != KERF_OK)
    return;
  end->status = status;
  end->first = end->latest;
  if (strcmp(end->record->status, "done") == 0) {
    end->record->status = "failed";
    end->record->cause = end->latest;
  }
}

static void write_page(record_end *end, const record_pages *pages, const char *path,
                       void (*print)(const run_record *, const record_pages *, kerf_text *)) {
  kerf_text text = {0};
  print(end->record, pages, &text);
  kerf_status status = kerf_text_check(&text, &end->latest);
  if (status == KERF_OK)
    status = kerf_file_write(path, text.data, text.length, &end->latest);
  kerf_text_release(&text);
  record_end_note(end, status);
}

/* The summary comes last: one that says "done" vouches for every other file. */
kerf_status record_end_finish(record_end *end, const record_pages *pages, kerf_error *error) {
  write_page(end, pages, end->record->report_path, print_report);
  write_page(end, pages, end->record->summary_path, print_summary);
  if (end->status != KERF_OK)
    *error = end->first;
  return end->status;
}
