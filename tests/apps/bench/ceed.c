/* bp1 to bp6 against the plain loops of `kerf bench`, which fails on more than rounding. */
#include "generator/element/element.h"
#include "tests/generator/build/tools.h"
#include "tests/support/outputs.h"

#include <float.h>
#include <stdlib.h>

static const char *const targets[] = {"avx2", "emu:avx512", "emu:cuda"};

static const char *const geometries[] = {"geometry=stored degree=1",    "geometry=nodes degree=1",
                                         "geometry=cartesian degree=1", "geometry=nodes degree=3",
                                         "geometry=affine degree=1",    "geometry=stored degree=2",
                                         "geometry=nodes degree=2",     "geometry=stored degree=3"};

enum { TARGETS = KERF_COUNT(targets), GEOMETRIES = KERF_COUNT(geometries), PROBLEMS = 6 };

typedef struct {
  int problem, order;
  bool single;
  const char *target, *geometry, *scatter, *inside;
} variant;

/* The first 8 turns of a target have every problem, order, geometry and pair of scatter and inside.
 * 96 turns have every pair of values from problem, order, geometry and precision. */
static variant variant_of(int index) {
  const int target = index % TARGETS, turn = index / TARGETS, round = turn / 8;
  const int mixed = turn + turn / 4 + round / 2 + target;
  return (variant){.problem = 1 + (turn % 8 + round + 2 * target) % PROBLEMS,
                   .order = 1 + (3 * turn + 5 * target) % KERF_ORDER_LIMIT,
                   .single = (turn % 8 + round / 2 + target) % 3 == 1,
                   .target = targets[target],
                   .geometry = geometries[(turn + target + 3 * round + round / 3) % GEOMETRIES],
                   .scatter = mixed % 2 ? "atomic" : "colored",
                   .inside = mixed / 2 % 2 ? "add" : "store"};
}

static const char *request_of(const variant *v) {
  const char *degree = strchr(v->geometry, ' ') + 1;
  return test_format("bp%d --order %d --precision %s --knob %.*s --knob %s --knob scatter=%s "
                     "--knob inside=%s",
                     v->problem, v->order, v->single ? "f32" : "f64",
                     (int)(degree - 1 - v->geometry), v->geometry, degree, v->scatter, v->inside);
}

/* On a box of side x side x height cells. */
static void check(const variant *v, int side, int height, const char *options) {
  const int edge = side * v->order + 1, components = v->problem % 2 ? 1 : 3;
  const char *output, *request = request_of(v);
  const int code =
      test_shell(&output, "build/bin/kerf bench %s --target %s %s --dofs %d --repeats 0 --json",
                 request, v->target, options, edge * edge * (height * v->order + 1) * components);
  ck_assert_msg(code == 0, "%s on %s: %.2000s", request, v->target, output);
  const char *record = strchr(output, '{');
  ck_assert_int_eq((int)test_json_number(record, "cells"), side * side * height);
  ASSERT_CONTAINS(test_json_text(record, "schedule"), v->geometry);
  ck_assert_double_le(test_json_number(record, "error"),
                      1000 * (v->single ? FLT_EPSILON : DBL_EPSILON)); /* as in bench.c */
}

/* 27 cells end in a partial tile or block, after a whole one. */
START_TEST(problem_matches_plain_loops) {
  const variant v = variant_of(_i);
  check(&v, 1, 1, "");
  check(&v, 3, 3, "");
}
END_TEST

/* At order 5 a CPU's chunk has 160 cells, so these make 7 and several share a color. */
START_TEST(threads_share_the_chunks) {
  const variant v = {.problem = _i / 2 % 2 ? 2 : 5,
                     .order = 5,
                     .target = targets[2 * (_i / 2 % 2)],
                     .geometry = geometries[0],
                     .scatter = _i % 2 ? "atomic" : "colored",
                     .inside = "store"};
  test_use_all_cores();
  setenv("OMP_NUM_THREADS", "2", 1);
  check(&v, _i < 2 ? 10 : 4, _i < 2 ? 10 : 4, "");
}
END_TEST

