/* Which bricks of the box a part has. */
#ifndef RUNTIME_MESH_BRICKS_H
#define RUNTIME_MESH_BRICKS_H

#include <kerf/mesh.h>

/* The points with low <= x < high along each axis. */
typedef struct {
  int64_t low[3], high[3];
} kerf_block;

typedef struct {
  int count;
  kerf_block *blocks; /* none is empty, and no two overlap */
  int64_t size;       /* of all together */
} kerf_bricks;

int64_t kerf_block_size(const kerf_block *block);

/* The least block that holds them all. */
kerf_block kerf_bricks_hull(const kerf_bricks *bricks);

/* The work does not grow with the box. pool owns the result. */
kerf_status kerf_bricks_share(const int cells[3], int part, int parts, kerf_pool *pool,
                              kerf_bricks *share, kerf_error *error);

#endif
