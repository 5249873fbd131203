/* Runs Lua in the generator's own state, where `expr`, `host` and `template` are already loaded. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "tests/support/support.h"

/* What the script returns, as text. An error in it fails the test. */
const char *script_result(const char *script);

/* The first line of its error, which must have this status. The script's file is "script.lua". */
const char *script_error(const char *script, kerf_status expected);

#endif
