#include "generator/build/tuning.h"

#include "generator/build/machine.h"
#include "generator/build/recall.h"
#include "runtime/base/host.h"

#include <stdlib.h>
#include <string.h>

extern const char kerf_shipped_winners[];
__asm__(".pushsection .rodata\n"
        "kerf_shipped_winners:\n"
        ".incbin \"generator/build/winners.txt\"\n"
        ".byte 0\n"
        ".popsection");

kerf_status kerf_tuning_open(kerf_pool *pool, const kerf_prefix *prefix, kerf_tuning *tuning,
                             const char **warning, kerf_error *error) {
  const char *chosen = getenv("KERF_TUNING"), *cache = NULL;
  kerf_error fault;
  *tuning = (kerf_tuning){.pool = pool};
  *warning = "";
  if (chosen && strcmp(chosen, "none") == 0)
    return KERF_OK;
  if (kerf_winners_parse(pool, kerf_shipped_winners, &tuning->shipped, error) != KERF_OK)
    return KERF_FAIL(error, "kerf was built with a generator/build/winners.txt that %s",
                     error->message);
  if (chosen && *chosen)
    KERF_TRY(kerf_path_absolute(pool, chosen, &tuning->path, error));
  else if (kerf_prefix_cache(pool, prefix, &cache, &fault) == KERF_OK) /* gen needs no cache */
    KERF_FORMAT(pool, tuning->path, error, "%s/tuning.txt", cache);
  if (tuning->path && kerf_winners_read(pool, tuning->path, &tuning->own, &fault) != KERF_OK)
    KERF_FORMAT(pool, *warning, error, "the tuning database is ignored: %s", fault.message);
  return KERF_OK;
}

static kerf_status name_kernel(kerf_pool *pool, const kerf_request *request, const char **name,
                               kerf_error *error) {
  KERF_FORMAT(pool, *name, error, "%s %s %d %s", request->kernel, request->element, request->order,
              request->precision);
  return KERF_OK;
}

static kerf_status name_device(kerf_pool *pool, const kerf_target *target, char **name,
                               kerf_error *error) {
  char processor[128];
  kerf_gpu gpu;
  kerf_amd_gpu amd;
  const char *model = processor;
  if (target->emulated || !*target->architecture) {
    kerf_host_processor(processor, sizeof processor);
  } else if (strcmp(target->family, "hip") == 0) {
    KERF_TRY(kerf_machine_amd_gpu(0, &amd, error));
    model = amd.name;
  } else {
    KERF_TRY(kerf_machine_gpu(0, &gpu, error));
    model = gpu.name;
  }
  KERF_FORMAT(pool, *name, error, "%s", *model ? model : target->name);
  return KERF_OK;
}

kerf_status kerf_tuning_key(kerf_pool *pool, const kerf_target *target, const kerf_request *request,
                            kerf_winner *key, kerf_error *error) {
  kerf_error absence;
  char *name = NULL;
  *key = (kerf_winner){0};
  KERF_FORMAT(pool, key->target, error, "%s", target->name);
  KERF_TRY(name_kernel(pool, request, &key->kernel, error));
  if (kerf_target_check(target, &absence) != KERF_OK)
    return KERF_OK;
  KERF_TRY(name_device(pool, target, &name, error));
  /* As the database would read it back. */
  for (char *bar; (bar = strchr(name, '|'));)
    *bar = ' ';
  for (char *end = name + strlen(name); end > name && end[-1] == ' ';)
    *--end = '\0';
  key->device = name + strspn(name, " ");
  return KERF_OK;
}

/* The latest that fits. A NULL field of the key fits any. */
static const kerf_winner *latest(const kerf_winner *winner, const kerf_winner *key) {
  const kerf_winner *found = NULL;
  for (; winner; winner = winner->next)
    if (strcmp(winner->target, key->target) == 0 && strcmp(winner->kernel, key->kernel) == 0 &&
        (!key->device || strcmp(winner->device, key->device) == 0) &&
        (!key->fixed || strcmp(winner->fixed, key->fixed) == 0))
      found = winner;
  return found;
}

