/* Targets: from what the user asked for to what this machine builds and runs. */
#ifndef KERF_TARGET_H
#define KERF_TARGET_H

#include <kerf/error.h>
#include <stdbool.h>

typedef struct {
  char name[48];         /* resolved: avx2, avx512, emu:avx512, cuda:sm_90, emu:hip:gfx90a */
  char family[16];       /* the file in templates/targets: avx2, avx512, cuda or hip */
  char architecture[16]; /* such as sm_90 or gfx90a; "" for a CPU */
  bool emulated;         /* the family's own text, compiled to run without its hardware */
  char reason[256];      /* why `auto`, `cpu`, `cuda` or `hip` chose it; otherwise "" */
} kerf_target;

/* Needs no device or toolkit for a named target, and never turns one into another. */
kerf_status kerf_target_resolve(const char *request, kerf_target *target, kerf_error *error);

/* Bad input, with the reason and a remedy, if this machine cannot run the target. */
kerf_status kerf_target_check(const kerf_target *target, kerf_error *error);

#endif
