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
    .linker = "nvcc --cudart static --no-device-link --forward-unknown-to-host-compiler "
              "-Xcompiler -fopenmp -Xlinker --as-needed",
};

static const kerf_toolchain emulator = {
    .compiler = "g++",
    .flags = "-x c++ -std=c++17 -O1 -fno-strict-aliasing -Wno-unknown-pragmas -Iemulator",
    .headers = "emulator",
    .adapter = "libdevice_emulator.a",
    .linker = "g++ -fopenmp -Wl,--as-needed",
};

const kerf_toolchain *kerf_toolchain_of(const kerf_target *target) {
  if (strcmp(target->family, "cuda") != 0)
    return &cpu;
  return target->emulated ? &emulator : &cuda;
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

kerf_status kerf_toolchain_describe(const kerf_target *target, kerf_text *description,
                                    kerf_error *error) {
  static const char *const nvcc_settings[] = {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS",
                                              "NVCC_APPEND_FLAGS"};
  const kerf_toolchain *tools = kerf_toolchain_of(target);
  if (tools == &cuda) {
    KERF_TRY(kerf_machine_check_nvcc(target->architecture, error));
    for (int i = 0; i < KERF_COUNT(nvcc_settings); i++)
      if (getenv(nvcc_settings[i]))
        kerf_text_print(description, "%s=%s\n", nvcc_settings[i], getenv(nvcc_settings[i]));
  }
  if (tools != &cpu)
    KERF_TRY(kerf_machine_tool(tools->compiler, description, error));
  return kerf_machine_tool(cpu.compiler, description, error);
}
