/* nvcc and hipcc take a solid's longest kernels without a warning. None of them is run. */
#include "generator/build/toolchain.h"
#include "generator/generate.h"
#include "tests/hip/amd.h"

#define LAW(name) "law = include('material').read('" name "', include('" name "')), length = 2 }"
#define CONTACT(keys) "contact { points = 3, nitsche = true, " keys

static const struct {
  const char *kernel, *element, *term;
  bool loops; /* over the points of a line */
} trials[] = {
    {"term", "hex", "body { points = 3, " LAW("hencky"), true},
    {"term_boundary", "hex", CONTACT("shape = 'sphere', friction = 'coulomb', ") LAW("linear"),
     false},
    /* The rest are long. */
    {"term_factors", "hex", "body { points = 3, " LAW("plastic"), true},
    {"term_advance", "hex", "body { points = 3, " LAW("viscoelastic"), true},
    {"term_diagonal", "hex", "body { points = 3, keep = 'state', " LAW("ogden"), true},
    {"term_factors", "tet", "body { points = 3, " LAW("ogden"), false},
    {"term_boundary_factors", "tet",
     CONTACT("shape = 'cylinder', friction = 'threlfall', ") LAW("plastic"), false},
};

static const struct {
  const char *target, *options;
} tools[] = {{"cuda:sm_90", "-Werror all-warnings -cubin"},
             {"hip:gfx90a", "--cuda-device-only -c"}};

START_TEST(kernel_compiles) {
  const int t = _i % KERF_COUNT(trials), tool = _i / KERF_COUNT(trials);
  const kerf_request request = {trials[t].kernel,
                                trials[t].element,
                                "f64",
                                .order = 2,
                                .physics_path = "term.lua",
                                .physics_text =
                                    test_format("return include('solid').%s", trials[t].term)};
  const char *output, *source = NULL;
  kerf_generated made;
  kerf_target target;
  kerf_error error;
  ASSERT_OK(kerf_target_resolve(tools[tool].target, &target, &error));
  ASSERT_OK(kerf_generate(&target, &request, 1, &made, &error));
  for (int i = 0; i < made.count; i++) {
    const char *path = test_write(made.sources[i].name, made.sources[i].text);
    source = strcmp(strrchr(path, '.'), ".h") == 0 ? source : path;
  }
  ck_assert((strstr(test_read(source), "given[turn]") != NULL) == trials[t].loops);
  const int code = test_shell(&output, "cd build/lib/kerf && %s %s %s '%s' -o '%s'",
                              kerf_toolchain_of(&target)->compiler, tools[tool].options, made.flags,
                              source, test_path("kernel.o"));
  kerf_pool_release(&made.pool);
  ck_assert_msg(code == 0 && !strstr(output, "warning"), "%.2000s", output);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("solid compilers");
  const int all = KERF_COUNT(trials), count = test_is_long() ? all : 2;
  if (test_has_nvcc("a solid's CUDA text compiles"))
    tcase_add_loop_test(test_case(suite, "nvcc"), kernel_compiles, 0, count);
  if (test_has_hipcc("gfx90a", "a solid's HIP text compiles"))
    tcase_add_loop_test(test_case(suite, "hipcc"), kernel_compiles, all, all + count);
  return suite;
}
