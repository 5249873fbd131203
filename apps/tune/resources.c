#include "apps/tune/resources.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A few spills can pay for more resident waves, so only many are a reason to prune. */
enum { SPILL_ALLOWANCE = 256 };

const char *tune_resources_flags(const kerf_target *target) {
  if (target->emulated)
    return NULL;
  if (strcmp(target->family, "cuda") == 0)
    return "-Xptxas -v";
  return strcmp(target->family, "hip") == 0 ? "-Rpass-analysis=kernel-resource-usage" : NULL;
}

typedef struct {
  const char *start, *end;
} part;

/* A mangled name has its length before it, which tells a kernel from a longer-named one. */
static bool names(const char *symbol, const char *kernel) {
  const size_t length = strcspn(symbol, "' \n"), own = strlen(kernel);
  const char *at = memmem(symbol, length, kernel, own), *digits = at;
  if (!at || length == own)
    return at != NULL;
  while (digits > symbol && isdigit((unsigned char)digits[-1]))
    digits--;
  return strtoul(digits, NULL, 10) == own;
}

/* From the heading that names the kernel to the next one. */
static bool find_part(const char *log, const char *heading, const char *kernel, part *found) {
  for (const char *at = log; (at = strstr(at, heading));) {
    at += strlen(heading);
    const char *next = strstr(at, heading);
    *found = (part){at, next ? next : at + strlen(at)};
    if (names(at, kernel))
      return true;
  }
  return false;
}

/* These give 0 for words that are not there. */
static int number_after(part text, const char *words) {
  const char *at = memmem(text.start, text.end - text.start, words, strlen(words));
  return at ? (int)strtol(at + strlen(words), NULL, 10) : 0;
}

static int number_before(part text, const char *words) {
  const char *at = memmem(text.start, text.end - text.start, words, strlen(words));
  while (at && at > text.start && isdigit((unsigned char)at[-1]))
    at--;
  return at ? (int)strtol(at, NULL, 10) : 0;
}

bool tune_resources_read(const char *log, const char *kernel, tune_resources *resources) {
  part text;
  resources->registers = 0;
  if (find_part(log, "Compiling entry function '", kernel, &text)) {
    resources->registers = number_before(text, " registers");
    resources->spill_bytes = number_before(text, " bytes spill stores");
    resources->shared_bytes += number_before(text, " bytes smem");
  } else if (find_part(log, "Function Name: ", kernel, &text)) {
    resources->registers = number_after(text, " VGPRs:") + number_after(text, " AGPRs:");
    resources->spill_bytes = number_after(text, "ScratchSize [bytes/lane]:");
    resources->shared_bytes += number_after(text, "LDS Size [bytes/block]:");
  }
  return resources->registers > 0;
}

const char *tune_resources_fault(const tune_resources *own, const tune_resources *usual,
                                 const kerf_knob_set *limits) {
  if (own->registers == 0)
    return NULL;
  if (own->registers * own->threads > limits->register_limit)
    return "its block needs more registers than there are";
  if (own->shared_bytes > limits->shared_limit)
    return "its block needs more shared memory than there is";
  if (own->spill_bytes > 2 * usual->spill_bytes + SPILL_ALLOWANCE)
    return "it spills far more than the default";
  return NULL;
}

double tune_resources_merit(const tune_resources *resources) {
  return 1 /
         (1024.0 * resources->spill_bytes + resources->registers + 1e-6 * resources->shared_bytes);
}
