/* Assembled matrices, against the matrix-free operators. */
#include "generator/generate.h"
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/parts.h"
#include "tests/runtime/operator/reference.h"

#include <float.h>
#include <kerf/assembly.h>
#include <kerf/comm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define VECTORS "clear gather sparse collect collect_complex"

static kerf_error error;

typedef struct {
  kerf_shape shape;
  const char *physics;
  int parameter_count, order, degree;
  bool single;
} trial;

static const trial TRIALS[] = {
    {KERF_TRI, "waves", 2, 5, 3, false},      {KERF_HEX, "radiation", 2, 2, 2, false},
    {KERF_QUAD, "solid", 2, 2, 1, true},      {KERF_TET, "transport", 2, 3, 2, false},
    {KERF_TRI, "waves", 2, 8, 2, false},      {KERF_QUAD, "waves", 2, 8, 3, false},
    {KERF_TRI, "waves", 2, 1, 1, true},       {KERF_HEX, "waves", 2, 1, 3, false},
    {KERF_TET, "waves", 2, 2, 1, false},      {KERF_TET, "solid", 2, 2, 3, false},
    {KERF_HEX, "solid", 2, 3, 1, false},      {KERF_HEX, "bp5", 0, 4, 2, false},
    {KERF_HEX, "bp3", 0, 7, 1, false},        {KERF_TRI, "swap", 0, 4, 1, false},
    {KERF_QUAD, "transport", 2, 6, 2, false}, {KERF_TET, "bp1", 0, 6, 1, false}};

static library_spec spec_of(const trial *t, bool wide) {
  return (library_spec){
      t->shape, t->order, t->single, t->physics, test_format("degree=%d", t->degree),
      VECTORS,  wide};
}

typedef struct {
  kerf_operator_spec spec;
  kerf_operator op;
  kerf_assembly assembly;
  kerf_graph graph;
  kerf_array state;
} system_of;

/* Two sub-domains whose cells alternate, and three conditions. Every seventh cell may have its
 * first face fixed. */
static int list_terms(const kerf_operator_spec *spec, const box *mesh, bool fixes,
                      kerf_term *terms) {
  const int faces = kerf_shapes[mesh->plain->shape].face_count;
  kerf_index *lists[6];
  for (int term = 0; term < 6; term++) {
    lists[term] = box_take(faces * (int64_t)mesh->numbering.cell_count, sizeof **lists);
    terms[term] = (kerf_term){term < 2   ? KERF_TERM_CELLS
                              : term < 5 ? KERF_TERM_SIDES
                                         : KERF_TERM_FIXED,
                              .members = lists[term]};
  }
  for (kerf_index cell = 0; cell < mesh->numbering.cell_count; cell++) {
    lists[cell % 2][terms[cell % 2].count++] = cell;
    if (mesh->plain->cell_ids[cell] % 7 == 0)
      lists[5][terms[5].count++] = faces * cell;
  }
  for (kerf_index i = 0; i < spec->side_count; i++)
    lists[2 + i % 3][terms[2 + i % 3].count++] = spec->sides[i];
  return 5 + fixes;
}

static system_of *create(kerf_context *context, const trial *t, const box *mesh, bool fixes) {
  system_of *made = box_take(1, sizeof *made);
  kerf_term terms[6];
  made->spec = library_describe(t->physics, mesh, reference_parameters, t->parameter_count);
  ASSERT_OK(kerf_operator_create(context, &made->spec, &made->op, &error));
  const int count = list_terms(&made->spec, mesh, fixes, terms);
  ASSERT_OK(kerf_assembly_create(&made->op, &made->spec, terms, count, &made->assembly, &error));
  made->state =
      library_upload(&made->op.space, box_noise(made->op.size, 1, 0.01 / (t->order * t->order)));
  ASSERT_OK(kerf_assembly_record(&made->assembly, &made->graph, made->state, &error));
  return made;
}

static double *multiply(const kerf_matrix *matrix, const double *v) {
  const int width = matrix->is_complex ? 2 : 1;
  double *product = box_zeros(width * matrix->row_count);
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
      ck_assert(k == matrix->starts[row] || matrix->columns[k] > matrix->columns[k - 1]);
      if (matrix->is_complex)
        ((double complex *)product)[row] += ((const double complex *)matrix->values)[k] *
                                            ((const double complex *)v)[matrix->columns[k]];
      else
        product[row] += matrix->values[k] * v[matrix->columns[k]];
    }
  return product;
}

