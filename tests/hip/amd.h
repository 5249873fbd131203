/* AMD's compiler, and what it makes of a kernel. */
#ifndef TESTS_HIP_AMD_H
#define TESTS_HIP_AMD_H

#include "tests/generator/build/tools.h"

/* test_available for tests that compile for an architecture such as gfx90a. */
bool test_has_hipcc(const char *architecture, const char *name);

typedef struct {
  const char *source;
  const char *disassembly; /* of the code object, an instruction a line */
  int scratch_bytes;       /* of a lane, from the compiler's report */
  int lds_bytes;           /* of a block: those in the report, and those that the launch adds */
} test_amd_kernel;

/* Compiles the first source of `kerf gen REQUEST`, with the options that its heading names, for the
 * device alone. A warning fails the test. */
test_amd_kernel test_amd_compile(const char *architecture, const char *request);

#endif
