/* The generated Maxwell kernels against the plain-loop reference, through kerf bench. */
#include "generator/build/machine.h"
#include "generator/element/element.h"
#include "tests/generator/build/tools.h"
#include "tests/support/outputs.h"

#include <float.h>
#include <kerf/mesh.h>

/* The first three are the operators on their own. */
static const char *const kernels[] = {"curl",          "flux",     "lift",           "maxwell",
                                      "maxwell_lossy", "leapfrog", "leapfrog_damped"};
enum { KERNELS = KERF_COUNT(kernels), OPERATORS = 3 };

typedef struct {
  const char *target, *precision;
  const char *knobs; /* separated by spaces */
} variant;

static const variant variants[] = {
    {"avx2", "f64", "schedule=simd form=blocked"},
    {"avx2", "f64", "schedule=simd form=unrolled"},
    {"avx2", "f32", "schedule=simd form=unrolled"},
    {"avx2", "f32", "schedule=simd form=blocked"},
    {"avx512", "f64", "schedule=simd form=unrolled"},
    {"avx512", "f64", "schedule=simd form=blocked"},
    {"avx512", "f32", "schedule=simd form=blocked"},
    {"avx512", "f32", "schedule=simd form=unrolled"},
    {"emu:cuda:sm_90", "f64", "schedule=thread form=blocked"},
    {"emu:cuda:sm_90", "f64", "schedule=thread form=unrolled"},
    {"emu:cuda:sm_90", "f32", "schedule=thread form=unrolled"},
    {"emu:cuda:sm_90", "f32", "schedule=thread form=blocked"},
    {"emu:cuda:sm_90", "f64", "schedule=tensor"},
    {"emu:cuda:sm_90", "f32", "schedule=tensor"},
    {"emu:cuda:sm_80", "f64", "schedule=tensor"},
    {"emu:hip", "f64", "schedule=thread form=tiled"},
    {"emu:hip", "f32", "schedule=thread form=tiled"},
};

/* Boxes of 1, 27 and 125 bricks. Each count is twice an odd number, so the last tile is partial at
 * every width. The first fills no tile, and the last gives a tensor block more than one turn. */
enum { FEW_CELLS = 6, SOME_CELLS = 162, MANY_CELLS = 750 };

typedef struct {
  const char *kernel;
  int order, cells;
  variant with;
} trial;

/* Knobs that leave something ragged or empty, and meshes smaller than a tile. */
static const trial corners[] = {
    {"maxwell", 2, FEW_CELLS, {"avx2", "f32", "form=blocked"}},
    {"maxwell", 2, FEW_CELLS, {"emu:cuda", "f32", "schedule=thread"}},
    {"leapfrog_damped", 2, FEW_CELLS, {"emu:cuda", "f64", "schedule=tensor"}},
    {"maxwell", 1, SOME_CELLS, {"avx2", "f64", "form=blocked rows=1"}},
    {"leapfrog_damped", 3, SOME_CELLS, {"avx2", "f64", "rows=16 prefetch=yes"}},
    {"maxwell", 1, SOME_CELLS, {"emu:cuda", "f64", "schedule=thread rows=16 width=8"}},
    {"maxwell", 3, SOME_CELLS, {"emu:cuda:sm_60", "f64", "rows=3 width=128"}},
    {"maxwell", 4, SOME_CELLS, {"emu:cuda", "f64", "split=4 waves=4 staged_kb=0"}},
    {"leapfrog", 3, MANY_CELLS, {"emu:cuda", "f64", "split=2 waves=2 staged_kb=8 fetch_next=6"}},
    {"flux", 3, SOME_CELLS, {"emu:cuda:sm_86", "f64", "schedule=tensor split=3 waves=3"}},
    {"maxwell", 6, SOME_CELLS, {"emu:cuda", "f64", "schedule=thread form=tiled rows=5 width=8"}},
    {"maxwell", 1, FEW_CELLS, {"emu:hip", "f32", "schedule=thread form=unrolled"}},
    {"curl", 5, SOME_CELLS, {"emu:hip", "f64", "schedule=tensor"}},
    {"maxwell", 3, SOME_CELLS, {"emu:hip", "f64", "schedule=tensor staged_kb=2"}},
};

