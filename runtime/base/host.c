#include "runtime/base/host.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE_SIZE = 1024 };

/* How one version of control groups names its files. */
typedef struct {
  const char *membership, *mount, *limit, *usage, *active_cache, *inactive_cache;
} group_files;

static const group_files group_versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "}};

/* What follows key on the first line that has it, in `line`; or NULL. */
static char *read_after(const char *folder, const char *name, const char *key,
                        char line[LINE_SIZE]) {
  char path[PATH_MAX + 64], *rest = NULL;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  while (!rest && fgets(line, LINE_SIZE, file)) {
    line[strcspn(line, "\n")] = '\0';
    char *start = key[0] == ':' ? line + strcspn(line, ":") : line;
    if (strncmp(start, key, strlen(key)) == 0)
      rest = start + strlen(key);
  }
  fclose(file);
  return rest;
}

static bool read_number(const char *folder, const char *name, const char *key, size_t *number) {
  char line[LINE_SIZE], *end = NULL;
  const char *digits = read_after(folder, name, key, line);
  if (digits)
    *number = strtoull(digits, &end, 10);
  return end != digits;
}

/* Lowers *bytes to what one group has left. Cached files count as used, but would be dropped. */
static void apply_group(const group_files *files, const char *folder, size_t *bytes) {
  size_t limit = 0, usage = 0, active = 0, inactive = 0;
  if (!read_number(folder, files->limit, "", &limit))
    return;
  read_number(folder, files->usage, "", &usage);
  read_number(folder, "memory.stat", files->active_cache, &active);
  read_number(folder, "memory.stat", files->inactive_cache, &inactive);
  const size_t held = usage > active + inactive ? usage - active - inactive : 0;
  const size_t left = limit > held ? limit - held : 0;
  if (left < *bytes)
    *bytes = left;
}

/* A limit may be set on this process's group or on any that contains it. */
static void apply_groups(const group_files *files, const char *root, size_t *bytes) {
  char line[LINE_SIZE], folder[PATH_MAX];
  char *group = read_after(root, "proc/self/cgroup", files->membership, line);
  while (group) {
    snprintf(folder, sizeof folder, "%s%s%s", root, files->mount, group);
    apply_group(files, folder, bytes);
    char *slash = strrchr(group, '/');
    if (!slash)
      break;
    *slash = '\0';
  }
}

size_t kerf_host_available(const char *root) {
  size_t kibibytes = 0;
  size_t bytes = read_number(root, "proc/meminfo", "MemAvailable:", &kibibytes)
                     ? kibibytes * 1024
                     : (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  for (size_t i = 0; i < sizeof group_versions / sizeof *group_versions; i++)
    apply_groups(&group_versions[i], root, &bytes);
  return bytes;
}

static size_t left_under(int resource, const char *usage) {
  struct rlimit limit;
  size_t kibibytes = 0;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return SIZE_MAX;
  read_number("/proc", "self/status", usage, &kibibytes);
  return limit.rlim_cur > kibibytes * 1024 ? limit.rlim_cur - kibibytes * 1024 : 0;
}

size_t kerf_host_mappable(void) {
  const size_t all = left_under(RLIMIT_AS, "VmSize:"), data = left_under(RLIMIT_DATA, "VmData:");
  return all < data ? all : data;
}

double kerf_host_room(int processes) {
  const double available = (double)kerf_host_available("");
  const double mappable = processes * (double)kerf_host_mappable();
  return available < mappable ? available : mappable;
}

void kerf_host_processor(char *name, size_t size) {
  char line[LINE_SIZE];
  const char *model = read_after("/proc", "cpuinfo", "model name", line);
  snprintf(name, size, "%s", model ? model + strspn(model, "\t :") : "CPU");
}
