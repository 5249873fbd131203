/* Dense products, by the BLAS that belongs to the device. Only a program that has one links this.
 */
#ifndef RUNTIME_DEVICE_PRODUCT_H
#define RUNTIME_DEVICE_PRODUCT_H

#include "adapter.h"

#include <kerf/pool.h>

/* C = alpha A B + beta C, stored by columns as every BLAS has it. A and C have m rows and no gaps.
 */
typedef struct {
  const void *a, *b;
  void *c;
  int m, n, k, b_stride;
  double alpha, beta;
  kerf_scalar scalar; /* of A and B; C is fp32 unless they are fp64 */
  bool tf32;
} kerf_gemm;

/* host_blas.c. `task` is a kerf_gemm. */
void kerf_host_multiply(const void *task);

float kerf_widen_f16(uint16_t half);

/* tensor_model.c. The same for factors of 11 bits, with the sums of a GPU's tensor cores. */
void kerf_tensor_multiply(const void *task);

/* vendor_blas.c. Loads cuBLAS or rocBLAS, until the pool is released. */
typedef struct kerf_vendor_blas kerf_vendor_blas;
kerf_status kerf_vendor_blas_open(kerf_pool *pool, kerf_device *device, kerf_vendor_blas **blas,
                                  kerf_error *error);

/* Queues it on the stream in use. Products share a workspace, so no two may run at once. */
kerf_status kerf_vendor_multiply(const kerf_vendor_blas *blas, kerf_adapter *adapter,
                                 const kerf_gemm *gemm, kerf_error *error);

#endif
