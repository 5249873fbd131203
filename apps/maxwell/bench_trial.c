#include "apps/maxwell/bench_trial.h"
#include "apps/maxwell/metrics.h"
#include "apps/maxwell/reference.h"

#include <math.h>
#include <string.h>

enum { U_SEED = 1, BASE_SEED, FLUX_SEED, POINT_LIMIT = KERF_NODE_LIMIT };
static const double STEP = 0.375;

/* One cell's results in Cartesian components, at its nodes or at its face nodes. */
typedef double cell_values[POINT_LIMIT][6];

typedef struct maxwell_trial_rule {
  const char *kernel;
  bool lossy, undamped, anisotropic;
  void (*expect)(const maxwell_trial *trial, kerf_index cell, cell_values values);
} rule;

static const kerf_element *element_of(const maxwell_trial *trial, kerf_index cell) {
  return maxwell_element_of(&trial->space.problem, cell);
}

static int face_points(const maxwell_trial *trial, kerf_index cell) {
  return kerf_shapes[element_of(trial, cell)->shape].face_count *
         element_of(trial, cell)->face_node_count;
}

static void to_cartesian(const maxwell_trial *trial, kerf_index cell, double (*values)[6]) {
  const maxwell_space *space = &trial->space;
  maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  for (int node = 0; node < element_of(trial, cell)->node_count; node++) {
    if (maxwell_space_is_curved(space, cell))
      geometry = maxwell_geometry_at(space->problem.mesh, cell,
                                     element_of(trial, cell)->nodes[node], space->length);
    maxwell_to_cartesian(&geometry, values[node]);
  }
}

/* It is of one size in every Cartesian direction, however thin the cell. */
static void covariant_noise(const maxwell_trial *trial, uint64_t seed, kerf_index cell,
                            double (*values)[6]) {
  const maxwell_space *space = &trial->space;
  const maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  maxwell_space_noise(space, seed, cell, values);
  for (int node = 0; node < element_of(trial, cell)->node_count; node++)
    maxwell_to_covariant(&geometry, values[node]);
}

static void read_u(const void *trial, kerf_index cell, double (*values)[6]) {
  covariant_noise(trial, U_SEED, cell, values);
  to_cartesian(trial, cell, values);
}

/* The reference takes derivatives in mesh units. */
static void rescale(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  for (int node = 0; node < element_of(trial, cell)->node_count; node++)
    for (int c = 0; c < 6; c++)
      values[node][c] *= trial->space.length;
}

/* A cell has at least as many nodes as a face, so each face takes its own cell's worth of noise. */
static void flux_noise(const maxwell_trial *trial, kerf_index cell, cell_values fluxes) {
  const kerf_element *element = element_of(trial, cell);
  memset(fluxes, 0, face_points(trial, cell) * sizeof *fluxes);
  for (int face = 0; face < kerf_shapes[element->shape].face_count; face++) {
    cell_values noise;
    maxwell_space_noise(&trial->space, FLUX_SEED + face, cell, noise);
    memcpy(fluxes + face * element->face_node_count, noise,
           element->face_sizes[face] * sizeof *noise);
  }
}

/* The slot `fluxes` has two components at a face node for each field, and in 2D one: the curl of
 * the field in the plane is along z, which is the second edge. */
static void fluxes_to_cartesian(const maxwell_trial *trial, kerf_index cell, cell_values fluxes) {
  const maxwell_space *space = &trial->space;
  const kerf_element *element = element_of(trial, cell);
  const maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  for (int i = 0; i < face_points(trial, cell); i++) {
    const maxwell_facet facet =
        maxwell_facet_of(&geometry, maxwell_frame(element->shape, i / element->face_node_count));
    const double *f = fluxes[i], flux[4] = {space->flat ? 0 : f[0], f[1], f[space->flat ? 0 : 2],
                                            space->flat ? 0 : f[3]};
    for (int c = 0; c < 6; c++)
      fluxes[i][c] =
          (flux[c / 3 * 2] * facet.edges[0][c % 3] + flux[c / 3 * 2 + 1] * facet.edges[1][c % 3]) /
          facet.area;
  }
}