/* Unrolled beyond the orders at which every kernel is. Each compiles for a minute or so. */
static const trial largest[] = {
    {"maxwell", 8, SOME_CELLS, {"avx2", "f64", "form=unrolled"}},
    {"leapfrog_damped", 7, SOME_CELLS, {"avx512", "f32", "form=unrolled"}},
    {"maxwell", 6, SOME_CELLS, {"emu:cuda", "f32", "schedule=thread form=unrolled"}},
};

static trial trials[KERF_COUNT(variants) * KERNELS * KERF_ORDER_LIMIT];

/* Without AVX-512 the same text runs on AVX2's vectors. */
static const char *runnable(const char *target) {
  return strcmp(target, "avx512") == 0 && !kerf_machine_has_avx512() ? "emu:avx512" : target;
}

static int dofs_in_cell(kerf_shape shape, int order) {
  kerf_error error;
  kerf_element *element = NULL;
  ASSERT_OK(kerf_element_create(kerf_shapes[shape].name, order, &element, &error));
  const int dofs = 3 * (kerf_shapes[shape].dimension - 1) * element->node_count;
  kerf_element_destroy(element);
  return dofs;
}

static void check(kerf_shape shape, const trial *t) {
  const char *command = test_format(
      "build/bin/kerf bench %s --element %s --order %d --target %s --precision %s --dofs %d",
      t->kernel, kerf_shapes[shape].name, t->order, runnable(t->with.target), t->with.precision,
      dofs_in_cell(shape, t->order) * t->cells);
  const char *knobs[8];
  int count = 0;
  for (const char *word = t->with.knobs; *word; word += strspn(word, " ")) {
    knobs[count] = test_format("%.*s", (int)strcspn(word, " "), word);
    command = test_format("%s --knob %s", command, knobs[count]);
    word += strlen(knobs[count++]);
  }
  const char *output;
  const int code = test_shell(&output, "%s --repeats 0 --json", command);
  const char *json = strstr(output, "{\"");
  ck_assert_msg(code == 0 && json, "%s: exit status %d: %.2000s", command, code, output);
  ck_assert_str_eq(test_json_text(json, "precision"), t->with.precision);
  ck_assert_int_eq((int)test_json_number(json, "cells"), t->cells);
  for (int i = 0; i < count; i++)
    ASSERT_CONTAINS(test_json_text(json, "schedule"), knobs[i]);

  /* Relative to the largest value, a sum of up to 500 products in a skewed basis is off by some
   * roundings. It is never exact, as the reference adds in another order and basis. */
  const double rounding = strcmp(t->with.precision, "f32") == 0 ? FLT_EPSILON : DBL_EPSILON;
  const double roundings = test_json_number(json, "error") / rounding;
  ck_assert_msg(roundings > 0.01 && roundings < 100, "%s: off by %g roundings", command, roundings);
}

START_TEST(kernel_agrees_with_the_reference) {
  check(KERF_TET, &trials[_i]);
}
END_TEST

START_TEST(ragged_knobs_and_tiny_meshes_agree_with_the_reference) {
  check(KERF_TET, &corners[_i]);
}
END_TEST

START_TEST(largest_unrolled_kernels_agree_with_the_reference) {
  check(KERF_TET, &largest[_i]);
}
END_TEST

static const kerf_shape shapes[] = {KERF_HEX,  KERF_TRI,   KERF_PYRAMID,
                                    KERF_QUAD, KERF_PRISM, KERF_TET};
static const char *const stages[] = {"maxwell",  "leapfrog_anisotropic", "maxwell_lossy",
                                     "leapfrog", "maxwell_anisotropic",  "leapfrog_damped"};

/* A GPU has only the schedule `axes` for hexahedra and quadrilaterals. For the rest, none means
 * `tensor`. */