/* Returns the product. A fixed entry of v comes back as it is, and takes no part in the others. */
static const double *check_product(system_of *system) {
  kerf_operator *op = &system->op;
  const double *v = box_noise(op->size, 2, 1);
  double *free = box_zeros(op->size);
  kerf_graph graph = {0};
  kerf_matrix matrix = {0};
  for (int64_t i = 0; i < op->size; i++)
    free[i] = system->assembly.fixed[i / op->components] ? 0 : v[i];
  ASSERT_OK(kerf_operator_linearize(op, &graph, system->state, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  double *expected = library_apply(&op->space, kerf_operator_linear(op), free);
  for (int64_t i = 0; i < op->size; i++)
    expected[i] = system->assembly.fixed[i / op->components] ? v[i] : expected[i];
  ASSERT_OK(kerf_graph_run(op->context, &system->graph, &error));
  ASSERT_OK(kerf_assembly_download(&system->assembly, &op->context->pool, &matrix, &error));
  const double *found = multiply(&matrix, v);
  assert_close("the matrix times a vector", found, expected, op->size,
               1000 * (system->state.scalar == KERF_F32 ? FLT_EPSILON : DBL_EPSILON));
  return found;
}

static const box *mesh_of(const trial *t) {
  kerf_mesh *plain = t->order > 3 && kerf_shapes[t->shape].dimension == 3
                         ? box_mesh(t->shape, BOX_CURVED, (const int[]){2, 1, 1})
                         : box_ragged(t->shape, BOX_CURVED);
  return box_create(plain, BOX_CURVED, t->order, t->degree);
}

static void other_properties(const void *mesh, kerf_index cell, int face, double *values) {
  box_properties(mesh, cell, face, values);
  values[0] *= 1.5;
}

/* The graph that was recorded once sees new parameters and properties. */
static void check_replay(system_of *system, const double *before) {
  static const double others[] = {0.375, 1.25};
  system->spec.parameters = others;
  system->spec.properties = other_properties;
  ASSERT_OK(kerf_operator_reload(&system->op, &system->spec, &error));
  ASSERT_OK(kerf_assembly_reload(&system->assembly, &system->spec, &error));
  ck_assert_mem_ne(check_product(system), before, system->op.size * sizeof *before);
}

static void check_complex_arithmetic(const kerf_operator *op) {
  const double x[2] = {0.3, -0.8}, *given = reference_parameters;
  for (int q = -1; q <= 1; q += 2) {
    const double complex z = CMPLX(x[0], x[1]);
    const double complex w =
        given[0] / (z + 3) + cexp(-z) / ((0.7 - z) * (0.7 - z)) + z * z / 2 + given[1] * z;
    const double complex expected = q > 0 ? w : 0.7 + cimag(z) * w;
    kerf_binding bindings[] = {{.slot = "out"},
                               {.slot = "positions"},
                               {.slot = "properties"},
                               {"parameters", op->parameters},
                               {0}};
    const double *const values[] = {x, x, (const double[]){0.7, q}};
    kerf_graph graph = {0};
    for (int i = 0; i < KERF_COUNT(values); i++)
      ASSERT_OK(
          kerf_array_of(op->context->device, KERF_F64, values[i], 2, &bindings[i].array, &error));
    ASSERT_OK(kerf_graph_add(op->context, &graph, "waves_prescribed", bindings, 1, &error));
    ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
    assert_close("a complex formula", library_download(bindings[0].array),
                 (const double *)&expected, 2, 1e-14);
  }
}

static void check_refusals(const system_of *system) {
  const kerf_term outside = {KERF_TERM_CELLS, 2, .members = (const kerf_index[]){0, 1 << 20}};
  ck_assert_int_ne(
      kerf_assembly_create(&system->op, &system->spec, &outside, 1, &(kerf_assembly){0}, &error),
      KERF_OK);
  ASSERT_CONTAINS(error.message, "there is no cell 1048576");
  ck_assert_int_ne(kerf_assembly_export(&system->assembly, test_path("absent/a.mtx"), &error),
                   KERF_OK);
  ASSERT_CONTAINS(error.message, "cannot write");
}

START_TEST(matrix_times_a_vector_is_the_operator) {
  const trial *t = &TRIALS[_i];
  kerf_context *context = library_open(spec_of(t, _i % 2));
  const box *mesh = mesh_of(t);
  system_of *system = create(context, t, mesh, false);
  const double *first = check_product(system);
  for (int executor = KERF_STREAMS; _i == 0 && executor <= KERF_SHUFFLED; executor++) {
    context->executor = executor;
    ck_assert_mem_eq(check_product(create(context, t, mesh, false)), first,
                     system->op.size * sizeof *first);
  }
  context->executor = KERF_REPLAY;
  check_product(create(context, t, mesh, true));
  if (_i == 0) {
    check_complex_arithmetic(&system->op);
    check_refusals(system);
  }
  if (t->parameter_count > 0)
    check_replay(system, first);
}
END_TEST

/* What does not depend on the order of the unknowns: their count, that of the entries, and the sums
 * of the entries and of the squares of those on the diagonal. */
static void digest_of(const char *path, double digest[6]) {
  FILE *file = fopen(path, "r");
  char line[256], *end = NULL;
  ck_assert(file && fgets(line, sizeof line, file));
  ck_assert_str_eq(line, "%%MatrixMarket matrix coordinate complex general\n");
  ck_assert(fgets(line, sizeof line, file));
  digest[0] = strtod(line, &end);
  ck_assert_double_eq(strtod(end, &end), digest[0]);
  const double entries = strtod(end, NULL);
  for (double last = 0; fgets(line, sizeof line, file); digest[1]++) {
    const double row = strtod(line, &end), column = strtod(end, &end), re = strtod(end, &end),
                 im = strtod(end, NULL);
    ck_assert(column >= 1 && column <= digest[0] && row * digest[0] + column > last);
    last = row * digest[0] + column;
    digest[2] += re;
    digest[3] += im;
    digest[row == column ? 4 : 5] += re * re + im * im;
  }
  ck_assert_double_eq(digest[1], entries);
  fclose(file);
}

static void export_digest(kerf_context *context, const box *mesh, const char *path,
                          double digest[6]) {
  const trial t = {KERF_TRI, "waves", 2, 2, 1, false};
  system_of *system = create(context, &t, mesh, true);
  ASSERT_OK(kerf_graph_run(context, &system->graph, &error));
  ASSERT_OK(kerf_assembly_export(&system->assembly, path, &error));
  digest_of(path, digest);
}

START_TEST(each_rank_writes_its_share) {
  kerf_context *context = library_load(parts_argument());
  const box *whole = box_create(box_ragged(KERF_TRI, BOX_CURVED), BOX_CURVED, 2, 1);
  double expected[6] = {0}, found[6] = {0};
  export_digest(context, whole, test_path("whole.mtx"), expected);
  ck_assert_double_eq(expected[0], whole->numbering.node_count);
  parts_start();
  export_digest(context, parts_split(whole).own, test_format("%s.mtx", parts_argument()), found);
  for (int i = 0; i < KERF_COUNT(found); i++)
    assert_close("the exported matrix", found + i, expected + i, 1, 1e-12);
  parts_stop();
}
END_TEST

START_TEST(exported_matrix_is_the_same_on_any_ranks) {
  parts_launch(library_build(spec_of(&(trial){KERF_TRI, "waves", 2, 2, 1, false}, false)));
}
END_TEST

static const char *const FAULTS[][2] = {
    {"complex = true, volume = function(at) return { value = at.u.re } end", "no complex matrix"},
    {"volume = function(at) return { value = at.u * complex(0, 1) } end", "add complex = true"},
    {"complex = true, components = 2, volume = function(at) return {} end", "has no components"},
    {"complex = true, volume = function(at) return { value = at.u ^ 0.5 } end", "a whole power"},
    {"complex = true, volume = function(at) return { value = math.sin(at.u) } end",
     "f.lua:1: math.sin takes no"},
    {"complex = true, volume = function(at) return { value = complex(at.u, 1) } end",
     "may be a table"},
    {"copies = 2, volume = function(at) return { value = at.u } end", "copies = 1"}};

START_TEST(physics_with_no_such_matrix_is_refused) {
  const kerf_request request = {"f_matrix",
                                "tri",
                                "f64",
                                .order = 1,
                                .physics_path = "f.lua",
                                .physics_text = test_format("return { %s }", FAULTS[_i][0])};
  kerf_generated made;
  kerf_target target;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  ck_assert_int_eq(kerf_generate(&target, &request, 1, &made, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, FAULTS[_i][1]);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("assembly");
  TCase *tests = test_case(suite, "assembly");
  if (parts_argument()) {
    tcase_add_test(tests, each_rank_writes_its_share);
    return suite;
  }
  tcase_add_loop_test(tests, matrix_times_a_vector_is_the_operator, 0,
                      test_is_long()         ? KERF_COUNT(TRIALS)
                      : kerf_adapter_is_host ? 3
                                             : 1);
  if (!kerf_adapter_is_host && !test_is_long())
    return suite;
  tcase_add_test(test_case(suite, "ranks"), exported_matrix_is_the_same_on_any_ranks);
  tcase_add_loop_test(test_case(suite, "faults"), physics_with_no_such_matrix_is_refused, 0,
                      KERF_COUNT(FAULTS));
  return suite;
}
