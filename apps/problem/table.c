/* The problems that kerf solves. */
#include "apps/problem/problem.h"

#include "apps/case/words.h"

#include <stdio.h>
#include <string.h>

extern const problem_kind maxwell_kind, poisson_kind, helmholtz_kind, solid_kind;

static const problem_kind *const kinds[] = {&maxwell_kind, &poisson_kind, &helmholtz_kind,
                                            &solid_kind};

static case_phrase known_names(void) {
  case_phrase names = {""};
  for (int i = 0; i < KERF_COUNT(kinds); i++) {
    const size_t length = strlen(names.text);
    snprintf(names.text + length, sizeof names.text - length, "%s ", kinds[i]->name);
  }
  return names;
}

kerf_status problem_named(const char *name, const problem_kind **kind, kerf_error *error) {
  const case_phrase known = known_names(), choices = case_word_list(known.text, "", " or ");
  const int index = case_word_index(known.text, name);
  if (index < 0)
    return KERF_REFUSE(error, "no problem \"%s\"; use %s", name, choices.text);
  *kind = kinds[index];
  return KERF_OK;
}

kerf_status problem_read(case_file *file, problem_case *posed, kerf_error *error) {
  const case_phrase known = known_names();
  int index = 0;
  KERF_TRY(case_choice(case_root(file), "problem", known.text, "", NULL, &index, error));
  return problem_read_as(kinds[index], file, posed, error);
}
