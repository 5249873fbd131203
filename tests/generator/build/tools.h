/* Stand-ins for the tools that kerf starts. */
#ifndef TESTS_TOOLS_H
#define TESTS_TOOLS_H

#include "tests/support/support.h"

/* Puts a shell script of that name first on PATH. In it, `real` runs the tool that it hides. */
void test_replace_tool(const char *name, const char *script);

/* test_available for tests that need nvcc. */
bool test_has_nvcc(const char *name);

/* Runs a line of shell, as test_run does a command. */
int test_shell(const char **output, const char *format, ...) KERF_PRINTF(2);

/* The number of entries of a folder whose names match a pattern of the shell, hidden ones too. */
int test_count_files(const char *folder, const char *pattern);

#endif
