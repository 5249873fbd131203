#include "apps/bench/bench.h"
#include "apps/tune/session.h"
#include "generator/build/hash.h"
#include "generator/build/toolchain.h"

#include <inttypes.h>
#include <kerf/system.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Several times the last cache, but few enough cells to set up in about a second. A high order has
 * few cells, and needs more unknowns to keep a GPU full for many rounds of blocks. */
static long long usual_dofs(const kerf_target *target, const kerf_request *request) {
  const int number = bench_ceed_number(request->kernel), order = request->order;
  const bool is_gpu = *target->architecture;
  const bool is_simplex = !strcmp(request->element, "tet") || !strcmp(request->element, "tri");
  if (target->emulated)
    return 10000;
  if (!number)
    return (long long)(is_gpu ? fmin(40e6, 4e6 + 8e6 * order) : 6e6);
  const double nodes = (is_gpu ? 1e6 : 0.5e6) * fmin(5, order + 1) / (is_simplex ? 4 : 1);
  return (long long)(number % 2 == 0 ? 2 * nodes : nodes);
}

/* Checks the request, and parts its knobs into those of the key and the pins. */
static kerf_status read_request(tune_session *session, kerf_error *error) {
  const tune_options *options = &session->options;
  const char **pins = &session->search.pins;
  kerf_request requests[BENCH_REQUEST_LIMIT];
  kerf_knob_set set;
  int count = 0;
  KERF_TRY(bench_requests(&(bench_options){.request = options->request}, requests, &count, error));
  KERF_TRY(kerf_generate_knobs(&session->pool, options->target, &options->request, &set, error));
  KERF_TRY(
      kerf_tuning_key(&session->pool, options->target, &options->request, &session->key, error));
  session->key.fixed = set.fixed;
  *pins = "";
  for (const kerf_knob *knob = set.knobs; knob < set.knobs + set.count; knob++)
    if (knob->given && !knob->fixed)
      KERF_FORMAT(&session->pool, *pins, error, "%s %s", *pins, knob->setting);
  return KERF_OK;
}

/* The winner that builds use now takes part, so that a short search cannot replace a better one. */
static kerf_status find_incumbent(tune_session *session, kerf_error *error) {
  const tune_options *options = &session->options;
  const tune_lab *lab = &session->search.lab;
  const kerf_winner *found[2];
  kerf_knob_set set;
  if (*session->search.pins)
    return KERF_OK;
  KERF_TRY(kerf_tuning_find(options->tuning, options->target, &options->request, found, error));
  const kerf_winner *winner = found[0] ? found[0] : found[1];
  if (!winner || !*winner->knobs)
    return KERF_OK;
  const kerf_status status = lab->describe(lab->context, winner->knobs, &set, error);
  if (status == KERF_OK)
    session->search.incumbent = winner->knobs;
  else if (status == KERF_BAD_INPUT)
    fprintf(stderr, "kerf: warning: the earlier winner is ignored: %s\n", error->message);
  return status == KERF_BAD_INPUT ? KERF_OK : status;
}

/* All that a measurement depends on, beside what names the search. */
static kerf_status make_seal(const tune_options *options, uint64_t *seal, kerf_error *error) {
  const char *threads = getenv("OMP_NUM_THREADS");
  kerf_text compilers = {0};
  const kerf_status status = kerf_toolchain_describe(options->target, &compilers, error);
  kerf_hash_string(seal, kerf_text_string(&compilers));
  kerf_text_release(&compilers);
  KERF_TRY(status);
  kerf_hash_string(seal, threads ? threads : "");
  kerf_hash_bytes(seal, &options->dofs, sizeof options->dofs);
  if (options->mesh && kerf_hash_file(seal, options->mesh, error) != KERF_OK)
    return KERF_REFUSE(error, "--mesh: %s", error->message);
  return kerf_hash_file(seal, "/proc/self/exe", error);
}

