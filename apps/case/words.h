/* Lists of words, each one string with spaces between them, and the word that a misspelling was
 * meant to be. */
#ifndef CASE_WORDS_H
#define CASE_WORDS_H

#include "apps/case/keys.h"

/* The position of word in the list, or -1. */
int case_word_index(const char *words, const char *word);

/* The word of the list that `word` is most likely a slip for, or "". */
case_phrase case_word_near(const char *words, const char *word);

/* The list for a message: a, b or c, with each word between two `quote`s. */
case_phrase case_word_list(const char *words, const char *quote, const char *last_joint);

#endif
