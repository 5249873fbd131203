/* Each load, condition and law of a solid against a closed form. Where the mesh holds the exact
 * solution, the bound is EXACT. */
#include "tests/apps/solid/solving.h"

/* Ten times Newton's tolerance. */
static const double EXACT = 1e-8;

#define RUBBER "materials = { { on = 'rest', model = 'neo_hookean', lambda = 0, mu = 1 } },"
#define HOOKE "model = 'linear', young = 1, poisson = 0"

/* A cube is squeezed against a platen, and its top moves along x by `drag`, which is Lua in t. With
 * lambda = 0, and the sides kept from tilting, it is in simple shear: the force along x is the
 * shear modulus times the top's lead over the base, at any strain. */
static const double HEIGHT = 0.99, COEFFICIENT = 0.3;

static void drag_cube(const char *friction, const char *drag, int steps) {
  solve_solid(RUBBER
              "analysis = { type = 'quasistatic', stop = %d, steps = %d },"
              "boundaries = { { on = 'zmin', type = 'contact', name = 'floor',"
              "  shape = 'platen', centre = { 0, 0, 0 }, normal = { 0, 0, 1 }, friction = %s },"
              "  { on = 'zmax', type = 'clamp', name = 'top',"
              "    value = function(_, _, _, t) return { %s, 0, %g } end },"
              "  { on = { 'xmin', 'xmax' }, type = 'clamp', axes = 'z',"
              "    value = function(_, _, z) return { 0, 0, %g * z } end } }",
              steps, steps, friction, drag, HEIGHT - 1, HEIGHT - 1);
}

/* Out and back: it sticks, slips, sticks again and slips the other way. */
START_TEST(a_block_sticks_and_slips_by_coulombs_law) {
  const double pressure = 1 / HEIGHT - HEIGHT, limit = COEFFICIENT * pressure;
  double force = 0, worst = 0;
  drag_cube(test_format("%g", COEFFICIENT), "0.0025 * math.min(t, 10 - t)", 12);
  const test_series top = column_of("forces", "top_ux"), rubbing = column_of("forces", "floor_fx");
  for (int i = 1; i < top.count; i++) {
    force = fmax(-limit, fmin(limit, force + top.values[i] - top.values[i - 1]));
    worst = worse(worst, fabs(rubbing.values[i] + force) / limit);
  }
  ck_assert_double_eq(force, -limit);
  expect_near(last_of(column_of("forces", "floor_fz")), pressure, EXACT, "the normal force");
  expect_below(worst, EXACT, "Coulomb's friction through a cycle, over its limit");
}

/* With free sides the pressure is uneven, but all of the base slides one way. Before that it
 * sticks, and a penalty lets it creep by about 1 / 400 of the cube's shear. */
START_TEST(a_block_on_a_penalty_sticks_and_then_slides) {
  solve_solid(RUBBER "analysis = { type = 'quasistatic', stop = 2, steps = 2 },"
                     "boundaries = { { on = 'zmin', type = 'contact', name = 'floor',"
                     "  shape = 'platen', centre = { 0, 0, 0 }, normal = { 0, 0, 1 },"
                     "  friction = %g, method = 'penalty', penalty = 100 },"
                     "  { on = 'zmax', type = 'clamp',"
                     "    value = function(_, _, _, t) return { 0.001 * t ^ 6, 0, -0.01 } end },"
                     "  { on = { 'ymin', 'ymax' }, type = 'slip' } },"
                     "monitors = { { type = 'points', name = 'base', at = { { 0.5, 0.5, 0 } } } }",
              COEFFICIENT);
  expect_below(fabs(column_of("base", "ux1").values[1]) / 0.001, 1.0 / 400,
               "creep while it sticks");
  expect_near(-last_of(column_of("forces", "floor_fx")) / last_of(column_of("forces", "floor_fz")),
              COEFFICIENT, EXACT, "the ratio of forces while it slides");
}

/* Each step of 1 s leaves under a fifth of the way to steady sliding, so 14 leave nothing. */
START_TEST(a_block_slides_by_threlfalls_law) {
  static const double shares[] = {0.1, 0.5, 2};
  const double share = shares[_i], limit = COEFFICIENT * (1 / HEIGHT - HEIGHT);
  drag_cube(test_format("{ type = 'threlfall', coefficient = %g, speed = 0.1 }", COEFFICIENT),
            test_format("%g * t", 0.1 * share), 14);
  expect_near(-last_of(column_of("forces", "floor_fx")),
              limit * fmin(1, expm1(-3 * share) / expm1(-3)), EXACT,
              test_format("Threlfall's friction at %g of its speed", share));
}

