/* The real nvcc takes the CUDA text without a warning. The emulator sees none of its PTX. */
#include "generator/element/element.h"
#include "tests/generator/build/tools.h"

static const char *const kernels[] = {
    "curl",
    "flux",
    "lift",
    "maxwell",
    "maxwell_lossy",
    "leapfrog",
    "leapfrog_damped",
    "energy",
    "leapfrog_energy",
};

static const struct {
  const char *architecture, *options;
  int highest_order;
} variants[] = {
    {"sm_90", "--knob schedule=tensor", KERF_ORDER_LIMIT},
    {"sm_80", "--knob schedule=tensor", KERF_ORDER_LIMIT},
    {"sm_90", "--precision f32 --knob schedule=thread --knob form=blocked", KERF_ORDER_LIMIT},
    {"sm_80", "--knob schedule=thread --knob form=blocked", KERF_ORDER_LIMIT},
    {"sm_90", "--knob schedule=thread --knob form=tiled", KERF_ORDER_LIMIT},
    {"sm_80", "--precision f32 --knob schedule=thread --knob form=unrolled", 3},
    {"sm_90", "--knob schedule=thread --knob form=unrolled", 3},
};

enum { KERNELS = KERF_COUNT(kernels), VARIANTS = KERF_COUNT(variants) };

/* With the options that each source names in its heading. */
static void compile(const char *requests, const char *architecture, const char *options) {
  const char *output, *folder = test_path("out");
  const int code = test_shell(&output,
                              "for request in %s; do build/bin/kerf gen $request --target cuda:%s "
                              "%s -o %s || exit; done; cd %s && nvcc -Werror all-warnings -cubin "
                              "$(sed -n 's,.*Compile with: \\(.*\\) \\*/,\\1,p' *.cu | uniq) *.cu",
                              requests, architecture, options, folder, folder);
  ck_assert_msg(code == 0 && !strstr(output, "warning"), "%s %s %s: %.2000s", requests,
                architecture, options, output);
  ck_assert_int_gt(test_count_files(folder, "*.cubin"), 0);
  ck_assert_int_eq(test_count_files(folder, "*.cubin"), test_count_files(folder, "*.cu"));
}

/* Every kernel in one variant, or under --long in each. The variants and the orders take turns. */
START_TEST(kernel_over_cells_compiles) {
  const int k = _i % KERNELS, v = test_is_long() ? _i / KERNELS : (k + 4) % VARIANTS;
  const int order = 1 + (3 * k + 5 * v) % variants[v].highest_order;
  compile(test_format("'%s --order %d'", kernels[k], order), variants[v].architecture,
          variants[v].options);
}
END_TEST

static const char *const other_shapes[] = {
    "'maxwell_curved --element hex --order 3' 'leapfrog_curved --element tri --order 2'",
    /* The rest are long. */
    "'maxwell --element hex --order 7' 'leapfrog_anisotropic --element quad --order 8'",
    "'maxwell_curved --element tet --order 4' 'maxwell_lossy --element prism --order 3'",
    "'maxwell_anisotropic_curved --element pyramid --order 2 --precision f32'",
    "'leapfrog_energy_curved --element tet --order 3' 'energy_curved --element hex --order 4'",
};

START_TEST(kernels_of_other_shapes_compile) {
  compile(other_shapes[_i], _i % 2 ? "sm_80" : "sm_90", "");
}
END_TEST

START_TEST(kernels_over_arrays_compile) {
  compile("gather scatter fold triad peak", _i ? "sm_80" : "sm_90",
          _i ? "--order 1" : "--order 1 --precision f32");
}
END_TEST

#define PHYSICS(name) "'tests/runtime/operator/" name ".lua "

/* A physics file brings its whole family. The boundary term of swap.lua is a source alone. */
static const char *const continuous[] = {
    PHYSICS("radiation") "--element tet --order 3 --knob degree=2'",
    PHYSICS("swap") "--element quad --order 4 --precision f32 --knob scatter=colored'",
    "'prolong --element hex --order 4' 'restrict --element tri --order 5 --knob components=2' "
    "'sparse --order 1'",
    PHYSICS("solid") "--element tet --order 8 --knob degree=3'",
    PHYSICS("solid") "--element tri --order 1 --precision f32 --knob geometry=affine'",
    PHYSICS("swap") "--element tet --order 2'",
    PHYSICS("copies") "--element tri --order 8 --knob scatter=colored --library'",
    PHYSICS("copies") "--element quad --order 8 --knob geometry=cartesian'",
    PHYSICS("functions") "--element hex --order 5 --knob degree=3'",
    "'restrict --element hex --order 8' 'prolong --element tet --order 8 --precision f32' "
    "'prolong --element quad --order 2' 'restrict --element quad --order 7'",
};

START_TEST(kernels_over_continuous_cells_compile) {
  compile(continuous[_i], _i % 2 ? "sm_80" : "sm_90", "");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("nvcc");
  TCase *tests = test_case(suite, "nvcc");
  if (test_has_nvcc("the CUDA text compiles")) {
    tcase_add_loop_test(tests, kernel_over_cells_compiles, 0,
                        KERNELS * (test_is_long() ? VARIANTS : 1));
    tcase_add_loop_test(test_case(suite, "shapes"), kernels_of_other_shapes_compile, 0,
                        test_is_long() ? KERF_COUNT(other_shapes) : 1);
    tcase_add_loop_test(tests, kernels_over_arrays_compile, 0, test_is_long() ? 2 : 1);
    TEST_ADD_SAMPLE(tests, kernels_over_continuous_cells_compile, KERF_COUNT(continuous), 0, 2);
  }
  return suite;
}
