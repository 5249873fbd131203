#include "generator/build/target.h"

#include "generator/build/machine.h"

#include <kerf/pool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_CAPABILITY = 90, LEAST_CAPABILITY = 60 };

static const char *const amd_architectures[] = {"gfx90a", "gfx942"}; /* the default is first */

static void set_cpu(kerf_target *target, const char *family, bool emulated) {
  *target = (kerf_target){.emulated = emulated};
  snprintf(target->family, sizeof target->family, "%s", family);
  snprintf(target->name, sizeof target->name, "%s%s", emulated ? "emu:" : "", family);
}

static void set_cuda(kerf_target *target, int capability, bool emulated) {
  *target = (kerf_target){.family = "cuda", .emulated = emulated};
  snprintf(target->architecture, sizeof target->architecture, "sm_%d", capability);
  snprintf(target->name, sizeof target->name, "%scuda:sm_%d", emulated ? "emu:" : "", capability);
}

static kerf_status name_hip(const char *architecture, bool emulated, kerf_target *target,
                            kerf_error *error) {
  for (int i = 0; i < KERF_COUNT(amd_architectures); i++) {
    const char *known = amd_architectures[i];
    if (strcmp(architecture, known) != 0)
      continue;
    *target = (kerf_target){.family = "hip", .emulated = emulated};
    snprintf(target->architecture, sizeof target->architecture, "%s", known);
    snprintf(target->name, sizeof target->name, "%ship:%s", emulated ? "emu:" : "", known);
    return KERF_OK;
  }
  return KERF_REFUSE(error, "no HIP architecture \"%s\"; give gfx90a (MI200) or gfx942 (MI300)",
                     architecture);
}

/* The number in sm_NN, or 0 if that is not the form. */
static int capability_of(const char *architecture) {
  if (strncmp(architecture, "sm_", 3) != 0)
    return 0;
  const char *number = architecture + 3;
  const size_t digits = strspn(number, "0123456789");
  return digits <= 3 && number[digits] == '\0' ? (int)strtol(number, NULL, 10) : 0;
}

static kerf_status choose_cpu(kerf_target *target, kerf_error *error) {
  if (!kerf_machine_has_avx2())
    return KERF_REFUSE(error, "this processor has neither AVX-512 nor AVX2 with FMA; use another "
                              "machine, or the slow --target emu:cuda");
  set_cpu(target, kerf_machine_has_avx512() ? "avx512" : "avx2", false);
  snprintf(target->reason, sizeof target->reason, "this processor's widest vectors");
  return KERF_OK;
}

/* On failure the error says why the GPU cannot be used, and the target is for the default one. */
static kerf_status choose_gpu(kerf_target *target, kerf_error *error) {
  kerf_gpu gpu;
  set_cuda(target, DEFAULT_CAPABILITY, false);
  KERF_TRY(kerf_machine_gpu(0, &gpu, error));
  set_cuda(target, gpu.capability, false);
  snprintf(target->reason, sizeof target->reason, "found %s", gpu.name);
  return KERF_OK;
}

static kerf_status take_amd_gpu(const kerf_amd_gpu *gpu, kerf_target *target, kerf_error *error) {
  if (name_hip(gpu->architecture, false, target, error) != KERF_OK)
    return KERF_REFUSE(error, "found %s, but it is %s, and kerf has kernels for gfx90a and gfx942",
                       gpu->name, gpu->architecture);
  snprintf(target->reason, sizeof target->reason, "found %s", gpu->name);
  return KERF_OK;
}

/* Each of these is false if it finds no card that it can compile for, and the obstacle says why. */
static bool try_cuda(kerf_target *target, kerf_error *obstacle) {
  if (choose_gpu(target, obstacle) != KERF_OK)
    return false;
  if (kerf_machine_check_nvcc(target->architecture, obstacle) == KERF_OK)
    return true;
  kerf_error_set(obstacle, "%s, but %s", target->reason, obstacle->message);
  return false;
}

static bool try_hip(kerf_target *target, kerf_error *obstacle) {
  kerf_amd_gpu gpu;
  kerf_error absence;
  if (kerf_machine_amd_gpu(0, &gpu, &absence) != KERF_OK) {
    kerf_error_set(obstacle, "%s; no AMD GPU is visible", obstacle->message);
    return false;
  }
  if (take_amd_gpu(&gpu, target, obstacle) != KERF_OK)
    return false;
  kerf_text versions = {0};
  const kerf_status status = kerf_machine_check_hipcc(target->architecture, &versions, obstacle);
  kerf_text_release(&versions);
  if (status != KERF_OK)
    kerf_error_set(obstacle, "%s, but %s", target->reason, obstacle->message);
  return status == KERF_OK;
}

static kerf_status choose_any(kerf_target *target, kerf_error *error) {
  kerf_error obstacle;
  if (try_cuda(target, &obstacle) || try_hip(target, &obstacle))
    return KERF_OK;
  KERF_TRY(choose_cpu(target, error));
  const size_t used = strlen(target->reason);
  snprintf(target->reason + used, sizeof target->reason - used, "; %.220s", obstacle.message);
  return KERF_OK;
}

