/* Symmetric 3 x 3 tensors. Results may not overlap arguments. */
#ifndef MAXWELL_TENSOR_H
#define MAXWELL_TENSOR_H

#include <stdbool.h>

/* The eigenvalues, rising. Those of a diagonal tensor are exact. */
void maxwell_tensor_eigenvalues(const double tensor[3][3], double values[3]);

/* Adds factor * outer^(1/2) inner outer^(1/2) to sum. `outer` is positive definite. */
void maxwell_tensor_add_between(const double outer[3][3], const double inner[3][3], double factor,
                                double sum[3][3]);

/* Whether it is exactly a multiple of the identity. */
bool maxwell_tensor_is_scalar(const double tensor[3][3]);

#endif
