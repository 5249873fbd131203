/* Seeded changes to a text, for the readers to survive. */
#ifndef TESTS_FUZZ_MUTATE_H
#define TESTS_FUZZ_MUTATE_H

#include "tests/support/support.h"

/* Replaces, inserts or removes one to three words or signs. The new ones come from
 * `words`, which ends in NULL, or from the text itself. The caller releases the result. */
kerf_text fuzz_mutate(const char *text, const char *const *words, unsigned seed);

/* How many seeds to try: so many, or a hundred times more in a long run. */
unsigned fuzz_seeds(unsigned few);

#endif
