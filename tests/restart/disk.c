/* A quota, for LD_PRELOAD. In the process of rank FAILING_RANK, write number FAILING_WRITE to a
 * checkpoint's draft fails, and so do all later ones. Rewriting the start of a file takes no room.
 */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static long setting(const char *name) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : 0;
}

static bool fails(int descriptor, off_t offset) {
  static long writes;
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, "/checkpoint.h5.") ||
      setting("OMPI_COMM_WORLD_RANK") != setting("FAILING_RANK") ||
      (offset == 0 && lseek(descriptor, 0, SEEK_DATA) == 0) || ++writes < setting("FAILING_WRITE"))
    return false;
  errno = EDQUOT;
  return true;
}

ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset) {
  return fails(descriptor, offset) ? -1 : syscall(SYS_pwrite64, descriptor, bytes, length, offset);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t length, off64_t offset) {
  return pwrite(descriptor, bytes, length, offset);
}

ssize_t pwritev(int descriptor, const struct iovec *parts, int count, off_t offset) {
  return fails(descriptor, offset) ? -1 : syscall(SYS_pwritev, descriptor, parts, count, offset, 0);
}
