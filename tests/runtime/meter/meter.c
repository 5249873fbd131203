/* The energy meter, on a mock of the vendors' libraries. Its counter follows the work, not the
 * clock, so the figures do not depend on timing. */
#include "tests/support/support.h"

#include <dlfcn.h>
#include <kerf/meter.h>
#include <math.h>
#include <stdlib.h>

static kerf_error error;
static const char *const targets[] = {"cuda:sm_90", "hip:gfx90a"};
static const char *const meters[] = {"NVML", "ROCm SMI"};
static void *library;

/* A library that is loaded answers to its name before any that is installed. The mock that was
 * loaded last is the meter. */
static void load_mocks(int vendor) {
  static const char *const names[][2] = {{"libcuda.so.1", "libnvidia-ml.so.1"},
                                         {"libamdhip64.so", "librocm_smi64.so"}};
  for (int i = 0; i < 2; i++) {
    library = dlopen(test_format("build/obj/tests/runtime/meter/%s", names[vendor][i]),
                     RTLD_NOW | (vendor == 1 && i == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
    ck_assert_msg(library != NULL, "%s", dlerror());
  }
}

static bool is_started(void) {
  int (*ask)(void) = dlsym(library, "mock_is_started");
  return ask();
}

static kerf_status run_batch(void *work, kerf_error *fault) {
  void (*run)(void) = dlsym(library, "mock_run_batch");
  run();
  return work ? KERF_FAIL(fault, "the kernel fell over") : KERF_OK;
}

START_TEST(joules_are_those_of_the_card_in_use_between_two_steps) {
  kerf_energy energy;
  load_mocks(_i % 2);
  ASSERT_OK(
      kerf_meter_measure(targets[_i % 2], _i < 2 ? 0 : 0.01, run_batch, NULL, &energy, &error));
  ck_assert_str_eq(energy.absence, "");
  ck_assert_str_eq(energy.meter, meters[_i % 2]);
  ck_assert_double_eq_tol(energy.joules, 3, 1e-3); /* rounding in a total of 1e12 J */
  ck_assert_double_gt(energy.watts, 0);
  ck_assert(!is_started());
}
END_TEST

static const char *const faults[][2] = {{"no context", "which card is in use"},
                                        {"no start", "does not start"},
                                        {"elsewhere", "no card at 0000:99:00.0"},
                                        {"unsupported", "cannot read this card's energy"},
                                        {"lost", "cannot read this card's energy"},
                                        {"still", "stands still"},
                                        {"backwards", "ran backwards"}};

START_TEST(faulty_meter_gives_a_reason_and_no_figure) {
  kerf_energy energy;
  load_mocks(_i % 2);
  setenv("MOCK_FAULT", faults[_i / 2][0], 1);
  ASSERT_OK(kerf_meter_measure(targets[_i % 2], 0, run_batch, NULL, &energy, &error));
  ASSERT_CONTAINS(energy.absence, faults[_i / 2][1]);
  ck_assert(isnan(energy.joules) && isnan(energy.watts) && !energy.meter);
  ck_assert(!is_started());
}
END_TEST

START_TEST(idle_card_is_not_metered_for_a_kernel_on_the_processor) {
  static const char *const others[] = {"avx2", "emu:cuda:sm_90"};
  kerf_energy energy;
  load_mocks(0);
  ASSERT_OK(kerf_meter_measure(others[_i], 0, run_batch, NULL, &energy, &error));
  ASSERT_CONTAINS(energy.absence, others[_i]);
  ck_assert(isnan(energy.joules) && !energy.meter);
}
END_TEST

START_TEST(failure_of_the_work_is_an_error) {
  kerf_energy energy;
  load_mocks(0);
  ck_assert_int_eq(kerf_meter_measure(targets[0], 0, run_batch, &energy, &energy, &error),
                   KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "the kernel fell over");
  ck_assert(!is_started());
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("energy meter");
  TCase *tests = test_case(suite, "meter");
  tcase_add_loop_test(tests, joules_are_those_of_the_card_in_use_between_two_steps, 0, 4);
  tcase_add_loop_test(tests, faulty_meter_gives_a_reason_and_no_figure, 0, 2 * KERF_COUNT(faults));
  tcase_add_loop_test(tests, idle_card_is_not_metered_for_a_kernel_on_the_processor, 0, 2);
  tcase_add_test(tests, failure_of_the_work_is_an_error);
  return suite;
}
