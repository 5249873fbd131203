/* Tensors and resistive walls, against closed forms. */
#include "tests/validation/meshes.h"

#define TENSORS "eps_r = { 2, 3.5, 1.2 }, mu_r = { 1.5, 1, 2.5 }"
#define LOSS TENSORS ", conductivity = { 4e-3, 1e-3, 1e-3 }"
#define WIRES TENSORS ", conductivity = { 1e4, 0, 0 }"

/* Wires along one axis short that component, so it starts at zero. */
static const struct {
  specimen which;
  int method;
  const char *name, *diagonals, *start, *more;
} MEDIA[] = {
    {{MIXED_2D, TURNED, "Hz"}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED_2D, TURNED, "Ez"}, UPWIND_LEAPFROG, "loss", LOSS, NULL, ""},
    {{HEXES, TURNED, NULL}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED, TURNED, NULL}, UPWIND_RK4, "no loss", TENSORS, NULL, ""},
    {{MIXED, TURNED, NULL}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED, TURNED, NULL}, UPWIND_LEAPFROG, "loss", LOSS, NULL, ""},
    {{MIXED, TURNED, NULL}, CENTERED_LEAPFROG, "loss", LOSS, NULL, ""},
    {{MIXED, TURNED, NULL}, CENTERED_RK4, "loss", LOSS, NULL, ""},
    {{MIXED, AFFINE, NULL}, UPWIND_LEAPFROG, "wires", WIRES, "e = { 0, 1, -1 }", ""},
    {{MIXED, AFFINE, NULL}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED, AFFINE, NULL}, CENTERED_LEAPFROG, "loss", LOSS, NULL, ""},
    {{HEXES, AFFINE, NULL}, UPWIND_LEAPFROG, "wires", WIRES, "e = { 0, 1, -1 }", ""},
    {{HEXES, TURNED, NULL}, UPWIND_RK4, "loss, f32", LOSS, NULL, "precision = 'f32'"},
    {{MIXED_2D, TURNED, "Ez"}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED_2D, TURNED, "Hz"}, UPWIND_LEAPFROG, "loss", LOSS, NULL, ""},
    {{MIXED_2D, AFFINE, "Hz"},
     UPWIND_LEAPFROG,
     "wires",
     WIRES,
     "field = 'Hz', e = { 0, 1, 0 }",
     ""},
    {{MIXED_2D, AFFINE, "Hz"}, UPWIND_RK4, "loss", LOSS, NULL, ""},
    {{MIXED_2D, AFFINE, "Ez"}, UPWIND_RK4, "loss", LOSS, NULL, ""},
};

static const char *turned_material(const char *flat, const char *diagonals) {
  return test_format("(function(m) for key, diagonal in pairs(m) do"
                     "  m[key] = forms.turned_tensor(%s, diagonal) end m.on = 'rest' return m end)"
                     "{ %s }",
                     flat, diagonals);
}

/* A turned cube has full tensors. Order 3 represents its mode to a few parts in a thousand. */
START_TEST(anisotropic_cavity_follows_its_closed_form) {
  const specimen which = MEDIA[_i].which;
  const char *flat = which.field ? "true" : "false", *diagonals = MEDIA[_i].diagonals;
  const char *start = MEDIA[_i].start ? MEDIA[_i].start : mode_keys(which);
  const char *mode = test_format("forms.box_mode { %s, %s }", start, diagonals);
  const bool turned = which.form == TURNED;
  scenario setup = on_cube(which, 2);
  setup.method = MEDIA[_i].method;
  setup.materials =
      turned ? turned_material(flat, diagonals) : test_format("{ on = 'rest', %s }", diagonals);
  setup.initial = setup.exact = turned ? test_format("forms.turned(%s, %s)", flat, mode) : mode;
  setup.more = test_format("%s %s", setup.more, MEDIA[_i].more);
  setup.time = "stop = 5e-9";
  expect_below(summary_number(solve(setup), "totals.relative_l2_error"), 5e-3,
               "error with tensors and %s: %s, %s", MEDIA[_i].name, specimen_name(which),
               method_name(setup.method));
}
END_TEST

