/* Chooses the levels. A cell's depth is the notches by which it is less stiff than the stiffest. */
#include "apps/maxwell/stiffness.h"

#include <math.h>

enum { DEEPEST = MAXWELL_LEVEL_LIMIT * MAXWELL_NOTCHES - 1 };

/* Local stepping is chosen if it is predicted to gain this much. */
static const double WORTHWHILE = 1.3;

/* A side on a junction of two levels costs so many DoFs' stages for each node of its face: to take
 * its trace, and to fill its ghost. */
static const double TRACE_COST = 3, GHOST_COST = 6;

/* The longest step turns the highest frequency by about 0.3 radians at most. */
static const double STIFFNESS_FLOOR = 8;

typedef struct {
  const maxwell_problem *problem;
  uint8_t *depths, *nearest; /* [cell]: its own, and the least of its neighbours' */
  int64_t *beyond;           /* [seam] */
  /* Over all ranks. `crossings` has the face nodes between the cells of a depth and deeper ones
   * that are of another level, by the slack. */
  struct {
    double cells[DEEPEST + 1], dofs[DEEPEST + 1], crossings[MAXWELL_NOTCHES][DEEPEST + 1];
  } census;
} survey;

/* The cell beyond a side whose field the flux reads, or -1 if it is none on this rank. */
static kerf_index neighbour_of(const maxwell_problem *problem, kerf_index side) {
  const kerf_index across = kerf_mesh_across(problem->mesh, side);
  return across >= 0 && (!problem->walls[side] || (problem->lit && problem->lit[side]))
             ? kerf_mesh_side_cell(problem->mesh, across)
             : -1;
}

/* Sizes in a ratio of exactly two must not fall short of an octave by rounding. */
static int depth_of(double stiffness, double stiffest) {
  return (int)fmax(0, fmin(DEEPEST, MAXWELL_NOTCHES * log2(stiffest / stiffness) + 1e-3));
}

static kerf_status measure(survey *all, double highest, kerf_pool *scratch, int64_t *octaves,
                           kerf_error *error) {
  const kerf_index count = all->problem->mesh->cell_count;
  double *stiffnesses = NULL, stiffest = 0, counts[MAXWELL_LEVEL_LIMIT] = {0};
  KERF_TAKE(scratch, stiffnesses, count, error);
#pragma omp parallel for schedule(static) reduction(max : stiffest)
  for (kerf_index cell = 0; cell < count; cell++) {
    stiffnesses[cell] = maxwell_stiffness(all->problem, cell);
    stiffest = fmax(stiffest, stiffnesses[cell]);
  }
  stiffest = kerf_comm_max(stiffest);
  for (kerf_index cell = 0; cell < count; cell++) {
    counts[depth_of(stiffnesses[cell], stiffest) / MAXWELL_NOTCHES]++;
    all->depths[cell] = depth_of(fmax(stiffnesses[cell], STIFFNESS_FLOOR * highest), stiffest);
  }
  kerf_comm_sums(counts, MAXWELL_LEVEL_LIMIT);
  for (int i = 0; i < MAXWELL_LEVEL_LIMIT; i++)
    octaves[i] = (int64_t)counts[i];
  return KERF_OK;
}

static kerf_status look_across_seams(survey *all, kerf_error *error) {
  const kerf_seams *seams = &all->problem->seams;
  for (kerf_index i = 0; i < seams->count; i++)
    all->beyond[i] = all->depths[kerf_mesh_side_cell(all->problem->mesh, seams->items[i].side)];
  return kerf_seams_swap(seams, all->beyond, error);
}

static void lower(uint8_t *depth, int64_t bound) {
  *depth = bound < *depth ? (uint8_t)bound : *depth;
}

/* Leaves no cell deeper than a neighbour was, plus `rise`. */
static kerf_status smooth(survey *all, int rise, kerf_error *error) {
  const kerf_mesh *mesh = all->problem->mesh;
  const kerf_seams *seams = &all->problem->seams;
  const int stride = kerf_mesh_face_stride(mesh);
  KERF_TRY(look_across_seams(all, error));
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    all->nearest[cell] = DEEPEST;
    for (kerf_index side = stride * cell; side < stride * (cell + 1); side++)
      if (neighbour_of(all->problem, side) >= 0)
        lower(&all->nearest[cell], all->depths[neighbour_of(all->problem, side)]);
  }
  for (kerf_index i = 0; i < seams->count; i++)
    lower(&all->nearest[seams->items[i].side / stride], all->beyond[i]);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    lower(&all->depths[cell], all->nearest[cell] + rise);
  return KERF_OK;
}

/* A cell beside one that needs a shorter step takes that step too, without which a level is stable
 * only to about 0.8 of its own limit. Beyond those, levels fall by one a cell. */
static kerf_status grade(survey *all, kerf_error *error) {
  int deepest = 0;
  for (kerf_index cell = 0; cell < all->problem->mesh->cell_count; cell++)
    deepest = all->depths[cell] > deepest ? all->depths[cell] : deepest;
  deepest = (int)kerf_comm_max(deepest);
  for (int reached = 0; reached < deepest; reached += MAXWELL_NOTCHES)
    KERF_TRY(smooth(all, reached ? MAXWELL_NOTCHES : 0, error));
  return look_across_seams(all, error);
}

static void count_crossing(survey *all, kerf_index side, int64_t beyond) {
  const kerf_index cell = kerf_mesh_side_cell(all->problem->mesh, side);
  const int depth = all->depths[cell];
  for (int slack = 0; depth < beyond && slack < MAXWELL_NOTCHES; slack++)
    if ((depth + slack) / MAXWELL_NOTCHES < (beyond + slack) / MAXWELL_NOTCHES)
      all->census.crossings[slack][depth] +=
          maxwell_element_of(all->problem, cell)
              ->face_sizes[kerf_mesh_side_face(all->problem->mesh, side)];
}

