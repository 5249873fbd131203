/* Calls a generated kernel with nothing else from kerf: the mass operator on a row of sheared
 * cells, whose entries add up to their volume. docs/operators.md says how to build it. */
#include "kerf_bp1_hex_p2_f64.h"

#include <stdio.h>

#define KERNEL(name) kerf_bp1_hex_p2_f64_##name

enum {
  CELLS = 5,
  EDGE = KERNEL(order) + 1,
  ROW = CELLS * KERNEL(order) + 1,
  NODES = ROW * EDGE * EDGE
};

int main(void) {
  /* There is room for a whole tile of cells on any target, and what is spare stays zero. */
  static _Alignas(64) int32_t indices[16 * EDGE * EDGE * EDGE];
  static _Alignas(64) double coordinates[16 * 8 * 3];
  static double u[NODES], out[NODES];
  for (int cell = 0; cell < CELLS; cell++) {
    for (int node = 0; node < EDGE * EDGE * EDGE; node++)
      indices[KERNEL(indices_offset)(cell, node, 0)] =
          node / EDGE * ROW + cell * KERNEL(order) + node % EDGE;
    for (int corner = 0; corner < 8; corner++) {
      const double y = corner >> 1 & 1, z = corner >> 2,
                   point[3] = {cell + (corner & 1) + y / 2, y, 2 * z};
      for (int d = 0; d < 3; d++)
        coordinates[KERNEL(coordinates_offset)(cell, corner, d)] = point[d];
    }
  }
  for (int node = 0; node < NODES; node++)
    u[node] = 1;
  const int code = KERNEL(launch)(u, indices, coordinates, out, 0, CELLS, NULL);
  double volume = 0;
  for (int node = 0; node < NODES; node++)
    volume += out[node];
  printf("volume: %.12g\n", volume);
  return code;
}