/* A cube between walls is stretched by half and held. Kirchhoff's stress is the force times the
 * stretch, and its deviator has 4/3 of the shear modulus times the logarithmic strain. */
START_TEST(a_held_stretch_relaxes_exponentially) {
  double worst = 0;
  solve_solid("analysis = { type = 'quasistatic', stop = 2, steps = 10 },"
              "solver = { type = 'direct' },"
              "materials = { { on = 'rest', model = 'viscoelastic', bulk = 5, mu = 1,"
              "  viscous_mu = 3, relaxation_time = 0.7 } },"
              "boundaries = { { on = 'xmax', type = 'slip', name = 'grip', value = 0.5 },"
              "  { on = 'rest', type = 'slip' } }");
  const test_series time = column_of("forces", "time_s"), force = column_of("forces", "grip_fx");
  ck_assert_int_eq(time.count, 11);
  for (int i = 1; i < time.count; i++) {
    const double modulus = 5 + 4.0 / 3 * (1 + 3 * exp(-time.values[i] / 0.7));
    worst = worse(worst, fabs(force.values[i] / (modulus * log(1.5) / 1.5) - 1));
  }
  expect_below(worst, EXACT, "the relaxing force");
}

/* The logarithmic strain is Kirchhoff's stress over Young's modulus, plus the plastic strain.
 * Radial return is exact on a straight path, whatever the steps. */
START_TEST(a_bar_in_tension_hardens_by_voces_law) {
  double worst = 0;
  solve_solid(
      "analysis = { type = 'quasistatic', steps = 10 },"
      "materials = { { on = 'rest', model = 'plastic', young = 200e9, poisson = 0.3,"
      "  yield_stress = 250e6, hardening = 1e9, saturation = 200e6, saturation_rate = 20 } },"
      "boundaries = { { on = 'xmax', type = 'slip', name = 'grip',"
      "    value = function(_, _, _, t) return 0.1 * t end },"
      "  { on = { 'xmin', 'ymin', 'zmin' }, type = 'slip' } }");
  const test_series shift = column_of("forces", "grip_ux"), force = column_of("forces", "grip_fx");
  for (int i = 1; i < shift.count; i++) {
    const double stress = force.values[i] * (1 + shift.values[i]);
    const double plastic = log1p(shift.values[i]) - stress / 200e9;
    worst = worse(worst, fabs(stress / (250e6 + 1e9 * plastic - 200e6 * expm1(-20 * plastic)) - 1));
  }
  expect_below(worst, EXACT, "the stress against Voce's curve");
}

/* A sector of the tube of collapse.geo, in plane strain. Gives the displacement of the bore. */
static double inflate(const char *material, int angle, double pressure, int steps) {
  solve_solid(
      "mesh = { %s, parameters = { angle = %d, across = 2, around = 6 } },"
      "analysis = { type = 'quasistatic', steps = %d }, solver = { type = 'direct' },"
      "materials = { { on = 'wall', %s } },"
      "boundaries = { { on = 'bore', type = 'pressure',"
      "    value = function(_, _, _, t) return %.17g * t end },"
      "  { on = { 'first_cut', 'last_cut' }, type = 'slip' }, { on = 'ends', type = 'slip' } },"
      "monitors = { { type = 'points', name = 'bore', at = { { 1, 0, 0 } } } }",
      mesh_file(EXAMPLES "collapse.geo", "m"), angle, steps, material, pressure);
  return number("results.bore[0].displacement[0]");
}

/* The pressure that takes an incompressible tube to 1.5 times its bore. A dead load would leave it
 * at about 1.25. This rubber's volume changes by about mu / bulk, and the bound is ten times that.
 */
START_TEST(pressure_follows_a_rubber_tube) {
  const double inner = 1.5, outer = sqrt(1.3 * 1.3 + inner * inner - 1) / 1.3;
  const double pressure = log(inner / outer) + (pow(outer, -2) - pow(inner, -2)) / 2;
  expect_near(inflate("model = 'neo_hookean', mu = 1, bulk = 1e4", 90, pressure, 16), inner - 1,
              1e-3, "the rubber tube's swelling");
}

/* Lame's solution. The bound is a tenth of the fourth power of a cell's width over the radius. */
START_TEST(a_wedge_slips_along_its_slanted_face) {
  const double nu = 0.3, outer = 1.3 * 1.3;
  expect_near(inflate("model = 'linear', young = 1, poisson = 0.3", 35, 1e-3, 1),
              1e-3 * (1 + nu) * (1 - 2 * nu + outer) / (outer - 1), 4e-5, "the wedge's swelling");
}

