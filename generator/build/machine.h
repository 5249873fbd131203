/* What this machine has: processor features, a GPU, and the tools that build kernels. */
#ifndef KERF_MACHINE_H
#define KERF_MACHINE_H

#include <kerf/text.h>

bool kerf_machine_has_avx2(void);   /* with FMA */
bool kerf_machine_has_avx512(void); /* F, DQ, BW and VL */

typedef struct {
  char name[128];
  int capability; /* 90 for compute capability 9.0 */
  size_t bytes;
} kerf_gpu;

typedef struct {
  char name[64];
  char architecture[64]; /* such as gfx90a */
} kerf_amd_gpu;

/* Describes a visible CUDA device, counted from 0, by asking the driver: no toolkit is needed.
 * If there is none, it is bad input, and the message says why. */
kerf_status kerf_machine_gpu(int index, kerf_gpu *gpu, kerf_error *error);

/* The same for AMD's, by asking the ROCm runtime. */
kerf_status kerf_machine_amd_gpu(int index, kerf_amd_gpu *gpu, kerf_error *error);

/* Appends what `TOOL --version` prints. A tool that is missing fails, with what to install. */
kerf_status kerf_machine_tool(const char *tool, kerf_text *version, kerf_error *error);

/* Bad input unless nvcc is there and can compile for an architecture such as sm_90. */
kerf_status kerf_machine_check_nvcc(const char *architecture, kerf_error *error);

/* Whether hipcc is there and knows an architecture such as gfx90a. */
bool kerf_machine_hipcc_knows(const char *architecture);

/* Bad input unless hipcc can compile for the architecture, alone or with hip_clang.sh. Appends the
 * version of each compiler that this takes. */
kerf_status kerf_machine_check_hipcc(const char *architecture, kerf_text *versions,
                                     kerf_error *error);

#endif
