/* The compiled kernels of a solid's terms agree with each other. The body is in two parts, whose
 * cells alternate, and a third part is a condition on some sides. */
#include "apps/solid/model.h"
#include "runtime/device/adapter.h"
#include "runtime/mesh/vector.h"
#include "tests/apps/solid/samples.h"
#include "tests/runtime/operator/library.h"

#include <kerf/multigrid.h>
#include <math.h>
#include <stdlib.h>

static kerf_error error;

typedef struct {
  const char *material, *keep;
  kerf_shape shape;
  int order;        /* and the degree of the cells; above 1 it has order 1 as well */
  const char *side; /* a function of solid.lua and some of its keys, or NULL */
} trial;

#define CONTACT(shape, keys) "contact { shape = '" shape "', " keys

/* In a short run the emulator takes the first, and the CPU the next two. */
static const trial TRIALS[] = {
    {"plastic", "tangent", KERF_HEX, 1, NULL},
    {"neo_hookean", "state", KERF_HEX, 2, CONTACT("sphere", "friction = 'coulomb',")},
    {"neo_hookean", "tangent", KERF_TET, 2,
     CONTACT("platen", "friction = 'threlfall', nitsche = true,")},
    /* The rest are long. */
    {"fibre", "state", KERF_TET, 2, "pressure { follows = true,"},
    {"linear", "fewest", KERF_HEX, 3, CONTACT("wall", "nitsche = true,")},
    {"plastic", "tangent", KERF_HEX, 1,
     CONTACT("cylinder", "friction = 'coulomb', nitsche = true,")},
    {"viscoelastic", "fewest", KERF_TET, 1, CONTACT("sphere", "nitsche = true,")},
    {"mooney_rivlin", "state", KERF_HEX, 2, CONTACT("cylinder", "friction = 'threlfall',")},
    {"linear", "tangent", KERF_TET, 3, CONTACT("platen", "")},
    {"neo_hookean_split", "state", KERF_HEX, 3, "pressure { follows = true,"},
};

enum { SIDE = 2, PARTS, FORMS = 4 };

/* After that list, each material on both shapes and with both kinds of storage. */
static trial trial_of(int index) {
  const int rest = index - KERF_COUNT(TRIALS);
  return rest < 0 ? TRIALS[index]
                  : (trial){SAMPLES[rest / FORMS].name, rest % 2 ? "state" : "tangent",
                            rest / 2 % 2 ? KERF_TET : KERF_HEX, 2, NULL};
}

typedef struct {
  trial given;
  const sample *material;
  const box *mesh, *coarse;
  double parameters[PARTS][SOLID_CONSTANTS + SOLID_CONSTANT_LIMIT];
  kerf_part parts[PARTS];
  kerf_operator_spec spec;
  kerf_operator op;
  double *state;
} body;

/* Gives the length of its lists, and then its constants in the kernels' order. */
static const char *const CONSTANTS =
    "local law, given, all = %s, { %s }, { 0 }\n"
    "for _, key in ipairs({ 'parameters', 'lists', 'directions' }) do\n"
    "  for _, name in ipairs(law[key]) do\n"
    "    local values = key == 'parameters' and { given[name] } or given[name]\n"
    "    all[1] = key == 'lists' and #values or all[1]\n"
    "    table.insert(all, table.concat(values, ' '))\n"
    "  end\n"
    "end\n"
    "return table.concat(all, ' ')";

/* Returns the keys that give a term its material. */
static const char *read_material(body *self, int *count) {
  const char *name = self->given.material, *numbers = NULL;
  const char *law = test_format("include('material').read('%s', include('%s'))", name, name);
  kerf_pool pool = {0};
  char *rest = NULL;
  for (self->material = SAMPLES; strcmp(self->material->name, name) != 0;)
    self->material++;
  ASSERT_OK(kerf_generate_evaluate(
      &pool, name, test_format(CONSTANTS, law, self->material->constants), &numbers, &error));
  const long length = strtol(numbers, &rest, 10);
  for (*count = SOLID_CONSTANTS; *rest; ++*count)
    self->parameters[0][*count] = strtod(rest, &rest);
  kerf_pool_release(&pool);
  return test_format("law = %s, length = %ld", law, length);
}

