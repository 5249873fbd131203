/* Material points against closed forms and finite elements. Each test prints its figures. */
#include "tests/apps/solid/clouds.h"

#include <kerf/text.h>
#include <stdio.h>

/* The mean of the error in the column's vertical stress, over the stress at its base. */
static double column_error(cloud column) {
  double sum = 0;
  for (const point *own = column.points; own < column.points + column.count; own++)
    sum += fabs(own->stress[2] + 800 * (50 - own->origin[2]));
  return sum / column.count / 40000;
}

static double share_that_crossed(cloud column, int cells) {
  double count = 0;
  for (const point *own = column.points; own < column.points + column.count; own++)
    count += floor(own->origin[2] * cells / 50) != floor(own->place[2] * cells / 50);
  return count / column.count;
}

/* The stiffer column is the published benchmark. The softer one at order 2 also needs the pieces of
 * its top cell to be split. The bound of 3% is the method's requirement. */
START_TEST(column_stress_converges_while_points_cross_cells) {
  const int order = 1 + _i / 2;
  const double young = _i % 2 ? 1e6 : 1e4;
  double coarser = 0.03, crossed = 0;
  for (int cells = 16; cells <= (test_is_long() ? 128 : 64); cells *= 2) {
    solve(variant(EXAMPLE("column"), ""),
          test_format("order=%d cells=%d young=%g", order, cells, young));
    const cloud column = read_points(NULL);
    const double error = column_error(column);
    crossed = share_that_crossed(column, cells);
    printf("column of %g Pa, order %d, %d cells: error %.3f%%; %.0f%% changed cell\n", young, order,
           cells, 100 * error, 100 * crossed);
    ck_assert_double_lt(error, coarser);
    coarser = error;
    /* The floor bears the weight, to Newton's tolerance summed over the nodes. */
    ASSERT_NEAR(number("totals.reactions[0].force[2]"), 40000, 1e-7);
  }
  ck_assert_double_gt(crossed, 0.5);
  /* The stretch s has mu (1/s - s) = 800 (50 - Z), which integrates in closed form. The filler
   * takes about 1e-4 of the load, and the finest cells leave a few times that. */
  const double k = 40000 / (young / 2), angle = asinh(k / 2);
  const double settlement = 50 * (1 - (angle + (1 - exp(-2 * angle)) / 2) / k);
  ASSERT_NEAR(-number("results.top[0].displacement[2]"), settlement, 2e-3);
}
END_TEST

/* A block of 3 by 2 by 1 m whose six walls move. */
#define BLOCK                                                                                      \
  WEIGHTLESS                                                                                       \
  "case.mesh.box = { cells = { 2, 3, 2 }, size = { 3, 2, 1 }, element = 'hex' } "                  \
  "case.monitors[1].at = { { 3, 2, 1 } } case.boundaries = {} "                                    \
  "local function move(face, by) table.insert(case.boundaries, { on = face, type = 'slip', "       \
  "  name = face, value = function(_, _, _, t) return by(t) end }) end "                           \
  "local function hold(...) table.insert(case.boundaries, { on = { ... }, type = 'slip' }) end "

/* Only Newton's tolerance and rounding are left. */
START_TEST(uniform_stretch_is_exact) {
  const double stretches[] = {1.5, 0.7, 1.2}, starts[] = {-0.6, 0.2, 0}, mu = 1, lambda = 4;
  const double J = stretches[0] * stretches[1] * stretches[2];
  solve(variant(EXAMPLE("column"),
                BLOCK "case.materials[1] = { on = 'rest', model = 'neo_hookean', mu = 1, "
                      "  lambda = 4, density = 1 } "
                      "for face, by in pairs { xmin = 0.6, xmax = 0.9, ymin = -0.2, ymax = -0.4, "
                      "  zmin = 0, zmax = 0.2 } do move(face, function(t) return by * t end) end"),
        test_format("order=%d analysis.steps=3 solver.tolerance=1e-13", 1 + _i));
  const cloud block = read_points(NULL);
  for (const point *own = block.points; own < block.points + block.count; own++)
    for (int d = 0; d < 3; d++) {
      ck_assert_double_eq_tol(own->place[d], starts[d] + stretches[d] * own->origin[d], 1e-11);
      ck_assert_double_eq_tol(
          own->stress[d], (mu * (stretches[d] * stretches[d] - 1) + lambda * log(J)) / J, 1e-11);
      ck_assert_double_eq_tol(own->stress[3 + d], 0, 1e-11);
    }
  ck_assert_double_eq_tol(number("results.top[0].displacement[0]"), 0.9, 1e-11);
}
END_TEST

/* With a uniform d and psi = E e^2 / 2, the stress is (1 - d)^2 E e. AT2 has d = 2 psi / (2 psi +
 * Gc / l), and so peaks at d = 1/4. AT1 peaks as damage starts, at 2 psi = 3 Gc / (8 l). The bar is
 * far shorter than l, so it stays uniform. It is pulled to 1.5 times the peak's strain, and let go
 * to half of that strain. */
