/* Prehandling and convection in cases: what they solve, and what they refuse. */
#include "tests/apps/poisson/runs.h"

/* Two materials, with fluxes and values on the walls, in units far from 1. */
static const char halves[] =
    "local solid = param('solid', 0) > 0\n"
    "return { problem = 'poisson', order = 1,\n"
    "  mesh = { file = solid and 'solid.geo' or 'flat.geo', unit = 'um', "
    "refine = solid and 2 or 3,\n"
    "           degree = 1, parameters = { lean = param('lean', 0.3) } },\n"
    "  materials = { { on = 'left', coefficient = 1e-9, source = 40 }, { "
    "on = 'rest', coefficient = 3e-11 } },\n"
    "  boundaries = { { on = 'held', type = 'dirichlet', value = "
    "function(_, y) return 1 + y end },\n"
    "    { on = 'rest', type = 'neumann', value = 1e-5 } },\n"
    "  monitors = { { type = 'points', name = 'u', at = { { 1.7, 0.4, "
    "solid and 0.3 or nil } } } },\n"
    "  solver = { type = 'prehandled' } }\n";

/* The middle wall leans, so that no two cells are alike. */
static const char flat[] =
    "DefineConstant[lean = 0];\n"
    "Point(1) = {0, 0, 0}; Point(2) = {0.8, 0, 0}; Point(3) = {2, 0, 0};\n"
    "Point(4) = {2, 1, 0}; Point(5) = {0.8 + lean, 1, 0}; Point(6) = {0, 1, 0};\n"
    "For i In {1:5}\n  Line(i) = {i, i + 1};\nEndFor\n"
    "Line(6) = {6, 1}; Line(7) = {2, 5};\n"
    "Curve Loop(1) = {1, 7, 5, 6}; Plane Surface(1) = {1};\n"
    "Curve Loop(2) = {3, 4, -7, 2}; Plane Surface(2) = {2};\n"
    "Transfinite Curve{:} = 3; Transfinite Surface{:}; Recombine Surface{:};\n";

static const char *write_halves(void) {
  test_write("flat.geo",
             test_format("%sPhysical Surface(\"left\") = {1}; Physical Surface(\"right\") = {2};\n"
                         "Physical Curve(\"held\") = {6};\n",
                         flat));
  test_write(
      "solid.geo",
      test_format("%se[] = Extrude{0, 0, 1}{Surface{1, 2}; Layers{2}; Recombine;};\n"
                  "Physical Volume(\"left\") = {e[1]}; Physical Volume(\"right\") = {e[7]};\n"
                  "Physical Surface(\"held\") = {e[5]};\n",
                  flat));
  return test_write("halves.lua", halves);
}

static void assert_same_as_direct(const char *file, const char *problem, const char *way,
                                  double tolerance) {
  assert_kerf(0, "run", file, settings(test_format("%s solver.type=direct", problem)));
  const double value = number("results.u[0].value"), energy = number("totals.energy");
  assert_kerf(0, "run", file, settings(test_format("%s %s", problem, way)));
  ck_assert_double_eq_tol(number("results.u[0].value") / value, 1, tolerance);
  ck_assert_double_eq_tol(number("totals.energy") / energy, 1, tolerance);
}

/* The bounds are some ten times CG's tolerance or fp32's rounding, whichever is larger. On leaning
 * cells the two solvers' rules of integration differ by 1e-7 too. */
static const struct {
  const char *problem, *way;
  double tolerance;
} ways[] = {
    {"", "solver.precision=f16 solver.remedy=split", 1e-5},
    {"", "solver.precision=f16 solver.variant=direct -n 2", 1e-5},
    {"solid=1 lean=0", "solver.precision=f16 solver.remedy=refine solver.tolerance=1e-9", 1e-8},
    {"mass=50", "solver.variant=whole", 1e-7},
    {"solid=1", "", 1e-4},
    {"solid=1", "solver.variant=whole solver.preconditioner=symmetric_gauss_seidel", 1e-7},
    {"lean=0", "solver.precision=f64 solver.tolerance=1e-13 parallel.executor=random", 1e-11},
    {"", "solver.precision=tf32 solver.remedy=refine solver.variant=direct", 1e-5},
    {"", "--target emu:cuda", 1e-5},
    {"solid=1", "--target emu:hip solver.precision=f16", 1e-4},
    {"", "--target emu:cuda solver.variant=whole solver.preconditioner=gauss_seidel", 1e-7}};