static const variant machines[] = {{"avx2", "f64", "schedule=simd"},
                                   {"emu:cuda", "f64", ""},
                                   {"emu:hip", "f32", ""},
                                   {"emu:cuda", "f32", "schedule=thread"},
                                   {"avx512", "f32", "schedule=simd"},
                                   {"emu:hip", "f64", "schedule=thread"},
                                   {"emu:hip", "f64", ""}};
enum { SHAPES = KERF_COUNT(shapes), STAGES = KERF_COUNT(stages), MACHINES = KERF_COUNT(machines) };

/* 27 or 49 bricks leave the last tile partial. */
static void check_shape(kerf_shape shape, const char *stage, bool curved, int order, variant with) {
  const bool factored = shape == KERF_HEX || shape == KERF_QUAD;
  const int bricks = kerf_shapes[shape].dimension == 3 ? 27 : 49;
  if (!*with.knobs || (factored && strstr(with.target, "emu")))
    with.knobs = factored ? "schedule=axes" : "schedule=tensor";
  check(shape, &(trial){test_format("%s%s", stage, curved ? "_curved" : ""), order,
                        bricks * kerf_cells_in_brick(shape), with});
}

/* Over 12 turns each shape has every stage, curved and straight. Machines and orders rotate. */
START_TEST(every_shape_agrees_with_the_reference) {
  const int shape = _i % SHAPES, turn = _i / SHAPES;
  check_shape(shapes[shape], stages[(shape + turn / 2) % STAGES], turn % 2 == 0,
              1 + (shape + turn + turn / 4) % 4, machines[(shape + turn + 1) % MACHINES]);
}
END_TEST

START_TEST(every_shape_agrees_at_high_orders) {
  const int shape = _i % SHAPES, turn = _i / SHAPES;
  check_shape(shapes[shape], stages[turn < 2 ? 0 : shape], (shape + turn) % 2,
              turn < 2 ? 8 : 5 + shape % 3, machines[turn]);
}
END_TEST

/* The sample takes each variant once, and so has every kernel and most orders. Unrolled text grows
 * as the sixth power of the order, so it stops sooner. */
static bool is_chosen(int v, int k, int order) {
  const bool unrolled = strstr(variants[v].knobs, "unrolled") != NULL;
  if (test_is_long())
    return !unrolled || order <= (k < OPERATORS ? 6 : 4);
  return k == v % KERNELS && order == 1 + 5 * v % (unrolled ? 3 : KERF_ORDER_LIMIT);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Maxwell kernels");
  int count = 0;
  for (int v = 0; v < KERF_COUNT(variants); v++) {
    const variant *with = &variants[v];
    const int first = count;
    for (int k = 0; k < KERNELS; k++)
      for (int order = 1; order <= KERF_ORDER_LIMIT; order++)
        if (is_chosen(v, k, order))
          trials[count++] = (trial){kernels[k], order, order <= 3 ? MANY_CELLS : SOME_CELLS, *with};
    const char *name = test_format("%s %s %s", with->target, with->precision, with->knobs);
    tcase_add_loop_test(test_case(suite, name), kernel_agrees_with_the_reference, first, count);
  }
  TEST_ADD_SAMPLE(test_case(suite, "corners"),
                  ragged_knobs_and_tiny_meshes_agree_with_the_reference, KERF_COUNT(corners), 0, 2,
                  4, 8, 13);
  tcase_add_loop_test(test_case(suite, "shapes"), every_shape_agrees_with_the_reference, 0,
                      SHAPES * (test_is_long() ? 2 * STAGES : 1));
  if (test_is_long())
    tcase_add_loop_test(test_case(suite, "orders"), every_shape_agrees_at_high_orders, 0,
                        3 * SHAPES);
  if (test_is_long())
    tcase_add_loop_test(test_case(suite, "largest"),
                        largest_unrolled_kernels_agree_with_the_reference, 0, KERF_COUNT(largest));
  return suite;
}
