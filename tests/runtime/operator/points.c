/* Operators at points and boxes that the program gives, and with dense matrices on hexahedra. */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/variant.h"

#include <math.h>

/* Both sides add the same terms in another order, and reach the basis by other routes. Up to order
 * 8 that costs under 500 roundings of the largest entry. */
static const double ROUNDING = 1e-13;

/* It keeps the solid's cells from inverting. */
static const double SMALL = 0.002;

static kerf_error error;

typedef struct {
  const reference_physics *physics;
  int order, degree;
  const char *keys, *knobs;
  box_form form;
} trial;

static const box *mesh_of(const trial *own) {
  return box_create(box_ragged(KERF_HEX, own->form), own->form, own->order, own->degree);
}

static kerf_request request_of(const trial *own, const char *name, const char *keys) {
  const variant physics = {own->physics->name, keys, own->order,
                           test_format("degree=%d %s", own->degree, own->knobs)};
  return variant_request(physics, name, KERF_HEX);
}

static kerf_operator_spec spec_of(const trial *own, const char *name, const box *mesh) {
  return library_describe(name, mesh, reference_parameters, own->physics->parameter_count);
}

/* With order + 1 Gauss points along an edge. */
static void compare_with_tensor(const trial *own, bool at_points) {
  const char *common = "boundary = nil, prescribed = nil, extra_points = 1";
  const kerf_request requests[] = {
      request_of(own, "ordinary", common),
      request_of(
          own, "other",
          test_format("%s, basis = '%s', %s", common, at_points ? "points" : "dense", own->keys))};
  kerf_context *context = variant_open(requests, 2, "clear");
  const box *mesh = mesh_of(own);
  const reference_cloud cloud = variant_gauss_points(mesh, own->order + 1);
  const int count = own->physics->parameter_count;
  kerf_operator ordinary = library_operator(context, "ordinary", mesh, reference_parameters, count);
  kerf_operator other = at_points
                            ? variant_operator(context, spec_of(own, "other", mesh), &cloud)
                            : library_operator(context, "other", mesh, reference_parameters, count);
  const double *u = box_noise(other.size, 1, SMALL), *v = box_noise(other.size, 2, 1);
  variant_assert_close(variant_results(&other, u, v), variant_results(&ordinary, u, v), other.size,
                       ROUNDING);
}

/* CI takes two of the first four on a CPU, and the other two on the emulator. */
static const trial gauss_trials[] = {
    {&reference_swap, 1, 1, "packet = 8", "geometry=nodes", BOX_CURVED},
    {&reference_transport, 3, 1, "", "geometry=stored", BOX_CURVED},
    {&reference_copies, 2, 2, "packet = 27", "geometry=stored", BOX_CURVED},
    {&reference_transport, 4, 1, "packet = 125", "geometry=stored", BOX_CURVED},
    {&reference_copies, 1, 1, "packet = 1", "geometry=affine", BOX_SHEARED},
    {&reference_solid, 2, 2, "packet = 16", "scatter=colored", BOX_CURVED},
    {&reference_swap, 3, 1, "packet = 64", "geometry=cartesian", BOX_CARTESIAN},
    {&reference_solid, 4, 2, "", "scatter=atomic", BOX_CURVED},
    {&reference_copies, 5, 1, "packet = 108", "geometry=nodes", BOX_CURVED},
    {&reference_transport, 6, 3, "packet = 50", "geometry=nodes", BOX_CURVED},
    {&reference_transport, 7, 1, "packet = 64", "geometry=affine", BOX_SHEARED},
    {&reference_transport, 8, 1, "", "geometry=stored", BOX_CURVED},
};

START_TEST(at_the_gauss_points_it_is_the_ordinary_operator) {
  compare_with_tensor(&gauss_trials[_i], true);
}
END_TEST

static const trial dense_trials[] = {
    {&reference_transport, 1, 1, "", "geometry=stored", BOX_CURVED},
    {&reference_solid, 2, 1, "", "", BOX_CURVED},
    {&reference_copies, 3, 1, "", "geometry=affine", BOX_SHEARED},
    {&reference_transport, 4, 1, "", "geometry=cartesian", BOX_CARTESIAN},
    {&reference_copies, 2, 3, "", "geometry=nodes", BOX_CURVED},
};

START_TEST(dense_matrices_give_the_ordinary_operator) {
  compare_with_tensor(&dense_trials[_i], false);
}
END_TEST

/* Cell 0 has `most` of them, every fourth cell has none, and some points are in no cell. The first
 * is at a corner. */
static reference_cloud random_points(const box *mesh, int most) {
  const int count = most + 12 * mesh->plain->cell_count;
  const reference_cloud cloud = {count, box_take(count, sizeof *cloud.cells),
                                 (double(*)[7])box_noise(7L * count, 3, 0.5)};
  for (int i = 0; i < count; i++) {
    const kerf_index cell = (kerf_index)((kerf_scramble(i) >> 8) % mesh->plain->cell_count);
    cloud.cells[i] = i < most ? 0 : cell % 4 == 0 ? -1 : cell;
    for (int d = 0; d < 4; d++)
      cloud.places[i][d] = i == 0 ? d != 1 : cloud.places[i][d] + 0.5;
  }
  return cloud;
}