/* RK4 takes conduction explicitly, so its step must know the fastest axis. */
START_TEST(automatic_step_allows_for_tensors) {
  static const specimen cubes[] = {
      {MIXED_2D, TURNED, "Hz"}, {HEXES, TURNED, NULL}, {MIXED, TURNED, NULL}};
  const specimen which = cubes[_i % 3];
  scenario setup = on_cube(which, 1);
  setup.method = _i / 3;
  setup.initial = noise_in(which);
  setup.materials =
      turned_material(which.field ? "true" : "false", "eps_r = { 1, 30, 4 }, mu_r = { 9, 1, 2 },"
                                                      "conductivity = { 2, 6.1, 0.81 }");
  expect_tight_step(setup, 1000, test_format("tensors, %s", specimen_name(which)));
}
END_TEST

/* A passive medium only loses energy, and a slow gain shows late. */
START_TEST(tensor_loss_on_curved_cells_adds_no_energy) {
  static const specimen cubes[] = {
      {MIXED_2D, CURVED, "Hz"}, {HEXES, CURVED, NULL}, {MIXED, CURVED, NULL}};
  scenario setup = on_cube(cubes[_i % 3], 1);
  setup.method = _i / 3;
  setup.initial = noise_in(cubes[_i % 3]);
  setup.materials = "{ on = 'rest', eps_r = { 1, 30, 4 }, mu_r = { 9, 1, 2 }, conductivity = { "
                    "0.02, 0.061, 0.0081 } }";
  setup.time = "steps = 4000";
  const test_series energy = energy_of(solve(setup), "energy");
  expect_below(last_of(energy) / energy.values[energy.count / 2], 1,
               "late gain with the most uneven loss allowed: %s, %s", specimen_name(cubes[_i % 3]),
               method_name(setup.method));
}
END_TEST

START_TEST(loss_along_one_axis_is_refused_on_curved_cells) {
  scenario setup = on_cube((specimen){MIXED_2D, CURVED, "Hz"}, 1);
  setup.materials = _i ? "{ on = 'rest', eps_r = { 1, 30, 4 }, conductivity = { 2, 5.9, 8 } }"
                       : "{ on = 'rest', conductivity = { 2, 0, 0 } }";
  setup.time = "steps = 1";
  const outcome run = attempt(setup);
  ck_assert_int_eq(run.status, 2);
  ASSERT_CONTAINS(run.output, "over 10 times as fast along one axis");
}
END_TEST

static const char *listener(specimen which, double frequency) {
  return test_format("{ type = 'resonances', name = 'modes', at = %s, band = { %g, %g } }",
                     point_in(which, 0.23, 0.17, 0.11), 0.9 * frequency, 1.1 * frequency);
}

/* A box has other modes of the same frequency, which its mesh rings faintly. */
static double strongest_q(outcome run) {
  const char *path = test_format("%s/modes.csv", run.folder);
  const test_series amplitudes = test_csv_column(path, "amplitude");
  int best = 0;
  ck_assert_int_gt(amplitudes.count, 0);
  for (int i = 1; i < amplitudes.count; i++)
    best = amplitudes.values[i] > amplitudes.values[best] ? i : best;
  return test_csv_column(path, "q").values[best];
}

/* Each wall reflects (R - Z) / (R + Z) of a plane wave, once in every crossing. */
START_TEST(flat_resistive_walls_give_their_q) {
  static const specimen cubes[] = {
      {MIXED_2D, CURVED, "Hz"}, {MIXED, CURVED, NULL}, {MIXED, AFFINE, NULL}};
  const specimen which = cubes[_i % 3];
  const double resistance = 5, impedance = Z0 / 2;
  const double q = M_PI / (2 * log((impedance + resistance) / (impedance - resistance)));
  scenario setup = on_cube(which, 1);
  setup.method = _i / 3;
  setup.materials = "{ on = 'rest', eps_r = 4 }";
  setup.boundaries = test_format("{ on = { 'xmin', 'xmax' }, type = 'impedance', resistance = %g },"
                                 "{ on = 'rest', type = 'pec' }",
                                 resistance);
  if (!which.field) /* of the other walls, those of constant z must be magnetic */
    setup.boundaries =
        test_format("{ on = { 'zmin', 'zmax' }, type = 'pmc' }, %s", setup.boundaries);
  setup.initial = "function(x) return 0, math.sin(math.pi * x), 0, 0, 0, 0 end";
  setup.monitors = listener(which, LIGHT_SPEED / 4);
  setup.time = "stop = 1e-7";
  expect_below(fabs(strongest_q(solve(setup)) / q - 1), 5e-3,
               "error of the Q of flat walls: %s, %s", specimen_name(which),
               method_name(setup.method));
}
END_TEST