/* In 2D a vector keeps the curl of each field in the place of the other. */
static void store_curls(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  rescale(trial, cell, values);
  for (int node = 0; trial->space.flat && node < element_of(trial, cell)->node_count; node++) {
    const double *v = values[node], swapped[6] = {v[3], v[4], v[5], v[0], v[1], v[2]};
    memcpy(values[node], swapped, sizeof swapped);
  }
}

static void expect_curl(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values u;
  read_u(trial, cell, u);
  maxwell_reference_curl(&trial->space.problem, cell, u, values);
  store_curls(trial, cell, values);
}

static void expect_flux(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values fluxes = {{0}};
  maxwell_reference_flux(&trial->space.problem, cell, read_u, trial, fluxes);
  for (int i = 0; i < face_points(trial, cell); i++)
    for (int x = 0; x < 3; x++) {
      values[i][x] = -fluxes[i][3 + x];
      values[i][3 + x] = fluxes[i][x];
    }
}

static void expect_lift(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values fluxes;
  flux_noise(trial, cell, fluxes);
  fluxes_to_cartesian(trial, cell, fluxes);
  maxwell_reference_lift(&trial->space.problem, cell, fluxes, values);
  store_curls(trial, cell, values);
}

static bool is_leapfrog(const maxwell_trial *trial) {
  return strncmp(trial->rule->kernel, "leapfrog", 8) == 0;
}

/* A half step of leapfrog damps its base, not its u, so there the two must be the same. */
static void expect_stage(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values base;
  covariant_noise(trial, is_leapfrog(trial) ? U_SEED : BASE_SEED, cell, base);
  to_cartesian(trial, cell, base);
  maxwell_reference_rate(&trial->space.problem, cell, read_u, trial, values);
  rescale(trial, cell, values);
  for (int node = 0; node < element_of(trial, cell)->node_count; node++)
    for (int c = 0; c < 6; c++)
      values[node][c] = base[node][c] + STEP * values[node][c];
}

static const rule rules[] = {
    {"curl", .expect = expect_curl},
    {"flux", .expect = expect_flux},
    {"lift", .expect = expect_lift},
    {"maxwell", .expect = expect_stage},
    {"maxwell_lossy", .lossy = true, .expect = expect_stage},
    {"maxwell_anisotropic", .lossy = true, .anisotropic = true, .expect = expect_stage},
    {"leapfrog", .lossy = true, .undamped = true, .expect = expect_stage},
    {"leapfrog_damped", .lossy = true, .expect = expect_stage},
    {"leapfrog_anisotropic", .anisotropic = true, .expect = expect_stage}};

static kerf_status find_rule(const char *kernel, const rule **found, kerf_error *error) {
  const char *suffix = strstr(kernel, "_curved");
  const size_t length = suffix ? (size_t)(suffix - kernel) : strlen(kernel);
  for (*found = rules; *found < rules + KERF_COUNT(rules); ++*found)
    if (strlen((*found)->kernel) == length && strncmp((*found)->kernel, kernel, length) == 0)
      return KERF_OK;
  return KERF_FAIL(error, "there is no reference for the kernel %s", kernel);
}

/* For 2D, and then for 3D. */
static const maxwell_anisotropy TENSORS[2] = {
    {{{1.5, 0.3}, {0.3, 0.8}, {0, 0, 1.1}},
     {{0.7, -0.2}, {-0.2, 1.2}, {0, 0, 1.4}},
     {{2, -0.5}, {-0.5, 0.4}, {0, 0, 0.6}}},
    {{{1.5, 0.3, -0.1}, {0.3, 0.8, 0.2}, {-0.1, 0.2, 1.1}},
     {{0.7, -0.2, 0.3}, {-0.2, 1.2, 0.1}, {0.3, 0.1, 1.4}},
     {{2, -0.5, 0.2}, {-0.5, 0.4, 0}, {0.2, 0, 0.6}}}};

/* Three media share the cells in thirds, and the outer faces take turns among the walls. One in 64
 * of the inner faces is a PEC sheet. */
