#include "tests/generator/build/tools.h"

#include "generator/build/machine.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

void test_replace_tool(const char *name, const char *script) {
  static const char *real_path;
  kerf_error error;
  if (!real_path)
    real_path = test_format("%s", getenv("PATH"));
  ASSERT_OK(kerf_folder_make(test_path("tools"), &error));
  const char *tool = test_write(
      test_format("tools/%s", name),
      test_format("#!/bin/sh\nreal() { PATH='%s' %s \"$@\"; }\n%s\n", real_path, name, script));
  ck_assert_int_eq(chmod(tool, S_IRWXU), 0);
  setenv("PATH", test_format("%s:%s", test_path("tools"), real_path), 1);
}

bool test_has_nvcc(const char *name) {
  kerf_error error;
  return test_available(kerf_machine_check_nvcc("sm_90", &error) == KERF_OK, name,
                        "there is no nvcc for sm_90 on PATH");
}

int test_shell(const char **output, const char *format, ...) {
  char line[8192];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  ck_assert_int_lt(length, sizeof line);
  return test_run((const char *const[]){"/bin/sh", "-c", line, NULL}, output);
}

int test_count_files(const char *folder, const char *pattern) {
  DIR *entries = opendir(folder);
  if (!entries)
    return 0;
  int count = 0;
  for (const struct dirent *entry; (entry = readdir(entries));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      count += fnmatch(pattern, entry->d_name, 0) == 0;
  closedir(entries);
  return count;
}
