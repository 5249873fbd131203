/* What AMD's compiler makes of the HIP text. None of it is run. */
#include "tests/hip/amd.h"

static const char *const architectures[] = {"gfx90a", "gfx942"};

static const char *const kernels[] = {
    "maxwell", "maxwell_lossy",   "leapfrog", "leapfrog_damped", "curl", "lift",
    "energy",  "leapfrog_energy", "flux", /* the last has no products */
};

enum { KERNELS = KERF_COUNT(kernels), ORDERS = 6, LDS_BYTES = 64 << 10 };

typedef struct {
  int architecture, kernel, order;
  bool single;
} trial;

static trial trials[KERF_COUNT(architectures) * KERNELS * ORDERS * 2];

START_TEST(default_kernel_has_no_scratch_and_works_from_lds) {
  const trial *t = &trials[_i];
  const char *request = test_format("%s --order %d --precision %s", kernels[t->kernel], t->order,
                                    t->single ? "f32" : "f64");
  const test_amd_kernel kernel = test_amd_compile(architectures[t->architecture], request);
  ck_assert_msg(kernel.scratch_bytes == 0, "%s: %d bytes of scratch", request,
                kernel.scratch_bytes);
  ck_assert_int_le(kernel.lds_bytes, LDS_BYTES);
  if (t->order >= 3 && t->kernel < KERNELS - 1) {
    ck_assert_int_gt(kernel.lds_bytes, 0);
    ASSERT_CONTAINS(kernel.disassembly, "ds_read");
    ASSERT_CONTAINS(kernel.disassembly, "v_mfma_f64_16x16x4");
  }
}
END_TEST

START_TEST(tiled_threads_have_no_scratch_either) {
  const test_amd_kernel kernel =
      test_amd_compile("gfx90a", test_format("maxwell --order %d --knob schedule=thread", _i));
  ck_assert_int_eq(kernel.scratch_bytes, 0);
  ck_assert_int_le(kernel.lds_bytes, LDS_BYTES);
  ASSERT_CONTAINS(kernel.disassembly, "ds_read");
}
END_TEST

/* Sixteen rows in each of 768 threads make sums of 192 registers, and a lane has 168. */
START_TEST(the_report_shows_scratch_where_there_is_some) {
  const char *request = "maxwell --order 6 --knob schedule=thread --knob rows=16 --knob width=128";
  ck_assert_int_gt(test_amd_compile("gfx90a", request).scratch_bytes, 0);
}
END_TEST

/* The alternative is a loop around compare-and-swap. */
START_TEST(sums_into_shared_nodes_use_the_hardwares_atomics) {
  const char *request = _i ? "bp1 --element tri --order 2" : "bp3 --order 2";
  const test_amd_kernel kernel = test_amd_compile(architectures[_i], request);
  ASSERT_CONTAINS(kernel.disassembly, "atomic_add_f64");
  ck_assert_ptr_null(strstr(kernel.disassembly, "cmpswap"));
}
END_TEST

static const char *const others[] = {
    "maxwell --order 8",
    "leapfrog_damped --order 7 --precision f32",
    "maxwell --order 3 --knob schedule=thread --knob form=unrolled",
    "maxwell --order 5 --knob schedule=thread --knob form=blocked",
    "peak --order 1",
    "bp2 --order 8 --precision f32",
    "bp4 --order 8 --element tet --knob degree=2",
    "bp5 --order 7 --knob geometry=nodes --knob scatter=colored",
    "bp6 --order 8 --element quad",
    "restrict --element hex --order 8",
    "prolong --element tet --order 8 --precision f32",
    "tests/runtime/operator/functions.lua --element hex --order 5 --knob degree=3",
    "tests/runtime/operator/solid.lua --element tet --order 4",
};

START_TEST(other_kernel_compiles_and_fits_in_lds) {
  const char *architecture = architectures[_i / KERF_COUNT(others)];
  ck_assert_int_le(test_amd_compile(architecture, others[_i % KERF_COUNT(others)]).lds_bytes,
                   LDS_BYTES);
}
END_TEST

static const char *const other_shapes[] = {
    "maxwell_curved --element hex --order 3",
    /* The rest are long. */
    "maxwell --element hex --order 7",
    "maxwell_anisotropic_curved --element hex --order 8",
    "leapfrog_anisotropic --element quad --order 5 --precision f32",
    "maxwell_curved --element tet --order 4",
    "maxwell_lossy --element prism --order 3",
    "leapfrog_damped_curved --element pyramid --order 2",
    "maxwell --element tri --order 6",
};

START_TEST(kernel_of_another_shape_compiles_and_fits_in_lds) {
  ck_assert_int_le(test_amd_compile("gfx90a", other_shapes[_i]).lds_bytes, LDS_BYTES);
}
END_TEST

/* The sample is the fused kernel at the highest order, which needs the most registers and LDS. */
static bool is_chosen(trial t) {
  const int departures = t.architecture + t.single;
  return test_is_long() || (t.kernel == 0 && t.order == ORDERS && departures <= 1);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("HIP kernels");
  int count = 0;
  for (int a = 0; a < KERF_COUNT(architectures); a++) {
    if (!test_has_hipcc(architectures[a], test_format("kernels for %s", architectures[a])))
      continue;
    const int first = count;
    for (int i = 0; i < KERNELS * ORDERS * 2; i++) {
      trials[count] = (trial){a, i / (2 * ORDERS), 1 + i / 2 % ORDERS, i % 2};
      count += is_chosen(trials[count]);
    }
    TCase *tests = test_case(suite, architectures[a]);
    tcase_add_loop_test(tests, default_kernel_has_no_scratch_and_works_from_lds, first, count);
    tcase_add_loop_test(tests, sums_into_shared_nodes_use_the_hardwares_atomics, a, a + 1);
    if (a == 0)
      tcase_add_loop_test(tests, tiled_threads_have_no_scratch_either, test_is_long() ? 1 : ORDERS,
                          ORDERS + 1);
    if (a == 0)
      tcase_add_loop_test(test_case(suite, "shapes"),
                          kernel_of_another_shape_compiles_and_fits_in_lds, 0,
                          test_is_long() ? KERF_COUNT(other_shapes) : 1);
    if (!test_is_long())
      continue;
    tests = test_case(suite, test_format("%s others", architectures[a]));
    tcase_add_loop_test(tests, other_kernel_compiles_and_fits_in_lds, a * KERF_COUNT(others),
                        (a + 1) * KERF_COUNT(others));
    if (a == 0)
      tcase_add_test(tests, the_report_shows_scratch_where_there_is_some);
  }
  return suite;
}
