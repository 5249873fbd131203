/* A dense product as a task. */
#include "runtime/device/product.h"
#include "runtime/graph/plan.h"

#include <limits.h>

typedef struct {
  kerf_gemm gemm;
  const kerf_vendor_blas *blas; /* NULL if the host can reach the device's memory */
} multiplication;

static kerf_status multiply(const void *self, kerf_adapter *adapter, kerf_error *error) {
  const multiplication *own = self;
  const bool modelled = !kerf_adapter_is_host && (own->gemm.tf32 || own->gemm.scalar == KERF_F16);
  return own->blas
             ? kerf_vendor_multiply(own->blas, adapter, &own->gemm, error)
             : kerf_adapter_perform(adapter, modelled ? kerf_tensor_multiply : kerf_host_multiply,
                                    &own->gemm, sizeof own->gemm, error);
}

static kerf_status check_product(const kerf_product *p, kerf_error *error) {
  const kerf_scalar scalar = p->left.scalar;
  if (p->right.scalar != scalar || scalar == KERF_I32 || scalar == KERF_I64 ||
      p->out.scalar != (scalar == KERF_F64 ? KERF_F64 : KERF_F32))
    return KERF_FAIL(error, "a product is of fp64 into fp64, or of fp32 or fp16 into fp32");
  if (p->rows > INT_MAX || p->columns > INT_MAX || p->stride > INT_MAX)
    return KERF_FAIL(error, "a side of a product is over %d long", INT_MAX);
  if (p->depth < 1 || p->stride < p->depth ||
      p->left.count < (p->rows - 1) * p->stride + p->depth ||
      p->right.count < p->depth * p->columns || p->out.count < p->rows * p->columns)
    return KERF_FAIL(error, "the arrays of a product do not fit its sizes");
  return KERF_OK;
}

/* By columns, each matrix is its transpose, so the two factors change places. */
kerf_status kerf_graph_product(kerf_context *context, kerf_graph *graph, kerf_product product,
                               kerf_error *error) {
  multiplication *own = NULL;
  if (product.rows < 1 || product.columns < 1)
    return KERF_OK;
  KERF_TRY(check_product(&product, error));
  if (!kerf_adapter_performs && !context->blas)
    KERF_TRY(kerf_vendor_blas_open(&context->pool, context->device, &context->blas, error));
  KERF_TAKE(&context->pool, own, 1, error);
  own->blas = context->blas;
  own->gemm = (kerf_gemm){.a = product.right.memory,
                          .b = product.left.memory,
                          .c = product.out.memory,
                          .m = (int)product.columns,
                          .n = (int)product.rows,
                          .k = (int)product.depth,
                          .b_stride = (int)product.stride,
                          .alpha = product.factor,
                          .beta = product.adds,
                          .scalar = product.left.scalar,
                          .tf32 = product.tf32};
  task made = {.kind = TASK_PRODUCT, .label = "product", .multiply = multiply, .product = own};
  kerf_task_touch(&made, product.out, true);
  kerf_task_touch(&made, product.left, false);
  kerf_task_touch(&made, product.right, false);
  return kerf_task_append(context, graph, &made, error);
}