static kerf_status pose(kerf_pool *pool, const rule *with, maxwell_problem *problem,
                        kerf_error *error) {
  const kerf_mesh *mesh = problem->mesh;
  maxwell_medium *media = NULL;
  static const double resistance = 0.3;
  int32_t *materials = NULL, *conditions = NULL;
  uint8_t *walls = NULL;
  KERF_TAKE(pool, media, 3, error);
  KERF_TAKE(pool, materials, mesh->cell_count, error);
  KERF_TAKE(pool, walls, kerf_mesh_side_count(mesh), error);
  KERF_TAKE(pool, conditions, kerf_mesh_side_count(mesh), error);
  for (int i = 0; i < 3; i++)
    media[i] = (maxwell_medium){
        1 + 1.75 * i, i == 1 ? 2.5 : 1, with->lossy ? 1.5 * i : 0,
        .tensors = with->anisotropic && i > 0 ? &TENSORS[kerf_mesh_dimension(mesh) - 2] : NULL};
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const kerf_index cell = kerf_mesh_side_cell(mesh, side), across = kerf_mesh_across(mesh, side);
    materials[cell] = (int32_t)(3 * (int64_t)cell / mesh->cell_count);
    if (across == KERF_NO_SIDE)
      walls[side] = MAXWELL_PEC + cell % (with->undamped ? 2 : 4);
    else if (across >= 0 && (side ^ across) % 64 == 37)
      walls[side] = MAXWELL_PEC;
  }
  problem->media = media;
  problem->materials = materials;
  problem->walls = walls;
  problem->conditions = conditions;
  problem->resistances = &resistance;
  problem->centered = with->undamped;
  problem->in_plane = with->anisotropic && !with->lossy ? MAXWELL_H : MAXWELL_E;
  return KERF_OK;
}

static void write_noise(const maxwell_trial *trial, uint64_t seed, const kerf_array *mirror,
                        kerf_index cell) {
  cell_values values;
  if (seed != FLUX_SEED) {
    covariant_noise(trial, seed, cell, values);
    maxwell_space_write(&trial->space, mirror, cell, values);
    return;
  }
  flux_noise(trial, cell, values);
  for (int i = 0; i < mirror->layout->nodes; i++)
    for (int c = 0; c < mirror->layout->components; c++)
      kerf_array_set(mirror, kerf_layout_offset(mirror->layout, cell, i, c), values[i][c]);
}

