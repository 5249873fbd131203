/* Generating and compiling happen in children, as running does: any of them may take too long. */
#include "apps/bench/bench.h"
#include "apps/tune/children.h"
#include "apps/tune/session.h"
#include "generator/build/build.h"
#include "generator/build/hash.h"

#include <inttypes.h>
#include <kerf/system.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A builder's last line starts so, and goes on with the fingerprint, resources and program. */
#define BUILT "\nbuilt "
enum { REPEATS = 11, SIGNALLED = 128 };

typedef struct {
  tune_session *session;
  const tune_candidate *candidate;
} build_order;

static kerf_status request_with(tune_session *session, const char *settings, kerf_request *request,
                                kerf_error *error) {
  const char *all;
  *request = session->options.request;
  KERF_FORMAT(&session->pool, all, error, "%s %s", settings, session->key.fixed);
  return kerf_settings_split(&session->pool, all, &request->knobs, error);
}

static kerf_status describe(void *context, const char *settings, kerf_knob_set *set,
                            kerf_error *error) {
  tune_session *session = context;
  kerf_request request;
  KERF_TRY(request_with(session, settings, &request, error));
  return kerf_generate_knobs(&session->pool, session->options.target, &request, set, error);
}

/* A solver gives its stage's knobs to its energy kernel too, which must accept them. */
static kerf_status check_follower(const kerf_target *target, kerf_request request,
                                  kerf_error *error) {
  kerf_generated generated;
  if (strstr(request.kernel, "maxwell") == request.kernel)
    request.kernel = "energy";
  else if (strstr(request.kernel, "leapfrog") == request.kernel)
    request.kernel = "leapfrog_energy";
  else
    return KERF_OK;
  const kerf_status status = kerf_generate(target, &request, 1, &generated, error);
  kerf_pool_release(&generated.pool);
  return status;
}

/* Leaves out the opening comment, which lists the knobs. */
static uint64_t fingerprint_of(const kerf_generated *generated) {
  const char *text = generated->sources[0].text, *code = strstr(text, "*/");
  uint64_t hash = KERF_HASH_START;
  kerf_hash_string(&hash, code ? code : text);
  return hash;
}

static kerf_status read_resources(kerf_build *build, const kerf_generated *generated,
                                  tune_resources *resources, kerf_error *error) {
  const char *path, *kernel;
  kerf_text *log = &build->report.log;
  *resources =
      (tune_resources){.threads = generated->threads, .shared_bytes = generated->shared_bytes};
  KERF_FORMAT(&build->pool, path, error, "%s/build.log", build->folder);
  KERF_FORMAT(&build->pool, kernel, error, "kerf_%s", generated->name);
  KERF_TRY(kerf_file_read(path, log, error));
  if (!tune_resources_read(kerf_text_string(log), kernel, resources))
    return KERF_FAIL(error, "the compiler reported no resources for %s", kernel);
  return KERF_OK;
}

/* In the child, whose end releases all. */
static kerf_status compile(const build_order *order, kerf_build *build, kerf_error *error) {
  tune_session *session = order->session;
  const char *report_flags = tune_resources_flags(build->target);
  bench_options bench = {.repeats = REPEATS, .no_limits = true};
  kerf_request requests[BENCH_REQUEST_LIMIT];
  kerf_generated generated;
  tune_resources used = {0};
  int count = 0;
  KERF_TRY(request_with(session, order->candidate->knobs, &bench.request, error));
  KERF_TRY(bench_requests(&bench, requests, &count, error));
  KERF_TRY(kerf_generate(build->target, requests, count, &generated, error));
  KERF_TRY(check_follower(build->target, bench.request, error));
  if (report_flags)
    KERF_FORMAT(&build->pool, generated.flags, error, "%s %s", generated.flags, report_flags);
  if (kerf_build_program(build, &generated, "bench", error) != KERF_OK) {
    const char *log = kerf_text_string(&build->report.log), *first = strstr(log, "error");
    return *log ? KERF_FAIL(error, "it does not compile%s%s", first ? ": " : "", first ? first : "")
                : KERF_FAILURE;
  }
  if (report_flags)
    KERF_TRY(read_resources(build, &generated, &used, error));
  printf(BUILT "%" PRIx64 " %d %d %d %d %s", fingerprint_of(&generated), used.registers,
         used.spill_bytes, used.shared_bytes, used.threads, build->program);
  return KERF_OK;
}

static int build_in_child(const void *argument) {
  const build_order *order = argument;
  const tune_options *options = &order->session->options;
  kerf_build build = {options->prefix, options->target, order->session->journal.builds,
                      .report.keeps_log = true};
  kerf_error error;
  const kerf_status status = compile(order, &build, &error);
  if (status != KERF_OK)
    printf("%s\n", error.message);
  return (int)status;
}

static void read_built(const char *line, tune_candidate *candidate) {
  tune_resources *used = &candidate->resources;
  int *const numbers[] = {&used->registers, &used->spill_bytes, &used->shared_bytes,
                          &used->threads};
  char *end = NULL;
  candidate->fingerprint = strtoull(line, &end, 16);
  for (int i = 0; i < KERF_COUNT(numbers); i++)
    *numbers[i] = (int)strtol(end, &end, 10);
  candidate->program = end + 1;
}