START_TEST(it_gives_what_the_direct_solver_gives) {
  assert_same_as_direct(write_halves(), ways[_i].problem, ways[_i].way, ways[_i].tolerance);
}

/* u is a polynomial that the elements hold. */
START_TEST(every_solver_takes_a_velocity) {
  static const char *const solvers[] = {"solver.type=multigrid -n 2", "solver.type=direct",
                                        "solver.type=jacobi mesh.box.element=tri"};
  const char *file = test_write(
      "flow.lua", "local function u(x, y) return x * x + x * y end\n"
                  "return { problem = 'poisson', order = 2, exact = u, coefficient = 1e-3,\n"
                  "  mesh = { box = { cells = { 4, 4 }, size = { 2, 1 } }, unit = 'mm' },\n"
                  "  velocity = { 3, function(x) return x end }, solver = { tolerance = 1e-12 },\n"
                  "  source = function(x, y) return -2e3 + 1e3 * (3 * (2 * x + y) + x * x) end,\n"
                  "  boundaries = { { on = 'rest', type = 'dirichlet', value = u } } }\n");
  assert_kerf(0, "run", file, settings(solvers[_i]));
  ck_assert_double_lt(number("totals.l2_error"), 1e-12); /* of a norm of 3e-3 */
}

static const char *const refusals[][2] = {
    {"order=2", "order: is 2, and prehandling is for 1"},
    {"mesh.refine=0", "mesh.refine: is 0, and prehandling works on the levels"},
    {"precision=f32", "choose solver.precision"},
    {"mass=1", "mass: the prehandled Schur complement cannot have a mass"},
    {"'coefficient=function(x) return 1 + x end'", "cannot have a coefficient that is a function"},
    {"'boundaries={{on=\"rest\",type=\"robin\",alpha=1}}'", "cannot have a Robin condition"},
    {"eps=1 --set solver.variant=schur", "cannot have a velocity"},
    {"eps=1 --set solver.krylov=cg", "a problem with a velocity is not symmetric"},
    {"'velocity={1,2,3}'", "velocity: has 3 components, but the box is 2D"},
    {"velocity=1", "velocity: is 1, but must be a list"},
    {"mesh.box.element=tri", "is not all of quadrilaterals or all of hexahedra"},
    {"solver.variant=whole --set solver.precision=f16", "11 bits only lose accuracy there"},
    {"solver.variant=direct --set dimension=3", "the direct variant is for 2D"},
    {"count=16 --set right_sides.batch=16 --set solver.memory_gb=2e-4",
     "16 right sides at once need"},
    {"'boundaries={{on=\"rest\",type=\"neumann\"}}'", "the problem is singular"}};

START_TEST(what_it_cannot_solve_is_refused) {
  assert_kerf(2, "run", "perf/prehandled.lua",
              test_format("--set coarse=2 --set fine=16 --set solver.precision=f64 --set %s",
                          refusals[_i][0]));
  ASSERT_CONTAINS(output, refusals[_i][1]);
}

/* Eight inverses of order 29791 in two parts, which would take half an hour to make. */
START_TEST(too_many_shapes_are_refused_with_their_size) {
  assert_kerf(
      2, "run", write_halves(),
      settings(
          "solid=1 mesh.refine=5 solver.precision=f16 solver.remedy=refine solver.memory_gb=1"));
  ASSERT_CONTAINS(output, "have 8 shapes, each with a dense inverse of order 29791. That needs 2");
  ASSERT_CONTAINS(
      output, "GB on the device, and 1 GB are free; use multigrid, or a coarse mesh with fewer");
}