START_TEST(damaged_bar_peaks_at_its_closed_form_and_does_not_heal) {
  const double young = 1e4, toughness = 1, length = 100, ratio = toughness / length;
  const double strain = sqrt((_i ? 3.0 / 8 : 1.0 / 3) * ratio / young);
  const double peak = (_i ? 1 : 9.0 / 16) * young * strain;
  const double twice = young * pow(1.5 * strain, 2);
  const double damage = _i ? 1 - 3 * ratio / (8 * twice) : twice / (twice + ratio);
  solve(variant(EXAMPLE("column"),
                test_format(BLOCK "case.materials[1].damage = { model = 'AT%d', toughness = %g, "
                                  "  length = %g } hold('xmin', 'ymin', 'zmin') "
                                  "move('zmax', function(t) "
                                  "  return %.17g * math.min(2.5 * t, 3 - 2.5 * t) end)",
                            2 - _i, toughness, length, strain)),
        "analysis.steps=20");
  const test_series force = column_of("forces", "zmax_fz");
  double most = 0;
  for (int i = 0; i < force.count; i++)
    most = fmax(most, force.values[i] / 6);
  printf("AT%d peaks at %.5f of its closed form\n", 2 - _i, most / peak);
  /* The closed forms are for small strains, and these reach 1e-3. */
  ASSERT_NEAR(most, peak, 2e-3);
  ASSERT_NEAR(force.values[force.count - 1] / 6, pow(1 - damage, 2) * young * strain / 2, 4e-3);
  const cloud bar = read_points("damage");
  for (int i = 0; i < bar.count; i++)
    ASSERT_NEAR(bar.points[i].extra, damage, 2e-3);
}
END_TEST

#define PLASTIC                                                                                    \
  "case.materials[1] = { on = 'rest', model = 'plastic', mu = 1e5, bulk = 2e5, density = 80, "     \
  "  yield_stress = 5e3, hardening = 1e4 } "

/* A confined block is pressed to 0.7 of its height, and let back to 0.72, which is elastic. The
 * return is exact on a proportional path, so only Newton's tolerance is left. */
START_TEST(plastic_block_remembers_its_flow) {
  const double mu = 1e5, bulk = 2e5, flow = (-2 * mu * log(0.7) - 5e3) / (3 * mu + 1e4);
  solve(variant(EXAMPLE("column"),
                PLASTIC BLOCK "hold('xmin', 'xmax', 'ymin', 'ymax', 'zmin') move('zmax', "
                              "function(t) return math.max(-0.4 * t, -0.36 + 0.08 * t) end)"),
        "analysis.steps=4");
  const cloud block = read_points("plastic_strain");
  for (const point *own = block.points; own < block.points + block.count; own++) {
    ASSERT_NEAR(own->extra, flow, 1e-8);
    ASSERT_NEAR(own->stress[2], ((bulk + 4 * mu / 3) * log(0.72) + 2 * mu * flow) / 0.72, 1e-8);
  }
}
END_TEST

/* The stress is still the weight above. The base's plastic strain is that of the block above, at
 * the stretch that bears it; 3% is the column's bound again. */
START_TEST(plastic_column_carries_its_history_across_cells) {
  solve(variant(EXAMPLE("column"), PLASTIC), "cells=64");
  const cloud column = read_points("plastic_strain");
  double error = 0, most = 0;
  for (const point *own = column.points; own < column.points + column.count; own++) {
    double strain = 0, flow = 0;
    for (int i = 0; i < 100; i++) {
      flow = fmax(0, (2e5 * strain - 5e3) / 3.1e5);
      strain = (800 * (50 - own->origin[2]) * exp(-strain) + 2e5 * flow) / (2e5 + 4e5 / 3);
    }
    error += fabs(own->extra - flow) / column.count;
    most = fmax(most, flow);
  }
  printf("plastic column: errors of %.3f%% in stress and %.3f%% in plastic strain\n",
         100 * column_error(column), 100 * error / most);
  ck_assert_double_gt(share_that_crossed(column, 64), 0.5);
  ck_assert_double_lt(column_error(column), 0.03);
  ck_assert_double_lt(error, 0.03 * most);
}
END_TEST

/* The sinker's background as a mesh, with the cube as the volume 1, and the faces that slip as the
 * surfaces 3 and 4. */
