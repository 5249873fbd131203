#include "generator/build/machine.h"

#include <dlfcn.h>
#include <kerf/pool.h>
#include <kerf/system.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

bool kerf_machine_has_avx2(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

bool kerf_machine_has_avx512(void) {
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}

/* The few entries and constants of the CUDA driver's stable ABI that are needed here. */
enum { DRIVER_IS_STUB = 34, DRIVER_HAS_NO_DEVICE = 100 };
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

typedef struct {
  int (*start)(unsigned flags);
  int (*device)(int *device, int index);
  int (*name)(char *name, int size, int device);
  int (*attribute)(int *value, int attribute, int device);
  int (*memory)(size_t *bytes, int device);
} cuda_driver;

/* The library stays loaded: a started driver has threads of its own. */
static kerf_status start_driver(cuda_driver *driver, kerf_error *error) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return KERF_REFUSE(error, "there is no NVIDIA driver (libcuda.so.1)");
  *driver = (cuda_driver){.start = dlsym(library, "cuInit"),
                          .device = dlsym(library, "cuDeviceGet"),
                          .name = dlsym(library, "cuDeviceGetName"),
                          .attribute = dlsym(library, "cuDeviceGetAttribute"),
                          .memory = dlsym(library, "cuDeviceTotalMem_v2")};
  if (!driver->start || !driver->device || !driver->name || !driver->attribute || !driver->memory)
    return KERF_REFUSE(error, "libcuda.so.1 is not a complete NVIDIA driver");
  const int code = driver->start(0);
  if (code == DRIVER_IS_STUB)
    return KERF_REFUSE(error, "libcuda.so.1 is the toolkit's stub, not a driver (is a stubs "
                              "folder in LD_LIBRARY_PATH?)");
  if (code == DRIVER_HAS_NO_DEVICE)
    return KERF_REFUSE(error, "the NVIDIA driver sees no GPU (is CUDA_VISIBLE_DEVICES set?)");
  if (code != 0)
    return KERF_REFUSE(error, "the NVIDIA driver does not start (CUDA error %d)", code);
  return KERF_OK;
}

kerf_status kerf_machine_gpu(int index, kerf_gpu *gpu, kerf_error *error) {
  cuda_driver driver;
  KERF_TRY(start_driver(&driver, error));
  int device = 0, major = 0, minor = 0;
  *gpu = (kerf_gpu){0};
  if (driver.device(&device, index) != 0 || driver.name(gpu->name, sizeof gpu->name, device) != 0 ||
      driver.attribute(&major, CAPABILITY_MAJOR, device) != 0 ||
      driver.attribute(&minor, CAPABILITY_MINOR, device) != 0 ||
      driver.memory(&gpu->bytes, device) != 0)
    return KERF_REFUSE(error, "the NVIDIA driver has no GPU %d", index);
  gpu->capability = 10 * major + minor;
  return KERF_OK;
}

/* The same of the HSA runtime, which lies under HIP and whose ABI is stable where HIP's is not. */
enum { AGENT_NAME = 0, AGENT_KIND = 17, AGENT_PRODUCT = 0xA009, AGENT_IS_GPU = 1 };

typedef struct {
  int (*ask)(uint64_t agent, int attribute, void *value);
  int to_skip;
  kerf_amd_gpu *gpu;
} agent_search;

static int visit_agent(uint64_t agent, void *context) {
  agent_search *search = context;
  int kind = 0;
  if (search->ask(agent, AGENT_KIND, &kind) != 0 || kind != AGENT_IS_GPU || search->to_skip-- != 0)
    return 0;
  const int code = search->ask(agent, AGENT_PRODUCT, search->gpu->name);
  return code ? code : search->ask(agent, AGENT_NAME, search->gpu->architecture);
}

kerf_status kerf_machine_amd_gpu(int index, kerf_amd_gpu *gpu, kerf_error *error) {
  void *library = dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return KERF_REFUSE(error, "there is no ROCm runtime (libhsa-runtime64.so.1)");
  int (*start)(void) = dlsym(library, "hsa_init"), (*stop)(void) = dlsym(library, "hsa_shut_down");
  int (*visit_all)(int (*)(uint64_t, void *), void *) = dlsym(library, "hsa_iterate_agents");
  agent_search search = {dlsym(library, "hsa_agent_get_info"), index, gpu};
  if (!start || !stop || !visit_all || !search.ask)
    return KERF_REFUSE(error, "libhsa-runtime64.so.1 is not a complete ROCm runtime");
  if (start() != 0)
    return KERF_REFUSE(error, "the ROCm runtime finds no AMD driver (can you open /dev/kfd?)");
  *gpu = (kerf_amd_gpu){0};
  const int code = visit_all(visit_agent, &search);
  stop();
  if (code != 0 || !gpu->architecture[0])
    return KERF_REFUSE(error, "the ROCm runtime has no GPU %d (is ROCR_VISIBLE_DEVICES set?)",
                       index);
  if (!gpu->name[0])
    snprintf(gpu->name, sizeof gpu->name, "an AMD GPU");
  return KERF_OK;
}

