/* Choosing a target, against stand-ins for the drivers of NVIDIA and AMD. */
#include "generator/build/target.h"
#include "generator/build/machine.h"
#include "generator/build/toolchain.h"
#include "tests/generator/build/tools.h"

#include <dlfcn.h>
#include <stdlib.h>

static kerf_error error;
static kerf_target target;

/* Once it is loaded, its soname answers for the real one. */
static void use_driver(const char *capability, const char *failure) {
  setenv("MOCK_CUDA_CAPABILITY", capability, 1);
  setenv("MOCK_CUDA_ERROR", failure, 1);
  ck_assert_ptr_nonnull(dlopen("build/obj/tests/generator/build/libcuda.so.1", RTLD_NOW));
}

static void use_rocm(const char *architecture) {
  setenv("MOCK_AMD_ARCHITECTURE", architecture, 1);
  ck_assert_ptr_nonnull(dlopen("build/obj/tests/generator/build/libhsa-runtime64.so.1", RTLD_NOW));
}

static void use_amd_gpu(const char *architecture) {
  use_driver("80", "100");
  use_rocm(architecture);
}

static void hide_amd_gpus(void) {
  use_rocm("");
}

static const char *widest_cpu(void) {
  return kerf_machine_has_avx512() ? "avx512" : "avx2";
}

static const struct {
  const char *request, *name, *family, *architecture;
  bool emulated;
} named[] = {
    {"avx2", "avx2", "avx2", "", false},
    {"avx512", "avx512", "avx512", "", false},
    {"emu:avx512", "emu:avx512", "avx512", "", true},
    {"cuda:sm_90", "cuda:sm_90", "cuda", "sm_90", false},
    {"cuda:sm_120", "cuda:sm_120", "cuda", "sm_120", false},
    {"emu:cuda", "emu:cuda:sm_90", "cuda", "sm_90", true},
    {"emu:cuda:sm_80", "emu:cuda:sm_80", "cuda", "sm_80", true},
    {"hip:gfx90a", "hip:gfx90a", "hip", "gfx90a", false},
    {"hip:gfx942", "hip:gfx942", "hip", "gfx942", false},
    {"emu:hip", "emu:hip:gfx90a", "hip", "gfx90a", true},
    {"emu:hip:gfx942", "emu:hip:gfx942", "hip", "gfx942", true},
};

START_TEST(named_target_does_not_depend_on_the_machine) {
  use_driver("75", "0");
  ASSERT_OK(kerf_target_resolve(named[_i].request, &target, &error));
  ck_assert_str_eq(target.name, named[_i].name);
  ck_assert_str_eq(target.family, named[_i].family);
  ck_assert_str_eq(target.architecture, named[_i].architecture);
  ck_assert(target.emulated == named[_i].emulated);
  ck_assert_str_eq(target.reason, "");
}
END_TEST

static const char *const refused[][2] = {
    {"hip:", "give gfx90a (MI200) or gfx942"},
    {"hip:gfx1100", "no HIP architecture \"gfx1100\""},
    {"emu:hip:gfx90a -g", "no HIP architecture"},
    {"gpu", "no target \"gpu\"; use auto"},
    {"", "no target"},
    {"emu:auto", "no target"},
    {"emu:avx2", "no target"},
    {"cuda:90", "no CUDA architecture \"90\""},
    {"cuda:", "such as sm_80"},
    {"cuda:sm_9", "such as sm_80"},
    {"cuda:sm_90 -G", "such as sm_80"},
    {"emu:cuda:sm_99999999999", "such as sm_80"},
};

START_TEST(unknown_target_is_refused) {
  ck_assert_int_eq(kerf_target_resolve(refused[_i][0], &target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, refused[_i][1]);
}
END_TEST

START_TEST(auto_takes_a_gpu_that_nvcc_can_serve) {
  use_driver("80", "0");
  test_replace_tool("nvcc", "echo sm_80; echo sm_90");
  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, "cuda:sm_80");
  ASSERT_CONTAINS(target.reason, "Mock GPU 0");
  ASSERT_OK(kerf_target_check(&target, &error));
}
END_TEST

START_TEST(auto_says_why_it_passes_over_a_gpu) {
  use_driver("70", "0");
  test_replace_tool("nvcc", "echo sm_80; echo sm_90");
  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, widest_cpu());
  ASSERT_CONTAINS(target.reason, "cannot compile for sm_70");

  setenv("PATH", test_path("nothing"), 1);
  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, widest_cpu());
  ASSERT_CONTAINS(target.reason, "found Mock GPU 0, but cannot run nvcc");
}
END_TEST

static const char *const absences[][2] = {{"34", "stub"}, {"100", "no GPU"}, {"999", "error 999"}};

START_TEST(cuda_without_a_device_builds_but_does_not_run) {
  use_driver("80", absences[_i][0]);
  ASSERT_OK(kerf_target_resolve("cuda", &target, &error));
  ck_assert_str_eq(target.name, "cuda:sm_90");
  ASSERT_CONTAINS(target.reason, absences[_i][1]);
  ck_assert_int_eq(kerf_target_check(&target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, absences[_i][1]);
  ASSERT_CONTAINS(error.message, "--target cpu");

  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, widest_cpu());
  ASSERT_CONTAINS(target.reason, absences[_i][1]);
}
END_TEST

