#include "tests/apps/case/fixture.h"

#include "apps/problem/problem.h"

const char *fixture_text(const char *prelude) {
  return test_format(
      "%s\n"
      "return {\n"
      "  problem = 'maxwell', order = 4,\n"
      "  mesh = { box = { cells = { 3, 1, 1 }, size = { param('L', 3), 1, 1 } } },\n"
      "  materials = { { on = 'rest' } },\n"
      "  boundaries = { { on = 'rest', type = 'pec' } },\n"
      "  sources = { { type = 'dipole', at = { 0.4, 0.5, 0.6 }, direction = { 0, 3, 4 },\n"
      "                band = { 5e7, 1e8 } } },\n"
      "  time = { stop = 1e-6 },\n"
      "  monitors = { { type = 'probe', name = 'p', at = { 2.7, 0.2, 0.3 } } },\n"
      "}\n",
      prelude);
}

kerf_status fixture_read(const char *text, const char *const *settings, maxwell_case *spec,
                         kerf_error *error) {
  static case_file *file;
  case_close(file);
  KERF_TRY(case_open("cases/test.lua", text, settings, &file, error));
  problem_case posed;
  KERF_TRY(problem_read(file, &posed, error));
  *spec = *(const maxwell_case *)posed.spec;
  return KERF_OK;
}

maxwell_case fixture_case(const char *const *settings) {
  kerf_error error;
  maxwell_case spec;
  ASSERT_OK(fixture_read(fixture_text(""), settings, &spec, &error));
  return spec;
}

void fixture_refuses(const char *text, const char *const *settings, const char *message) {
  kerf_error error;
  maxwell_case spec;
  ck_assert_msg(fixture_read(text, settings, &spec, &error) == KERF_BAD_INPUT, "no refusal: %s",
                message);
  ASSERT_CONTAINS(error.message, message);
}