static void take_census(survey *all) {
  const maxwell_problem *problem = all->problem;
  const int components = kerf_mesh_dimension(problem->mesh) == 2 ? 3 : 6;
  for (kerf_index cell = 0; cell < problem->mesh->cell_count; cell++) {
    all->census.cells[all->depths[cell]]++;
    all->census.dofs[all->depths[cell]] +=
        components * maxwell_element_of(problem, cell)->node_count;
  }
  for (kerf_index side = 0; side < kerf_mesh_side_count(problem->mesh); side++)
    if (neighbour_of(problem, side) >= 0)
      count_crossing(all, side, all->depths[neighbour_of(problem, side)]);
  for (kerf_index i = 0; i < problem->seams.count; i++)
    count_crossing(all, problem->seams.items[i].side, all->beyond[i]);
  kerf_comm_sums(all->census.cells, DEEPEST + 1);
  kerf_comm_sums(all->census.dofs, DEEPEST + 1);
  kerf_comm_sums(*all->census.crossings, MAXWELL_NOTCHES * (DEEPEST + 1));
}

static int level_at(maxwell_ladder ladder, int64_t depth) {
  const int level = ladder.finest - (int)(depth + ladder.slack) / MAXWELL_NOTCHES;
  return level > 0 ? level : 0;
}

/* For the time of the stiffest cell's step, in stages of a DoF. Infinite if level 0 has no cell. */
static double cost_of(const survey *all, maxwell_ladder ladder, double launch) {
  double cost = 0, coarsest = 0;
  for (int depth = 0; depth <= DEEPEST; depth++) {
    const int level = level_at(ladder, depth);
    const double nodes = level > 0 ? all->census.crossings[ladder.slack][depth] : 0;
    cost += ldexp(all->census.dofs[depth] + nodes * (TRACE_COST + 1.5 * GHOST_COST), level);
    coarsest += level == 0 ? all->census.cells[depth] : 0;
  }
  /* The small kernels of a level's junctions take as long as one more launch. */
  cost += ladder.finest ? 2 * launch * (ldexp(2, ladder.finest) - 1) : launch;
  cost /= ladder.finest ? MAXWELL_LOCAL_REACH : 1;
  return coarsest > 0 ? cost * exp2((double)ladder.slack / MAXWELL_NOTCHES - ladder.finest)
                      : INFINITY;
}

static maxwell_ladder choose(const survey *all, maxwell_stepping_terms terms) {
  maxwell_ladder best = {0}, tried;
  const double launch = terms.forced ? 0 : terms.launch;
  double least = terms.forced ? INFINITY : cost_of(all, best, launch) / WORTHWHILE;
  for (tried.finest = 1; !terms.barred && tried.finest < MAXWELL_LEVEL_LIMIT; tried.finest++)
    for (tried.slack = 0; tried.slack < MAXWELL_NOTCHES; tried.slack++) {
      const double cost = cost_of(all, tried, launch);
      if (cost < 0.99 * least) { /* a further level must earn its keep */
        least = cost;
        best = tried;
      }
    }
  return best;
}

static kerf_status keep(const survey *all, kerf_pool *pool, maxwell_levels *levels,
                        kerf_error *error) {
  const maxwell_problem *problem = all->problem;
  double dofs = 0, steps = 0;
  for (int depth = 0; depth <= DEEPEST; depth++) {
    levels->cells[level_at(levels->ladder, depth)] += (int64_t)all->census.cells[depth];
    dofs += all->census.dofs[depth];
    steps += ldexp(all->census.dofs[depth], level_at(levels->ladder, depth));
  }
  levels->steps = steps / dofs;
  if (levels->ladder.finest == 0)
    return KERF_OK;
  KERF_TAKE(pool, levels->of_cell, problem->mesh->cell_count, error);
  KERF_TAKE(pool, levels->beyond_seam, problem->seams.count, error);
  for (kerf_index cell = 0; cell < problem->mesh->cell_count; cell++)
    levels->of_cell[cell] = level_at(levels->ladder, all->depths[cell]);
  for (kerf_index i = 0; i < problem->seams.count; i++)
    levels->beyond_seam[i] = level_at(levels->ladder, all->beyond[i]);
  return KERF_OK;
}

static kerf_status assign(maxwell_problem *problem, maxwell_stepping_terms terms, kerf_pool *pool,
                          kerf_pool *scratch, kerf_error *error) {
  maxwell_levels *levels = &problem->levels;
  survey all = {.problem = problem};
  KERF_TAKE(scratch, all.depths, problem->mesh->cell_count, error);
  KERF_TAKE(scratch, all.nearest, problem->mesh->cell_count, error);
  KERF_TAKE(scratch, all.beyond, problem->seams.count, error);
  KERF_TRY(measure(&all, terms.highest, scratch, levels->octaves, error));
  KERF_TRY(grade(&all, error));
  take_census(&all);
  levels->ladder = terms.ladder ? *terms.ladder : choose(&all, terms);
  levels->gain = cost_of(&all, (maxwell_ladder){0}, terms.launch) /
                 cost_of(&all, levels->ladder, terms.launch);
  return keep(&all, pool, levels, error);
}

kerf_status maxwell_levels_assign(maxwell_problem *problem, maxwell_stepping_terms terms,
                                  kerf_pool *pool, kerf_error *error) {
  kerf_pool scratch = {0};
  problem->levels = (maxwell_levels){0};
  const kerf_status status = assign(problem, terms, pool, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
