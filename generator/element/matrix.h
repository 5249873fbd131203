/* Small row-major matrices in extended precision, which LAPACK does not offer. */
#ifndef KERF_ELEMENT_MATRIX_H
#define KERF_ELEMENT_MATRIX_H

long double kerf_matrix_dot(int n, const long double *a, const long double *b);

/* product[rows][columns] = a[rows][n] times the transpose of b[columns][n]. */
void kerf_matrix_multiply(int rows, int columns, int n, const long double *a, const long double *b,
                          long double *product);

/* The same in double precision, for n up to KERF_NODE_LIMIT. It is several times as fast. */
void kerf_matrix_multiply_fast(int rows, int columns, int n, const long double *a,
                               const long double *b, long double *product);

/* Fills inverse[n][n] with the transposed inverse of a regular matrix[n][n], where n is at most
 * KERF_NODE_LIMIT. factors[n][n] is scratch. */
void kerf_matrix_invert(int n, const long double *matrix, long double *factors,
                        long double *inverse);

/* Brings the first columns of matrix[rows][width], whose entries are of size 1, to echelon form,
 * and returns their rank. The width is at most KERF_NODE_LIMIT. */
int kerf_matrix_reduce(int rows, int columns, int width, long double *matrix);

/* Rounds to double, and sets to zero the entries that hold nothing but rounding error. */
void kerf_matrix_round(int count, const long double *entries, double *rounded);

#endif