/* The reason is the first line that the child printed, or else how it ended. */
static kerf_status reject(kerf_pool *pool, const tune_child *child, const char *activity,
                          tune_state state, tune_candidate *candidate, kerf_error *error) {
  const char *said = child->output + (strncmp(child->output, "kerf: ", 6) == 0 ? 6 : 0);
  const char **reason = &candidate->reason;
  candidate->state = state;
  if (child->state == CHILD_OVERRAN)
    KERF_FORMAT(pool, *reason, error, "%s was stopped after %.0f s", activity, child->seconds);
  else if (child->code > SIGNALLED)
    KERF_FORMAT(pool, *reason, error, "%s ended on signal %d (%s)", activity,
                child->code - SIGNALLED, strsignal(child->code - SIGNALLED));
  else if (child->code != 0 && *said)
    KERF_FORMAT(pool, *reason, error, "%.*s", (int)strcspn(said, "\t\n"), said);
  else
    KERF_FORMAT(pool, *reason, error, "%s ended with status %d and no result", activity,
                child->code);
  return KERF_OK;
}

static kerf_status build_batch(void *context, tune_candidate **batch, int count, double limit,
                               double deadline, kerf_error *error) {
  tune_session *session = context;
  tune_child children[TUNE_BATCH_LIMIT];
  build_order orders[TUNE_BATCH_LIMIT];
  for (int i = 0; i < count; i++) {
    orders[i] = (build_order){session, batch[i]};
    children[i] = (tune_child){.work = build_in_child, .argument = &orders[i]};
  }
  if (count > 0)
    tune_report_progress(session, "compiling %d candidate%s", count, count > 1 ? "s" : "");
  KERF_TRY(
      tune_children_run(&session->pool, children, count, session->jobs, limit, deadline, error));
  for (int i = 0; i < count; i++) {
    const tune_child *child = &children[i];
    if (child->state != CHILD_ENDED && child->state != CHILD_OVERRAN)
      continue;
    const char *built = child->code == 0 ? strstr(child->output, BUILT) : NULL;
    const tune_state fault = child->state == CHILD_OVERRAN   ? TUNE_SLOW
                             : child->code == KERF_BAD_INPUT ? TUNE_REFUSED
                                                             : TUNE_FAILED;
    if (batch[i]->state == TUNE_OPEN)
      batch[i]->build_seconds = child->seconds;
    if (built)
      read_built(built + strlen(BUILT), batch[i]);
    else
      KERF_TRY(reject(&session->pool, child, "compiling", fault, batch[i], error));
  }
  return KERF_OK;
}

/* The bench program checks the kernel against the reference before it times it. */
static kerf_status time_one(void *context, tune_candidate *candidate, double limit, double deadline,
                            double *rate, kerf_error *error) {
  static const char key[] = "\"gdofs_per_s\":";
  tune_session *session = context;
  kerf_pool *pool = &session->pool;
  const tune_options *options = &session->options;
  const bench_options bench = {options->request, options->mesh, options->dofs,
                               REPEATS,          .json = true,  .no_limits = true};
  const char *const *argv = NULL;
  KERF_TRY(bench_command(pool, candidate->program, &bench, &argv, error));
  tune_child child = {.work = tune_child_execute, .argument = (const void *)argv};
  *rate = 0;
  KERF_TRY(tune_children_run(pool, &child, 1, 1, limit, deadline, error));
  if (child.state != CHILD_ENDED && child.state != CHILD_OVERRAN)
    return KERF_OK;
  const char *result = child.code == 0 ? strstr(child.output, key) : NULL;
  *rate = result ? strtod(result + strlen(key), NULL) : 0;
  candidate->run_seconds = child.seconds;
  if (*rate > 0 && candidate->state == TUNE_RATED)
    tune_report_progress(session, "again %.4g GDoF/s: %s", *rate,
                         candidate == session->search.usual ? "the default" : candidate->knobs);
  if (*rate > 0)
    return KERF_OK;
  const bool bad_input = child.code == KERF_BAD_INPUT && candidate->state == TUNE_OPEN;
  return reject(pool, &child, "its run", bad_input ? TUNE_REFUSED : TUNE_FAILED, candidate, error);
}

static kerf_status record(void *context, const tune_candidate *candidate, kerf_error *error) {
  tune_session *session = context;
  KERF_TRY(tune_journal_add(&session->journal, candidate, error));
  tune_report_candidate(session, candidate);
  return KERF_OK;
}

static double read_clock(void *context) {
  (void)context;
  return kerf_clock_seconds();
}

tune_lab tune_bench_lab(tune_session *session) {
  return (tune_lab){.context = session,
                    .clock = read_clock,
                    .describe = describe,
                    .build = build_batch,
                    .time = session->key.device ? time_one : NULL,
                    .record = record};
}
