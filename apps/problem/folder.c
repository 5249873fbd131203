/* The files that every run has in its output folder. */
#include "apps/problem/record.h"

#include "apps/case/keys.h"

#include <dirent.h>
#include <kerf/comm.h>
#include <kerf/system.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char summary_name[] = "summary.json", report_name[] = "report.html";

bool record_is_common(const case_parallel *parallel, const char *name) {
  return strcmp(name, summary_name) == 0 || strcmp(name, report_name) == 0 ||
         (parallel->graphviz && strcmp(name, RECORD_GRAPH) == 0) ||
         (parallel->timeline_steps && strcmp(name, RECORD_TIMELINE) == 0);
}

bool record_is_grid_ending(const char *ending) {
  const size_t digits = *ending == '.' ? strspn(ending + 1, "0123456789") : 0;
  ending += digits > 0 ? 1 + digits : 0;
  return strcmp(ending, ".vtu") == 0 || strcmp(ending, ".pvtu") == 0;
}

int64_t record_frame_of(const char *ending) {
  if (*ending != '_' || strspn(ending + 1, "0123456789") < RECORD_FRAME_DIGITS)
    return -1;
  char *rest;
  const int64_t frame = strtoll(ending + 1, &rest, 10);
  return record_is_grid_ending(rest) ? frame : -1;
}

static bool has_file(const char *folder, const char *name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", folder, name);
  return access(path, F_OK) == 0;
}

bool record_has_checkpoint(const char *folder, char path[PATH_MAX]) {
  return has_file(folder, RECORD_CHECKPOINT, path) ||
         has_file(folder, RECORD_PREVIOUS_CHECKPOINT, path);
}

bool record_has_finished(const char *folder) {
  char path[PATH_MAX];
  kerf_text summary = {0};
  kerf_error unheard;
  const bool done = has_file(folder, summary_name, path) &&
                    kerf_file_read(path, &summary, &unheard) == KERF_OK &&
                    strstr(kerf_text_string(&summary), "\n  \"status\": \"done\"");
  kerf_text_release(&summary);
  return done;
}

bool record_is_checkpoint(const char *name) {
  return strcmp(name, RECORD_CHECKPOINT) == 0 || strcmp(name, RECORD_PREVIOUS_CHECKPOINT) == 0;
}

/* Any checkpoint is another problem's, which even --restart would only destroy. */
kerf_status record_check_folder(const char *folder, kerf_output_wanted *wanted, const void *context,
                                problem_start start, kerf_error *error) {
  char path[PATH_MAX];
  if (start == PROBLEM_RESTART)
    kerf_output_await(folder);
  KERF_TRY(kerf_output_check(folder, wanted, context, error));
  if (start != PROBLEM_OVERWRITE && record_has_checkpoint(folder, path) &&
      !record_has_finished(folder))
    return KERF_REFUSE(error,
                       "%s is the checkpoint of another case's run, which did not finish; replace "
                       "it with --overwrite, or name another folder with -o",
                       path);
  return KERF_OK;
}

typedef struct {
  kerf_output_wanted *is_result;
  const void *context;
} wish;

static bool is_wanted(const void *context, const char *name) {
  const wish *own = context;
  return own->is_result(own->context, name) || record_is_checkpoint(name);
}

kerf_status record_check_resumable(const char *folder, kerf_output_wanted *is_result,
                                   const void *context, problem_start start, bool *resumes,
                                   kerf_error *error) {
  char path[PATH_MAX];
  if (start == PROBLEM_RESTART)
    kerf_output_await(folder);
  const bool saved = record_has_checkpoint(folder, path);
  *resumes = saved && start == PROBLEM_RESTART;
  KERF_TRY(*resumes
               ? kerf_output_check(folder, is_result, context, error)
               : kerf_output_check(folder, is_wanted, &(const wish){is_result, context}, error));
  if (saved && start == PROBLEM_FRESH && !record_has_finished(folder))
    return KERF_REFUSE(error,
                       "%s is the checkpoint of a run that did not finish; resume it with "
                       "--restart, replace it with --overwrite, or name another folder with -o",
                       path);
  return KERF_OK;
}

static int count_open_files(void) {
  DIR *list = opendir("/proc/self/fd");
  int count = 0;
  for (const struct dirent *entry; list && (entry = readdir(list));)
    count += *entry->d_name != '.';
  if (list)
    closedir(list);
  return count;
}

