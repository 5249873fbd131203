#include <kerf/output.h>

#include <kerf/pool.h>
#include <kerf/system.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The list is this heading, and then a name a line. */
static const char list_name[] = ".kerf-files";
static const char heading[] = "# kerf output, format 1: the next run here replaces these files\n";

struct kerf_output {
  kerf_pool pool;
  const char *folder, *list_path;
  int list;           /* its descriptor, or -1 */
  bool unguarded;     /* the file system has no locks */
  const char **names; /* of earlier runs' files, sorted */
  size_t name_count;
  off_t whole_bytes;        /* of the list, without a last line that was cut short */
  kerf_output_wanted *kept; /* NULL unless the run is resumed */
  const void *context;
};

static kerf_status refuse_folder(const char *folder, const char *place, kerf_error *error) {
  return KERF_REFUSE(error,
                     "cannot use \"%s\" as the output folder: %s: %s; name another folder with -o",
                     folder, place, strerror(errno));
}

/* The folder, or else the nearest of its parents that exists, must be a folder that we can write.
 */
static kerf_status check_writable(const char *folder, kerf_error *error) {
  char path[PATH_MAX];
  const size_t length = strlen(folder);
  if (length == 0 || length + NAME_MAX + 2 > sizeof path)
    return KERF_REFUSE(error, "the output folder's name is empty or too long; give another to -o");
  memcpy(path, folder, length + 1);
  struct stat found;
  while (lstat(path, &found) != 0) {
    if (errno != ENOENT || strcmp(path, ".") == 0)
      return refuse_folder(folder, path, error);
    char *slash = strrchr(path, '/');
    if (slash)
      slash[slash == path] = '\0';
    else
      snprintf(path, sizeof path, ".");
  }
  if (stat(path, &found) != 0)
    return refuse_folder(folder, path, error);
  errno = ENOTDIR;
  if (!S_ISDIR(found.st_mode) || access(path, R_OK | W_OK | X_OK) != 0)
    return refuse_folder(folder, path, error);
  return KERF_OK;
}

/* Takes the lock, or only asks whether it is free. It belongs to the open file rather than to the
 * process, so opening and closing the list elsewhere does not drop it. */
static kerf_status lock_list(kerf_output *output, bool take, kerf_error *error) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool answered = fcntl(output->list, take ? F_OFD_SETLK : F_OFD_GETLK, &lock) == 0;
  if (answered ? !take && lock.l_type != F_UNLCK : errno == EAGAIN || errno == EACCES)
    return KERF_REFUSE(error,
                       "the output folder %s is in use by a live run; wait for it to end, or name "
                       "another folder with -o",
                       output->folder);
  output->unguarded = !answered;
  return KERF_OK;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static kerf_status parse_list(kerf_output *output, const char *list, kerf_error *error) {
  if (*list && strncmp(list, heading, strlen(heading)) != 0)
    return KERF_REFUSE(error,
                       "%s is not a list that this version of kerf wrote; empty the folder, or "
                       "name another with -o",
                       output->list_path);
  char *line;
  KERF_FORMAT(&output->pool, line, error, "%s", *list ? list + strlen(heading) : "");
  KERF_TAKE(&output->pool, output->names, strlen(line) / 2 + 1, error);
  /* A last line with no newline was cut short, and could be the name of something else. */
  for (char *end; (end = strchr(line, '\n')); line = end + 1) {
    *end = '\0';
    if (*line)
      output->names[output->name_count++] = line;
  }
  output->whole_bytes = (off_t)(strlen(list) - strlen(line));
  qsort(output->names, output->name_count, sizeof *output->names, compare_names);
  return KERF_OK;
}

static kerf_status read_list(kerf_output *output, kerf_error *error) {
  kerf_text text = {0};
  kerf_status status = kerf_file_read(output->list_path, &text, error);
  if (status == KERF_OK)
    status = parse_list(output, kerf_text_string(&text), error);
  kerf_text_release(&text);
  return status;
}

static bool is_listed(const kerf_output *output, const char *name) {
  return output->name_count > 0 &&
         bsearch(&name, output->names, output->name_count, sizeof name, compare_names);
}

/* Whether name is NAME.PID.part for a listed NAME, which a killed writer leaves, or one of the lock
 * files that MPI-IO names after such a draft. */
static bool is_draft(const kerf_output *output, const char *name) {
  char stem[NAME_MAX + 1], *dot = NULL;
  snprintf(stem, sizeof stem, "%s", name);
  for (char *next = stem; (next = strstr(next, ".part")); next++)
    dot = next;
  if (!dot || (strcmp(dot, ".part") != 0 && !strstr(dot, ".lock")))
    return false;
  *dot = '\0';
  dot = strrchr(stem, '.');
  if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
    return false;
  *dot = '\0';
  return is_listed(output, stem);
}

