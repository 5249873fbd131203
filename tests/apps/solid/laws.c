/* Materials of one model share its derivation, and boundaries' names are told apart. */
#include "apps/case/keys.h"
#include "apps/solid/case.h"
#include "tests/apps/solid/samples.h"
#include "tests/support/support.h"

static solid_case spec;
static kerf_error fault;

/* The lines of Lua fill the lists `materials` and `boundaries`. */
static kerf_status read_case(const char *lines) {
  const char *text = test_format(
      "local materials, boundaries = {}, {} %s return { problem = 'solid', order = 1, "
      "mesh = { box = { cells = { 1, 1, 1 } } }, materials = materials, boundaries = boundaries }",
      lines);
  case_file *file = NULL;
  int kind = 0;
  KERF_TRY(case_open("case.lua", text, (const char *const[]){NULL}, &file, &fault));
  KERF_TRY(case_choice(case_root(file), "problem", "solid", "", NULL, &kind, &fault));
  return solid_case_read(file, &spec, &fault);
}

static void expect_read(const char *lines) {
  ck_assert_msg(read_case(lines) == KERF_OK, "%s", fault.message);
}

/* Both ways round off in a few dozen operations. */
static void expect_moduli(const solid_law *law, double modulus, double bulk, double shear) {
  ck_assert_double_eq_tol(law->modulus, modulus, 1e-13 * modulus);
  ck_assert_double_eq_tol(law->bulk, bulk, 1e-13 * modulus);
  ck_assert_double_eq_tol(law->shear, shear, 1e-13 * modulus);
}

START_TEST(a_later_material_has_the_moduli_of_the_first) {
  expect_read(test_format("for i = 1, 3 do materials[i] = { on = i, model = '%s', %s } end",
                          SAMPLES[_i].name, SAMPLES[_i].constants));
  const solid_law *first = &spec.materials->law;
  expect_moduli(&spec.materials[2].law, first->modulus, first->bulk, first->shear);
}

START_TEST(thousands_of_materials_each_have_their_own_moduli) {
  expect_read("for i = 1, 2500 do materials[i] = { on = i, lambda = i, mu = 2 * i, "
              "model = i % 7 == 0 and 'linear' or 'neo_hookean' } end");
  ck_assert_int_eq(spec.material_count, 2500);
  for (int i = 1; i <= spec.material_count; i++)
    expect_moduli(&spec.materials[i - 1].law, 5 * i, 7 * i / 3.0, 2 * i);
  ck_assert_ptr_eq(spec.materials[0].law.source, spec.materials[2499].law.source);
}

START_TEST(an_unstable_material_is_named_among_its_kind) {
  ck_assert_int_eq(read_case("for i = 1, 4 do materials[i] = { on = i, model = 'mooney_rivlin', "
                             "lambda = 1, mu1 = 1, mu2 = i == 3 and -2 or 1 } end"),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(fault.message, "materials[3]: these values of lambda, mu1 and mu2");
}

START_TEST(lists_of_one_model_may_differ_in_length) {
  const char *path = test_write("sum.lua", "return { lists = { 'k' }, energy = function(H, p) "
                                           "local strain = (H + transpose(H)) / 2 return (p.k[1] + "
                                           "(p.k[2] or 0)) * dot(strain, strain) end }");
  expect_read(test_format("for i = 1, 5 do materials[i] = { on = i, model = '%s', "
                          "k = i %% 2 == 0 and { i } or { 1, i - 1 } } end",
                          path));
  for (int i = 1; i <= 5; i++)
    expect_moduli(&spec.materials[i - 1].law, 2 * i, 2 * i / 3.0, i);
}

START_TEST(a_repeated_name_is_found_among_thousands_of_boundaries) {
  ck_assert_int_eq(read_case("for i = 1, 5000 do boundaries[i] = { on = i, type = 'slip' } end "
                             "boundaries[5000].name = 'slip1234'"),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(fault.message,
                  "boundaries[5000].name: \"slip1234\" is taken by boundaries[1234]");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Many materials and boundaries");
  TCase *tests = test_case(suite, "laws");
  tcase_add_loop_test(tests, a_later_material_has_the_moduli_of_the_first, 0,
                      test_is_long() ? KERF_COUNT(SAMPLES) : 5);
  tcase_add_test(tests, thousands_of_materials_each_have_their_own_moduli);
  tcase_add_test(tests, an_unstable_material_is_named_among_its_kind);
  tcase_add_test(tests, lists_of_one_model_may_differ_in_length);
  tcase_add_test(tests, a_repeated_name_is_found_among_thousands_of_boundaries);
  return suite;
}