/* The obstacles cut through the box, and are so soft that their forces are like the body's. */
static void fill_parameters(body *self) {
  static const double others[SOLID_CONSTANTS] = {
      [SOLID_MODULUS] = 1e6, /* so that no overlap counts as deep */

      [SOLID_STEP] = 0.25,   [SOLID_UNIT] = 1,          [SOLID_COMMIT] = 1,
      [SOLID_DENSITY] = 2,   [SOLID_VALUE] = 0.004,     [SOLID_VALUE + 2] = -0.003,
      [SOLID_CENTRE] = 0.45, [SOLID_CENTRE + 1] = 0.55, [SOLID_CENTRE + 2] = 0.4,
      [SOLID_AXIS] = 0.6,    [SOLID_AXIS + 2] = 0.8,    [SOLID_RADIUS] = 0.55,
      [SOLID_STIFFNESS] = 1, [SOLID_FRICTION] = 0.2,    [SOLID_SPEED] = 0.025};
  memcpy(self->parameters[0], others, sizeof others);
  for (int i = 1; i < PARTS; i++)
    memcpy(self->parameters[i], self->parameters[0], sizeof self->parameters[0]);
  self->parameters[1][SOLID_CONSTANTS] *= 1.5;
  if (self->given.side && strstr(self->given.side, "pressure"))
    self->parameters[SIDE][SOLID_VALUE] = 0.5;
}

static kerf_context *compile(const trial *t, const char *const texts[2], bool cycle, bool wide) {
  static const char *const suffixes[] = {"", "_factors", "_advance", "_jacobian", "_diagonal"};
  static const char *const vectors[] = {"clear",        "dot",     "fold",    "total",   "multiply",
                                        "invert",       "cg_step", "cg_turn", "smooth",  "defect",
                                        "smooth_first", "correct", "prolong", "restrict"};
  const char *const degree[] = {test_format("degree=%d", t->order), NULL};
  const char *const nodes[] = {*degree, "geometry=nodes", NULL};
  const char *const transfer[] = {"coarse=1", "components=3", NULL};
  const kerf_request common = {.element = kerf_shapes[t->shape].name, "f64", t->order};
  kerf_request *requests = box_take(32, sizeof *requests), *next = requests;
  for (int side = 0; side < 2 && texts[side]; side++)
    for (int i = 0; i < (t->order > 1 ? 6 : 5); i++, next++) {
      *next = common;
      next->kernel = test_format("%s%s", side ? "side_boundary" : "body", suffixes[i < 5 ? i : 3]);
      next->order = i < 5 ? t->order : 1;
      next->knobs = i + side == 0 ? nodes : i < 3 ? degree : NULL;
      next->physics_path = side ? "side.lua" : "body.lua";
      next->physics_text = texts[side];
    }
  for (int i = 0; i < (cycle ? KERF_COUNT(vectors) : 1); i++, next++) {
    *next = common;
    next->kernel = vectors[i];
    next->knobs = i >= KERF_COUNT(vectors) - 2 ? transfer : NULL;
  }
  return library_load(library_compile(requests, (int)(next - requests), wide));
}

static body *create(trial t, bool cycle, bool wide) {
  body *self = box_take(1, sizeof *self);
  kerf_mesh *plain = t.shape == KERF_HEX ? box_ragged(t.shape, BOX_CURVED)
                                         : box_mesh(t.shape, BOX_CURVED, (const int[]){2, 2, 1});
  int count = 0;
  *self = (body){t, .mesh = box_create(plain, BOX_CURVED, t.order, t.order),
                 .coarse = box_create(plain, BOX_CURVED, 1, t.order)};
  const char *law = read_material(self, &count);
  const char *keys = test_format("points = %d, load = {}, %s }", t.order + 1, law);
  const char *const texts[] = {
      test_format("return include('solid').body { keep = '%s', %s", t.keep, keys),
      t.side ? test_format("return include('solid').%s %s", t.side, keys) : NULL};
  fill_parameters(self);
  for (int i = 0; i < SIDE; i++) {
    kerf_index *cells = box_take(plain->cell_count, sizeof *cells), own = 0;
    for (kerf_index cell = i; cell < plain->cell_count; cell += 2)
      cells[own++] = cell;
    self->parts[i] = (kerf_part){
        "body", cells, own, false, false, self->parameters[i], .parameter_count = count};
  }
  self->parts[SIDE] = (kerf_part){"side", self->mesh->sides,      self->mesh->side_count,  true,
                                  false,  self->parameters[SIDE], .parameter_count = count};
  self->spec = (kerf_operator_spec){.numbering = &self->mesh->numbering,
                                    .position = box_position,
                                    .context = self->mesh,
                                    .parts = self->parts,
                                    .part_count = t.side ? PARTS : SIDE};
  ASSERT_OK(kerf_operator_create(compile(&t, texts, cycle, wide), &self->spec, &self->op, &error));
  return self;
}