static bool is_ours(const kerf_output *output, DIR *folder, const char *name) {
  struct stat found;
  return (is_listed(output, name) || is_draft(output, name)) &&
         fstatat(dirfd(folder), name, &found, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISDIR(found.st_mode);
}

static kerf_status refuse_foreign(const kerf_output *output, const char *name, kerf_error *error) {
  return KERF_REFUSE(error,
                     "%s/%s is in the way: the run writes a file of that name, and kerf did not "
                     "write this one; move it, or name another folder with -o",
                     output->folder, name);
}

static kerf_status check_entries(const kerf_output *output, kerf_output_wanted *wanted,
                                 const void *context, kerf_error *error) {
  DIR *folder = opendir(output->folder);
  if (!folder)
    return errno == ENOENT ? KERF_OK : refuse_folder(output->folder, "cannot read it", error);
  kerf_status status = KERF_OK;
  for (const struct dirent *entry; wanted && status == KERF_OK && (entry = readdir(folder));)
    if (wanted(context, entry->d_name) && !is_ours(output, folder, entry->d_name))
      status = refuse_foreign(output, entry->d_name, error);
  closedir(folder);
  return status;
}

static bool is_kept(const kerf_output *output, const char *name) {
  return output->kept && output->kept(output->context, name);
}

static kerf_status remove_earlier_files(const kerf_output *output, kerf_error *error) {
  DIR *folder = opendir(output->folder);
  if (!folder)
    return refuse_folder(output->folder, "cannot read it", error);
  kerf_status status = KERF_OK;
  for (const struct dirent *entry; status == KERF_OK && (entry = readdir(folder));)
    if (is_ours(output, folder, entry->d_name) && !is_kept(output, entry->d_name) &&
        unlinkat(dirfd(folder), entry->d_name, 0) != 0)
      status = KERF_FAIL(error, "cannot remove the earlier %s/%s: %s", output->folder,
                         entry->d_name, strerror(errno));
  closedir(folder);
  return status;
}

static kerf_status append_to_list(const kerf_output *output, const char *text, const char *ending,
                                  kerf_error *error) {
  if (dprintf(output->list, "%s%s", text, ending) < 0)
    return KERF_FAIL(error, "cannot write %s: %s", output->list_path, strerror(errno));
  return KERF_OK;
}

/* Opens, locks and reads the list. When not taking the folder, it changes nothing. */
static kerf_status open_list(kerf_output *output, const char *folder, bool take,
                             kerf_error *error) {
  KERF_FORMAT(&output->pool, output->folder, error, "%s", folder);
  KERF_FORMAT(&output->pool, output->list_path, error, "%s/%s", folder, list_name);
  const int flags = O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (take ? O_CREAT : 0);
  output->list = open(output->list_path, flags, 0666);
  if (output->list < 0)
    return errno == ENOENT && !take ? KERF_OK : refuse_folder(folder, output->list_path, error);
  KERF_TRY(lock_list(output, take, error));
  return read_list(output, error);
}

kerf_status kerf_output_check(const char *folder, kerf_output_wanted *wanted, const void *context,
                              kerf_error *error) {
  KERF_TRY(check_writable(folder, error));
  kerf_output output = {.list = -1};
  kerf_status status = open_list(&output, folder, false, error);
  if (status == KERF_OK)
    status = check_entries(&output, wanted, context, error);
  kerf_output_close(&output);
  return status;
}

static kerf_status take_folder(kerf_output *output, const char *folder, kerf_error *error) {
  if (kerf_folder_make(folder, error) != KERF_OK)
    return KERF_REFUSE(error, "%s; name another output folder with -o", error->message);
  KERF_TRY(open_list(output, folder, true, error));
  KERF_TRY(remove_earlier_files(output, error));
  /* The kept files must stay listed, even if this run is killed now. */
  const off_t length = output->kept ? output->whole_bytes : 0;
  if (ftruncate(output->list, length) != 0)
    return KERF_FAIL(error, "cannot write %s: %s", output->list_path, strerror(errno));
  return length > 0 ? KERF_OK : append_to_list(output, heading, "", error);
}

void kerf_output_await(const char *folder) {
  enum { TRIES = 150, PAUSE_MICROSECONDS = 20000 };
  for (int try = 0; try < TRIES; try++, usleep(PAUSE_MICROSECONDS)) {
    kerf_output output = {.list = -1};
    kerf_error unheard;
    open_list(&output, folder, false, &unheard);
    const bool held = output.list >= 0 && lock_list(&output, false, &unheard) != KERF_OK;
    kerf_output_close(&output);
    if (!held)
      return;
  }
}

kerf_status kerf_output_open(const char *folder, kerf_output_wanted *wanted, const void *context,
                             kerf_output **output, kerf_error *error) {
  *output = NULL;
  KERF_TRY(kerf_output_check(folder, wanted, context, error));
  return kerf_output_resume(folder, NULL, NULL, output, error);
}

kerf_status kerf_output_resume(const char *folder, kerf_output_wanted *kept, const void *context,
                               kerf_output **output, kerf_error *error) {
  kerf_pool pool = {0};
  kerf_output *opened;
  *output = NULL;
  KERF_TAKE(&pool, opened, 1, error);
  *opened = (kerf_output){.pool = pool, .list = -1, .kept = kept, .context = context};
  const kerf_status status = take_folder(opened, folder, error);
  if (status == KERF_OK)
    *output = opened;
  else
    kerf_output_close(opened);
  return status;
}

bool kerf_output_is_locked(const kerf_output *output) {
  return !output->unguarded;
}

kerf_status kerf_output_claim(kerf_output *output, const char *name, const char **path,
                              kerf_error *error) {
  if (!*name || strpbrk(name, "/\n") || strcmp(name, list_name) == 0)
    return KERF_REFUSE(error, "\"%s\" cannot name a file in %s; use letters, digits, - and _", name,
                       output->folder);
  KERF_FORMAT(&output->pool, *path, error, "%s/%s", output->folder, name);
  struct stat found;
  if (is_kept(output, name) && is_listed(output, name))
    return KERF_OK;
  if (lstat(*path, &found) == 0 && !is_kept(output, name))
    return refuse_foreign(output, name, error);
  return append_to_list(output, name, "\n", error);
}

void kerf_output_close(kerf_output *output) {
  if (!output)
    return;
  if (output->list >= 0)
    close(output->list);
  kerf_pool_release(&output->pool);
}