START_TEST(too_few_iterations_are_a_failure) {
  assert_kerf(1, "run", "perf/prehandled.lua",
              settings("coarse=4 fine=32 solver.precision=f64 solver.max_iterations=3"));
  ASSERT_CONTAINS(output, "after 3 iterations, and not 3e-08");
  ck_assert_int_eq(column_of("convergence", "residual").count, 4);
}

/* In 3D the operator is singular, and fp32 cannot come so near its range. */
START_TEST(a_breakdown_is_a_failure) {
  assert_kerf(
      1, "run", "perf/prehandled.lua",
      settings("dimension=3 coarse=4 fine=16 solver.precision=tf32 solver.tolerance=1e-12"));
  ASSERT_CONTAINS(output, "CG broke down");
  ASSERT_CONTAINS(output, "use refinement");
  ck_assert_str_eq(test_json_text(test_read(test_path("out/summary.json")), "status"), "failed");
  ck_assert(isnan(number("totals.l2_error")));
}

/* The emulator's tensor cores truncate their sums, as real ones do. That would stall CG at 1.5e-5
 * if the loads of all levels came from the dense product. */
START_TEST(truncated_sums_do_not_stall_cg) {
  assert_kerf(0, "run", "perf/prehandled.lua",
              settings("dimension=3 coarse=4 fine=64 solver.tolerance=1e-6 --target emu:cuda"));
  ck_assert_str_eq(test_json_text(test_read(test_path("out/summary.json")), "prehandled.precision"),
                   "f16");
  ck_assert_double_le(number("totals.iterations"), 11); /* as in fp64 */
  ck_assert_double_eq_tol(number("totals.l2_error") / 1.8578e-6, 1, 0.01);
}

START_TEST(stretched_cells_get_refinement) {
  assert_kerf(0, "run", "perf/prehandled.lua",
              settings(test_format("coarse=2 fine=16 solver.precision=tf32 length=%d", _i)));
  ck_assert_str_eq(test_json_text(test_read(test_path("out/summary.json")), "prehandled.remedy"),
                   _i > 2 ? "refine" : "split");
}

/* All functions of all levels are a singular system. Both errors are those of fp64, to 2%. */
START_TEST(the_whole_system_reaches_its_usual_tolerance_in_fp32) {
  static const char *const problems[] = {"eps=0.1 fine=64", "dimension=3 fine=32"};
  assert_kerf(
      0, "run", "perf/prehandled.lua",
      settings(test_format("%s coarse=2 solver.variant=whole solver.precision=f32", problems[_i])));
  ck_assert_double_eq_tol(number("totals.l2_error") / (_i ? 7.433e-6 : 9.27e-6), 1, 0.02);
}

START_TEST(check_describes_it) {
  assert_kerf(0, "check", "perf/prehandled.lua", settings("coarse=4 fine=32 solver.precision=f64"));
  ASSERT_CONTAINS(output,
                  "f64, remedy none; 1 shape of cell with 49 functions inside, and 177 unknowns");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Prehandled cases");
  TCase *answers = test_case(suite, "answers"), *faults = test_case(suite, "faults");
  tcase_add_loop_test(answers, it_gives_what_the_direct_solver_gives, 0,
                      test_is_long() ? KERF_COUNT(ways) : 4);
  tcase_add_loop_test(answers, every_solver_takes_a_velocity, 0, test_is_long() ? 3 : 2);
  tcase_add_loop_test(answers, stretched_cells_get_refinement, 2, 4);
  tcase_add_loop_test(answers, the_whole_system_reaches_its_usual_tolerance_in_fp32, 0, 2);
  tcase_add_test(answers, check_describes_it);
  if (test_is_long())
    tcase_add_test(answers, truncated_sums_do_not_stall_cg);
  tcase_add_loop_test(faults, what_it_cannot_solve_is_refused, 0, KERF_COUNT(refusals));
  tcase_add_test(faults, too_many_shapes_are_refused_with_their_size);
  tcase_add_test(faults, a_breakdown_is_a_failure);
  tcase_add_test(faults, too_few_iterations_are_a_failure);
  return suite;
}
