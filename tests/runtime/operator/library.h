/* Kernels that are generated, compiled and loaded into the test, for this program's device: a CPU,
 * the emulator or a GPU. All of this lasts until the test ends. */
#ifndef TESTS_LIBRARY_H
#define TESTS_LIBRARY_H

#include "generator/generate.h"
#include "tests/runtime/operator/box.h"

#include <kerf/operator.h>

#define LIBRARY_DOT "clear dot fold total "
#define LIBRARY_CG LIBRARY_DOT "multiply invert cg_step cg_turn "

typedef struct {
  kerf_shape shape;
  int order;
  bool single;
  /* Each is a list of words. These are built-in kernels, or NAME for NAME.lua of this folder; they
   * come with their families, and take the knobs. */
  const char *operators, *knobs;
  const char *vectors; /* the kernels over plain arrays; with `collect` come the element matrices */
  bool wide;           /* on a CPU, AVX-512's text in place of AVX2's */
} library_spec;

/* Those of a text, which may be NULL. The list ends in NULL. */
const char **library_words(const char *words);

/* Whether this program is linked with the HIP adapter on the emulator. */
bool library_emulates_hip(void);

/* Returns the path of a shared object. */
const char *library_build(library_spec spec);
const char *library_compile(const kerf_request *requests, int count, bool wide);
kerf_context *library_load(const char *path);

/* Both of those. */
kerf_context *library_open(library_spec spec);

/* It has the box's properties, and its sides if the physics has a boundary term. */
kerf_operator_spec library_describe(const char *name, const box *mesh, const double *parameters,
                                    int count);
kerf_operator library_operator(kerf_context *context, const char *name, const box *mesh,
                               const double *parameters, int count);

/* Zeros if values is NULL. */
kerf_array library_upload(const kerf_space *space, const double *values);
double *library_download(kerf_array vector);

/* Records and runs one application. */
double *library_apply(const kerf_space *space, kerf_linear linear, const double *values);

/* Linearizes at zero, and inverts the diagonal where is_free is 1. */
kerf_jacobi library_jacobi(kerf_operator *op, const double *is_free);

#endif