static kerf_status open_journal(tune_session *session, kerf_error *error) {
  const kerf_winner *key = &session->key;
  const char *const names[] = {key->target, key->device ? key->device : "", key->kernel, key->fixed,
                               session->search.pins};
  const char *cache = NULL, *folder;
  uint64_t name = KERF_HASH_START, seal = KERF_HASH_START;
  for (int i = 0; i < KERF_COUNT(names); i++)
    kerf_hash_string(&name, names[i]);
  KERF_TRY(make_seal(&session->options, &seal, error));
  KERF_TRY(kerf_prefix_cache(&session->pool, session->options.prefix, &cache, error));
  KERF_FORMAT(&session->pool, folder, error, "%s/.tuning/%016" PRIx64, cache, name);
  return tune_journal_open(&session->pool, folder, seal, &session->journal,
                           &session->search.candidates, error);
}

static kerf_status store(tune_session *session, kerf_error *error) {
  const tune_verdict *verdict = &session->verdict;
  const char *path = session->options.tuning->path, *kept = NULL;
  kerf_winner winner = session->key;
  if (!path || verdict->holder_unrated || (!verdict->wins && !verdict->holder_lost))
    return KERF_OK;
  winner.knobs = verdict->wins ? verdict->finalist->knobs : "";
  winner.speed_up = verdict->wins ? verdict->rate / verdict->usual_rate : 1;
  const kerf_status status = kerf_winners_store(&session->pool, path, &winner, &kept, error);
  if (kept)
    fprintf(stderr, "kerf: warning: the database that was ignored is kept as %s\n", kept);
  session->stored = status == KERF_OK;
  return status;
}

static kerf_status search_and_store(tune_session *session, kerf_text *out, kerf_error *error) {
  tune_search *search = &session->search;
  search->deadline = kerf_clock_seconds() + search->budget;
  for (tune_candidate *each = search->candidates; each; each = each->next) {
    if (each->state == TUNE_SLOW && each->build_seconds < search->budget / 16)
      each->state = TUNE_OPEN; /* this budget gives it at least twice the time */
    session->resumed += each->state != TUNE_OPEN;
  }
  tune_report_progress(session, "tuning %s for %s", session->key.kernel,
                       session->key.device ? session->key.device : session->key.target);
  if (session->resumed > 0)
    tune_report_progress(session, "resuming after %d finished candidates", session->resumed);
  KERF_TRY(tune_explore(search, error));
  if (session->key.device)
    KERF_TRY(tune_compare(search, &session->verdict, error));
  const kerf_status status = store(session, error);
  tune_report_outcome(session, out);
  return status;
}

static kerf_status run(tune_session *session, kerf_text *out, kerf_error *error) {
  tune_options *options = &session->options;
  tune_search *search = &session->search;
  cpu_set_t cores;
  KERF_TRY(read_request(session, error));
  if (!options->dofs)
    options->dofs = usual_dofs(options->target, &options->request);
  session->jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  search->pool = &session->pool;
  search->lab = tune_bench_lab(session);
  search->budget = options->budget;
  search->batch = session->jobs < TUNE_BATCH_LIMIT ? session->jobs : TUNE_BATCH_LIMIT;
  KERF_TRY(find_incumbent(session, error));
  KERF_TRY(open_journal(session, error));
  const kerf_status status = search_and_store(session, out, error);
  /* A fault of the default is not remembered, since it may be the machine's. */
  const bool sound = search->usual && search->usual->state == TUNE_RATED;
  tune_journal_close(&session->journal, sound && (status != KERF_OK || !search->exhausted));
  return status;
}

kerf_status tune_kernel(const tune_options *options, kerf_text *out, kerf_error *error) {
  tune_session session = {.options = *options};
  const kerf_status status = run(&session, out, error);
  kerf_pool_release(&session.pool);
  return status == KERF_OK ? kerf_text_check(out, error) : status;
}
