#include "generator/build/winners.h"

#include <errno.h>
#include <fcntl.h>
#include <kerf/system.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "kerf-tuning "
enum { VERSION = 1, FIELDS = 6 };

bool kerf_settings_have(const char *settings, const char *setting) {
  for (const char *word = settings; *(word += strspn(word, " ")); word += strcspn(word, " "))
    if (strcspn(word, " ") == strlen(setting) && strncmp(word, setting, strlen(setting)) == 0)
      return true;
  return false;
}

kerf_status kerf_settings_split(kerf_pool *pool, const char *settings, const char *const **list,
                                kerf_error *error) {
  const char **words;
  char *rest;
  KERF_FORMAT(pool, rest, error, "%s", settings);
  KERF_TAKE(pool, words, strlen(settings) / 2 + 2, error);
  *list = words;
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word)
      *words++ = word;
  return KERF_OK;
}

static char *trim(char *text) {
  text += strspn(text, " \t");
  for (char *end = text + strlen(text); end > text && strchr(" \t\r", end[-1]);)
    *--end = '\0';
  return text;
}

static bool parse_winner(char *line, kerf_winner *winner) {
  const char *fields[FIELDS];
  for (int i = 0; i < FIELDS; i++) {
    if (!line)
      return false;
    fields[i] = trim(strsep(&line, "|"));
  }
  char *end = NULL;
  *winner = (kerf_winner){fields[0], fields[1], fields[2],
                          fields[3], fields[4], .speed_up = strtod(fields[5], &end)};
  return !line && *winner->target && *winner->device && *winner->kernel && !*end &&
         winner->speed_up > 0 && isfinite(winner->speed_up);
}

static kerf_status check_heading(const char *line, kerf_error *error) {
  char *end = NULL;
  const long version =
      strncmp(line, MAGIC, strlen(MAGIC)) == 0 ? strtol(line + strlen(MAGIC), &end, 10) : 0;
  if (version < VERSION || *end)
    return KERF_REFUSE(error, "is damaged: its first line is not \"" MAGIC "%d\"", VERSION);
  if (version > VERSION)
    return KERF_REFUSE(error, "has format %ld, and this kerf reads format %d", version, VERSION);
  return KERF_OK;
}

kerf_status kerf_winners_parse(kerf_pool *pool, const char *text, kerf_winner **winners,
                               kerf_error *error) {
  kerf_winner *first = NULL, **last = &first;
  char *rest;
  bool ended = false;
  *winners = NULL;
  if (!*text)
    return KERF_OK;
  KERF_FORMAT(pool, rest, error, "%s", text);
  KERF_TRY(check_heading(trim(strsep(&rest, "\n")), error));
  for (int number = 2; rest; number++) {
    char *line = trim(strsep(&rest, "\n"));
    if (!*line || *line == '#')
      continue;
    if (ended)
      return KERF_REFUSE(error, "is damaged: line %d follows its end", number);
    ended = strcmp(line, "end") == 0;
    if (ended)
      continue;
    KERF_TAKE(pool, *last, 1, error);
    if (!parse_winner(line, *last))
      return KERF_REFUSE(error, "is damaged: line %d is not a winner", number);
    last = &(*last)->next;
  }
  if (!ended)
    return KERF_REFUSE(error, "is damaged: it is cut short");
  *winners = first;
  return KERF_OK;
}

kerf_status kerf_winners_read(kerf_pool *pool, const char *path, kerf_winner **winners,
                              kerf_error *error) {
  struct stat found;
  *winners = NULL;
  if (stat(path, &found) != 0)
    return errno == ENOENT ? KERF_OK
                           : KERF_FAIL(error, "cannot read %s: %s", path, strerror(errno));
  if (!S_ISREG(found.st_mode))
    return KERF_FAIL(error, "%s is not a plain file", path);
  kerf_text text = {0};
  kerf_status status = kerf_file_read(path, &text, error);
  if (status == KERF_OK)
    status = strlen(kerf_text_string(&text)) != text.length
                 ? KERF_REFUSE(error, "is damaged: it is not text")
                 : kerf_winners_parse(pool, kerf_text_string(&text), winners, error);
  if (status == KERF_BAD_INPUT)
    kerf_error_set(error, "%s %s", path, error->message);
  kerf_text_release(&text);
  return status;
}

static bool same_key(const kerf_winner *a, const kerf_winner *b) {
  return strcmp(a->target, b->target) == 0 && strcmp(a->device, b->device) == 0 &&
         strcmp(a->kernel, b->kernel) == 0 && strcmp(a->fixed, b->fixed) == 0;
}

static void print_winner(const kerf_winner *winner, kerf_text *text) {
  kerf_text_print(text, "%s | %s | %s | %s | %s | %.3f\n", winner->target, winner->device,
                  winner->kernel, winner->fixed, winner->knobs, winner->speed_up);
}

/* Under a name that no earlier copy has. */
static kerf_status keep_aside(kerf_pool *pool, const char *path, const char **kept,
                              kerf_error *error) {
  int number = 0;
  do
    KERF_FORMAT(pool, *kept, error, "%s.kept-%d", path, ++number);
  while (access(*kept, F_OK) == 0);
  if (rename(path, *kept) != 0)
    return KERF_FAIL(error, "cannot keep %s as %s: %s", path, *kept, strerror(errno));
  return KERF_OK;
}

static kerf_status rewrite(kerf_pool *pool, const char *path, const kerf_winner *winner,
                           const char **kept, kerf_error *error) {
  kerf_winner *others = NULL;
  kerf_status status = kerf_winners_read(pool, path, &others, error);
  KERF_TRY(status == KERF_BAD_INPUT ? keep_aside(pool, path, kept, error) : status);
  kerf_text text = {0};
  kerf_text_print(&text,
                  MAGIC "%d\n# target | device | kernel element order precision | fixed knobs | "
                        "tuned knobs | speed-up\n",
                  VERSION);
  for (; others; others = others->next)
    if (!same_key(others, winner))
      print_winner(others, &text);
  print_winner(winner, &text);
  kerf_text_print(&text, "end\n");
  status = kerf_text_check(&text, error);
  if (status == KERF_OK)
    status = kerf_file_write(path, text.data, text.length, error);
  kerf_text_release(&text);
  return status;
}

/* The lock is on the folder, as each writer replaces the file. A link to the file stays a link. */
kerf_status kerf_winners_store(kerf_pool *pool, const char *path, const kerf_winner *winner,
                               const char **kept, kerf_error *error) {
  char real[PATH_MAX], *copy;
  *kept = NULL;
  if (realpath(path, real))
    path = real;
  KERF_FORMAT(pool, copy, error, "%s", path);
  const char *folder = dirname(copy);
  KERF_TRY(kerf_folder_make(folder, error));
  const int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    return KERF_FAIL(error, "cannot read %s: %s", folder, strerror(errno));
  flock(lock, LOCK_EX);
  const kerf_status status = rewrite(pool, path, winner, kept, error);
  close(lock);
  return status;
}