static void write_sinker_mesh(int n) {
  static const int faces[5][4] = {
      {0, 3, 7, 4}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 2, 6, 7}, {0, 1, 2, 3}};
  const int row = n + 1, layer = row * row, nodes = layer * (2 * n + 1);
  const double h = 0.05 / n;
  kerf_text text = {0};
  kerf_text_print(&text, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", nodes);
  for (int node = 0; node < nodes; node++) {
    const int at[] = {node % row, node / row % row, node / layer};
    kerf_text_print(&text, "%d %.17g %.17g %.17g\n", node + 1, h * at[0], h * at[1], h * at[2]);
  }
  kerf_text_print(&text, "$EndNodes\n$Elements\n%d\n", 2 * n * n * n + 9 * n * n);
  for (int cell = 0, tag = 1; cell < 2 * n * n * n; cell++) {
    const int i = cell % n, j = cell / n % n, k = cell / n / n, first = 1 + i + row * j + layer * k;
    const int group = 2 * i < n && 2 * j < n && k >= n && 4 * k < 7 * n ? 1 : 2;
    const bool outer[] = {i == 0, i == n - 1, j == 0, j == n - 1, k == 0};
    int corners[8] = {first, first + 1, first + 1 + row, first + row};
    kerf_text_print(&text, "%d 5 2 %d %d", tag++, group, group);
    for (int c = 0; c < 8; c++)
      kerf_text_print(&text, " %d", corners[c] = corners[c % 4] + c / 4 * layer);
    for (int f = 0; f < 5; f++)
      if (outer[f])
        kerf_text_print(&text, "\n%d 3 2 %d %d %d %d %d %d", tag++, 3 + f / 4, 3 + f / 4,
                        corners[faces[f][0]], corners[faces[f][1]], corners[faces[f][2]],
                        corners[faces[f][3]]);
    kerf_text_print(&text, "\n");
  }
  kerf_text_print(&text, "$EndElements\n");
  test_write("sinker.msh", text.data);
  kerf_text_release(&text);
}

/* The bound of 2% is the method's requirement. As soon as the cube moves, it stiffens the cells
 * that it enters. That error is of first order in their size, and half as many would miss the
 * bound. */
START_TEST(sinker_matches_finite_elements_while_little_distorted) {
  const char *words = "cells=8 load=0.05 analysis.steps=5";
  write_sinker_mesh(8);
  solve(variant(EXAMPLE("sinker"), "case.mesh = { file = 'sinker.msh', unit = 'm' } "
                                   "case.material_points, case.materials[1].inside = nil, nil "
                                   "case.materials[1].on = 1 "
                                   "case.boundaries[1].on, case.boundaries[2].on = 4, 3"),
        words);
  const double sinking = number("results.centre[0].displacement[2]");
  const double energy = number("totals.strain_energy");
  solve(EXAMPLE("sinker"), words);
  printf("sinker: %.5g m on the mesh; points give %.4f of that, and %.4f of its energy\n", sinking,
         number("results.centre[0].displacement[2]") / sinking,
         number("totals.strain_energy") / energy);
  ASSERT_NEAR(number("results.centre[0].displacement[2]"), sinking, 0.02);
  ASSERT_NEAR(number("totals.strain_energy"), energy, 0.02);
}
END_TEST

/* The most of any linear system, in the first two of the example's steps. */
static double press_iterations(const char *words) {
  solve(variant(EXAMPLE("press"), WEIGHTLESS),
        test_format("analysis.steps=2 analysis.stop=0.4 solver.linear_tolerance=1e-8 "
                    "solver.max_linear_iterations=10000 %s",
                    words));
  printf("press with %s: %.0f DoFs, %.0f points, at most %.0f iterations\n", words, number("dofs"),
         number("totals.points"), number("totals.most_linear_iterations"));
  ck_assert_double_eq(number("totals.cuts"), 0);
  return number("totals.most_linear_iterations");
}

/* The bounds are the method's requirements. */
START_TEST(multigrid_needs_a_tenth_of_jacobis_iterations_on_the_press) {
  const double cycles = press_iterations("solver.type=multigrid");
  const double force = number("totals.reactions[0].force[2]");
  ck_assert_double_le(cycles, 45);
  ck_assert_double_ge(press_iterations("solver.type=jacobi"), 10 * cycles);
  ASSERT_NEAR(number("totals.reactions[0].force[2]"), force, 1e-7); /* Newton's tolerance */
}
END_TEST

/* First in the same cells, and then in eight times as many. */
START_TEST(iterations_do_not_grow_with_eight_times_the_points) {
  const double coarse = press_iterations("cells=6");
  ck_assert_double_le(press_iterations(_i ? "cells=12" : "material_points.per_edge=6"), coarse);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("solid points' accuracy");
  const bool is_long = test_is_long();
  setlinebuf(stdout); /* so that a test that fails shows its figures */
  TCase *column = test_case(suite, "column"), *patch = test_case(suite, "patch");
  tcase_add_loop_test(column, column_stress_converges_while_points_cross_cells, 0, is_long ? 4 : 1);
  tcase_add_loop_test(patch, uniform_stretch_is_exact, 0, is_long ? 2 : 1);
  tcase_add_loop_test(test_case(suite, "damage"),
                      damaged_bar_peaks_at_its_closed_form_and_does_not_heal, 0, is_long ? 2 : 1);
  if (!is_long)
    return suite;
  TCase *plastic = test_case(suite, "plastic");
  tcase_add_test(plastic, plastic_block_remembers_its_flow);
  tcase_add_test(plastic, plastic_column_carries_its_history_across_cells);
  tcase_add_test(test_case(suite, "sinker"), sinker_matches_finite_elements_while_little_distorted);
  tcase_add_test(test_case(suite, "jacobi"),
                 multigrid_needs_a_tenth_of_jacobis_iterations_on_the_press);
  for (int i = 0; i < 2; i++)
    tcase_add_loop_test(test_case(suite, i ? "cells" : "seeds"),
                        iterations_do_not_grow_with_eight_times_the_points, i, i + 1);
  return suite;
}
