/* Boundary terms that look into their cell, on every face of each shape. */
#include "runtime/device/adapter.h"
#include "runtime/mesh/vector.h"
#include "tests/runtime/operator/library.h"

#include <kerf/assembly.h>
#include <math.h>

/* Every check is exact but for rounding, in sums of some hundred terms. */
static const double ROUNDING = 1e-12;

static const double SLOPE[3] = {0.5, -0.75, 0.25};
static kerf_error error;

/* `plain` is the same term for a field of that slope, and needs only the face's nodes. */
static const char *const PHYSICS[][2] = {
    {"deep", "return { points = 5, volume = function(at) return { value = at.u } end,\n"
             "boundary = function(at)\n"
             "  local x, n = at.x, at.normal\n"
             "  return { value = at.u * dot(at.gradient, n),\n"
             "    outputs = { x[1], x[2], x[3] or 0, n[1], n[2], n[3] or 0, at.depth } }\n"
             "end }"},
    {"plain", "return { points = 5, boundary = function(at)\n"
              "  local n = at.normal\n"
              "  return { value = at.u * (0.5 * n[1] - 0.75 * n[2] + 0.25 * (n[3] or 0)) }\n"
              "end }"}};

enum { PLACE, NORMAL = 3, DEPTH = 6, OUTPUTS };

static kerf_context *compile(kerf_shape shape, bool wide) {
  static const char *const kernels[] = {"deep",
                                        "deep_jacobian",
                                        "deep_factors",
                                        "deep_advance",
                                        "deep_matrix",
                                        "deep_boundary",
                                        "deep_boundary_factors",
                                        "deep_boundary_advance",
                                        "deep_boundary_matrix",
                                        "plain_boundary",
                                        "deep_boundary_jacobian",
                                        "clear",
                                        "collect"};
  kerf_request *requests = box_take(KERF_COUNT(kernels), sizeof *requests);
  for (int i = 0; i < KERF_COUNT(kernels); i++) {
    const char *const *own = PHYSICS[*kernels[i] == 'p'];
    requests[i] = (kerf_request){kernels[i], kerf_shapes[shape].name, "f64", .order = 2};
    if (*kernels[i] == 'c')
      continue;
    static const char *const knobs[] = {"geometry=nodes", "degree=2", NULL};
    requests[i].knobs = strstr(kernels[i], "jacobian") ? NULL : knobs + (i > 0);
    requests[i].physics_path = test_format("%s.lua", own[0]);
    requests[i].physics_text = own[1];
  }
  return library_load(library_compile(requests, KERF_COUNT(kernels), wide));
}

typedef struct {
  kerf_part parts[2];
  kerf_operator_spec spec;
  kerf_operator op;
} term;

/* On that face of every cell. */
static term *create(kerf_context *context, const box *mesh, const char *name, int face) {
  const kerf_index count = mesh->plain->cell_count;
  kerf_index *sides = box_take(count, sizeof *sides);
  term *self = box_take(1, sizeof *self);
  for (kerf_index cell = 0; cell < count; cell++)
    sides[cell] = kerf_shapes[mesh->plain->shape].face_count * cell + face;
  self->parts[0] = (kerf_part){"deep", .count = count};
  self->parts[1] = (kerf_part){name, sides, count, .on_sides = true};
  self->spec = (kerf_operator_spec){.numbering = &mesh->numbering,
                                    .position = box_position,
                                    .context = mesh,
                                    .parts = self->parts,
                                    .part_count = 2};
  ASSERT_OK(kerf_operator_create(context, &self->spec, &self->op, &error));
  return self;
}

static kerf_status record_residual(const void *op, kerf_graph *graph, kerf_array u, kerf_array out,
                                   kerf_error *cause) {
  return kerf_operator_apply(op, graph, u, out, cause);
}

static double *residual(const term *self, const double *u) {
  return library_apply(&self->op.space, (kerf_linear){record_residual, .self = &self->op}, u);
}

/* The cells' maps have the field's order, so it is linear in space even where they are curved. */
static void check_gradient(kerf_context *context, const box *mesh, int face) {
  const kerf_numbering *numbering = &mesh->numbering;
  double *u = box_zeros(numbering->node_count), x[3];
  for (int i = 0; i < numbering->cell_count * numbering->cell_nodes; i++) {
    box_position(mesh, i / numbering->cell_nodes, i % numbering->cell_nodes, x);
    u[numbering->indices[i]] = 1 + vector_dot(SLOPE, x);
  }
  assert_close("the flux", residual(create(context, mesh, "deep", face), u),
               residual(create(context, mesh, "plain", face), u), numbering->node_count, ROUNDING);
}

