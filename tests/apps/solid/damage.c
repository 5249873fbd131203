/* Damage: a uniform bar against its closed forms, and the notched plate of notch.lua. */
#include "tests/apps/solid/coupled.h"

static const double YOUNG = 210e9, BULK = 175e9, SHEAR = 210e9 / 2.6, TOUGHNESS = 2700,
                    LENGTH = 1e-3, RESIDUAL = 1e-5;

/* Newton ends at 1e-9 of the forces here, and the fields are uniform. */
static const double SOLVED = 1e-6;

/* A cube of one cell, too short against the length for damage to localise. Its strain is linear in
 * time from 0 to `first`, and in the next second to `second`. */
static const char bar[] =
    "local first, second = param('first', 0), param('second', 0)\n"
    "local model, tau = param('model', 'linear'), param('tau', 0)\n"
    "return { problem = 'solid', order = 1, solver = { tolerance = 1e-9 },\n"
    "  mesh = { box = { cells = { 1, 1, 1 }, size = { 0.1, 0.1, 0.1 } }, unit = 'mm' },\n"
    "  analysis = { type = 'quasistatic', stop = 2, steps = 20 },\n"
    "  materials = { { on = 'rest', model = model, young = 210e9, poisson = 0.3,\n"
    "    viscous_mu = tau > 0 and 210e9 / 2.6 or nil, relaxation_time = tau > 0 and tau or nil,\n"
    "    damage = { model = param('damage', 'AT2'), toughness = 2700, length = 1e-3 } } },\n"
    "  boundaries = { { on = { 'xmin', 'ymin', 'zmin' }, type = 'slip' },\n"
    "    { on = param('all', false) and 'rest' or 'xmax', type = 'slip', name = 'end',\n"
    "      value = function(_, _, _, t)\n"
    "        return 1e-4 * (t <= 1 and first * t or first + (second - first) * (t - 1)) end } },\n"
    "  monitors = { { type = 'points', name = 'p', at = { { 0.03, 0.04, 0.05 } } } } }\n";
static const double AREA = 1e-8;

/* A uniform bar has the energy (1 - d)^2 E e^2 / 2 + w(d), at the strain e. It is least where
 * (1 - d) E e^2 = w'(d), and the stress is (1 - d)^2 E e.
 *
 * AT2: w = G d^2 / (2 l), so 1 - d = 1 / (1 + x) with x = E e^2 l / G. The stress goes as
 * sqrt(x) / (1 + x)^2, which peaks at x = 1/3, where 1 - d = 3/4.
 *
 * AT1: w = 3 G d / (8 l), so d = 0 up to x = 3/8. Then 1 - d = 3 / (8 x), and the stress falls as
 * 1 / e^3. */
static double peak_strain(bool at1, double young) {
  return sqrt((at1 ? 3.0 / 8 : 1.0 / 3) * TOUGHNESS / (LENGTH * young));
}

/* To the 2% that is asked. No step ends on AT1's sharp peak: they are 0.9% of its strain apart. The
 * strain is 0.2%, and so is about the effect of its being finite. A viscoelastic bar is pulled
 * slowly, and then so fast that its second spring doubles the shear modulus. */
START_TEST(a_bar_peaks_at_its_closed_form) {
  static const char *const models[] = {"model=linear", "model=neo_hookean",
                                       "model=viscoelastic tau=1e-6", "model=viscoelastic tau=1e6",
                                       "model=linear order=2"};
  const bool at1 = _i % 2;
  const double young = _i / 2 == 3 ? 18 * BULK * SHEAR / (3 * BULK + 2 * SHEAR) : YOUNG;
  const double strain = peak_strain(at1, young);
  const char *words = test_format("damage=AT%d %s", 2 - at1, models[_i / 2]);
  run_case(test_write("bar.lua", bar), "%s first=%.17g analysis.stop=1 analysis.steps=150", words,
           1.33 * strain);
  const test_series force = column_of("forces", "end_fx");
  expect_close(peak_of(force) / AREA, (at1 ? 1 : 9.0 / 16) * young * strain, 0.02, words);
  ck_assert_double_lt(last_of(force), 0.97 * peak_of(force));
}