static const struct {
  specimen which;
  int method;
  bool solid; /* the shell is a conductor, and the cavity is the core */
} ROUNDS[] = {{{MIXED_2D, CURVED, "Hz"}, UPWIND_RK4, false},
              {{MIXED_2D, CURVED, "Ez"}, UPWIND_RK4, true},
              /* The rest are long. */
              {{MIXED_2D, CURVED, "Ez"}, CENTERED_LEAPFROG, false},
              {{MIXED_2D, CURVED, "Hz"}, UPWIND_LEAPFROG, true},
              {{HEXES, CURVED, NULL}, UPWIND_RK4, false},
              {{HEXES, CURVED, NULL}, CENTERED_LEAPFROG, false},
              {{PRISMS, CURVED, NULL}, UPWIND_RK4, true},
              {{TETS, CURVED, NULL}, UPWIND_RK4, true},
              {{MIXED, CURVED, NULL}, UPWIND_RK4, false}};

/* TM010, or for Hz TE11. The textbook's Q is of first order in R / Z, which is 3e-3. */
START_TEST(curved_resistive_walls_give_their_q) {
  const specimen which = ROUNDS[_i].which;
  const bool te = which.field && which.field[0] == 'H';
  const double resistance = 1, radius = ROUNDS[_i].solid ? 0.5 : 1, height = 0.6;
  const double root = te ? 1.8411837813 : 2.4048255577, k = root / radius;
  const double q = root * Z0 / (2 * resistance) * (te ? 1 - 1 / (root * root) : 1) /
                   (which.field ? 1 : 1 + radius / height);
  scenario setup = on_round(which, which.field ? "n = 4" : "n = 2");
  setup.method = ROUNDS[_i].method;
  setup.boundaries =
      test_format("{ on = 'rest', type = 'impedance', resistance = %g }", resistance);
  if (ROUNDS[_i].solid) {
    setup.materials = "{ on = 'core' }, { on = 'shell', model = 'pec' }";
    setup.boundaries = test_format("{ on = 'ring', type = 'impedance', resistance = %g }, %s",
                                   resistance, setup.boundaries);
  }
  setup.initial = test_format(te ? "function(x) return 0, 0, 0, 0, 0, math.sin(1.57 * x / %g) end"
                                 : "function(x, y) return 0, 0, math.cos(1.57 *"
                                   "  math.sqrt(x * x + y * y) / %g), 0, 0, 0 end",
                              radius);
  setup.monitors = listener(which, k * LIGHT_SPEED / (2 * M_PI));
  setup.time = test_format("stop = %g", 60 / (k * LIGHT_SPEED));
  expect_below(fabs(strongest_q(solve(setup)) / q - 1), 1e-2,
               "error of the Q of a round %s: %s, %s", ROUNDS[_i].solid ? "hollow" : "wall",
               specimen_name(which), method_name(setup.method));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("media");
  TCase *tensors = test_case(suite, "tensors");
  TEST_ADD_SAMPLE(tensors, anisotropic_cavity_follows_its_closed_form, KERF_COUNT(MEDIA), 0, 2);
  add_sweep(tensors, automatic_step_allows_for_tensors, 1, 3 * METHOD_COUNT);
  add_sweep(test_case(suite, "passive"), tensor_loss_on_curved_cells_adds_no_energy, 0,
            3 * METHOD_COUNT);
  tcase_add_loop_test(tensors, loss_along_one_axis_is_refused_on_curved_cells, 0, 2);
  TCase *walls = test_case(suite, "walls");
  add_sweep(walls, flat_resistive_walls_give_their_q, 1, 3 * METHOD_COUNT);
  add_sweep(walls, curved_resistive_walls_give_their_q, 2, KERF_COUNT(ROUNDS));
  return suite;
}
