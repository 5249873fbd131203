#include "runtime/import/job.h"

#include <errno.h>
#include <kerf/system.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void job_note(import_job *job, const char *format, ...) {
  char note[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note, sizeof note, format, arguments);
  va_end(arguments);
  kerf_text_print(&job->notes, "%s: %s\n", job->request.file, note);
}

kerf_status job_label(import_job *job, int dimension, int tag, const char *name, size_t length) {
  group_label *label = NULL;
  KERF_TAKE(&job->pool, label, 1, job->error);
  *label = (group_label){.dimension = dimension, .tag = tag, .next = job->labels};
  KERF_FORMAT(&job->pool, label->name, job->error, "%.*s", (int)length, name);
  job->labels = label;
  return KERF_OK;
}

kerf_status job_read(import_job *job, kerf_text *contents) {
  const char *path = job->request.file;
  struct stat found;
  if (stat(path, &found) != 0 || access(path, R_OK) != 0)
    return KERF_REFUSE(job->error, "cannot read the file (%s); check its path", strerror(errno));
  if (!S_ISREG(found.st_mode))
    return KERF_REFUSE(job->error, "this is not a regular file; give the path of a mesh");
  if (found.st_size == 0)
    return KERF_REFUSE(job->error, "the file is empty; export or copy it again");
  return kerf_file_read(path, contents, job->error);
}
