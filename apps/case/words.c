#include "apps/case/words.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 40 };

/* Copies out the first word and moves past it. False at the end of the list. */
static bool next_word(const char **words, case_phrase *word) {
  const size_t length = strcspn(*words, " ");
  snprintf(word->text, sizeof word->text, "%.*s", (int)length, *words);
  *words += length + strspn(*words + length, " ");
  return length > 0;
}

int case_word_index(const char *words, const char *word) {
  case_phrase candidate;
  for (int index = 0; next_word(&words, &candidate); index++)
    if (strcmp(candidate.text, word) == 0)
      return index;
  return -1;
}

static int least(int a, int b) {
  return a < b ? a : b;
}

static bool alike(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn a into b. */
static int edit_distance(const char *a, const char *b) {
  const int rows = (int)strnlen(a, LONGEST_WORD), columns = (int)strnlen(b, LONGEST_WORD);
  int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
  for (int k = 0; k <= LONGEST_WORD; k++)
    cost[k][0] = cost[0][k] = k;
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= columns; j++) {
      cost[i][j] = least(1 + least(cost[i - 1][j], cost[i][j - 1]),
                         cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  return cost[rows][columns];
}

/* Whether the two start with the same three letters, as "epsilon" and "eps_r" do, or one starts
 * the other, as "mu" does "mu_r". */
static bool share_a_stem(const char *a, const char *b) {
  const int length = least(3, least((int)strlen(a), (int)strlen(b)));
  return length >= 2 && strncasecmp(a, b, (size_t)length) == 0;
}

case_phrase case_word_near(const char *words, const char *word) {
  const int tolerated = least(3, 1 + (int)strlen(word) / 5);
  case_phrase best = {""}, candidate;
  int best_distance = LONGEST_WORD + 1;
  while (next_word(&words, &candidate)) {
    const int distance = edit_distance(word, candidate.text);
    if (distance < best_distance && (distance <= tolerated || share_a_stem(word, candidate.text))) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

case_phrase case_word_list(const char *words, const char *quote, const char *last_joint) {
  case_phrase list = {""}, word;
  size_t length = 0;
  while (length < sizeof list.text && next_word(&words, &word)) {
    const char *joint = *words ? ", " : last_joint;
    length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%s%s%s",
                               length > 0 ? joint : "", quote, word.text, quote);
  }
  return list;
}