/* Hertz's line contact has the peak sqrt(P E' / (pi R)) under the load P for each length. Its half
 * width is here 6 cells, and an eighth of the block; the bound is that of the sphere. */
START_TEST(a_cylinder_presses_as_hertz_found) {
  solve_solid("mesh = { box = { cells = { 48, 1, 24 }, size = { 0.48, 0.02, 0.48 } } },"
              "materials = { { on = 'rest', model = 'linear', young = 10, poisson = 0.3 } },"
              "boundaries = { { on = 'zmax', type = 'contact', shape = 'cylinder', radius = 5,"
              "  axis = { 0, 1, 0 }, centre = { 0, 0, 5.48 }, value = { 0, 0, -0.001 } },"
              "  { on = { 'xmin', 'ymin', 'ymax', 'zmin' }, type = 'slip' } }");
  const double load = -2 * number("totals.reactions[0].force[2]") / 0.02;
  expect_near(number("totals.reactions[0].peak_pressure"), sqrt(load * 10 / 0.91 / (M_PI * 5)),
              0.03, "the cylinder's peak pressure");
}

/* Two unit cubes, one on the other. The lower weighs 3 * 10 N and has E = 200. The upper weighs
 * 2 * 10 N, less a lift of 5 N, and has E = 50. The displacement is quadratic in each. */
START_TEST(a_column_of_two_materials_settles_under_its_weight) {
  test_write("column.geo",
             "Point(1) = {0, 0, 0};\n"
             "Extrude {1, 0, 0} { Point{1}; Layers{1}; }\n"
             "base[] = Extrude {0, 1, 0} { Curve{1}; Layers{1}; Recombine; };\n"
             "low[] = Extrude {0, 0, 1} { Surface{base[1]}; Layers{1}; Recombine; };\n"
             "high[] = Extrude {0, 0, 1} { Surface{low[0]}; Layers{1}; Recombine; };\n"
             "Physical Surface(\"base\") = {base[1]};\n"
             "Physical Volume(\"low\") = {low[1]};\nPhysical Volume(\"high\") = {high[1]};\n");
  solve_solid(
      "mesh = { file = 'column.geo', unit = 'm' }, gravity = { 0, 0, -10 },"
      "materials = { { on = 'low', model = 'linear', young = 200, poisson = 0, density = 3 },"
      "  { on = 'high', model = 'linear', young = 50, poisson = 0, density = 2,"
      "    body_force = { 0, 0, 5 } } },"
      "boundaries = { { on = 'base', type = 'clamp' } },"
      "monitors = { { type = 'points', name = 'top', at = { { 0.3, 0.6, 2 } } } }");
  expect_near(number("totals.reactions[0].force[2]"), 45, EXACT, "the column's weight");
  expect_near(-number("results.top[0].displacement[2]"), (15 + 30 / 2.0) / 200 + 15 / 2.0 / 50,
              EXACT, "its settlement");
}

/* A third of a turn about the diagonal takes x to y, y to z and z to x. So the corner at (0, 1, 1)
 * from the centre goes to (1, 0, 1), and then moves with the clamp's value. */
START_TEST(a_turning_clamp_carries_the_body_rigidly) {
  static const double expected[] = {1 + 0.1, -1, 0};
  double worst = 0;
  solve_solid(RUBBER "analysis = { type = 'quasistatic', steps = 8 },"
                     "boundaries = { { on = 'xmin', type = 'clamp', value = { 0.1, 0, 0 },"
                     "  rotation = { axis = { 1, 1, 1 }, centre = { 1, 0, 0 },"
                     "    angle = function(_, _, _, t) return 120 * t end } } },"
                     "monitors = { { type = 'points', name = 'far', at = { { 1, 1, 1 } } } }");
  for (int d = 0; d < 3; d++)
    worst =
        worse(worst, fabs(number(test_format("results.far[0].displacement[%d]", d)) - expected[d]));
  expect_below(worst, EXACT, "the far corner's place");
  expect_below(number("totals.max_von_mises"), EXACT, "the stress, over the modulus");
}

/* Gives the last displacement of the free end, under a traction that is Lua in t. */
static double shake(const char *material, double radius, int steps, const char *traction) {
  solve_solid("analysis = { type = 'dynamic', stop = 2, steps = %d, spectral_radius = %g },"
              "materials = { { on = 'rest', %s, density = 1 } }, solver = { type = 'direct' },"
              "initial_velocity = function(x) return { 0.1 * math.sin(math.pi * x / 2), 0, 0 } end,"
              "boundaries = { { on = 'xmin', type = 'clamp' }, { on = 'xmax', type = 'traction',"
              "  name = 'free', value = function(_, _, _, t) return { %s, 0, 0 } end } }",
              steps, radius, material, traction);
  return last_of(column_of("forces", "free_ux"));
}

