/* What a solver will take, before any of it is made. */
#include "runtime/prehandle/prehandling.h"

#include "runtime/base/host.h"
#include "runtime/device/adapter.h"

#include <math.h>

/* A row of a sparse matrix with one entry: its start, column and value. */
enum { SPARSE_ROW_BYTES = 20 };

static int64_t power(int64_t base, int dimension) {
  return base * base * (dimension == 3 ? base : 1);
}

static int64_t count_boundary(int dimension, int depth) {
  int64_t count = 0;
  for (int level = dimension == 3 ? 0 : depth; level <= depth; level++)
    count += power((1 << level) + 1, dimension) - power((1 << level) - 1, dimension);
  return count;
}

/* In 2D the product with Z is a small part of the work, so it keeps all of fp32. */
kerf_dense_shapes kerf_prehandling_shapes(const kerf_prehandled_spec *spec) {
  const int dimension = kerf_mesh_dimension(spec->hierarchy.coarse);
  const int64_t interior = power((1 << spec->hierarchy.refinements) - 1, dimension);
  const int64_t boundary = count_boundary(dimension, spec->hierarchy.refinements);
  const kerf_precision precision = spec->precision;
  const bool split = spec->remedy == KERF_REMEDY_SPLIT;
  const kerf_precision iterated =
      dimension == 2 && precision > KERF_IN_F32 ? KERF_IN_F32 : precision;
  const int64_t loaded = power((1 << spec->hierarchy.refinements) + 1, dimension) - interior;
  return (kerf_dense_shapes){{precision, split, interior, .depth = interior + boundary},
                             {precision, split, loaded, .depth = interior},
                             {iterated, split, loaded, .depth = boundary}};
}

int64_t kerf_prehandling_room(const kerf_dense_shapes *shapes, int64_t width) {
  return (int64_t)fmax((double)kerf_dense_room_bytes(shapes->inward, width),
                       fmax((double)kerf_dense_room_bytes(shapes->outward, width),
                            (double)kerf_dense_room_bytes(shapes->schur, width)));
}

static void estimate(const kerf_prehandled_spec *spec, kerf_prehandled_size *size) {
  const kerf_mesh *mesh = spec->hierarchy.coarse;
  const kerf_macro macro = kerf_macro_of(kerf_mesh_dimension(mesh), spec->hierarchy.refinements);
  const kerf_dense_shapes shapes = kerf_prehandling_shapes(spec);
  const double real = (double)kerf_scalar_size(kerf_precision_scalar(spec->precision));
  const double cells = mesh->cell_count, nodes = cells * (double)macro.nodes;
  const double inside = (double)shapes.outward.depth, around = (double)shapes.schur.depth;
  const double coarse = macro.dimension == 2 ? mesh->vertex_count : 0;
  const double skeleton = cells * around / 2, inverted = spec->direct ? skeleton : 0;
  const bool refines = spec->remedy == KERF_REMEDY_REFINE;
  kerf_dense_spec inverse = shapes.inward;
  inverse.rows = inverse.depth = (int64_t)inverted;
  size->interior = shapes.outward.depth;
  size->boundary = shapes.schur.depth;
  size->matrix_bytes =
      size->groups * (kerf_dense_bytes(shapes.inward) + kerf_dense_bytes(shapes.outward) +
                      kerf_dense_bytes(shapes.schur)) +
      2 * coarse * (sizeof(double) * coarse + real * inverted) + kerf_dense_bytes(inverse) +
      SPARSE_ROW_BYTES * ((refines ? 4 : 2) * nodes + 4 * cells * around);
  size->column_bytes =
      real *
          (cells * ((double)macro.firsts[macro.depth + 1] + 2 * (inside + around)) + 4 * skeleton) +
      (double)kerf_prehandling_room(&shapes, mesh->cell_count) +
      (refines ? 5.05 : 2.05) * sizeof(double) * nodes;
  size->host_bytes = sizeof(double) * fmax((inside + around) * (inside + around) - inside * around,
                                           (coarse + inverted) * (coarse + inverted));
}

kerf_status kerf_prehandling_check_room(const kerf_device *device, const kerf_prehandled_spec *spec,
                                        const kerf_prehandled_size *size, int width,
                                        kerf_error *error) {
  const kerf_mesh *mesh = spec->hierarchy.coarse;
  const double available = (double)kerf_device_available(device), host = kerf_host_room(1);
  const double limit = spec->memory_limit > 0 ? fmin(spec->memory_limit, available) : available;
  const double needed = size->matrix_bytes + width * size->column_bytes;
  const double on_host = size->host_bytes + (kerf_adapter_is_host ? size->matrix_bytes : 0);
  if (needed <= limit && on_host <= host)
    return KERF_OK;
  if (size->matrix_bytes + size->column_bytes <= limit && on_host <= host)
    return KERF_REFUSE(error, "%d right sides at once need %.3g GB, and %.3g GB are free; take %d",
                       width, 1e-9 * needed, 1e-9 * limit,
                       (int)((limit - size->matrix_bytes) / size->column_bytes));
  return KERF_REFUSE(
      error,
      "the %d cells of %s have %d shape%s, each with a dense inverse of order %lld%s. That needs "
      "%.3g GB %s, and %.3g GB are free; use multigrid, or %s",
      mesh->cell_count, mesh->name, size->groups, size->groups == 1 ? "" : "s",
      (long long)size->interior,
      spec->direct ? ", and the direct variant has one of all edges" : "",
      1e-9 * (needed > limit ? size->matrix_bytes + size->column_bytes : on_host),
      needed > limit ? "on the device" : "on the host", 1e-9 * (needed > limit ? limit : host),
      spec->direct       ? "the variant with CG"
      : size->groups > 1 ? "a coarse mesh with fewer shapes, or fewer refinements"
                         : "share the cells otherwise between the coarse mesh and its refinements");
}

kerf_status kerf_prehandled_measure(const kerf_device *device, const kerf_prehandled_spec *spec,
                                    kerf_prehandled_size *size, kerf_error *error) {
  const kerf_mesh *mesh = spec->hierarchy.coarse;
  kerf_pool scratch = {0};
  kerf_grouping grouping;
  KERF_TRY(kerf_hierarchy_check(&spec->hierarchy, error));
  if (mesh->degree > 1)
    return KERF_REFUSE(error,
                       "%s has curved cells, which cannot share a dense inverse; mesh it with "
                       "degree 1, or use multigrid",
                       mesh->name);
  if (spec->direct && kerf_mesh_dimension(mesh) != 2)
    return KERF_REFUSE(error, "the direct variant is for 2D, and %s is 3D; use the one with CG",
                       mesh->name);
  const kerf_status status =
      kerf_grouping_create(&scratch, mesh, spec->coefficients, &grouping, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  size->groups = grouping.count;
  kerf_prehandling_choose(spec, size);
  kerf_prehandled_spec settled = *spec;
  settled.remedy = size->remedy;
  estimate(&settled, size);
  return kerf_prehandling_check_room(device, spec, size, 1, error);
}