static kerf_status choose_hip(kerf_target *target, kerf_error *error) {
  kerf_amd_gpu gpu;
  kerf_error obstacle;
  if (kerf_machine_amd_gpu(0, &gpu, &obstacle) == KERF_OK)
    return take_amd_gpu(&gpu, target, error);
  KERF_TRY(name_hip(amd_architectures[0], false, target, error));
  snprintf(target->reason, sizeof target->reason, "the default architecture, as %.200s",
           obstacle.message);
  return KERF_OK;
}

static void choose_cuda(kerf_target *target) {
  kerf_error obstacle;
  if (choose_gpu(target, &obstacle) != KERF_OK)
    snprintf(target->reason, sizeof target->reason, "the default architecture, as %.200s",
             obstacle.message);
}

static kerf_status name_cuda(const char *architecture, bool emulated, kerf_target *target,
                             kerf_error *error) {
  const int capability = capability_of(architecture);
  if (capability < LEAST_CAPABILITY)
    return KERF_REFUSE(error,
                       "no CUDA architecture \"%s\"; give sm_%d or later, such as sm_80 (Ampere) "
                       "or sm_90 (Hopper)",
                       architecture, LEAST_CAPABILITY);
  set_cuda(target, capability, emulated);
  return KERF_OK;
}

kerf_status kerf_target_resolve(const char *request, kerf_target *target, kerf_error *error) {
  static const char *const accepted =
      "use auto, cpu, avx512, avx2, cuda[:sm_NN], hip[:gfxNNN], emu:cuda[:sm_NN], "
      "emu:hip[:gfxNNN] or emu:avx512";
  const bool emulated = strncmp(request, "emu:", 4) == 0;
  const char *name = emulated ? request + 4 : request;
  if (strcmp(request, "auto") == 0)
    return choose_any(target, error);
  if (strcmp(request, "cpu") == 0)
    return choose_cpu(target, error);
  if (strncmp(name, "cuda:", 5) == 0)
    return name_cuda(name + 5, emulated, target, error);
  if (strncmp(name, "hip:", 4) == 0)
    return name_hip(name + 4, emulated, target, error);
  if (strcmp(name, "hip") == 0)
    return emulated ? name_hip(amd_architectures[0], true, target, error)
                    : choose_hip(target, error);

  if (strcmp(request, "cuda") == 0)
    choose_cuda(target);
  else if (strcmp(request, "emu:cuda") == 0)
    set_cuda(target, DEFAULT_CAPABILITY, true);
  else if (strcmp(name, "avx512") == 0 || strcmp(request, "avx2") == 0)
    set_cpu(target, name, emulated);
  else
    return KERF_REFUSE(error, "no target \"%s\"; %s", request, accepted);
  return KERF_OK;
}

/* A newer device runs the kernels too: its driver compiles the PTX that nvcc embeds. */
static kerf_status check_gpu(const kerf_target *target, kerf_error *error) {
  kerf_gpu gpu;
  if (kerf_machine_gpu(0, &gpu, error) != KERF_OK)
    return KERF_REFUSE(error,
                       "%s cannot run here: %s; use --target cpu, or emu:cuda to test the CUDA "
                       "kernels without a GPU",
                       target->name, error->message);
  if (gpu.capability < capability_of(target->architecture))
    return KERF_REFUSE(error, "%s cannot run here: the GPU, %s, is sm_%d; use --target cuda",
                       target->name, gpu.name, gpu.capability);
  return KERF_OK;
}

/* A code object runs on its own architecture alone. */
static kerf_status check_amd_gpu(const kerf_target *target, kerf_error *error) {
  kerf_amd_gpu gpu;
  if (kerf_machine_amd_gpu(0, &gpu, error) != KERF_OK)
    return KERF_REFUSE(error,
                       "%s cannot run here: %s; use --target cpu, or emu:hip to test the HIP "
                       "kernels without a GPU",
                       target->name, error->message);
  if (strcmp(gpu.architecture, target->architecture) != 0)
    return KERF_REFUSE(error, "%s cannot run here: the GPU, %s, is %s; use --target auto",
                       target->name, gpu.name, gpu.architecture);
  return KERF_OK;
}

kerf_status kerf_target_check(const kerf_target *target, kerf_error *error) {
  if (strcmp(target->family, "hip") == 0)
    return target->emulated ? KERF_OK : check_amd_gpu(target, error);
  if (strcmp(target->family, "cuda") == 0)
    return target->emulated ? KERF_OK : check_gpu(target, error);
  if (strcmp(target->name, "avx512") == 0 && !kerf_machine_has_avx512())
    return KERF_REFUSE(error, "avx512 cannot run here: this processor has no AVX-512; use --target "
                              "cpu, or emu:avx512 to test the AVX-512 kernels with AVX2");
  if (!kerf_machine_has_avx2())
    return KERF_REFUSE(error,
                       "%s cannot run here: this processor has no AVX2 with FMA; use another "
                       "machine, or the slow --target emu:cuda",
                       target->name);
  return KERF_OK;
}
