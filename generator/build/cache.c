/* A build works in a draft folder and holds a lock on it, which the system drops when the process
 * ends. So a locked draft is worth waiting for, and an unlocked one is litter. The locks only save
 * work: where a file system has none, every build goes ahead and the first rename wins. */
#include "generator/build/cache.h"

#include "generator/build/hash.h"
#include "generator/build/objects.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  kerf_pool *pool;
  const kerf_cache_entry *entry;
  kerf_cache_report *report;
  const char *folder;
  const char *host_drafts; /* how the names of this host's drafts begin: locks may not be shared */
  const char *twin_drafts; /* and of those for this entry */
  char *draft;             /* ours, once we have one */
  int lock;                /* on the draft */
} cache_job;

kerf_status kerf_cache_add(kerf_pool *pool, kerf_cache_entry *entry, kerf_cache_file file,
                           kerf_error *error) {
  kerf_cache_file *added;
  KERF_TAKE(pool, added, 1, error);
  *added = file;
  added->next = entry->files;
  entry->files = added;
  return KERF_OK;
}

static kerf_status name_folders(cache_job *job, kerf_error *error) {
  const kerf_cache_entry *entry = job->entry;
  uint64_t hash = KERF_HASH_START;
  kerf_hash_bytes(&hash, &entry->inputs, sizeof entry->inputs);
  for (const kerf_cache_file *file = entry->files; file; file = file->next) {
    kerf_hash_string(&hash, file->name);
    kerf_hash_string(&hash, file->text ? file->text : "");
  }
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, sizeof host - 1);
  KERF_FORMAT(job->pool, job->folder, error, "%s/%s-%016" PRIx64, entry->parent, entry->label,
              hash);
  KERF_FORMAT(job->pool, job->host_drafts, error, ".draft@%s@", host);
  KERF_FORMAT(job->pool, job->twin_drafts, error, "%s%016" PRIx64, job->host_drafts, hash);
  return KERF_OK;
}

static int open_folder(const char *path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool is_product(const kerf_cache_file *file) {
  return !file->text && !file->link_to;
}

/* False too for a folder that has lost a product since, as by `ninja -t clean`. */
static bool is_built(const cache_job *job) {
  const int folder = open_folder(job->folder);
  if (folder < 0)
    return false;
  bool built = true;
  for (const kerf_cache_file *file = job->entry->files; file && built; file = file->next) {
    struct stat found;
    if (is_product(file))
      built = fstatat(folder, file->name, &found, 0) == 0 && found.st_size > 0;
  }
  close(folder);
  return built;
}

static bool begins_with(const char *string, const char *start) {
  return strncmp(string, start, strlen(start)) == 0;
}

/* Removes the drafts of dead builds. Returns an open draft of this entry that is alive, or -1. */
static int sweep_drafts(const cache_job *job, DIR *parent) {
  int twin = -1;
  for (const struct dirent *item; (item = readdir(parent));) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", job->entry->parent, item->d_name);
    const int draft = begins_with(item->d_name, job->host_drafts) ? open_folder(path) : -1;
    if (draft < 0)
      continue;
    if (flock(draft, LOCK_SH | LOCK_NB) == 0)
      kerf_folder_remove(path);
    else if (errno == EWOULDBLOCK && twin < 0 && begins_with(item->d_name, job->twin_drafts))
      twin = draft;
    if (draft != twin)
      close(draft);
  }
  return twin;
}

static kerf_status make_draft(cache_job *job, DIR *parent, kerf_error *error) {
  char *draft;
  struct stat model;
  KERF_FORMAT(job->pool, draft, error, "%s/%s-XXXXXX", job->entry->parent, job->twin_drafts);
  if (!mkdtemp(draft))
    return KERF_FAIL(error, "cannot write in %s: %s; name another folder in KERF_CACHE",
                     job->entry->parent, strerror(errno));
  job->draft = draft;
  /* Whoever may read the cache may read this part of it. */
  if (fstat(dirfd(parent), &model) == 0)
    chmod(draft, model.st_mode & (S_ISGID | ACCESSPERMS) & ~S_IWOTH);
  job->lock = open_folder(draft);
  if (job->lock >= 0)
    flock(job->lock, LOCK_EX);
  return KERF_OK;
}

static void announce(const cache_job *job, const char *format) {
  char line[512];
  snprintf(line, sizeof line, format, job->entry->activity);
  if (job->report->announce)
    job->report->announce(line);
}

/* Takes a draft, or else waits for the build that has one. The lock on the parent covers the moment
 * between making a draft and locking it. */
static kerf_status take_turn(cache_job *job, kerf_error *error) {
  if (kerf_folder_make(job->entry->parent, error) != KERF_OK)
    return KERF_FAIL(error, "%s; name another folder in KERF_CACHE", error->message);
  DIR *parent = opendir(job->entry->parent);
  if (!parent)
    return KERF_FAIL(error, "cannot read %s: %s; name another folder in KERF_CACHE",
                     job->entry->parent, strerror(errno));
  flock(dirfd(parent), LOCK_EX);
  const int twin = sweep_drafts(job, parent);
  const kerf_status status = twin < 0 && !is_built(job) ? make_draft(job, parent, error) : KERF_OK;
  closedir(parent);
  if (twin >= 0) {
    announce(job, "waiting for another kerf that is %s");
    flock(twin, LOCK_SH);
    close(twin);
  }
  return status;
}