kerf_status record_allow_tables(const run_record *record, int tables, kerf_error *error) {
  /* The run's own tables, lock, journal and checkpoint need the first. Libraries may use the
   * second, and MPI a socket for each rank. */
  enum { OWN_FILES = 16, SPARE_FILES = 256 };
  const rlim_t needed = (rlim_t)count_open_files() + OWN_FILES + tables;
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
      limit.rlim_cur >= needed + SPARE_FILES + kerf_ranks())
    return KERF_OK;
  const rlim_t soft = limit.rlim_cur;
  limit.rlim_cur = limit.rlim_max;
  const rlim_t allowed = setrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_max : soft;
  if (allowed >= needed)
    return KERF_OK;
  return CASE_REFUSE(case_root(record->file), "monitors", error,
                     "%d of them keep a table open, so the run needs %llu open files, and "
                     "`ulimit -Hn` allows %llu; raise that limit, or use fewer monitors",
                     tables, (unsigned long long)needed, (unsigned long long)allowed);
}

kerf_status record_claim_pages(run_record *record, kerf_error *error) {
  if (!kerf_output_is_locked(record->output))
    kerf_text_print(
        record->warnings,
        "the file system of the output folder has no locks, so kerf cannot tell whether "
        "another run is using it; give each run its own folder with -o\n");
  KERF_TRY(kerf_output_claim(record->output, summary_name, &record->summary_path, error));
  return kerf_output_claim(record->output, report_name, &record->report_path, error);
}

kerf_status record_open_folder(run_record *record, kerf_output_wanted *wanted, const void *context,
                               kerf_error *error) {
  KERF_TRY(kerf_output_open(record->folder, wanted, context, &record->output, error));
  return record_claim_pages(record, error);
}

kerf_status record_open_table(const run_record *record, const char *name, const char *heading,
                              kerf_csv *csv, kerf_error *error) {
  const char *path = NULL;
  KERF_TRY(kerf_output_claim(record->output, name, &path, error));
  return kerf_csv_open(csv, path, heading, error);
}

kerf_status record_close_table(kerf_csv *csv, kerf_status status, kerf_error *error) {
  kerf_error later;
  const kerf_status closed = kerf_csv_close(csv, status == KERF_OK ? error : &later);
  return status == KERF_OK ? closed : status;
}

kerf_status record_grid_name(kerf_pool *pool, const char *stem, int ranks, int rank,
                             const char **name, kerf_error *error) {
  char ending[32];
  snprintf(ending, sizeof ending, ranks == 1 ? "vtu" : rank < 0 ? "pvtu" : "%d.vtu", rank);
  KERF_FORMAT(pool, *name, error, "%s.%s", stem, ending);
  return KERF_OK;
}

/* Claims every rank's piece, and writes the file that lists them if there are several. */
static kerf_status announce_pieces(const run_record *record, kerf_pool *scratch, const char *stem,
                                   const kerf_vtu *grid, kerf_error *error) {
  const int ranks = kerf_ranks();
  const char **pieces = NULL, *name = NULL, *path = NULL;
  KERF_TAKE(scratch, pieces, ranks, error);
  for (int rank = 0; rank < ranks; rank++) {
    KERF_TRY(record_grid_name(scratch, stem, ranks, rank, &pieces[rank], error));
    KERF_TRY(kerf_output_claim(record->output, pieces[rank], &path, error));
  }
  if (ranks == 1)
    return KERF_OK;
  KERF_TRY(record_grid_name(scratch, stem, ranks, -1, &name, error));
  KERF_TRY(kerf_output_claim(record->output, name, &path, error));
  return kerf_pvtu_write(path, grid, pieces, ranks, error);
}

kerf_status record_write_grid(const run_record *record, kerf_pool *scratch, const char *stem,
                              const kerf_vtu *grid, kerf_error *error) {
  const char *name = NULL, *path = NULL;
  if (record->output)
    KERF_TRY(announce_pieces(record, scratch, stem, grid, error));
  kerf_comm_barrier(); /* a piece is claimed before it is written */
  KERF_TRY(record_grid_name(scratch, stem, kerf_ranks(), kerf_rank(), &name, error));
  KERF_FORMAT(scratch, path, error, "%s/%s", record->folder, name);
  KERF_TRY(kerf_vtu_write(path, grid, error));
  kerf_comm_barrier();
  return KERF_OK;
}

kerf_status record_write_cells(const run_record *record, kerf_pool *scratch, const char *stem,
                               kerf_vtu grid, const int32_t *materials, kerf_error *error) {
  int32_t *labels = NULL;
  KERF_TAKE(scratch, labels, grid.mesh->cell_count, error);
  for (kerf_index cell = 0; cell < grid.mesh->cell_count; cell++)
    labels[cell] = materials[cell] + 1;
  grid.label_name = "material";
  grid.labels = labels;
  return record_write_grid(record, scratch, stem, &grid, error);
}