/* The trapezoidal rule conserves a quadratic energy. Each step may add a solver's error. */
START_TEST(energy_is_conserved_at_a_spectral_radius_of_one) {
  double worst = 0;
  shake(HOOKE, 1, 40, "0");
  const test_series strain = column_of("energy", "strain_energy_j");
  const test_series kinetic = column_of("energy", "kinetic_energy_j");
  for (int i = 0; i < strain.count; i++)
    worst = worse(worst, fabs((strain.values[i] + kinetic.values[i]) / kinetic.values[0] - 1));
  ck_assert_double_gt(peak_of(strain), 0.9 * kinetic.values[0]);
  expect_below(worst, EXACT, "the change of the energy");
}

/* The error in space cancels between three steps on one mesh. The next term may take 0.1. */
START_TEST(motion_converges_at_second_order_in_time) {
  static const double radii[] = {0.8, 0, 1};
  const char *material = _i ? "model = 'neo_hookean', lambda = 0, mu = 0.5" : HOOKE;
  double ends[3];
  for (int i = 0; i < 3; i++)
    ends[i] = shake(material, radii[_i], (_i ? 160 : 40) << i, "0.05 * math.sin(t) ^ 3");
  expect_above(log2((ends[0] - ends[1]) / (ends[1] - ends[2])), 1.9,
               "the order in time, %s, spectral radius %g", _i ? "rubber" : "linear", radii[_i]);
}

/* The body force of u = (sin pi x sin pi y sin pi z, 0, 0), with lambda = 2 and mu = 1. The energy
 * falls short of pi^2 (lambda + 4 mu) / 16 by that of the error. */
static double energy_norm_of_error(const char *element, int order, int cells) {
  solve_solid("mesh = { box = { cells = { %d, %d, %d }, element = '%s' } }, order = %d,"
              "materials = { { on = 'rest', model = 'linear', lambda = 2, mu = 1 } },"
              "boundaries = { { on = 'rest', type = 'clamp' } },"
              "body_force = function(x, y, z)"
              "  local sin, cos, pi = math.sin, math.cos, math.pi"
              "  x, y, z = pi * x, pi * y, pi * z"
              "  return { 6 * pi ^ 2 * sin(x) * sin(y) * sin(z),"
              "    -3 * pi ^ 2 * cos(x) * cos(y) * sin(z), -3 * pi ^ 2 * cos(x) * sin(y) * cos(z) }"
              "end",
              cells, cells, cells, element, order);
  return sqrt(fabs(1 - number("totals.strain_energy") / (6 * M_PI * M_PI / 16)));
}

/* The rate tends to the order, and may fall short by 7% on these meshes, as Poisson's may. */
START_TEST(the_error_in_energy_falls_at_the_order) {
  const char *element = _i % 2 ? "tet" : "hex";
  const int order = 2 + _i / 2;
  const double coarse = energy_norm_of_error(element, order, 4);
  expect_above(log2(coarse / energy_norm_of_error(element, order, 8)), 0.93 * order,
               "the rate in space, %s of order %d", element, order);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("solid_closed_forms");
  TCase *contact = test_case(suite, "contact"), *laws = test_case(suite, "laws");
  TCase *loads = test_case(suite, "loads"), *time = test_case(suite, "time");
  tcase_add_test(contact, a_block_sticks_and_slips_by_coulombs_law);
  tcase_add_test(loads, a_turning_clamp_carries_the_body_rigidly);
  tcase_add_test(time, energy_is_conserved_at_a_spectral_radius_of_one);
  add_sweep(time, motion_converges_at_second_order_in_time, 1, 3);
  if (!test_is_long())
    return suite;
  tcase_add_loop_test(contact, a_block_slides_by_threlfalls_law, 0, 3);
  tcase_add_test(laws, a_held_stretch_relaxes_exponentially);
  tcase_add_test(contact, a_block_on_a_penalty_sticks_and_then_slides);
  tcase_add_test(contact, a_cylinder_presses_as_hertz_found);
  tcase_add_test(laws, a_bar_in_tension_hardens_by_voces_law);
  tcase_add_test(loads, pressure_follows_a_rubber_tube);
  tcase_add_test(loads, a_wedge_slips_along_its_slanted_face);
  tcase_add_test(loads, a_column_of_two_materials_settles_under_its_weight);
  tcase_add_loop_test(test_case(suite, "space"), the_error_in_energy_falls_at_the_order, 0, 4);
  return suite;
}