/* To twice the peak's strain, and back to a fifth of that. */
START_TEST(damage_does_not_heal_on_unloading) {
  const double strain = 2 * peak_strain(_i, YOUNG), kept = 1 - RESIDUAL;
  const double damage = _i ? 1 - 1 / (4 * kept) : 1 - 1 / (1 + 4 * kept / 3);
  run_case(test_write("bar.lua", bar), "damage=AT%d first=%.17g second=%.17g", 2 - _i, strain,
           strain / 5);
  const test_series found = column_of("p", "d1");
  for (int row = 10; row < found.count; row++)
    ck_assert_double_eq_tol(found.values[row], damage, SOLVED);
  expect_close(last_of(column_of("forces", "end_fx")) / AREA,
               (kept * pow(1 - damage, 2) + RESIDUAL) * YOUNG * strain / 5, SOLVED,
               "unloaded stress");
}

/* From all sides, with over ten times the energy that breaks it in tension. */
START_TEST(compression_does_no_damage) {
  run_case(test_write("bar.lua", bar), "damage=AT%d all=true first=-0.005 second=-0.01", 2 - _i);
  expect_below(peak_of(column_of("p", "d1")), SOLVED, "damage in compression");
  expect_close(number("results.p[0].pressure"), 3 * BULK * 0.01, SOLVED, "pressure");
}

START_TEST(a_broken_body_keeps_its_bulk_modulus_in_compression) {
  run_case(test_write("bar.lua", bar), "damage=AT%d all=true first=0.005 second=-0.01", 2 - _i);
  const test_series damage = column_of("p", "d1");
  ck_assert_double_gt(damage.values[10], 0.9);
  expect_close(last_of(damage), damage.values[10], SOLVED, "damage after closing");
  expect_close(number("results.p[0].pressure"), 3 * BULK * 0.01, SOLVED, "pressure");
}

/* By symmetry the crack runs straight on. Five lengths beside it, its own damage is exp(-5), and
 * the 1.2 GPa that the ligament bore leaves about stress^2 l / (E G) = 0.08.
 *
 * The energy cannot be under the toughness times the area. With l = 0.03 mm and a crack of 0.5 mm,
 * one broken cell of h = 0.004 mm adds h / 2l = 7%, the half disc behind the tip about
 * (pi / 4) l / 0.5 mm = 5%, and the damage that does not heal around it up to 10%. */
START_TEST(a_notched_plate_cracks_straight_across) {
  run_case(NOTCH, "damage=AT%d", 2 - _i);
  for (int p = 1; p <= 3; p++)
    expect_above(last_of(column_of("probes", test_format("d%d", p))), 0.99, "damage on the line");
  for (int p = 4; p <= 5; p++)
    expect_below(last_of(column_of("probes", test_format("d%d", p))), 0.1, "damage beside it");
  const test_series force = column_of("forces", "grip_fy");
  expect_below(last_of(force) / peak_of(force), 0.01, "what is left of %.4g N", peak_of(force));
  const double ratio = number("totals.fracture_energy") / (TOUGHNESS * 0.5e-3 * 0.1e-3);
  expect_above(ratio, 1, "fracture energy over toughness times area");
  expect_below(ratio, 1.25, "the same");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("damage");
  TCase *tests = test_case(suite, "damage");
  add_sweep(tests, a_bar_peaks_at_its_closed_form, 2, 10);
  tcase_add_loop_test(tests, damage_does_not_heal_on_unloading, 0, 2);
  tcase_add_loop_test(tests, compression_does_no_damage, 0, 2);
  tcase_add_loop_test(tests, a_broken_body_keeps_its_bulk_modulus_in_compression, 0, 2);
  if (test_is_long())
    tcase_add_loop_test(test_case(suite, "notch"), a_notched_plate_cracks_straight_across, 0, 2);
  return suite;
}
