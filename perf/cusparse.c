/* The library is loaded when it is needed, so that this builds with no CUDA toolkit. */
#include "perf/cusparse.h"

#include <dlfcn.h>

enum { INDEX_32 = 2, REAL_64 = 1, FIRST_CSR_ALGORITHM = 2 };

static const double ONE = 1, ZERO = 0;

typedef int product_call(void *handle, int operation, const double *alpha, void *matrix, void *u,
                         const double *beta, void *out, int type, int algorithm, void *buffer);

static struct {
  void *library, *handle, *matrix, *vectors[2], *buffer;
  int algorithm;
  product_call *prepare, *product; /* the first is NULL once it has run */
  int (*set_stream)(void *handle, void *stream);
} own;

static int call(product_call *function, void *buffer) {
  return function(own.handle, 0, &ONE, own.matrix, own.vectors[0], &ZERO, own.vectors[1], REAL_64,
                  own.algorithm, buffer);
}

static int launch(void *const *slots, int64_t begin, int64_t end, void *stream) {
  (void)slots, (void)begin, (void)end;
  const int code =
      own.set_stream(own.handle, stream) || (own.prepare && call(own.prepare, own.buffer));
  own.prepare = 0;
  return code ? code : call(own.product, own.buffer);
}

static const kerf_slot slots[] = {{"starts", KERF_I32, KERF_READ, 0},
                                  {"columns", KERF_I32, KERF_READ, 0},
                                  {"values", KERF_F64, KERF_READ, 0},
                                  {"u", KERF_F64, KERF_READ, 0},
                                  {"out", KERF_F64, KERF_WRITE, 0}};
static const kerf_kernel wrapped = {"sparse", "cusparse", KERF_COUNT(slots),
                                    slots,    1,          .launch = launch};

kerf_status cusparse_product(kerf_device *device, const kerf_binding *arrays, int way,
                             const kerf_kernel **kernel, kerf_error *error) {
  if (!own.library && !(own.library = dlopen("libcusparse.so", RTLD_NOW)) &&
      !(own.library = dlopen("libcusparse.so.12", RTLD_NOW)))
    return KERF_FAIL(error, "%s; put cuSPARSE's folder on LD_LIBRARY_PATH", dlerror());
  int (*create)(void **) = dlsym(own.library, "cusparseCreate");
  int (*create_vector)(void **, int64_t, void *, int) = dlsym(own.library, "cusparseCreateDnVec");
  int (*create_matrix)(void **, int64_t, int64_t, int64_t, void *, void *, void *, int, int, int,
                       int) = dlsym(own.library, "cusparseCreateCsr");
  product_call *find_size = dlsym(own.library, "cusparseSpMV_bufferSize");
  own.prepare = dlsym(own.library, "cusparseSpMV_preprocess");
  own.product = dlsym(own.library, "cusparseSpMV");
  own.set_stream = dlsym(own.library, "cusparseSetStream");
  own.algorithm = FIRST_CSR_ALGORITHM + way;
  if (!create || !create_vector || !create_matrix || !find_size || !own.prepare || !own.product ||
      !own.set_stream)
    return KERF_FAIL(error, "this cuSPARSE is too old; use that of CUDA 12.4 or later");

  const int64_t rows = arrays[3].array.count;
  size_t bytes = 0;
  const int code = create(&own.handle) ||
                   create_matrix(&own.matrix, rows, rows, arrays[2].array.count,
                                 arrays[0].array.memory, arrays[1].array.memory,
                                 arrays[2].array.memory, INDEX_32, INDEX_32, 0, REAL_64) ||
                   create_vector(&own.vectors[0], rows, arrays[3].array.memory, REAL_64) ||
                   create_vector(&own.vectors[1], rows, arrays[4].array.memory, REAL_64) ||
                   call(find_size, &bytes);
  *kernel = &wrapped;
  return code ? KERF_FAIL(error, "cuSPARSE does not take the matrix")
              : kerf_device_allocate(device, bytes, &own.buffer, error);
}
