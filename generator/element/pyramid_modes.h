/* The orthonormal basis of the pyramid's space, which pyramid.c explains. With a = x / (1 - z) and
 * b = y / (1 - z), a mode is P_i(a) P_j(b) (1 - z)^m Q_k(z), where i and j are at most the order,
 * m = max(i, j, 1) - 1, and m + k is at most the order. */
#ifndef KERF_ELEMENT_PYRAMID_MODES_H
#define KERF_ELEMENT_PYRAMID_MODES_H

int kerf_pyramid_mode_count(int order);

void kerf_pyramid_modes(int order, long double a, long double b, long double z,
                        long double *values);

/* The same at (x, y, z). At the apex they are the limits along the line from the base's centre. */
void kerf_pyramid_modes_at(int order, const double point[3], long double *values);

/* slopes[i * stride + j]: the integral of mode i times the derivative of mode j along an axis. */
void kerf_pyramid_slopes(int order, int axis, int stride, long double *slopes);

#endif
