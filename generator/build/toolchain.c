#include "generator/build/toolchain.h"

#include "generator/build/machine.h"

#include <kerf/pool.h>
#include <stdlib.h>
#include <string.h>

static const kerf_toolchain cpu = {
    .compiler = "gcc",
    .adapter = "libdevice_cpu.a",
    .linker = "gcc -fopenmp -Wl,--as-needed",
};

/* nvcc rejects options such as -pthread unless told to pass them on. */
static const kerf_toolchain cuda = {
    .compiler = "nvcc",
    .adapter = "device/cuda.c",
    .adapter_compiler = "nvcc",
    .linker = "nvcc --cudart static --no-device-link --forward-unknown-to-host-compiler "
              "-Xcompiler -fopenmp -Xlinker --as-needed",
};

/* Only kernels need AMD's compiler, which would bring another OpenMP runtime to the link. */
#define ROCM "$$(hipconfig --rocmpath)"
#define HIP_HOST_TOOLS                                                                             \
  .adapter = "device/hip.c",                                                                       \
  .adapter_compiler = "gcc -D__HIP_PLATFORM_AMD__ -isystem " ROCM "/include",                      \
  .linker = "g++ -fopenmp -L" ROCM "/lib -Wl,-rpath," ROCM "/lib "                                 \
            "-Wl,--no-as-needed -lamdhip64 -Wl,--as-needed"

static const kerf_toolchain hip = {.compiler = "hipcc", HIP_HOST_TOOLS};
static const kerf_toolchain hip_by_clang = {
    .compiler = "sh hip_clang.sh", .script = "hip_clang.sh", HIP_HOST_TOOLS};

/* The macro keeps the special functions of C++17 out of math.h, which halves a small compile. */
#define EMULATOR_TOOLS                                                                             \
  .compiler = "g++",                                                                               \
  .flags = "-x c++ -std=c++17 -O1 -fno-strict-aliasing -Wno-unknown-pragmas -Iemulator "           \
           "-D_GLIBCXX_BITS_SPECFUN_H",                                                            \
  .headers = {"emulator", "emulator/hip"}, .linker = "g++ -fopenmp -Wl,--as-needed"

static const kerf_toolchain emulated_cuda = {.adapter = "libdevice_emulator.a", EMULATOR_TOOLS};
static const kerf_toolchain emulated_hip = {.adapter = "libdevice_hip_emulator.a", EMULATOR_TOOLS};

static bool is_of(const kerf_target *target, const char *family) {
  return strcmp(target->family, family) == 0;
}

const kerf_toolchain *kerf_toolchain_of(const kerf_target *target) {
  if (is_of(target, "cuda"))
    return target->emulated ? &emulated_cuda : &cuda;
  if (!is_of(target, "hip"))
    return &cpu;
  if (target->emulated)
    return &emulated_hip;
  const bool may_be_too_new = strcmp(target->architecture, "gfx942") == 0;
  return may_be_too_new && !kerf_machine_hipcc_knows(target->architecture) ? &hip_by_clang : &hip;
}

/* The compiler splits wider vectors into AVX2's. */
static void narrow_to_avx2(const char *generated, kerf_text *flags) {
  for (const char *word = generated; *(word += strspn(word, " "));) {
    const int length = (int)strcspn(word, " ");
    if (strncmp(word, "-m", 2) != 0)
      kerf_text_print(flags, "%.*s ", length, word);
    word += length;
  }
  kerf_text_print(flags, "-mavx2 -mfma -Wno-psabi");
}

void kerf_toolchain_flags(const kerf_target *target, const char *generated, kerf_text *flags) {
  const kerf_toolchain *tools = kerf_toolchain_of(target);
  if (tools == &cpu && target->emulated)
    narrow_to_avx2(generated, flags);
  else
    kerf_text_print(flags, "%s", tools->flags ? tools->flags : generated);
}

static void describe_settings(const char *const *names, kerf_text *description) {
  for (; *names; names++)
    if (getenv(*names))
      kerf_text_print(description, "%s=%s\n", *names, getenv(*names));
}

kerf_status kerf_toolchain_describe(const kerf_target *target, kerf_text *description,
                                    kerf_error *error) {
  static const char *const nvcc_settings[] = {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS",
                                              "NVCC_APPEND_FLAGS", NULL};
  static const char *const hipcc_settings[] = {"HIPCC_COMPILE_FLAGS_APPEND",
                                               "HIP_CLANG_PATH",
                                               "HIP_PATH",
                                               "ROCM_PATH",
                                               "DEVICE_LIB_PATH",
                                               NULL};
  if (is_of(target, "cuda") && !target->emulated) {
    KERF_TRY(kerf_machine_check_nvcc(target->architecture, error));
    describe_settings(nvcc_settings, description);
    KERF_TRY(kerf_machine_tool(cuda.compiler, description, error));
  } else if (is_of(target, "hip") && !target->emulated) {
    KERF_TRY(kerf_machine_check_hipcc(target->architecture, description, error));
    describe_settings(hipcc_settings, description);
  } else if (kerf_toolchain_of(target) != &cpu) {
    KERF_TRY(kerf_machine_tool(emulated_cuda.compiler, description, error));
  }
  return kerf_machine_tool(cpu.compiler, description, error);
}
