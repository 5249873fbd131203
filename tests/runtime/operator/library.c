#include "tests/runtime/operator/library.h"

#include "tests/generator/build/tools.h"

#include <dlfcn.h>

static kerf_context context;
static kerf_error error;

kerf_context *library_open(const char *name, int order, const char *options, int extras) {
  const char *output, *folder = test_path("kernels");
  ASSERT_OK(kerf_device_open(0, &context.device, &error));
  const bool emulated = strstr(kerf_device_name(context.device), "GPU emulator");
  const char *target = emulated ? "cuda:sm_90" : extras & LIBRARY_WIDE ? "avx512" : "avx2";
  const char *flags = emulated ? "-fno-strict-aliasing -I$root/build/lib/kerf/emulator -x c++"
                               : "-march=native -fopenmp -Wno-psabi -Wall -Werror";
  const char *sources =
      extras & LIBRARY_SOLVER ? "kerf_*.c*" : test_format("kerf_clear_*.c* kerf_%s_*.c*", name);
  const int code = test_shell(
      &output,
      "build/bin/kerf gen tests/runtime/operator/%s.lua --order %d --target %s --library %s -o %s "
      "&& root=$PWD && cd %s && "
      "gcc -shared -fPIC -O1 -Wl,-z,lazy -I$root/build/include descriptors.c %s %s -lm -o "
      "kernels.so",
      name, order, target, options, folder, folder, flags, sources);
  ck_assert_msg(code == 0, "%.2000s", output);
  void *library = dlopen(test_format("%s/kernels.so", folder), RTLD_LAZY);
  ck_assert_msg(library, "%s", dlerror());
  context.kernels = (const kerf_kernel *const *)dlsym(library, "kerf_kernels");
  ck_assert(context.kernels);
  return &context;
}

kerf_operator library_operator(kerf_context *opened, const char *name, const box *mesh,
                               const double *parameters, int count) {
  const kerf_operator_spec spec = {name, &mesh->numbering, box_position,
                                   mesh, parameters,       .parameter_count = count};
  kerf_operator op;
  ASSERT_OK(kerf_operator_create(opened, &spec, &op, &error));
  return op;
}

double *library_zeros(int64_t count) {
  double *values = kerf_pool_take(&context.pool, count, sizeof *values, &error);
  ck_assert_ptr_nonnull(values);
  return values;
}

kerf_array library_upload(const kerf_operator *op, const double *values) {
  kerf_array vector, mirror;
  ASSERT_OK(kerf_operator_vector(op, &vector, &error));
  ASSERT_OK(kerf_array_mirror(&context.pool, vector, &mirror, &error));
  for (int64_t i = 0; i < op->size; i++)
    kerf_array_set(&mirror, i, values[i]);
  ASSERT_OK(kerf_array_upload(context.device, vector, mirror, &error));
  return vector;
}

double *library_download(const kerf_operator *op, kerf_array vector) {
  double *values = library_zeros(op->size);
  kerf_array mirror;
  ASSERT_OK(kerf_array_mirror(&context.pool, vector, &mirror, &error));
  ASSERT_OK(kerf_array_download(context.device, mirror, vector, &error));
  for (int64_t i = 0; i < op->size; i++)
    values[i] = kerf_array_get(&mirror, i);
  return values;
}
