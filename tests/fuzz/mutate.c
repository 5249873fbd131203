#include "tests/fuzz/mutate.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
  const char *start;
  size_t length;
} span;

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static size_t below(size_t count, unsigned *state) {
  return (size_t)rand_r(state) % count;
}

/* A word or number with its quotes, all from a brace to the next closing one, or else one sign. */
static span pick(const char *text, unsigned *state) {
  const char *start = text + below(strlen(text) + 1, state), *end = start;
  if (*start == '{' && below(2, state))
    return (span){start, strcspn(start, "}") + (strchr(start, '}') != NULL)};
  if (!is_in_word(*start))
    return (span){start, *start != '\0'};
  while (start > text && is_in_word(start[-1]))
    start--;
  while (is_in_word(*end))
    end++;
  const bool quoted = start > text && start[-1] == '"' && *end == '"';
  return (span){start - quoted, (size_t)(end - start) + 2 * (size_t)quoted};
}

static kerf_text mutate_once(const char *text, const char *const *words, unsigned *state) {
  size_t count = 1;
  while (words[count])
    count++;
  const char *word = words[below(count, state)];
  const span old = pick(text, state), other = pick(text, state);
  const size_t way = below(8, state);
  const span put = way < 5 ? (span){word, strlen(word)} : way < 7 ? other : (span){"", 0};
  const bool keeps_old = way == 0;
  kerf_text result = {0};
  kerf_text_print(&result, "%.*s%.*s%s", (int)(old.start - text), text, (int)put.length, put.start,
                  old.start + (keeps_old ? 0 : old.length));
  return result;
}

kerf_text fuzz_mutate(const char *text, const char *const *words, unsigned seed) {
  unsigned state = seed * 2654435761U;
  kerf_text result = mutate_once(text, words, &state);
  for (size_t more = below(5, &state); more > 2; more--) {
    kerf_text before = result;
    result = mutate_once(kerf_text_string(&before), words, &state);
    kerf_text_release(&before);
  }
  return result;
}

unsigned fuzz_seeds(unsigned few) {
  return test_is_long() ? 100 * few : few;
}
