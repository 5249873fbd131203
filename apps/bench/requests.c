/* Which kernels the bench program is built from, and how it is started. */
#include "apps/bench/bench.h"

#include <stdlib.h>
#include <string.h>

/* Each with the kernel for curved cells, if it has one. */
static const char *const maxwell[][2] = {{"curl"},
                                         {"flux"},
                                         {"lift"},
                                         {"maxwell", "maxwell_curved"},
                                         {"maxwell_lossy", "maxwell_lossy_curved"},
                                         {"maxwell_anisotropic", "maxwell_anisotropic_curved"},
                                         {"leapfrog", "leapfrog_curved"},
                                         {"leapfrog_damped", "leapfrog_damped_curved"},
                                         {"leapfrog_anisotropic", "leapfrog_anisotropic_curved"}};
static const char *const ceed[][2] = {{"bp1", "bp1_factors"}, {"bp2", "bp2_factors"},
                                      {"bp3", "bp3_factors"}, {"bp4", "bp4_factors"},
                                      {"bp5", "bp5_factors"}, {"bp6", "bp6_factors"}};

int bench_ceed_number(const char *kernel) {
  for (int i = 0; i < KERF_COUNT(ceed); i++)
    if (strcmp(kernel, ceed[i][0]) == 0)
      return i + 1;
  return 0;
}

static const char *curved_form(const char *kernel) {
  for (int i = 0; i < KERF_COUNT(maxwell); i++)
    if (strcmp(maxwell[i][0], kernel) == 0)
      return maxwell[i][1];
  return NULL;
}

static kerf_status check_known(const char *kernel, kerf_error *error) {
  for (int i = 0; i < KERF_COUNT(maxwell); i++)
    if (strcmp(maxwell[i][0], kernel) == 0 || (maxwell[i][1] && strcmp(maxwell[i][1], kernel) == 0))
      return KERF_OK;
  kerf_error_set(error, "no benchmark for a kernel \"%s\"; there is one for", kernel);
  for (int i = 0; i < KERF_COUNT(maxwell); i++)
    kerf_error_set(error, "%s %s,", error->message, maxwell[i][0]);
  return KERF_REFUSE(error, "%s each of the last six with _curved, and bp1 to bp6", error->message);
}

/* Stored factors come from a map of the degree that was asked for. The last setting counts. */
static const char *const *factor_knobs(const char *const *knobs) {
  static const char *const degrees[][2] = {{"degree=1"}, {"degree=2"}, {"degree=3"}};
  const char *const *found = NULL;
  for (; knobs && *knobs; knobs++)
    for (int i = 0; strncmp(*knobs, "degree=", 7) == 0 && i < KERF_COUNT(degrees); i++)
      found = strtod(*knobs + 7, NULL) == i + 1 ? degrees[i] : found;
  return found;
}

kerf_status bench_requests(const bench_options *options, kerf_request requests[BENCH_REQUEST_LIMIT],
                           int *count, kerf_error *error) {
  const int number = bench_ceed_number(options->request.kernel);
  const bool times = options->repeats > 0 && !options->no_limits;
  const char *const others[] = {times ? "triad" : NULL, times ? "peak" : NULL,
                                number ? "clear" : NULL, number ? ceed[number - 1][1] : NULL};
  requests[0] = options->request;
  *count = 1;
  if (options->curved && curved_form(options->request.kernel)) {
    requests[1] = options->request;
    requests[1].kernel = curved_form(options->request.kernel);
    requests[(*count)++].follows = true;
  }
  for (int i = 0; i < KERF_COUNT(others); i++)
    if (others[i]) {
      requests[*count] = options->request;
      requests[*count].kernel = others[i];
      requests[(*count)++].knobs =
          i == KERF_COUNT(others) - 1 ? factor_knobs(options->request.knobs) : NULL;
    }
  return number ? KERF_OK : check_known(options->request.kernel, error);
}

kerf_status bench_command(kerf_pool *pool, const char *program, const bench_options *options,
                          const char *const **argv, kerf_error *error) {
  enum { WORD_LIMIT = 10 };
  const kerf_request *request = &options->request;
  const char **next = NULL;
  KERF_TAKE(pool, next, WORD_LIMIT + 1, error);
  *argv = next;
  next[0] = program;
  next[1] = request->kernel;
  KERF_FORMAT(pool, next[2], error, "--element=%s", request->element);
  KERF_FORMAT(pool, next[3], error, "--precision=%s", request->precision);
  KERF_FORMAT(pool, next[4], error, "--order=%d", request->order);
  KERF_FORMAT(pool, next[5], error, "--repeats=%d", options->repeats);
  if (options->mesh)
    KERF_FORMAT(pool, next[6], error, "--mesh=%s", options->mesh);
  else
    KERF_FORMAT(pool, next[6], error, "--dofs=%lld", (long long)options->dofs);
  next += 7;
  if (options->energy)
    *next++ = "--energy";
  if (options->no_limits)
    *next++ = "--no-limits";
  if (options->json)
    *next = "--json";
  return KERF_OK;
}
