#include "apps/tune/session.h"

#include <kerf/json.h>
#include <kerf/system.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { RANKS_SHOWN = 10 };

static double seconds_spent(const tune_session *session) {
  return kerf_clock_seconds() - session->search.deadline + session->search.budget;
}

void tune_report_progress(const tune_session *session, const char *format, ...) {
  char line[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  fprintf(stderr, "kerf: [%3.0f/%.0f s] %s\n", seconds_spent(session), session->search.budget,
          line);
}

void tune_report_candidate(const tune_session *session, const tune_candidate *candidate) {
  const tune_candidate *usual = session->search.usual;
  const tune_resources *used = &candidate->resources;
  if (candidate->state != TUNE_RATED)
    tune_report_progress(session, "%s: %s: %s", tune_state_names[candidate->state],
                         candidate->knobs, candidate->reason);
  else if (!session->key.device)
    tune_report_progress(session, "%d registers, %d bytes spilled, %d shared: %s", used->registers,
                         used->spill_bytes, used->shared_bytes, candidate->knobs);
  else if (candidate == usual)
    tune_report_progress(session, "%.4g GDoF/s (default): %s", candidate->rate, candidate->knobs);
  else
    tune_report_progress(session, "%.4g GDoF/s (%+.1f%%): %s", candidate->rate,
                         100 * (candidate->rate / usual->rate - 1), candidate->knobs);
}

static void write_candidate(const tune_session *session, const tune_candidate *candidate,
                            kerf_json *json) {
  kerf_json_object(json, NULL);
  kerf_json_string(json, "knobs", candidate->knobs);
  kerf_json_string(json, "state", tune_state_names[candidate->state]);
  if (candidate->state != TUNE_RATED)
    kerf_json_string(json, "reason", candidate->reason);
  else if (session->key.device)
    kerf_json_number(json, "gdofs_per_s", candidate->rate);
  if (candidate->resources.registers > 0) {
    kerf_json_integer(json, "registers", candidate->resources.registers);
    kerf_json_integer(json, "spill_bytes", candidate->resources.spill_bytes);
    kerf_json_integer(json, "shared_bytes", candidate->resources.shared_bytes);
  }
  kerf_json_end(json);
}

static void write_candidates(const tune_session *session, kerf_json *json) {
  const tune_search *search = &session->search;
  kerf_json_array(json, "candidates");
  for (const tune_candidate *each = NULL; (each = tune_next_best(search, each));)
    write_candidate(session, each, json);
  for (const tune_candidate *each = search->candidates; each; each = each->next)
    if (each->state > TUNE_RATED)
      write_candidate(session, each, json);
  kerf_json_end(json);
}

static void write_json(const tune_session *session, kerf_text *out) {
  const kerf_request *request = &session->options.request;
  const tune_verdict *verdict = &session->verdict;
  kerf_json json = {.text = out};
  kerf_json_object(&json, NULL);
  kerf_json_string(&json, "kernel", request->kernel);
  kerf_json_string(&json, "element", request->element);
  kerf_json_integer(&json, "order", request->order);
  kerf_json_string(&json, "precision", request->precision);
  kerf_json_string(&json, "target", session->key.target);
  kerf_json_string(&json, "device", session->key.device);
  kerf_json_string(&json, "fixed", session->key.fixed);
  kerf_json_boolean(&json, "timed", verdict->usual_rate > 0);
  kerf_json_string(&json, "default", session->search.usual->knobs);
  kerf_json_number(&json, "default_gdofs_per_s",
                   verdict->usual_rate > 0 ? verdict->usual_rate : NAN);
  kerf_json_string(&json, "winner", verdict->wins ? verdict->finalist->knobs : NULL);
  kerf_json_number(&json, "gdofs_per_s", verdict->wins ? verdict->rate : NAN);
  kerf_json_integer(&json, "pairs", verdict->pairs);
  kerf_json_string(&json, "database", session->stored ? session->options.tuning->path : NULL);
  kerf_json_boolean(&json, "complete", session->search.exhausted);
  kerf_json_integer(&json, "resumed", session->resumed);
  kerf_json_number(&json, "seconds", seconds_spent(session));
  write_candidates(session, &json);
  kerf_json_end(&json);
  kerf_text_print(out, "\n");
}

static void print_ranking(const tune_session *session, kerf_text *out) {
  const tune_candidate *each = NULL;
  kerf_text_print(out, "ranked by the compiler's resource report; nothing was timed or stored\n"
                       "  spill bytes  registers  shared bytes  knobs\n");
  for (int place = 0; (each = tune_next_best(&session->search, each)); place++)
    if (place < RANKS_SHOWN || each == session->search.usual)
      kerf_text_print(out, "  %11d  %9d  %12d  %s%s\n", each->resources.spill_bytes,
                      each->resources.registers, each->resources.shared_bytes, each->knobs,
                      each == session->search.usual ? " (default)" : "");
}

static void print_verdict(const tune_session *session, kerf_text *out) {
  const tune_verdict *verdict = &session->verdict;
  const char *path = session->options.tuning->path;
  if (!verdict->finalist)
    kerf_text_print(out, "no winner: none beat the default's %.4g GDoF/s\n", verdict->usual_rate);
  else if (verdict->pairs == 0 || verdict->finalist->state != TUNE_RATED)
    kerf_text_print(out, "no winner: %s was not confirmed\n", verdict->finalist->knobs);
  else
    kerf_text_print(out, "%s %s: %.4g GDoF/s against the default's %.4g (%+.1f%%) in %d pairs\n",
                    verdict->wins ? "winner" : "no winner beyond noise; the closest is",
                    verdict->finalist->knobs, verdict->rate, verdict->usual_rate,
                    100 * (verdict->rate / verdict->usual_rate - 1), verdict->pairs);
  if (session->stored)
    kerf_text_print(out, "  %s in %s\n",
                    verdict->wins ? "stored" : "the default replaces the earlier winner", path);
  else if (verdict->wins && verdict->holder_unrated)
    kerf_text_print(out, "  not stored, as the earlier winner was not timed; raise --budget\n");
  else if (verdict->wins)
    kerf_text_print(out, "  not stored%s\n", path ? "" : ", as KERF_TUNING is none");
}

static void print_counts(const tune_session *session, kerf_text *out) {
  int counts[TUNE_STATE_COUNT] = {0};
  for (const tune_candidate *each = session->search.candidates; each; each = each->next)
    counts[each->state]++;
  kerf_text_print(out, "  %d rated", counts[TUNE_RATED]);
  for (tune_state state = TUNE_RATED + 1; state < TUNE_STATE_COUNT; state++)
    if (counts[state] > 0)
      kerf_text_print(out, ", %d %s", counts[state], tune_state_names[state]);
  kerf_text_print(out, ", in %.0f s%s\n", seconds_spent(session),
                  session->search.exhausted ? "" : "; the same command goes on with the search");
}

void tune_report_outcome(const tune_session *session, kerf_text *out) {
  if (session->options.json) {
    write_json(session, out);
    return;
  }
  kerf_text_print(out, "%s on %s: ", session->key.kernel, session->key.target);
  if (session->search.usual->state != TUNE_RATED)
    kerf_text_print(out, "the budget ended before the default was rated; raise --budget\n");
  else if (session->key.device)
    print_verdict(session, out);
  else
    print_ranking(session, out);
  print_counts(session, out);
}