static const char *remedy_for(const char *tool) {
  static const struct {
    const char *tool, *remedy;
  } remedies[] = {
      {"gcc", "install the package gcc"},
      {"g++", "install the package g++"},
      {"ninja", "install the package ninja-build"},
      {"pkg-config", "install the package pkg-config"},
      {"mpirun", "install the package openmpi-bin"},
      {"hipcc", "install the package hipcc, or ROCm and put its bin folder on PATH"},
      {"nvcc",
       "install the CUDA Toolkit and put its bin folder, often /usr/local/cuda/bin, on PATH"},
  };
  for (int i = 0; i < KERF_COUNT(remedies); i++)
    if (strcmp(tool, remedies[i].tool) == 0)
      return remedies[i].remedy;
  return "install it";
}

static kerf_status ask_tool(const char *tool, const char *flag, kerf_text *answer,
                            kerf_error *error) {
  int code = 0;
  if (kerf_process_run((const char *const[]){tool, flag, NULL}, answer, &code, error) != KERF_OK)
    return KERF_FAIL(error, "%s; %s", error->message, remedy_for(tool));
  if (code != 0)
    return KERF_FAIL(error, "`%s %s` ends with status %d; %s", tool, flag, code, remedy_for(tool));
  return kerf_text_check(answer, error);
}

kerf_status kerf_machine_tool(const char *tool, kerf_text *version, kerf_error *error) {
  return ask_tool(tool, "--version", version, error);
}

kerf_status kerf_machine_check_nvcc(const char *architecture, kerf_error *error) {
  kerf_text known = {0};
  char word[32];
  snprintf(word, sizeof word, "%s ", architecture);
  kerf_status status = ask_tool("nvcc", "--list-gpu-code", &known, error);
  for (size_t i = 0; i < known.length; i++)
    if (known.data[i] == '\n')
      known.data[i] = ' ';
  if (status == KERF_OK && !strstr(kerf_text_string(&known), word))
    status =
        KERF_REFUSE(error, "this nvcc cannot compile for %s; it knows %s(see `nvcc --version`)",
                    architecture, kerf_text_string(&known));
  kerf_text_release(&known);
  return status == KERF_OK ? KERF_OK : KERF_BAD_INPUT;
}

/* Without an architecture, hipcc looks for a card, and complains at length if it finds none. */
static bool accepts(const char *compiler, const char *architecture, kerf_text *version) {
  char option[96];
  snprintf(option, sizeof option, "--offload-arch=%s", architecture);
  const char *const ask[] = {compiler, option, "--version", NULL};
  const char *const attempt[] = {
      compiler,        option, "-nogpuinc", "-nogpulib", "--cuda-device-only",
      "-fsyntax-only", "-x",   "hip",       "/dev/null", NULL};
  kerf_text ignored = {0};
  kerf_error error;
  int code = 0;
  const kerf_status status =
      kerf_process_run(version ? ask : attempt, version ? version : &ignored, &code, &error);
  kerf_text_release(&ignored);
  return status == KERF_OK && code == 0;
}

bool kerf_machine_hipcc_knows(const char *architecture) {
  return accepts("hipcc", architecture, NULL);
}

kerf_status kerf_machine_check_hipcc(const char *architecture, kerf_text *versions,
                                     kerf_error *error) {
  if (!accepts("hipcc", architecture, versions))
    return KERF_REFUSE(error, "cannot run hipcc; %s", remedy_for("hipcc"));
  if (kerf_machine_hipcc_knows(architecture))
    return KERF_OK;
  if (strcmp(architecture, "gfx942") != 0)
    return KERF_REFUSE(error, "this hipcc cannot compile for %s; install ROCm 5.2 or later",
                       architecture);
  if (!accepts("clang++-19", architecture, versions))
    return KERF_REFUSE(error, "this hipcc cannot compile for gfx942; install ROCm 6 or later, or "
                              "the packages clang-19, clang-tools-19 and lld-19 beside it");
  return KERF_OK;
}