static kerf_status write_file(const cache_job *job, const kerf_cache_file *file,
                              kerf_error *error) {
  char *path, *folder;
  KERF_FORMAT(job->pool, path, error, "%s/%s", job->draft, file->name);
  KERF_FORMAT(job->pool, folder, error, "%s", path);
  KERF_TRY(kerf_folder_make(dirname(folder), error));
  if (file->link_to && symlink(file->link_to, path) != 0)
    return KERF_FAIL(error, "cannot make the link %s: %s", path, strerror(errno));
  return file->text ? kerf_file_write(path, file->text, strlen(file->text), error) : KERF_OK;
}

static kerf_status keep_failure(cache_job *job, kerf_error *error) {
  const kerf_text *log = &job->report->log;
  char *kept;
  KERF_FORMAT(job->pool, kept, error, "%s.failed", job->folder);
  KERF_TRY(write_file(job, &(kerf_cache_file){.name = "build.log", .text = log->data}, error));
  kerf_folder_remove(kept);
  if (rename(job->draft, kept) != 0)
    return KERF_FAIL(error, "%s failed; `kerf doctor` checks the tools", job->entry->activity);
  return KERF_FAIL(error,
                   "%s failed; `kerf doctor` checks the tools, and the files and build.log "
                   "are in %s",
                   job->entry->activity, kept);
}

static kerf_status run_ninja(cache_job *job, const char *const *argv, kerf_error *error) {
  kerf_text *log = &job->report->log;
  int code = 0;
  kerf_text_release(log);
  if (kerf_process_run(argv, log, &code, error))
    return KERF_FAIL(error, "%s; install the package ninja-build", error->message);
  /* Newer versions of Ninja pass on a failed command's status, which may be over 128 too. */
  const char *said = kerf_text_string(log);
  const bool interrupted =
      (code > 128 && !strstr(said, "FAILED: ")) || strstr(said, "interrupted by user");
  if (code != 0 && !interrupted)
    return keep_failure(job, error);
  if (code == 0 && job->report->keeps_log)
    KERF_TRY(write_file(job, &(kerf_cache_file){.name = "build.log", .text = log->data}, error));
  kerf_text_release(log);
  return code == 0 ? KERF_OK : KERF_FAIL(error, "%s was interrupted", job->entry->activity);
}

static kerf_status publish(const cache_job *job, kerf_error *error) {
  if (rename(job->draft, job->folder) == 0 || is_built(job))
    return KERF_OK;
  kerf_folder_remove(job->folder); /* it is damaged */
  if (rename(job->draft, job->folder) == 0)
    return KERF_OK;
  const int cause = errno;
  if (is_built(job))
    return KERF_OK;
  return KERF_FAIL(error, "cannot make %s: %s; remove it, or name another folder in KERF_CACHE",
                   job->folder, strerror(cause));
}

/* A log that is kept must tell of every object. */
static bool is_shared(const cache_job *job, const kerf_cache_file *file) {
  return file->source && !job->report->keeps_log;
}

/* Ninja would make a fetched object again, so it is asked for the other products by name. */
static kerf_status make_products(cache_job *job, kerf_error *error) {
  const kerf_cache_entry *entry = job->entry;
  const kerf_cache_file **made = NULL;
  const char **argv = NULL;
  int files = 0, count = 0, words = 0;
  for (const kerf_cache_file *file = entry->files; file; file = file->next)
    files++;
  KERF_TAKE(job->pool, made, files, error);
  KERF_TAKE(job->pool, argv, files + 4, error);
  for (const kerf_cache_file *file = entry->files; file; file = file->next)
    if (is_product(file) && !(is_shared(job, file) && kerf_object_fetch(entry, file, job->draft)))
      made[count++] = file;
  if (count == 0)
    return KERF_OK;
  argv[words++] = "ninja";
  argv[words++] = "-C";
  argv[words++] = job->draft;
  for (int i = count; i-- > 0;) /* in the order in which they were added */
    argv[words++] = made[i]->name;
  KERF_TRY(run_ninja(job, argv, error));
  for (int i = 0; i < count; i++)
    if (is_shared(job, made[i]))
      kerf_object_keep(entry, made[i], job->draft);
  return KERF_OK;
}

static kerf_status build_draft(cache_job *job, kerf_error *error) {
  announce(job, "%s");
  for (const kerf_cache_file *file = job->entry->files; file; file = file->next)
    KERF_TRY(write_file(job, file, error));
  KERF_TRY(make_products(job, error));
  return publish(job, error);
}

kerf_status kerf_cache_obtain(kerf_pool *pool, const kerf_cache_entry *entry,
                              kerf_cache_report *report, const char **folder, kerf_error *error) {
  cache_job job = {.pool = pool, .entry = entry, .report = report, .lock = -1};
  KERF_TRY(name_folders(&job, error));
  *folder = job.folder;
  while (!job.draft && !is_built(&job))
    KERF_TRY(take_turn(&job, error));
  if (!job.draft)
    return KERF_OK;
  const kerf_status status = build_draft(&job, error);
  kerf_folder_remove(job.draft);
  if (job.lock >= 0)
    close(job.lock);
  return status;
}