static kerf_status upload_noise(const maxwell_trial *trial, uint64_t seed, kerf_array array,
                                kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_array mirror;
  KERF_TRY(kerf_array_mirror(&scratch, array, &mirror, error));
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < trial->space.problem.mesh->cell_count; cell++)
    write_noise(trial, seed, &mirror, cell);
  const kerf_status status = kerf_array_upload(trial->space.context->device, array, mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

static void decay_explicitly(maxwell_update row[2], double step) {
  (void)step;
  row[MAXWELL_E].decay *= STEP;
}

static kerf_status record(maxwell_trial *trial, kerf_error *error) {
  const maxwell_space *space = &trial->space;
  maxwell_table table;
  KERF_TRY(
      maxwell_space_table(space, is_leapfrog(trial) ? decay_explicitly : NULL, 0, &table, error));
  const maxwell_stage stage = {trial->u,   is_leapfrog(trial) ? trial->u : trial->base,
                               trial->out, trial->step,
                               &table,     .fluxes = trial->fluxes};
  return maxwell_space_record_all(space, &trial->graph, &stage, error);
}

kerf_status maxwell_trial_create(kerf_context *context, const char *kernel, const kerf_mesh *mesh,
                                 const maxwell_elements *elements, maxwell_trial *trial,
                                 kerf_error *error) {
  *trial = (maxwell_trial){0};
  maxwell_problem problem = {.mesh = mesh, .elements = *elements};
  maxwell_space *space = &trial->space;
  KERF_TRY(find_rule(kernel, &trial->rule, error));
  KERF_TRY(pose(&context->pool, trial->rule, &problem, error));
  KERF_TRY(maxwell_space_create(context, &problem, trial->rule->kernel, space, error));
  KERF_TRY(kerf_array_of(context->device, space->real, &STEP, 1, &trial->step, error));
  KERF_TRY(maxwell_space_vector(space, &trial->u, error));
  KERF_TRY(maxwell_space_vector(space, &trial->base, error));
  KERF_TRY(maxwell_space_vector(space, &trial->out, error));
  if (kerf_kernel_slot(space->kernel, "u"))
    KERF_TRY(upload_noise(trial, U_SEED, trial->u, error));
  if (trial->rule->expect == expect_stage)
    KERF_TRY(upload_noise(trial, BASE_SEED, trial->base, error));
  const kerf_slot *fluxes = kerf_kernel_slot(space->kernel, "fluxes");
  if (fluxes)
    KERF_TRY(kerf_array_for_slot(context->device, fluxes, mesh->cell_count, &trial->fluxes, error));
  if (fluxes && fluxes->access == KERF_READ)
    KERF_TRY(upload_noise(trial, FLUX_SEED, trial->fluxes, error));
  return record(trial, error);
}

static void read_result(const maxwell_trial *trial, const kerf_array *mirror, kerf_index cell,
                        cell_values values) {
  if (trial->rule->expect != expect_flux) {
    maxwell_space_read(&trial->space, mirror, cell, values);
    to_cartesian(trial, cell, values);
    return;
  }
  for (int i = 0; i < mirror->layout->nodes; i++)
    for (int c = 0; c < mirror->layout->components; c++)
      values[i][c] = kerf_array_get(mirror, kerf_layout_offset(mirror->layout, cell, i, c));
  fluxes_to_cartesian(trial, cell, values);
}

/* The reference knows nothing of those. */
static bool has_evened_wall(const maxwell_trial *trial, kerf_index cell) {
  double metrics[KERF_FACE_NODE_LIMIT][3];
  for (int face = 0; face < kerf_shapes[element_of(trial, cell)->shape].face_count; face++)
    if (maxwell_face_metrics(&trial->space,
                             kerf_mesh_face_stride(trial->space.problem.mesh) * cell + face,
                             metrics) < 1)
      return true;
  return false;
}

static double deviation_of(const maxwell_trial *trial, const kerf_array *mirror) {
  enum { ENDS = 160, SPREAD = 400 };
  const kerf_index cells = trial->space.problem.mesh->cell_count, stride = cells / SPREAD | 1;
  double worst = 0, largest = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(max : worst, largest)
  for (kerf_index cell = 0; cell < cells; cell++) {
    if ((cell >= ENDS && cell < cells - ENDS && cell % stride != 0) || has_evened_wall(trial, cell))
      continue;
    cell_values expected = {{0}}, found = {{0}};
    trial->rule->expect(trial, cell, expected);
    read_result(trial, mirror, cell, found);
    const int count = trial->rule->expect == expect_flux ? face_points(trial, cell)
                                                         : element_of(trial, cell)->node_count;
    for (int i = 0; i < count; i++)
      for (int c = 0; c < 6; c++) {
        const double miss = fabs(found[i][c] - expected[i][c]);
        worst = isnan(miss) ? INFINITY : fmax(worst, miss);
        largest = fmax(largest, fabs(expected[i][c]));
      }
  }
  return worst / largest;
}

kerf_status maxwell_trial_check(const maxwell_trial *trial, double *deviation, kerf_error *error) {
  const kerf_context *context = trial->space.context;
  const kerf_array result = trial->rule->expect == expect_flux ? trial->fluxes : trial->out;
  kerf_pool scratch = {0};
  kerf_array mirror;
  KERF_TRY(kerf_graph_run(context, &trial->graph, error));
  KERF_TRY(kerf_array_mirror(&scratch, result, &mirror, error));
  const kerf_status status = kerf_array_download(context->device, mirror, result, error);
  if (status == KERF_OK)
    *deviation = deviation_of(trial, &mirror);
  kerf_pool_release(&scratch);
  return status;
}
