/* Filling the ghosts within a level: those of bridges by a copy, and those of seams by messages. */
#include "apps/maxwell/ghosts.h"

/* The level beyond item i of the bridges or the seams. An outer face has its cell's own. */
static int level_beyond(const maxwell_space *space, const kerf_seams *all, kerf_index i) {
  const maxwell_levels *levels = &space->problem.levels;
  const kerf_index side = all->items[i].side, across = kerf_mesh_across(space->problem.mesh, side);
  if (across == KERF_SEAM)
    return levels->beyond_seam ? levels->beyond_seam[i] : 0;
  return maxwell_level_of(levels,
                          kerf_mesh_side_cell(space->problem.mesh, across < 0 ? side : across));
}

static kerf_status select_sides(const maxwell_space *space, const kerf_seams *all, int level,
                                int beyond, kerf_pool *pool, kerf_seams *chosen,
                                kerf_error *error) {
  *chosen = (kerf_seams){0};
  KERF_TAKE(pool, chosen->items, all->count, error);
  for (kerf_index i = 0; i < all->count; i++) {
    const kerf_index cell = kerf_mesh_side_cell(space->problem.mesh, all->items[i].side);
    if (maxwell_level_of(&space->problem.levels, cell) == level &&
        level_beyond(space, all, i) == beyond)
      chosen->items[chosen->count++] = all->items[i];
  }
  return KERF_OK;
}

kerf_status maxwell_sides_between(const maxwell_space *space, int level, int beyond,
                                  kerf_pool *pool, maxwell_sides *sides, kerf_error *error) {
  KERF_TRY(select_sides(space, &space->bridges.sides, level, beyond, pool, &sides->bridges, error));
  return select_sides(space, &space->seams.sides, level, beyond, pool, &sides->seams, error);
}

static int64_t count_values(const maxwell_space *space, const kerf_seams *sides) {
  int64_t count = 0;
  for (kerf_index i = 0; i < sides->count; i++)
    count += maxwell_trace_width(space, sides->items[i].side);
  return count;
}

static kerf_status upload(const maxwell_space *space, const double *offsets, int64_t count,
                          kerf_pool *scratch, kerf_array *array, kerf_error *error) {
  const kerf_status status =
      count ? kerf_array_of(space->context->device, KERF_I64, offsets, count, array, error)
            : KERF_OK;
  kerf_pool_release(scratch);
  return status;
}

kerf_status maxwell_list_ghosts(const maxwell_space *space, const kerf_seams *sides, int64_t start,
                                kerf_array *ghosts, kerf_error *error) {
  kerf_pool scratch = {0};
  double *offsets = NULL;
  int64_t at = 0;
  KERF_TAKE(&scratch, offsets, count_values(space, sides), error);
  for (kerf_index i = 0; i < sides->count; at += maxwell_trace_width(space, sides->items[i++].side))
    maxwell_ghost_offsets(space, sides->items[i].side, start, offsets + at);
  return upload(space, offsets, at, &scratch, ghosts, error);
}

static kerf_status list_signed(const maxwell_space *space, const kerf_seams *bridges,
                               const kerf_seams *seams, int sign, kerf_array *array,
                               kerf_error *error) {
  kerf_pool scratch = {0};
  double *offsets = NULL;
  int64_t at = 0;
  KERF_TAKE(&scratch, offsets, count_values(space, bridges) + count_values(space, seams), error);
  for (kerf_index i = 0; i < bridges->count + seams->count; i++) {
    const kerf_index side =
        i < bridges->count ? bridges->items[i].side : seams->items[i - bridges->count].side;
    const kerf_index across = kerf_mesh_across(space->problem.mesh, side);
    /* Beyond an outer face the field is zero: any entry less itself. */
    maxwell_trace_offsets(space, across < 0 ? side : across,
                          across < 0 && across != KERF_SEAM ? 1 : sign, offsets + at);
    at += maxwell_trace_width(space, side);
  }
  return upload(space, offsets, at, &scratch, array, error);
}

