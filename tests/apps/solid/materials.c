/* What every material must satisfy at a point. point.lua measures, with no compiler. */
#include "generator/generate.h"
#include "tests/apps/solid/samples.h"
#include "tests/generator/script.h"

#include <glob.h>
#include <stdlib.h>

static void check_miss(const sample *own, const char *measure, double tolerance) {
  const char *miss =
      script_result(test_format("return dofile('tests/apps/solid/point.lua')('%s', { %s }):%s()",
                                own->name, own->constants, measure));
  ck_assert_msg(strtod(miss, NULL) <= tolerance, "%s: %s is %s", own->name, measure, miss);
}

/* The differences have a rounding of some 1e-15 / 1e-6. A tangent that takes second differences of
 * eigenvalues has one of 1e-11 / 3e-4 in each of some ten terms, at their threshold. */
START_TEST(tangent_is_the_derivative_of_the_stress_even_where_stretches_meet) {
  check_miss(&SAMPLES[_i], "tangent_against_differences", 1e-6);
}
END_TEST

/* Divided differences of eigenvalues keep 10 digits at their threshold. */
START_TEST(tangent_is_symmetric_where_that_is_promised) {
  check_miss(&SAMPLES[_i], "asymmetry", 1e-8);
}
END_TEST

/* Terms of about 1 cancel. */
START_TEST(rest_has_no_stress_or_energy_and_leaves_no_history) {
  check_miss(&SAMPLES[_i], "at_rest", 1e-15);
}
END_TEST

/* Here and next, the rounding of some thousand operations. */
START_TEST(response_is_indifferent_to_the_frame) {
  check_miss(&SAMPLES[_i], "frame_dependence", 1e-13);
}
END_TEST

START_TEST(history_gives_back_the_stress_that_made_it) {
  check_miss(&SAMPLES[_i], "drift", 1e-13);
}
END_TEST

/* Terms of the size of the moduli cancel in a stress, and of that times the strain in an energy, so
 * each keeps 1e-16 / 1e-8. An energy that subtracted 3 from an invariant would keep nothing. */
START_TEST(stress_and_energy_keep_six_digits_at_strains_of_1e_8) {
  check_miss(&SAMPLES[_i], "lost_at_small_strain", 5e-7);
}
END_TEST

/* "energy", "update", or "" for a file that is no material. */
static const char *kind_of(const char *name) {
  const char *kind = "",
             *text = test_format("local law = include('%s') return type(law) == 'table' and "
                                 "(law.update and 'update' or law.energy and 'energy') or ''",
                                 name);
  kerf_pool pool = {0};
  kerf_error error;
  if (kerf_generate_evaluate(&pool, name, text, &kind, &error) != KERF_OK)
    ASSERT_CONTAINS(error.message, "require is not defined"); /* it is a part of the generator */
  kind = test_format("%s", kind);
  kerf_pool_release(&pool);
  return kind;
}

START_TEST(every_material_has_a_sample_and_an_energy_fits_in_30_lines) {
  glob_t files;
  int count = 0;
  ck_assert_int_eq(glob("templates/physics/*.lua", 0, NULL, &files), 0);
  for (char **path = files.gl_pathv; *path; path++) {
    const char *base = strrchr(*path, '/') + 1;
    const char *name = test_format("%.*s", (int)strcspn(base, "."), base), *kind = kind_of(name);
    int lines = 0, samples = 0;
    for (const char *at = test_read(*path); *at; at++)
      lines += *at == '\n';
    for (int i = 0; i < KERF_COUNT(SAMPLES); i++)
      samples += strcmp(SAMPLES[i].name, name) == 0;
    ck_assert_msg(samples > 0 || !*kind, "add %s to tests/apps/solid/samples.h", name);
    ck_assert_msg(lines <= 30 || strcmp(kind, "energy") != 0, "%s has %d lines", name, lines);
    count += *kind ? samples : 0;
  }
  ck_assert_int_eq(count, KERF_COUNT(SAMPLES));
  globfree(&files);
}
END_TEST

/* The body is on line 2. */
#define ENERGY(keys, body) "return { " keys " energy = function(H, p)\n" body "\nend }"
#define UPDATE(keys, body) "return { " keys " update = function(H, p, old)\n" body "\nend }"

static const struct {
  const char *text, *message;
} mistakes[] = {
    {"return {}", ": a material file returns a table with either energy"},
    {ENERGY("parameter = {},", ""), ": the material has the unknown key \"parameter\""},
    {ENERGY("parameters = 'mu',", ""), ": parameters must be a list of names"},
    {ENERGY("parameters = { 'a' }, lists = { 'a' },", ""), ": lists[1] must be a new name"},
    {ENERGY("positive = { 'mu' },", ""), ": positive[1] must be the name of a constant"},
    {ENERGY("defaults = { mu = 1 },", ""), ": defaults must give numbers to parameters"},
    {ENERGY("history = { 'a' },", ""), ": a material with history needs update"},
    {ENERGY("", "return H"), ": the energy that the material returns must be one value"},
    {ENERGY("", "return trace(H + 1) + 1"), ":2: a tensor and a number cannot be added"},
    {ENERGY("", "return p.mu * trace(H)"), ":2: expected a number or an expression, not nil"},
    {UPDATE("", "return { energy = 0 }"),
     ": the stress that the material returns must be a tensor"},
    {UPDATE("tensors = { 'flow' },", "return { stress = H, energy = 0, flow = 0 }"),
     ": the flow that the material returns must be a tensor"},
};

START_TEST(mistake_in_a_material_is_refused_at_its_file_and_line) {
  const char *text =
      test_format("local law = include('material').read('gel.lua', include('gel.lua', [[%s]]))\n"
                  "return include('solid').body { points = 2, law = law, length = 0 }",
                  mistakes[_i].text);
  const kerf_request request = {
      "body", "hex", "f64", .order = 1, .physics_path = "body.lua", .physics_text = text};
  kerf_generated made;
  kerf_target target;
  kerf_error error;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  ck_assert_int_eq(kerf_generate(&target, &request, 1, &made, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, test_format("gel.lua%s", mistakes[_i].message));
  kerf_pool_release(&made.pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("materials");
  TCase *tests = test_case(suite, "materials");
  const TTest *const properties[] = {
      tangent_is_the_derivative_of_the_stress_even_where_stretches_meet,
      tangent_is_symmetric_where_that_is_promised,
      rest_has_no_stress_or_energy_and_leaves_no_history,
      response_is_indifferent_to_the_frame,
      history_gives_back_the_stress_that_made_it,
      stress_and_energy_keep_six_digits_at_strains_of_1e_8};
  tcase_add_test(tests, every_material_has_a_sample_and_an_energy_fits_in_30_lines);
  for (int i = 0; i < KERF_COUNT(properties); i++)
    tcase_add_loop_test(tests, properties[i], 0, KERF_COUNT(SAMPLES));
  tcase_add_loop_test(tests, mistake_in_a_material_is_refused_at_its_file_and_line, 0,
                      KERF_COUNT(mistakes));
  return suite;
}