static const trial random_trials[] = {
    {&reference_solid, 1, 1, "packet = 16, keep = 'state', boundary = nil", "", BOX_CURVED},
    {&reference_copies, 2, 1, "packet = 2, boundary = nil", "scatter=colored", BOX_CURVED},
    {&reference_solid, 3, 2, "packet = 5", "scatter=atomic", BOX_CURVED},
    {&reference_transport, 1, 1, "packet = 1", "geometry=affine scatter=colored", BOX_SHEARED},
    {&reference_transport, 4, 1, "keep = 'state'", "geometry=stored", BOX_CURVED},
    {&reference_swap, 1, 3, "packet = 7", "geometry=nodes", BOX_CURVED},
};

START_TEST(any_number_of_points_a_cell_matches_plain_loops) {
  const trial *own = &random_trials[_i];
  const kerf_request request =
      request_of(own, "given", test_format("basis = 'points', prescribed = nil, %s", own->keys));
  kerf_context *context = variant_open(&request, 1, "clear");
  const box *mesh = mesh_of(own);
  const reference_cloud cloud = random_points(mesh, 300);
  const kerf_operator_spec spec = spec_of(own, "given", mesh);
  kerf_operator op = variant_operator(context, spec, &cloud);
  reference_physics physics = *own->physics;
  physics.boundary = spec.side_count > 0 ? physics.boundary : NULL;
  const double *u = box_noise(op.size, 1, SMALL), *v = box_noise(op.size, 2, 1);
  variant_assert_close(variant_results(&op, u, v),
                       reference_apply_at(&physics, mesh, &cloud, u, v, false), op.size, ROUNDING);

  const reference_cloud none = {0, cloud.cells, cloud.places};
  const reference_results zeros = {box_zeros(op.size), box_zeros(op.size),
                                   .diagonal = box_zeros(op.size)};
  kerf_operator_spec inner = spec;
  inner.side_count = 0;
  op = variant_operator(context, inner, &none);
  variant_assert_close(variant_results(&op, u, v), zeros, op.size, 0);
}
END_TEST

/* Each cell is cut into 8 at a place of its own. */
static reference_cloud tiling_boxes(const box *mesh) {
  const int count = 8 * mesh->plain->cell_count;
  const double *cuts = box_noise(count, 4, 0.4);
  const reference_cloud cloud = {count, box_take(count, sizeof *cloud.cells),
                                 box_take(count, sizeof *cloud.places)};
  for (int i = 0; i < count; i++) {
    cloud.cells[i] = i / 8;
    cloud.places[i][3] = 1;
    for (int d = 0; d < 3; d++) {
      const double cut = 0.5 + cuts[i / 8 * 3 + d], width = i >> d & 1 ? 1 - cut : cut;
      cloud.places[i][d] = i >> d & 1 ? 1 - width / 2 : width / 2;
      cloud.places[i][3] *= cloud.places[i][4 + d] = width;
    }
  }
  return cloud;
}

static void loaded_diffusion(const reference_point *at, double complex state[][4],
                             double complex results[][4]) {
  (void)at;
  results[0][0] = 1 + state[0][2];
  for (int d = 1; d < 4; d++)
    results[0][d] = d * state[0][d];
}

/* On an affine cell a linear field gives constants to test, and so the means of the basis give its
 * integrals. Gauss's rule in the reference is exact too. */
START_TEST(boxes_that_tile_a_cell_integrate_a_linear_field_exactly) {
  static const int orders[] = {2, 1, 3, 4, 5, 8};
  const trial own = {&reference_transport, orders[_i], 1, "", "", BOX_SHEARED};
  kerf_request request =
      request_of(&own, "boxes",
                 "basis = 'boxes', packet = 6, volume = function(at) local g = at.gradient "
                 "return { value = 1 + g[2], gradient = { g[1], 2 * g[2], 3 * g[3] } } end");
  request.family = false;
  kerf_context *context = variant_open(&request, 1, "clear");
  const box *mesh = mesh_of(&own);
  const reference_cloud cloud = tiling_boxes(mesh);
  const kerf_operator op = variant_operator(context, spec_of(&own, "boxes", mesh), &cloud);
  double *u = box_zeros(op.size), (*x)[3] = box_places(mesh);
  for (int node = 0; node < op.size; node++)
    u[node] = 0.3 + x[node][0] - 2 * x[node][1] + 0.7 * x[node][2];
  const kerf_array out = library_upload(&op.space, u);
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_apply(&op, &graph, library_upload(&op.space, u), out, &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  const reference_physics physics = {"", loaded_diffusion, .components = 1, .extra_points = 1};
  assert_close("the form", library_download(out), reference_apply(&physics, mesh, u, u, false).form,
               op.size, 10 * ROUNDING); /* its terms cancel inside the mesh */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("given points");
  TCase *tests = test_case(suite, "points");
  const bool all = test_is_long();
  const int own = kerf_adapter_is_host ? 0 : 1;
  if (!variant_device_is_due())
    return suite;
  tcase_add_loop_test(tests, at_the_gauss_points_it_is_the_ordinary_operator, all ? 0 : 2 * own,
                      all ? KERF_COUNT(gauss_trials) : 2 * own + 2);
  tcase_add_loop_test(tests, dense_matrices_give_the_ordinary_operator, 0,
                      all ? KERF_COUNT(dense_trials) : own);
  tcase_add_loop_test(tests, any_number_of_points_a_cell_matches_plain_loops, all ? 0 : own,
                      all ? KERF_COUNT(random_trials) : own + 1);
  tcase_add_loop_test(tests, boxes_that_tile_a_cell_integrate_a_linear_field_exactly, 0,
                      all ? 6 : 1 - own);
  return suite;
}