START_TEST(block_takes_any_count_of_cells) {
  const variant v = {3, 2, false, "emu:cuda", geometries[0], "atomic", "store"};
  check(&v, 3, 3, _i ? "--knob cells=64 --knob prefetch=yes" : "--knob cells=1");
}
END_TEST

/* The variants of emu:cuda. */
START_TEST(waves_of_64_match_plain_loops) {
  variant v = variant_of(TARGETS * _i + 2);
  v.target = "emu:hip";
  check(&v, 3, 3, "");
}
END_TEST

/* The command itself fails on more than rounding. A mesh must suit the kernel. */
START_TEST(other_shapes_and_meshes_are_taken_or_refused) {
  static const struct {
    const char *words, *text;
    int status;
  } runs[] = {{"bp4 --element tet --knob degree=2 --dofs 3k", "bp4 tet", 0},
              {"bp5 --element quad --knob geometry=nodes --dofs 3k", "bp5 quad", 0},
              {"bp1 --element tri --mesh tests/validation/bend.geo", "bp1 tri", 0},
              {"bp1 --element quad --mesh tests/validation/bend.geo", "use --element tri", 2},
              {"bp5 --element tri", "Lobatto", 2}};
  const char *output;
  const int code = test_shell(&output, "build/bin/kerf bench %s --order 3 --target cpu --repeats 0",
                              runs[_i].words);
  ck_assert_msg(code == runs[_i].status, "%.2000s", output);
  ASSERT_CONTAINS(output, runs[_i].text);
}
END_TEST

/* With the options that each source names in its heading. */
static void compile(const char *request, const char *sources) {
  const char *output, *folder = test_path("out");
  const int code =
      test_shell(&output,
                 "build/bin/kerf gen %s -o %s && cd %s && nvcc -Werror all-warnings -cubin "
                 "$(sed -n 's,.*Compile with: \\(.*\\) \\*/,\\1,p' *.cu | uniq) %s",
                 request, folder, folder, sources);
  ck_assert_msg(code == 0 && !strstr(output, "warning"), "%s: %.2000s", request, output);
  ck_assert_int_eq(test_count_files(folder, "*.cubin"), test_count_files(folder, sources));
}

/* The companions too under --long. */
START_TEST(problem_compiles_under_nvcc) {
  const variant v = variant_of(TARGETS * _i + 2);
  compile(test_format("%s --target cuda:sm_%d", request_of(&v), _i % 3 ? 90 : 80),
          test_is_long() ? "*.cu" : "kerf_bp?_hex*.cu");
}
END_TEST

START_TEST(physics_file_compiles_under_nvcc) {
  static const char *const files[] = {"functions", "swap", "solid", "transport"};
  compile(test_format("tests/runtime/operator/%s.lua --order 2 --target cuda:sm_90 --library "
                      "--precision f%d",
                      files[_i], _i % 2 ? 32 : 64),
          test_is_long() ? "*.cu" : "kerf_[fc][ug][n_]*.cu");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("CEED problems");
  TCase *tests = test_case(suite, "ceed");
  TEST_ADD_SAMPLE(tests, problem_matches_plain_loops, TARGETS * 96, 0, 2, 3, 4, 5, 8);
  TEST_ADD_SAMPLE(tests, threads_share_the_chunks, 4, 0, 1);
  TEST_ADD_SAMPLE(tests, block_takes_any_count_of_cells, 2, 1);
  tcase_add_loop_test(test_case(suite, "hip"), waves_of_64_match_plain_loops, 0,
                      test_is_long() ? 48 : 1);
  tcase_add_loop_test(tests, other_shapes_and_meshes_are_taken_or_refused, 0, 5);
  if (test_has_nvcc("the operators' CUDA text compiles")) {
    TCase *compiled = test_case(suite, "nvcc");
    tcase_add_loop_test(compiled, problem_compiles_under_nvcc, 0, test_is_long() ? 48 : 1);
    tcase_add_loop_test(compiled, physics_file_compiles_under_nvcc, 0, test_is_long() ? 4 : 1);
  }
  return suite;
}
