/* The kernel ABI: all that generated code and the runtime know of each other. */
#ifndef KERF_KERNEL_H
#define KERF_KERNEL_H

#include <stdint.h>

typedef enum { KERF_F64, KERF_F32, KERF_I32, KERF_I64, KERF_F16 } kerf_scalar;
typedef enum { KERF_READ = 1, KERF_WRITE = 2, KERF_UPDATE = KERF_READ | KERF_WRITE } kerf_access;

/* Where the values of each element lie. Elements come in tiles of `width`; a buffer holds whole
 * tiles, and every scalar that belongs to no element, node and component is zero. */
typedef struct {
  int32_t nodes, components;
  int32_t width, tile_size, lane_stride;
  const int32_t *node_offsets;      /* [nodes] */
  const int32_t *component_offsets; /* [components] */
} kerf_layout;

/* Counted in scalars from the start of the buffer. */
static inline int64_t kerf_layout_offset(const kerf_layout *layout, int64_t element, int node,
                                         int component) {
  return element / layout->width * layout->tile_size +
         element % layout->width * layout->lane_stride + layout->node_offsets[node] +
         layout->component_offsets[component];
}

/* The scalars that a buffer needs for so many elements. */
static inline int64_t kerf_layout_size(const kerf_layout *layout, int64_t elements) {
  return (elements + layout->width - 1) / layout->width * layout->tile_size;
}

typedef struct {
  const char *name;
  kerf_scalar scalar;
  kerf_access access;
  const kerf_layout *layout; /* NULL for a plain array */
} kerf_slot;

enum { KERF_SLOT_LIMIT = 20, KERF_FIELD_LIMIT = 4 };

typedef struct {
  const char *name, *schedule;
  int32_t slot_count;
  const kerf_slot *slots;
  int32_t width; /* a range begins at a multiple of this, and is rounded up to one */
  int32_t threads, shared_bytes;                         /* of a block; 0 on a CPU */
  double useful_flops, executed_flops, compulsory_bytes; /* for each item of the range */

  /* Queues the items [begin, end) on stream, with one device address a slot. Returns 0 or the
   * vendor's error code. */
  int (*launch)(void *const *slots, int64_t begin, int64_t end, void *stream);

  /* Of an operator on continuous elements, whose range ends exactly; 0 for any other kernel. */
  int32_t components, parameter_count;
  int32_t colored;       /* no two chunks of `width` cells in one launch may share a node */
  int32_t stores_inside; /* it overwrites the nodes inside a cell, and adds to the others */
  int32_t order;
  int32_t linear; /* it is its own derivative */

  const char *element; /* the shape of its cells, if they are discontinuous; or else NULL */
  int32_t is_complex;  /* an operator's two components are a real part and an imaginary one */
  int32_t field_count; /* 0 unless an operator's components are those of several fields */
  int32_t field_components[KERF_FIELD_LIMIT], field_orders[KERF_FIELD_LIMIT];
} kerf_kernel;

/* The kernels generated for this program, ending in NULL, and the target that they are for. */
extern const kerf_kernel *const kerf_kernels[];
extern const char kerf_kernels_target[];

#endif