/* The cells in two halves, the first of which has no list; and parts with no members, as on a rank
 * that has none of theirs. */
static term *create_divided(kerf_context *context, const box *mesh, const term *whole) {
  const kerf_index count = mesh->plain->cell_count, half = count / 2;
  kerf_index *rest = box_take(count - half, sizeof *rest);
  kerf_part *parts = box_take(5, sizeof *parts);
  term *self = box_take(1, sizeof *self);
  for (kerf_index cell = half; cell < count; cell++)
    rest[cell - half] = cell;
  parts[0] = (kerf_part){"deep", .count = half};
  parts[1] = (kerf_part){"deep", rest, .count = count - half};
  parts[2] = (kerf_part){.name = "deep"};
  parts[3] = (kerf_part){"deep", .on_sides = true};
  parts[4] = whole->parts[1];
  self->spec = whole->spec;
  self->spec.parts = parts;
  self->spec.part_count = 5;
  ASSERT_OK(kerf_operator_create(context, &self->spec, &self->op, &error));
  return self;
}

static double *multiply(const kerf_matrix *matrix, const double *v) {
  double *product = box_zeros(matrix->row_count);
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      product[row] += matrix->values[k] * v[matrix->columns[k]];
  return product;
}

static void check_parts_add_up(kerf_context *context, const box *mesh) {
  const int64_t size = mesh->numbering.node_count;
  const double *u = box_noise(size, 1, 1), *v = box_noise(size, 2, 1);
  term *whole = create(context, mesh, "deep", 0), *divided = create_divided(context, mesh, whole);
  const kerf_array state = library_upload(&whole->op.space, u);
  kerf_graph graph = {0};
  kerf_matrix matrix;
  assert_close("the sum of the parts", residual(divided, u), residual(whole, u), size, ROUNDING);
  ASSERT_OK(kerf_operator_linearize(&whole->op, &graph, state, &error));
  ASSERT_OK(kerf_operator_linearize(&divided->op, &graph, state, &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  ASSERT_OK(kerf_operator_assemble(&divided->op, &context->pool, &matrix, &error));
  assert_close("the parts' matrix times a vector", multiply(&matrix, v),
               library_apply(&whole->op.space, kerf_operator_linear(&whole->op), v), size,
               ROUNDING);
}

/* In a straight cell, the face's corners lie level with each point, and the others at its depth. */
static void check_point(const box *mesh, kerf_index cell, int face, const double *outputs) {
  const kerf_shape shape = mesh->plain->shape;
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  ck_assert_double_eq_tol(vector_dot(outputs + NORMAL, outputs + NORMAL), 1, ROUNDING);
  for (int corner = 0; corner < facts->corner_count; corner++) {
    bool on_face = false;
    int point[3];
    double x[3];
    for (int i = 0; i < kerf_shapes[facts->face].corner_count; i++)
      on_face |= facts->face_corners[face][i] == corner;
    kerf_lattice_point(shape, 1, corner, point);
    box_position(
        mesh, cell,
        kerf_lattice_node(shape, 2, (const int[]){2 * point[0], 2 * point[1], 2 * point[2]}), x);
    ck_assert_double_eq_tol(vector_dot(outputs + PLACE, outputs + NORMAL) -
                                vector_dot(x, outputs + NORMAL),
                            on_face ? 0 : outputs[DEPTH], ROUNDING);
  }
  ck_assert_double_gt(outputs[DEPTH], 0);
}

static void check_normal_and_depth(kerf_context *context, const box *mesh, int face) {
  kerf_operator *op = &create(context, mesh, "deep", face)->op;
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_advance(op, &graph, library_upload(&op->space, NULL), &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  const kerf_batch *batch = &op->batches[1];
  const kerf_layout *layout = batch->outputs.layout;
  const double *all = library_download(batch->outputs);
  for (int i = 0; i < batch->part.count * layout->nodes; i++) {
    double outputs[OUTPUTS];
    for (int k = 0; k < OUTPUTS; k++)
      outputs[k] = all[kerf_layout_offset(layout, i / layout->nodes, i % layout->nodes, k)];
    check_point(mesh, batch->coloring.cells[i / layout->nodes], face, outputs);
  }
}

/* The residual is quadratic, so its central difference is exact. */
static void check_derivatives(kerf_context *context, const box *mesh) {
  const kerf_operator_spec spec = library_describe("deep", mesh, NULL, 0);
  const kerf_term terms[] = {{KERF_TERM_CELLS, .count = mesh->plain->cell_count},
                             {KERF_TERM_SIDES, mesh->side_count, .members = mesh->sides}};
  const int64_t size = mesh->numbering.node_count;
  const double *u = box_noise(size, 1, 1), *v = box_noise(size, 2, 1);
  double *expected = box_zeros(size), *moved = box_zeros(size);
  term self = {.op = library_operator(context, "deep", mesh, NULL, 0)};
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int64_t i = 0; i < size; i++)
      moved[i] = u[i] + sign * v[i];
    const double *own = residual(&self, moved);
    for (int64_t i = 0; i < size; i++)
      expected[i] += sign * own[i] / 2;
  }
  const kerf_array state = library_upload(&self.op.space, u);
  kerf_assembly assembly;
  kerf_graph graph = {0}, assembling = {0};
  kerf_matrix matrix = {0};
  ASSERT_OK(kerf_operator_linearize(&self.op, &graph, state, &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  assert_close("the Jacobian", library_apply(&self.op.space, kerf_operator_linear(&self.op), v),
               expected, size, ROUNDING);
  ASSERT_OK(kerf_assembly_create(&self.op, &spec, terms, 2, &assembly, &error));
  ASSERT_OK(kerf_assembly_record(&assembly, &assembling, state, &error));
  ASSERT_OK(kerf_graph_run(context, &assembling, &error));
  ASSERT_OK(kerf_assembly_download(&assembly, &context->pool, &matrix, &error));
  assert_close("the matrix times a vector", multiply(&matrix, v), expected, size, ROUNDING);

  const term *parts = create(context, mesh, "plain", 0);
  ck_assert_int_eq(kerf_assembly_create(&parts->op, &parts->spec, terms, 2, &assembly, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "use kerf_operator_assemble");
}

/* In a short run the emulator takes the first, and the CPU the next two. */
static const kerf_shape SHAPES[] = {KERF_QUAD, KERF_HEX, KERF_TET, KERF_TRI};

START_TEST(every_face_sees_its_cells_gradient_normal_and_depth) {
  const kerf_shape shape = SHAPES[_i];
  kerf_context *context = compile(shape, _i % 2);
  const box *curved = box_create(box_ragged(shape, BOX_CURVED), BOX_CURVED, 2, 2);
  const box *sheared = box_create(box_ragged(shape, BOX_SHEARED), BOX_SHEARED, 2, 2);
  for (int face = 0; face < kerf_shapes[shape].face_count; face++) {
    check_gradient(context, curved, face);
    check_normal_and_depth(context, sheared, face);
  }
  check_derivatives(context, curved);
  check_parts_add_up(context, curved);
}
END_TEST

/* An assembly has batches of its own, whose history would stay at zero. */
START_TEST(element_matrices_of_a_physics_with_history_are_refused) {
  const kerf_request request = {
      "f_matrix",
      "tri",
      "f64",
      .order = 1,
      .physics_path = "f.lua",
      .physics_text = "return { history = 1, volume = function(at)\n"
                      "return { value = at.history[1] * at.u, history = { at.u } } end }"};
  kerf_generated made;
  kerf_target target;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  ck_assert_int_eq(kerf_generate(&target, &request, 1, &made, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "f.lua: a physics with history has no element matrices");
  kerf_pool_release(&made.pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("deep faces");
  TCase *tests = test_case(suite, "deep");
  tcase_add_loop_test(tests, every_face_sees_its_cells_gradient_normal_and_depth,
                      kerf_adapter_is_host && !test_is_long(),
                      test_is_long()         ? KERF_COUNT(SHAPES)
                      : kerf_adapter_is_host ? 3
                                             : 1);
  tcase_add_test(tests, element_matrices_of_a_physics_with_history_are_refused);
  return suite;
}
