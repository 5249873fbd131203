/* A small valid case, which each test changes by settings or by Lua of its own. */
#ifndef TESTS_CASE_FIXTURE_H
#define TESTS_CASE_FIXTURE_H

#include "apps/maxwell/case.h"
#include "tests/support/support.h"

enum { FIXTURE_SETTING_LIMIT = 4 };

/* A list of 200,000 items takes about a second, and many minutes if each item scans the others. */
enum { FIXTURE_LINEAR_SECONDS = 100 };

/* Settings that spoil the fixture, and a part of the message that they must earn. */
typedef struct {
  const char *settings[FIXTURE_SETTING_LIMIT + 1];
  const char *message;
} fixture_fault;

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The case, a 3 x 1 x 1 m box, with `prelude` as its first line. */
const char *fixture_text(const char *prelude);

/* Opens text as cases/test.lua, and reads it. The case stays open until the next call. */
kerf_status fixture_read(const char *text, const char *const *settings, maxwell_case *spec,
                         kerf_error *error);

/* The fixture with these settings, which must be valid. */
maxwell_case fixture_case(const char *const *settings);

/* Asserts that reading ends in bad input with this in its message. */
void fixture_refuses(const char *text, const char *const *settings, const char *message);

#endif
