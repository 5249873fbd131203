/* The keys fields, basis, packet and shift: mistakes are refused, and nvcc and hipcc take the
 * kernels without a warning. None of them is run. */
#include "generator/build/toolchain.h"
#include "tests/hip/amd.h"
#include "tests/runtime/operator/variant.h"

#define RETURNS(text) "volume = function(at) return { " text " } end"

static kerf_error error;

static const struct {
  const char *file, *keys, *message, *kernel;
  bool on_tetrahedra;
} mistakes[] = {
    {"stokes", "fields = 2", .message = "fields lists 2 to 4"},
    {"stokes", "fields = { {} }", .message = "fields lists 2 to 4"},
    {"stokes", "fields = { {}, {}, {}, {}, {} }", .message = "fields lists 2 to 4"},
    {"stokes", "components = 4", .message = "stands for components"},
    {"stokes", "fields = { 3, 1 }", .message = "fields[1] must be a table"},
    {"stokes", "fields = { {}, { order = 1 } }", .message = "fields[2] has the unknown key"},
    {"stokes", "fields = { { components = 8 }, {} }", .message = "fields[1]: components is 8"},
    {"stokes", "fields = { { lower = 1 }, {} }", .message = "the first field has the kernel's"},
    {"stokes", "fields = { {}, { lower = -1 } }", .message = "fields[2]: lower is -1"},
    {"stokes", "fields = { { components = 3 }, { lower = 2 } }", .message = "use --order 3"},
    {"stokes", "copies = 2", .message = "copies is 2"},
    {"stokes", RETURNS("value = at.u, shift = 1"), .message = "must be a list of 4"},
    {"stokes", RETURNS("value = at.u, shift = { 0, 0, 0, complex(0, 1) }"),
     .message = "a complex value"},
    {"stokes", RETURNS("value = at.u, shift = { 0, 0, 0, 1 / 0 }"), .message = "the constant inf"},
    {"stokes", RETURNS("value = { at.u[4], 0, 0, at.u[1] }"), "return a shift",
     .kernel = "form_field2_jacobian"},
    {"stokes", "points = nil", "give `points`", .kernel = "form_field2_jacobian"},
    {"stokes", "", "no element matrices", .kernel = "form_matrix"},
    {"transport", RETURNS("value = at.u, shift = 1"), .message = "unknown key \"shift\""},
    {"transport", "basis = 'sparse'", .message = "basis is sparse; use \"tensor\""},
    {"transport", "basis = 'points'", "need --element hex", .on_tetrahedra = true},
    {"transport", "basis = 'boxes'", "no element matrices", .kernel = "form_matrix"},
    {"transport", "basis = 'points', packet = 0", .message = "packet is 0; use 1 to 216"},
    {"transport", "basis = 'points', packet = 217", .message = "packet is 217"},
    {"transport", "basis = 'points', packet = 2.5", .message = "packet is 2.5"},
    {"transport", "packet = 8", .message = "packet needs basis"},
};

START_TEST(a_mistake_is_refused_with_its_cause) {
  kerf_request request = variant_request((variant){mistakes[_i].file, mistakes[_i].keys, 2, ""},
                                         "form", mistakes[_i].on_tetrahedra ? KERF_TET : KERF_HEX);
  kerf_generated made;
  kerf_target target;
  request.kernel = mistakes[_i].kernel ? mistakes[_i].kernel : request.kernel;
  request.family = false;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  const kerf_status status = kerf_generate(&target, &request, 1, &made, &error);
  kerf_pool_release(&made.pool);
  ck_assert_msg(status == KERF_BAD_INPUT, "%s is not refused", mistakes[_i].keys);
  ASSERT_CONTAINS(error.message, mistakes[_i].message);
}
END_TEST

START_TEST(packets_refuse_a_cell_that_is_not_there) {
  kerf_pool pool = {0};
  kerf_packets packets;
  const kerf_index cells[] = {0, 4};
  ck_assert_int_eq(kerf_packets_create(&pool, cells, 2, 4, 8, &packets, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no cell 4 among 4");
  ck_assert_int_eq(kerf_packets_create(&pool, cells, 1, 4, 0, &packets, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "1 point or more");
  kerf_pool_release(&pool);
}
END_TEST

/* CI gives nvcc one kernel of the first. The long run gives both compilers every kernel of all. */
static const struct {
  variant physics;
  kerf_shape shape;
} samples[] = {
    {{"stokes", "basis = 'points'", 2, "geometry=cartesian"}, KERF_HEX},
    {{"mixture", "", 2, ""}, KERF_HEX},
    {{"mixture", "", 2, "scatter=colored"}, KERF_TET},
    {{"solid", "basis = 'boxes', packet = 16, boundary = nil", 1, ""}, KERF_HEX},
    {{"copies", "basis = 'points', packet = 3, boundary = nil", 3, ""}, KERF_HEX},
    {{"transport", "basis = 'points', packet = 125", 4, ""}, KERF_HEX},
    {{"transport", "basis = 'dense'", 2, ""}, KERF_HEX},
};

static const struct {
  const char *target, *options;
} tools[] = {{"cuda:sm_90", "-Werror all-warnings -cubin"},
             {"hip:gfx90a", "--cuda-device-only -c"}};

START_TEST(kernels_compile) {
  const int s = _i % KERF_COUNT(samples), tool = _i / KERF_COUNT(samples);
  kerf_request request = variant_request(samples[s].physics, "form", samples[s].shape);
  kerf_generated made;
  kerf_target target;
  request.family = test_is_long();
  ASSERT_OK(kerf_target_resolve(tools[tool].target, &target, &error));
  ASSERT_OK(kerf_generate(&target, &request, 1, &made, &error));
  for (int i = 0; i < made.count; i++)
    test_write(made.sources[i].name, made.sources[i].text);
  for (int i = 0; i < made.count; i++) {
    const char *output = "", *source = test_path(made.sources[i].name);
    const int code = strcmp(strrchr(source, '.'), ".h") == 0
                         ? 0
                         : test_shell(&output, "cd build/lib/kerf && %s %s %s '%s' -o '%s'",
                                      kerf_toolchain_of(&target)->compiler, tools[tool].options,
                                      made.flags, source, test_path("kernel.o"));
    ck_assert_msg(code == 0 && !strstr(output, "warning"), "%.2000s", output);
  }
  kerf_pool_release(&made.pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("keys of fields and points");
  TCase *tests = test_case(suite, "mistakes");
  const int all = KERF_COUNT(samples), count = test_is_long() ? all : 1;
  tcase_add_loop_test(tests, a_mistake_is_refused_with_its_cause, 0, KERF_COUNT(mistakes));
  tcase_add_test(tests, packets_refuse_a_cell_that_is_not_there);
  if (test_has_nvcc("fields and given points under nvcc"))
    tcase_add_loop_test(test_case(suite, "nvcc"), kernels_compile, 0, count);
  if (test_is_long() && test_has_hipcc("gfx90a", "fields and given points under hipcc"))
    tcase_add_loop_test(test_case(suite, "hipcc"), kernels_compile, all, all + count);
  return suite;
}