START_TEST(gpu_runs_only_its_own_and_older_architectures) {
  use_driver("86", "0");
  ASSERT_OK(kerf_target_resolve("cuda", &target, &error));
  ck_assert_str_eq(target.name, "cuda:sm_86");
  ASSERT_OK(kerf_target_resolve("cuda:sm_80", &target, &error));
  ASSERT_OK(kerf_target_check(&target, &error));
  ASSERT_OK(kerf_target_resolve("cuda:sm_90", &target, &error));
  ck_assert_int_eq(kerf_target_check(&target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "is sm_86");
}
END_TEST

START_TEST(auto_takes_an_amd_gpu_that_hipcc_can_serve) {
  use_amd_gpu("gfx942");
  test_replace_tool("hipcc", "true");
  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, "hip:gfx942");
  ck_assert_str_eq(target.reason, "found Mock Instinct");
  ASSERT_OK(kerf_target_check(&target, &error));
  ck_assert_str_eq(kerf_toolchain_of(&target)->compiler, "hipcc");
}
END_TEST

START_TEST(auto_says_why_it_passes_over_an_amd_gpu) {
  use_amd_gpu(_i ? "gfx1100" : "gfx90a");
  setenv("PATH", test_path("nothing"), 1);
  ASSERT_OK(kerf_target_resolve("auto", &target, &error));
  ck_assert_str_eq(target.name, widest_cpu());
  ASSERT_CONTAINS(target.reason, _i ? "found Mock Instinct, but it is gfx1100"
                                    : "found Mock Instinct, but cannot run hipcc; install");
}
END_TEST

START_TEST(hip_without_a_device_builds_but_does_not_run) {
  ASSERT_OK(kerf_target_resolve("hip", &target, &error));
  ck_assert_str_eq(target.name, "hip:gfx90a");
  ASSERT_CONTAINS(target.reason, "the default architecture");
  ck_assert_int_eq(kerf_target_check(&target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no GPU 0");
  ASSERT_CONTAINS(error.message, "emu:hip");
}
END_TEST

START_TEST(amd_gpu_runs_only_its_own_architecture) {
  use_amd_gpu("gfx942");
  ASSERT_OK(kerf_target_resolve("hip", &target, &error));
  ck_assert_str_eq(target.name, "hip:gfx942");
  ASSERT_OK(kerf_target_resolve("hip:gfx90a", &target, &error));
  ck_assert_int_eq(kerf_target_check(&target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "is gfx942");
  use_amd_gpu("gfx1100");
  ck_assert_int_eq(kerf_target_resolve("hip", &target, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "it is gfx1100");
}
END_TEST

START_TEST(an_old_hipcc_needs_clang_for_gfx942) {
  kerf_text description = {0};
  test_replace_tool("hipcc", "[ \"$2\" = --version ] && echo old hipcc");
  test_replace_tool("clang++-19", "false");
  ASSERT_OK(kerf_target_resolve("hip:gfx942", &target, &error));
  ck_assert_int_eq(kerf_toolchain_describe(&target, &description, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "install ROCm 6 or later, or the packages clang-19");

  test_replace_tool("clang++-19", "echo new clang");
  ASSERT_OK(kerf_toolchain_describe(&target, &description, &error));
  ASSERT_CONTAINS(kerf_text_string(&description), "old hipcc\nnew clang");
  ck_assert_str_eq(kerf_toolchain_of(&target)->script, "hip_clang.sh");
  kerf_text_release(&description);
}
END_TEST

START_TEST(avx512_runs_only_where_the_processor_has_it) {
  ASSERT_OK(kerf_target_resolve("avx512", &target, &error));
  ck_assert_int_eq(kerf_target_check(&target, &error),
                   kerf_machine_has_avx512() ? KERF_OK : KERF_BAD_INPUT);
  ASSERT_OK(kerf_target_resolve("emu:avx512", &target, &error));
  ASSERT_OK(kerf_target_check(&target, &error));
  kerf_text flags = {0};
  kerf_toolchain_flags(&target, "-O2 -mavx512f  -fopenmp -mprefer-vector-width=512", &flags);
  ck_assert_str_eq(kerf_text_string(&flags), "-O2 -fopenmp -mavx2 -mfma -Wno-psabi");
  kerf_text_release(&flags);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("targets");
  TCase *tests = test_case(suite, "targets");
  tcase_add_checked_fixture(tests, hide_amd_gpus, NULL);
  tcase_add_loop_test(tests, named_target_does_not_depend_on_the_machine, 0, KERF_COUNT(named));
  tcase_add_loop_test(tests, unknown_target_is_refused, 0, KERF_COUNT(refused));
  tcase_add_test(tests, auto_takes_a_gpu_that_nvcc_can_serve);
  tcase_add_test(tests, auto_says_why_it_passes_over_a_gpu);
  tcase_add_loop_test(tests, cuda_without_a_device_builds_but_does_not_run, 0,
                      KERF_COUNT(absences));
  tcase_add_test(tests, gpu_runs_only_its_own_and_older_architectures);
  tcase_add_test(tests, auto_takes_an_amd_gpu_that_hipcc_can_serve);
  tcase_add_loop_test(tests, auto_says_why_it_passes_over_an_amd_gpu, 0, 2);
  tcase_add_test(tests, hip_without_a_device_builds_but_does_not_run);
  tcase_add_test(tests, amd_gpu_runs_only_its_own_architecture);
  tcase_add_test(tests, an_old_hipcc_needs_clang_for_gfx942);
  tcase_add_test(tests, avx512_runs_only_where_the_processor_has_it);
  return suite;
}