/* Asks the generator and the device only if the kernel has some winner. */
static kerf_status find(const kerf_tuning *tuning, const kerf_target *target,
                        const kerf_request *request, const kerf_winner *found[2],
                        kerf_knob_set *set, kerf_error *error) {
  kerf_winner key = {.target = target->name};
  found[0] = found[1] = NULL;
  KERF_TRY(name_kernel(tuning->pool, request, &key.kernel, error));
  if (request->physics_text || (!latest(tuning->own, &key) && !latest(tuning->shipped, &key)))
    return KERF_OK;
  KERF_TRY(kerf_generate_knobs(tuning->pool, target, request, set, error));
  KERF_TRY(kerf_tuning_key(tuning->pool, target, request, &key, error));
  key.fixed = set->fixed;
  found[0] = latest(tuning->own, &key);
  if (!latest(tuning->shipped, &key))
    key.device = NULL;
  found[1] = latest(tuning->shipped, &key);
  return KERF_OK;
}

kerf_status kerf_tuning_find(const kerf_tuning *tuning, const kerf_target *target,
                             const kerf_request *request, const kerf_winner *found[2],
                             kerf_error *error) {
  kerf_knob_set set;
  return find(tuning, target, request, found, &set, error);
}

typedef struct {
  kerf_pool *pool;
  const char *cache;
  const kerf_target *target;
  const kerf_request *requests;
  int count;
  kerf_knob_set set; /* of the first request */
  kerf_generated *generated;
} order;

static kerf_status generate(const order *job, const kerf_request *requests, kerf_error *error) {
  kerf_pool_release(&job->generated->pool);
  return job->cache ? kerf_recall_or_generate(job->cache, job->target, requests, job->count,
                                              job->generated, error)
                    : kerf_generate(job->target, requests, job->count, job->generated, error);
}

static kerf_status generate_with(const order *job, const kerf_winner *winner, kerf_error *error) {
  const char *settings;
  const char *const *knobs = NULL;
  kerf_request *tuned;
  /* The last setting counts, so no winner can change what is computed. */
  KERF_FORMAT(job->pool, settings, error, "%s %s", winner->knobs, job->set.fixed);
  KERF_TRY(kerf_settings_split(job->pool, settings, &knobs, error));
  KERF_TAKE(job->pool, tuned, job->count, error);
  const char **shared = NULL; /* those that shape the layouts */
  KERF_TAKE(job->pool, shared, job->set.count + 1, error);
  for (int i = 0, kept = 0; knobs[i] && kept < job->set.count; i++)
    if (strncmp(knobs[i], "schedule=", 9) == 0 || strncmp(knobs[i], "width=", 6) == 0)
      shared[kept++] = knobs[i];
  for (int i = 0; i < job->count; i++) {
    tuned[i] = job->requests[i];
    if (i == 0 || tuned[i].follows)
      tuned[i].knobs = i == 0 ? knobs : shared;
  }
  return generate(job, tuned, error);
}

/* A mixture of the user's knobs and a winner's was never measured, so the winner gives way whole.
 */
static const kerf_knob *overruling(const kerf_knob_set *set, const kerf_winner *winner) {
  for (const kerf_knob *knob = set->knobs; knob < set->knobs + set->count; knob++)
    if (knob->given && !knob->fixed && !kerf_settings_have(winner->knobs, knob->setting))
      return knob;
  return NULL;
}

kerf_status kerf_tuning_generate(const kerf_tuning *tuning, const char *cache,
                                 const kerf_target *target, const kerf_request *requests, int count,
                                 kerf_generated *generated, kerf_tuning_notes *notes,
                                 kerf_error *error) {
  const char *const places[2] = {tuning->path, "kerf's own database"};
  order job = {tuning->pool, cache, target, requests, count, .generated = generated};
  const kerf_winner *found[2];
  *generated = (kerf_generated){0};
  *notes = (kerf_tuning_notes){"", ""};
  KERF_TRY(find(tuning, target, requests, found, &job.set, error));
  for (int i = 0; i < 2; i++) {
    const kerf_winner *winner = found[i];
    if (!winner)
      continue;
    const kerf_knob *given = overruling(&job.set, winner);
    if (given && *winner->knobs)
      KERF_FORMAT(job.pool, notes->choice, error,
                  "%s: the given %s overrules the tuned knobs of %s", winner->kernel,
                  given->setting, places[i]);
    if (given || !*winner->knobs)
      break;
    const kerf_status status = generate_with(&job, winner, error);
    if (status == KERF_OK)
      KERF_FORMAT(job.pool, notes->choice, error,
                  "%s: tuned knobs %s, from %s (KERF_TUNING=none leaves them out)", winner->kernel,
                  winner->knobs, places[i]);
    if (status != KERF_BAD_INPUT)
      return status;
    KERF_FORMAT(job.pool, notes->warnings, error,
                "%sthe entry for %s in %s is ignored, so run `kerf tune` again: %s\n",
                notes->warnings, winner->kernel, places[i], error->message);
  }
  return generate(&job, requests, error);
}