/* Its strains are some hundredths, so that the plastic sample yields at a part of the points. */
static double *displacement(const body *self, int seed) {
  return box_noise(self->op.size, seed, 0.025 / (self->given.order * self->given.order));
}

typedef kerf_status storing(kerf_operator *op, kerf_graph *graph, kerf_array u, kerf_error *error);

static void run(storing *action, kerf_operator *op, const double *u) {
  kerf_graph graph = {0};
  ASSERT_OK(action(op, &graph, library_upload(&op->space, u), &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
}

static kerf_status record_residual(const void *op, kerf_graph *graph, kerf_array u, kerf_array out,
                                   kerf_error *cause) {
  return kerf_operator_apply(op, graph, u, out, cause);
}

static double *residual(const body *self, double h, const double *v) {
  double *u = box_zeros(self->op.size);
  for (int64_t i = 0; i < self->op.size; i++)
    u[i] = self->state[i] + h * v[i];
  return library_apply(&self->op.space, (kerf_linear){record_residual, .self = &self->op}, u);
}

static double *times(const kerf_operator *op, const double *v) {
  return library_apply(&op->space, kerf_operator_linear(op), v);
}

static double dot(const double *a, const double *b, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

/* The step is so short that no point changes its branch. The differences then have a rounding of
 * 1e-16 / 1e-6 of forces that may be a hundred times the result. */
static void check_differences(body *self, const char *what) {
  const double h = 1e-6, *v = displacement(self, 9), *behind = residual(self, -h, v);
  double *expected = residual(self, h, v);
  for (int64_t i = 0; i < self->op.size; i++)
    expected[i] = (expected[i] - behind[i]) / (2 * h);
  run(kerf_operator_linearize, &self->op, self->state);
  assert_close(what, times(&self->op, v), expected, self->op.size, 2e-7);
}

/* Here and below, two routes differ by the rounding of their sums. With a kept state, the divided
 * differences of eigenvalues are rounded anew, and have 10 digits. */
static const double ROUNDING = 1e-10;

static void check_matrix(const kerf_operator *op, bool has_diagonal) {
  const double *v = box_noise(op->size, 3, 1);
  double *product = box_zeros(op->size), *diagonal = box_zeros(op->size);
  const kerf_array out = library_upload(&op->space, v);
  kerf_matrix matrix;
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_assemble(op, &op->context->pool, &matrix, &error));
  for (int64_t row = 0; row < op->size; row++) {
    diagonal[row] = kerf_matrix_at(&matrix, row, (kerf_index)row);
    for (int64_t k = matrix.starts[row]; k < matrix.starts[row + 1]; k++)
      product[row] += matrix.values[k] * v[matrix.columns[k]];
  }
  assert_close("the matrix times a vector", product, times(op, v), op->size, ROUNDING);
  if (!has_diagonal)
    return;
  ASSERT_OK(kerf_operator_diagonal(op, &graph, out, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  assert_close("the diagonal", library_download(out), diagonal, op->size, ROUNDING);
}

static double *interpolate(const body *self, const double *coarse) {
  const kerf_numbering *from = &self->coarse->numbering, *to = &self->mesh->numbering;
  double *fine = box_zeros(self->op.size), weights[KERF_CORNER_LIMIT];
  for (int i = 0; i < to->cell_count * to->cell_nodes; i++) {
    const kerf_index *corners = from->indices + i / to->cell_nodes * from->cell_nodes;
    double *own = memset(fine + 3 * to->indices[i], 0, 3 * sizeof *fine);
    kerf_basis_evaluate(&self->coarse->basis, self->mesh->basis.nodes[i % to->cell_nodes], 0,
                        weights);
    for (int k = 0; k < 3 * from->cell_nodes; k++)
      own[k % 3] += weights[k / 3] * coarse[3 * corners[k / 3] + k % 3];
  }
  return fine;
}

static void check_projection(const body *self) {
  kerf_operator lower;
  kerf_numbering fewer = self->coarse->numbering;
  fewer.cell_count--;
  ck_assert_int_eq(kerf_operator_lower(&self->op, &fewer, &lower, &error), KERF_BAD_INPUT);
  ASSERT_OK(kerf_operator_lower(&self->op, &self->coarse->numbering, &lower, &error));
  const double *v = box_noise(lower.size, 4, 1), *fine = times(&self->op, interpolate(self, v));
  double *expected = box_zeros(lower.size), *unit = box_zeros(lower.size);
  for (int64_t i = 0; i < lower.size; unit[i++] = 0) {
    unit[i] = 1;
    expected[i] = dot(interpolate(self, unit), fine, self->op.size);
  }
  assert_close("the lower order", times(&lower, v), expected, lower.size, ROUNDING);
  check_matrix(&lower, false);
}

/* The cycle's copy is symmetric, and leaves the operator as it was. */
static void check_variation(body *self) {
  const int64_t size = self->op.size;
  const double *a = box_noise(size, 5, 1), *b = box_noise(size, 6, 1);
  const double *before = times(&self->op, a);
  kerf_operator cycle;
  ASSERT_OK(kerf_operator_vary(&self->op, &cycle, &error));
  self->parameters[SIDE][SOLID_CYCLE] = 1;
  ASSERT_OK(kerf_array_write(cycle.context->device, cycle.batches[SIDE].parameters,
                             self->parameters[SIDE], &error));
  run(kerf_operator_linearize, &cycle, self->state);
  ck_assert_double_eq_tol(dot(a, times(&cycle, b), size), dot(b, times(&cycle, a), size),
                          ROUNDING * dot(a, before, size));
  assert_close("the operator", times(&self->op, a), before, size, ROUNDING);
}

/* [member and point][output] */
static double *outputs_of(const body *self, int part, int *count, int *each) {
  const kerf_batch *batch = &self->op.batches[part];
  const kerf_layout *layout = batch->outputs.layout;
  const double *tiled = library_download(batch->outputs);
  *count = batch->part.count * layout->nodes;
  *each = layout->components;
  double *plain = box_zeros(*count * *each);
  for (int i = 0; i < *count * *each; i++)
    plain[i] = tiled[kerf_layout_offset(layout, i / *each / layout->nodes,
                                        i / *each % layout->nodes, i % *each)];
  return plain;
}

/* Else the derivative of some branch went unchecked. */
static void check_branches_were_taken(body *self) {
  const char *side = self->given.side ? self->given.side : "";
  int count = 0, each = 0, yielding = 0, touching = 0, sliding = 0;
  const double *before = outputs_of(self, 0, &count, &each);
  run(kerf_operator_advance, &self->op, self->state);
  const double *after = outputs_of(self, 0, &count, &each);
  for (int i = 0; i < count; i++)
    yielding += after[i * each + SOLID_SCALARS] > before[i * each + SOLID_SCALARS];
  if (strcmp(self->given.material, "plastic") == 0)
    ck_assert_msg(yielding > 0 && yielding < count, "%d of %d yield", yielding, count);
  if (!strstr(side, "friction"))
    return;
  const double *own = outputs_of(self, SIDE, &count, &each);
  for (int i = 0; i < count; i++, own += each) {
    const double pressure = own[SOLID_SIDE_PRESSURE];
    const double full = pressure * hypot(1, self->parameters[SIDE][SOLID_FRICTION]);
    ck_assert_double_le(sqrt(vector_dot(own, own)), full * (1 + ROUNDING));
    touching += pressure > 0;
    sliding += sqrt(vector_dot(own, own)) > full * (1 - ROUNDING);
  }
  ck_assert_msg(sliding > 0 && sliding < touching && touching < count,
                "%d of %d touch, and %d slide", touching, count, sliding);
}

/* Rest is where eigenvalues meet and norms have no slope. The tangent of a fibre jumps there. */
static void check_rest(body *self) {
  self->state = box_zeros(self->op.size);
  run(kerf_operator_linearize, &self->op, self->state);
  check_matrix(&self->op, true);
  if (strcmp(self->given.material, "fibre") != 0)
    check_differences(self, "the Jacobian at rest");
}

START_TEST(jacobian_diagonal_matrix_and_lower_order_follow_from_the_residual) {
  body *self = create(trial_of(_i), false, _i % 3 == 0);
  check_rest(self);
  run(kerf_operator_advance, &self->op, displacement(self, 1));
  self->state = displacement(self, 2);
  check_differences(self, "the Jacobian");
  check_matrix(&self->op, true);
  if (self->given.order > 1)
    check_projection(self);
  if (self->given.side)
    check_variation(self);
  check_branches_were_taken(self);
}
END_TEST

static double *free_entries(const box *mesh) {
  double *free = box_zeros(3 * mesh->numbering.node_count), (*places)[3] = box_places(mesh);
  for (int i = 0; i < 3 * mesh->numbering.node_count; i++)
    free[i] = places[i / 3][0] > 1e-9;
  return free;
}

static void set_shear_modulus(body *self, double modulus) {
  self->parameters[0][SOLID_CONSTANTS + 1] = modulus;
  ASSERT_OK(kerf_operator_reload(&self->op, &self->spec, &error));
  run(kerf_operator_linearize, &self->op, self->state);
}

START_TEST(renewed_cycle_is_the_one_made_afresh_even_after_a_failure) {
  body *self = create((trial){"linear", "state", KERF_HEX, 2, NULL}, true, false);
  const kerf_space *space = &self->op.space;
  kerf_operator lower;
  kerf_linear renewed, fresh;
  kerf_graph graph = {0};
  set_shear_modulus(self, 1);
  ASSERT_OK(kerf_operator_lower(&self->op, &self->coarse->numbering, &lower, &error));
  const kerf_level levels[] = {
      {&self->op, free_entries(self->mesh), .smoothing = 2},
      {&lower, free_entries(self->coarse), .positions = box_places(self->coarse)}};
  ASSERT_OK(kerf_multigrid_create(levels, 2, KERF_F64, &renewed, &error));
  const double *b = box_noise(space->size, 1, 1);
  const kerf_array x = library_upload(space, NULL);
  ASSERT_OK(renewed.record(renewed.self, &graph, library_upload(space, b), x, &error));
  ASSERT_OK(kerf_graph_run(space->context, &graph, &error));

  set_shear_modulus(self, -5);
  ck_assert_int_ne(kerf_multigrid_update(renewed, true, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, "positive definite");

  set_shear_modulus(self, 7);
  ASSERT_OK(kerf_multigrid_create(levels, 2, KERF_F64, &fresh, &error));
  const double *expected = library_apply(space, fresh, b);
  ASSERT_OK(kerf_multigrid_update(renewed, false, &error));
  const double stale = dot(b, library_apply(space, renewed, b), space->size);
  ck_assert_double_gt(fabs(stale / dot(b, expected, space->size) - 1), 0.01);
  ASSERT_OK(kerf_multigrid_update(renewed, true, &error));
  ASSERT_OK(kerf_graph_run(space->context, &graph, &error));
  assert_close("the cycle", library_download(x), expected, space->size, ROUNDING);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("solid kernels");
  const int in_long = KERF_COUNT(TRIALS) + (kerf_adapter_is_host ? FORMS * KERF_COUNT(SAMPLES) : 0);
  const int first = kerf_adapter_is_host && !test_is_long();
  tcase_add_loop_test(test_case(suite, "derivatives"),
                      jacobian_diagonal_matrix_and_lower_order_follow_from_the_residual, first,
                      test_is_long()         ? in_long
                      : kerf_adapter_is_host ? 3
                                             : 1);
  if (test_is_long())
    tcase_add_test(test_case(suite, "cycle"),
                   renewed_cycle_is_the_one_made_afresh_even_after_a_failure);
  return suite;
}