kerf_status maxwell_list_traces(const maxwell_space *space, const kerf_seams *bridges,
                                const kerf_seams *seams, kerf_array *plus, kerf_array *minus,
                                kerf_error *error) {
  KERF_TRY(list_signed(space, bridges, seams, 1, plus, error));
  return list_signed(space, bridges, seams, -1, minus, error);
}

typedef struct {
  const maxwell_space *space;
  maxwell_sides sides;
} level_sides;

static int seam_width(const void *context, kerf_index seam) {
  const level_sides *own = context;
  return maxwell_trace_width(own->space, own->sides.seams.items[seam].side);
}

static void seam_offsets(const void *context, kerf_index seam, double *plus, double *minus,
                         double *ghost) {
  const level_sides *own = context;
  const kerf_index side = own->sides.seams.items[seam].side;
  maxwell_trace_offsets(own->space, side, 1, plus);
  maxwell_trace_offsets(own->space, side, -1, minus);
  maxwell_ghost_offsets(own->space, side, own->space->first_seam, ghost);
}

static kerf_status connect_level(maxwell_space *space, int level, kerf_transport transport,
                                 kerf_pool *scratch, kerf_error *error) {
  level_sides own = {.space = space};
  KERF_TRY(maxwell_sides_between(space, level, level, scratch, &own.sides, error));
  const kerf_halo_shape shape = {&own.sides.seams,
                                 MAXWELL_GHOST_LIMIT,
                                 transport.scalar,
                                 transport.exchange,
                                 transport.staging,
                                 seam_offsets,
                                 &own,
                                 seam_width};
  KERF_TRY(kerf_halo_create(space->context, &shape, &space->halos[level], error));
  kerf_halo *copy = &space->copies[level];
  if (own.sides.bridges.count == 0)
    return KERF_OK;
  KERF_TRY(maxwell_list_ghosts(space, &own.sides.bridges, 0, &copy->ghosts, error));
  KERF_TRY(maxwell_list_traces(space, &own.sides.bridges, &(kerf_seams){0}, &copy->plus,
                               &copy->minus, error));
  return kerf_array_create(space->context->device, space->real, copy->ghosts.count, &copy->buffer,
                           error);
}

kerf_status maxwell_space_connect(maxwell_space *space, kerf_exchange exchange,
                                  kerf_staging staging, kerf_error *error) {
  const kerf_transport transport = {space->real, exchange, staging};
  kerf_pool scratch = {0};
  kerf_status status = maxwell_junctions_create(space, transport, &scratch, error);
  for (int level = 0; status == KERF_OK && level <= maxwell_finest(space); level++)
    status = connect_level(space, level, transport, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status maxwell_space_send(const maxwell_space *space, kerf_graph *graph, int level,
                               kerf_array part, kerf_error *error) {
  const kerf_halo *copy = &space->copies[level];
  const kerf_binding bindings[] = {{"u", part},
                                   {"plus", copy->plus},
                                   {"minus", copy->minus},
                                   {"out", copy->buffer},
                                   {"values", copy->buffer},
                                   {"offsets", copy->ghosts},
                                   {0}};
  if (copy->buffer.count > 0) {
    KERF_TRY(kerf_graph_add(space->context, graph, "pack", bindings, copy->buffer.count, error));
    KERF_TRY(kerf_graph_add(space->context, graph, "unpack", bindings, copy->buffer.count, error));
  }
  return kerf_halo_begin(space->context, graph, &space->halos[level], part, error);
}

kerf_status maxwell_space_receive(const maxwell_space *space, kerf_graph *graph, int level,
                                  kerf_array part, kerf_error *error) {
  const kerf_array ghosts =
      kerf_array_part(part, space->first_seam, part.count - space->first_seam);
  return kerf_halo_finish(space->context, graph, &space->halos[level], ghosts, error);
}

kerf_status maxwell_space_exchange(const maxwell_space *space, kerf_graph *graph, kerf_array vector,
                                   int field, kerf_error *error) {
  const kerf_array part = maxwell_space_part(space, vector, field);
  KERF_TRY(maxwell_space_send(space, graph, 0, part, error));
  return maxwell_space_receive(space, graph, 0, part, error);
}
