/* Products by cuBLAS or rocBLAS. Either is hundreds of megabytes, so it is loaded when a graph
 * first needs it, and its few functions and numbers are declared here. */
#include "product.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a workspace of its own, a product allocates nothing while a graph is captured. */
enum { WORKSPACE_BYTES = 32 << 20 };

typedef int cublas_gemm(void *handle, int a_form, int b_form, int m, int n, int k,
                        const void *alpha, const void *a, int a_type, int a_stride, const void *b,
                        int b_type, int b_stride, const void *beta, void *c, int c_type,
                        int c_stride, int arithmetic, int algorithm);
typedef int rocblas_gemm(void *handle, int a_form, int b_form, int m, int n, int k,
                         const void *alpha, const void *a, int a_type, int a_stride, const void *b,
                         int b_type, int b_stride, const void *beta, const void *c, int c_type,
                         int c_stride, void *d, int d_type, int d_stride, int arithmetic,
                         int algorithm, int32_t solution, uint32_t flags);

enum { CREATE, DESTROY, SET_STREAM, SET_WORKSPACE, MULTIPLY, FUNCTION_COUNT };

typedef struct {
  const char *name, *files[7], *home, *usual_home, *folder, *functions[FUNCTION_COUNT];
  int (*multiply)(const kerf_vendor_blas *blas, const kerf_gemm *g, const void *alpha,
                  const void *beta);
} vendor;

struct kerf_vendor_blas {
  const vendor *vendor;
  void *functions[FUNCTION_COUNT], *handle, *workspace;
};

static int multiply_cuda(const kerf_vendor_blas *blas, const kerf_gemm *g, const void *alpha,
                         const void *beta) {
  enum { AS_STORED = 0, ANY_ALGORITHM = -1, IN_F32 = 68, IN_F64 = 70, IN_TF32 = 77 };
  static const int types[] = {[KERF_F32] = 0, [KERF_F64] = 1, [KERF_F16] = 2};
  const bool wide = g->scalar == KERF_F64;
  const int type = types[g->scalar], arithmetic = wide ? IN_F64 : g->tf32 ? IN_TF32 : IN_F32;
  return ((cublas_gemm *)blas->functions[MULTIPLY])(
      blas->handle, AS_STORED, AS_STORED, g->m, g->n, g->k, alpha, g->a, type, g->m, g->b, type,
      g->b_stride, beta, g->c, types[wide ? KERF_F64 : KERF_F32], g->m, arithmetic, ANY_ALGORITHM);
}

static int multiply_hip(const kerf_vendor_blas *blas, const kerf_gemm *g, const void *alpha,
                        const void *beta) {
  enum { AS_STORED = 111, ANY_ALGORITHM = 0 };
  static const int types[] = {[KERF_F16] = 150, [KERF_F32] = 151, [KERF_F64] = 152};
  const int type = types[g->scalar], sums = types[g->scalar == KERF_F64 ? KERF_F64 : KERF_F32];
  return ((rocblas_gemm *)blas->functions[MULTIPLY])(
      blas->handle, AS_STORED, AS_STORED, g->m, g->n, g->k, alpha, g->a, type, g->m, g->b, type,
      g->b_stride, beta, g->c, sums, g->m, g->c, sums, g->m, sums, ANY_ALGORITHM, 0, 0);
}

static const vendor nvidia = {
    "cuBLAS",
    {"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11"},
    "CUDA_HOME",
    "/usr/local/cuda",
    "lib64",
    {"cublasCreate_v2", "cublasDestroy_v2", "cublasSetStream_v2", "cublasSetWorkspace_v2",
     "cublasGemmEx"},
    multiply_cuda};

static const vendor amd = {
    "rocBLAS",
    {"librocblas.so", "librocblas.so.5", "librocblas.so.4", "librocblas.so.3", "librocblas.so.0"},
    "ROCM_PATH",
    "/opt/rocm",
    "lib",
    {"rocblas_create_handle", "rocblas_destroy_handle", "rocblas_set_stream",
     "rocblas_set_workspace", "rocblas_gemm_ex"},
    multiply_hip};

/* It stays loaded, as its threads and exit handlers may outlive a handle. */
static void *load(const vendor *own) {
  char path[4096];
  void *library = NULL;
  snprintf(path, sizeof path, "%s/%s/%s", getenv(own->home) ? getenv(own->home) : own->usual_home,
           own->folder, own->files[0]);
  for (const char *const *file = own->files; *file && !library; file++)
    library = dlopen(*file, RTLD_NOW);
  return library ? library : dlopen(path, RTLD_NOW);
}

static kerf_status check(const kerf_vendor_blas *blas, int function, int code, kerf_error *error) {
  return code == 0 ? KERF_OK
                   : KERF_FAIL(error, "%s failed in %s, with the status %d", blas->vendor->name,
                               blas->vendor->functions[function], code);
}

static void close_blas(void *object) {
  const kerf_vendor_blas *blas = object;
  ((int (*)(void *))blas->functions[DESTROY])(blas->handle);
}

kerf_status kerf_vendor_blas_open(kerf_pool *pool, kerf_device *device, kerf_vendor_blas **blas,
                                  kerf_error *error) {
  const vendor *own = strcmp(kerf_adapter_runtime, "CUDA") == 0 ? &nvidia : &amd;
  void *library = load(own);
  kerf_vendor_blas *made = NULL;
  if (!library)
    return KERF_FAIL(error,
                     "dense products need %s (%s); install it, and name its folder in "
                     "LD_LIBRARY_PATH or its toolkit's in %s",
                     own->name, dlerror(), own->home);
  KERF_TAKE(pool, made, 1, error);
  made->vendor = own;
  for (int i = 0; i < FUNCTION_COUNT; i++)
    if (!(made->functions[i] = dlsym(library, own->functions[i])))
      return KERF_FAIL(error, "this %s has no %s; install a later one", own->name,
                       own->functions[i]);
  KERF_TRY(kerf_device_allocate(device, WORKSPACE_BYTES, &made->workspace, error));
  KERF_TRY(check(made, CREATE, ((int (*)(void **))made->functions[CREATE])(&made->handle), error));
  KERF_TRY(kerf_pool_defer(pool, close_blas, made, error));
  *blas = made;
  return KERF_OK;
}

kerf_status kerf_vendor_multiply(const kerf_vendor_blas *blas, kerf_adapter *adapter,
                                 const kerf_gemm *g, kerf_error *error) {
  int (*set_stream)(void *, void *) = (int (*)(void *, void *))blas->functions[SET_STREAM];
  int (*set_workspace)(void *, void *, size_t) =
      (int (*)(void *, void *, size_t))blas->functions[SET_WORKSPACE];
  const float alpha = (float)g->alpha, beta = (float)g->beta;
  /* In this order, as cuBLAS forgets the workspace with each stream. */
  KERF_TRY(check(blas, SET_STREAM, set_stream(blas->handle, kerf_adapter_queue(adapter)), error));
  KERF_TRY(check(blas, SET_WORKSPACE, set_workspace(blas->handle, blas->workspace, WORKSPACE_BYTES),
                 error));
  return check(blas, MULTIPLY,
               g->scalar == KERF_F64 ? blas->vendor->multiply(blas, g, &g->alpha, &g->beta)
                                     : blas->vendor->multiply(blas, g, &alpha, &beta),
               error);
}
