#include "apps/maxwell/stiffness.h"

#include "apps/maxwell/geometry.h"

#include <math.h>

/* The surface of a cell with this geometry throughout, over its volume times the dimension. */
static double inverse_inradius(kerf_shape shape, const maxwell_geometry *geometry) {
  static const double volumes[KERF_SHAPE_COUNT] = {
      [KERF_TET] = 1.0 / 6, [KERF_HEX] = 1,     [KERF_TRI] = 0.5,
      [KERF_QUAD] = 1,      [KERF_PRISM] = 0.5, [KERF_PYRAMID] = 1.0 / 3};
  double surface = 0;
  for (int face = 0; face < kerf_shapes[shape].face_count; face++)
    surface += maxwell_facet_of(geometry, maxwell_frame(shape, face)).area *
               (kerf_face_shape(shape, face) == KERF_TRI ? 0.5 : 1);
  return surface / (kerf_shapes[shape].dimension * volumes[shape] * geometry->determinant);
}

/* A curved cell is judged near its worst corner. */
static double thinness_of(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  maxwell_geometry geometry = maxwell_geometry_amid(mesh, cell, KERF_WHOLE_CELL, 1);
  double thinness = inverse_inradius(shape, &geometry), point[3];
  const int corners = kerf_mesh_is_affine(mesh, cell) ? 0 : kerf_shapes[shape].corner_count;
  for (int i = 0, corner[3]; i < corners; i++) {
    kerf_shape_centre(shape, KERF_WHOLE_CELL, point);
    kerf_lattice_point(shape, 1, i, corner);
    for (int d = 0; d < 3; d++)
      point[d] += 0.85 * (corner[d] - point[d]);
    geometry = maxwell_geometry_at(mesh, cell, point, 1);
    thinness = fmax(thinness, inverse_inradius(shape, &geometry));
  }
  return thinness;
}

/* All poles pull on E together. */
double maxwell_pole_rate(const maxwell_problem *problem, kerf_index cell) {
  maxwell_pole poles[MAXWELL_CELL_POLE_LIMIT];
  const int count = maxwell_list_poles(problem, 1, cell, poles);
  double strengths[2] = {0}, resonance = 0, damping = 0;
  for (const maxwell_pole *pole = poles; pole < poles + count; pole++) {
    strengths[pole->first_order] += pole->strength;
    resonance = fmax(resonance, pole->resonance);
    damping = fmax(damping, pole->damping);
  }
  return fmax(sqrt(resonance * resonance + strengths[0]), damping + strengths[1]);
}

static double memory_rate(const maxwell_problem *problem, kerf_index cell) {
  double centre[3], rates[4] = {0};
  if (maxwell_is_in_layer(problem, cell)) {
    maxwell_cell_centre(problem->mesh, cell, centre);
    maxwell_layer_rates(&problem->layer, centre, rates);
  }
  return maxwell_pole_rate(problem, cell) + fmax(fmax(rates[0], rates[1]), rates[2]);
}

/* In the layer, conduction is one of the poles. */
static double decay_of(const maxwell_problem *problem, kerf_index cell) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  return problem->implicit || maxwell_is_in_layer(problem, cell) ? 0 : medium->sigma / medium->eps;
}

double maxwell_stiffness(const maxwell_problem *problem, kerf_index cell) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  const int order = maxwell_element_of(problem, cell)->order;
  const double waves = 0.35 * (order + 1) * (order + 3) * thinness_of(problem->mesh, cell) /
                       sqrt(medium->eps * medium->mu);
  return waves + decay_of(problem, cell) + memory_rate(problem, cell);
}

typedef struct {
  double stiffness;
  kerf_index cell;
} ranked_cell;

static kerf_status rank_cells(const maxwell_problem *problem, kerf_pool *pool, ranked_cell **cells,
                              kerf_error *error) {
  KERF_TAKE(pool, *cells, problem->mesh->cell_count, error);
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < problem->mesh->cell_count; cell++)
    (*cells)[cell] = (ranked_cell){maxwell_stiffness(problem, cell), cell};
  return KERF_OK;
}

static void swap_cells(ranked_cell *a, ranked_cell *b) {
  const ranked_cell kept = *a;
  *a = *b;
  *b = kept;
}

static kerf_contender contender_of(const kerf_mesh *mesh, ranked_cell ranked) {
  return (kerf_contender){ranked.stiffness, mesh->cell_ids[ranked.cell]};
}

/* Moves the stiffest of the cells to the front. */
static void promote_stiffest(const kerf_mesh *mesh, ranked_cell *cells, kerf_index count) {
  for (kerf_index i = 1; i < count; i++)
    if (kerf_contender_beats(contender_of(mesh, cells[i]), contender_of(mesh, cells[0])))
      swap_cells(&cells[0], &cells[i]);
}

typedef struct {
  double stiffness, centre[3];
  long long tag;
  bool conducts, remembers;
} worst_cell;

static worst_cell describe_cell(const maxwell_problem *problem, ranked_cell ranked) {
  worst_cell worst = {.stiffness = ranked.stiffness,
                      .tag = problem->mesh->cell_tags[ranked.cell],
                      .conducts = decay_of(problem, ranked.cell) > ranked.stiffness / 2,
                      .remembers = memory_rate(problem, ranked.cell) > ranked.stiffness / 2};
  maxwell_cell_centre(problem->mesh, ranked.cell, worst.centre);
  return worst;
}

kerf_status maxwell_describe_worst_cells(const maxwell_problem *problem, int count, kerf_text *text,
                                         double *ratio, kerf_error *error) {
  const kerf_mesh *mesh = problem->mesh;
  kerf_pool scratch = {0};
  ranked_cell *cells = NULL;
  KERF_TRY(rank_cells(problem, &scratch, &cells, error));
  double logarithms = 0;
  for (kerf_index i = 0; i < mesh->cell_count; i++)
    logarithms += log(cells[i].stiffness);
  const double total = kerf_comm_sum(mesh->cell_count);
  const double typical = exp(kerf_comm_sum(logarithms) / total);
  for (kerf_index i = 0, taken = 0; i < count && i < total; i++) {
    worst_cell worst = {0};
    kerf_contender own = {0};
    if (taken < mesh->cell_count) {
      promote_stiffest(mesh, cells + taken, mesh->cell_count - taken);
      own = contender_of(mesh, cells[taken]);
      worst = describe_cell(problem, cells[taken]);
    }
    taken += kerf_whole_contest(&own, &worst, sizeof worst);
    kerf_text_print(
        text, "cell %lld at (%g, %g, %g) needs a step %.3g times shorter than a typical cell%s\n",
        worst.tag, worst.centre[0], worst.centre[1], worst.centre[2], worst.stiffness / typical,
        worst.conducts    ? ", for its conductivity"
        : worst.remembers ? ", for its poles or its layer"
                          : "");
    *ratio = i == 0 ? worst.stiffness / typical : *ratio;
  }
  kerf_pool_release(&scratch);
  return KERF_OK;
}
