/* The first line is the seal. The others have fields between tabs; a later line for the same knobs
 * replaces an earlier one. The file is replaced whole, so an interruption cuts no line. */
#include "apps/tune/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIELDS = 13 };

/* The search that we wait for may remove the folder. */
static kerf_status take_folder(tune_journal *journal, kerf_error *error) {
  for (struct stat found;; close(journal->lock)) {
    if (kerf_folder_make(journal->folder, error) != KERF_OK)
      return KERF_FAIL(error, "%s; name another folder in KERF_CACHE", error->message);
    journal->lock = open(journal->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (journal->lock < 0)
      return KERF_FAIL(error, "cannot read %s: %s", journal->folder, strerror(errno));
    if (flock(journal->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fprintf(stderr, "kerf: waiting for another kerf that is tuning this kernel\n");
      flock(journal->lock, LOCK_EX);
    }
    if (fstat(journal->lock, &found) == 0 && found.st_nlink > 0)
      return KERF_OK;
  }
}

static bool parse_line(char *line, tune_candidate *candidate) {
  const char *fields[FIELDS];
  double numbers[FIELDS];
  for (int i = 0; i < FIELDS; i++) {
    if (!line)
      return false;
    fields[i] = strsep(&line, "\t");
    numbers[i] = strtod(fields[i], NULL);
  }
  *candidate = (tune_candidate){
      .knobs = fields[1],
      .move = fields[2],
      .origin = numbers[3],
      .rate = numbers[4],
      .build_seconds = numbers[5],
      .run_seconds = numbers[6],
      .resources = {(int)numbers[7], (int)numbers[8], (int)numbers[9], (int)numbers[10]},
      .fingerprint = strtoull(fields[11], NULL, 16),
      .reason = fields[12]};
  for (tune_state state = TUNE_RATED; state < TUNE_STATE_COUNT; state++)
    if (strcmp(fields[0], tune_state_names[state]) == 0)
      candidate->state = state;
  return candidate->state == TUNE_RATED ? candidate->rate > 0 : candidate->state != TUNE_OPEN;
}

/* What cannot be read is measured again. */
static kerf_status parse_lines(tune_journal *journal, tune_candidate **candidates,
                               kerf_error *error) {
  char *rest;
  KERF_FORMAT(journal->pool, rest, error, "%s", kerf_text_string(&journal->lines));
  while (rest) {
    tune_candidate read, **place = candidates;
    if (!parse_line(strsep(&rest, "\n"), &read))
      continue;
    while (*place && strcmp((*place)->knobs, read.knobs) != 0)
      place = &(*place)->next;
    if (!*place)
      KERF_TAKE(journal->pool, *place, 1, error);
    read.next = (*place)->next;
    **place = read;
  }
  return KERF_OK;
}

kerf_status tune_journal_open(kerf_pool *pool, const char *folder, uint64_t seal,
                              tune_journal *journal, tune_candidate **candidates,
                              kerf_error *error) {
  *journal = (tune_journal){.pool = pool, .folder = folder};
  *candidates = NULL;
  const char *heading;
  KERF_FORMAT(pool, journal->builds, error, "%s/builds", folder);
  KERF_FORMAT(pool, journal->path, error, "%s/journal", folder);
  KERF_FORMAT(pool, heading, error, "%016" PRIx64 "\n", seal);
  KERF_TRY(take_folder(journal, error));
  kerf_text *lines = &journal->lines;
  kerf_error missing;
  if (kerf_file_read(journal->path, lines, &missing) != KERF_OK ||
      strncmp(kerf_text_string(lines), heading, strlen(heading)) != 0) {
    kerf_text_release(lines);
    kerf_text_print(lines, "%s", heading);
  }
  const kerf_status status = parse_lines(journal, candidates, error);
  if (status != KERF_OK)
    tune_journal_close(journal, true);
  return status;
}

kerf_status tune_journal_add(tune_journal *journal, const tune_candidate *candidate,
                             kerf_error *error) {
  const tune_resources *used = &candidate->resources;
  kerf_text_print(&journal->lines,
                  "%s\t%s\t%s\t%.17g\t%.17g\t%g\t%g\t%d\t%d\t%d\t%d\t%" PRIx64 "\t%s\n",
                  tune_state_names[candidate->state], candidate->knobs, candidate->move,
                  candidate->origin, candidate->rate, candidate->build_seconds,
                  candidate->run_seconds, used->registers, used->spill_bytes, used->shared_bytes,
                  used->threads, candidate->fingerprint, candidate->reason);
  KERF_TRY(kerf_text_check(&journal->lines, error));
  return kerf_file_write(journal->path, journal->lines.data, journal->lines.length, error);
}

void tune_journal_close(tune_journal *journal, bool resumes) {
  kerf_folder_remove(resumes ? journal->builds : journal->folder);
  close(journal->lock);
  kerf_text_release(&journal->lines);
}
