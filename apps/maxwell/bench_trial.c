#include "apps/maxwell/bench_trial.h"
#include "apps/maxwell/reference.h"

#include <math.h>
#include <string.h>

enum { U_SEED = 1, BASE_SEED, FLUX_SEED, POINT_LIMIT = 4 * KERF_FACE_NODE_LIMIT };
static const double STEP = 0.375;

/* One cell's results in Cartesian components, at its nodes or at its face nodes. */
typedef double cell_values[POINT_LIMIT][6];

typedef struct maxwell_trial_rule {
  const char *kernel;
  bool lossy, undamped;
  void (*expect)(const maxwell_trial *trial, kerf_index cell, cell_values values);
} rule;

static void read_u(const void *trial, kerf_index cell, double (*values)[6]) {
  maxwell_space_noise(&((const maxwell_trial *)trial)->space, U_SEED, cell, values);
}

/* The reference takes derivatives in mesh units. */
static void rescale(const maxwell_trial *trial, cell_values values) {
  for (int node = 0; node < trial->space.layout->nodes; node++)
    for (int c = 0; c < 6; c++)
      values[node][c] *= trial->space.length;
}

/* The four components that the slot `fluxes` holds at a face node, as two Cartesian vectors. */
static void flux_to_cartesian(const maxwell_geometry *g, int face, const double flux[4],
                              double vectors[6]) {
  const int *corners = kerf_face_corners[face];
  for (int x = 0; x < 3; x++) {
    const double origin = corners[0] ? g->edges[corners[0] - 1][x] : 0;
    const double a = g->edges[corners[1] - 1][x] - origin, b = g->edges[corners[2] - 1][x] - origin;
    vectors[x] = (flux[0] * a + flux[1] * b) / g->areas[face];
    vectors[3 + x] = (flux[2] * a + flux[3] * b) / g->areas[face];
  }
}

/* A cell has at least as many nodes as a face, so each face takes its own cell's worth of noise. */
static void flux_noise(const maxwell_trial *trial, kerf_index cell, cell_values fluxes) {
  const int count = trial->space.problem.element->face_node_count;
  for (int face = 0; face < 4; face++) {
    cell_values noise;
    maxwell_space_noise(&trial->space, FLUX_SEED + face, cell, noise);
    memcpy(fluxes + face * count, noise, count * sizeof *noise);
  }
}

static void fluxes_to_cartesian(const maxwell_trial *trial, kerf_index cell, cell_values fluxes) {
  const maxwell_geometry geometry = maxwell_space_geometry(&trial->space, cell);
  const int count = trial->space.problem.element->face_node_count;
  for (int i = 0; i < 4 * count; i++) {
    const double flux[4] = {fluxes[i][0], fluxes[i][1], fluxes[i][2], fluxes[i][3]};
    flux_to_cartesian(&geometry, i / count, flux, fluxes[i]);
  }
}

static void expect_curl(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values u;
  read_u(trial, cell, u);
  maxwell_reference_curl(&trial->space.problem, cell, u, values);
  rescale(trial, values);
}

static void expect_flux(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values fluxes;
  maxwell_reference_flux(&trial->space.problem, cell, read_u, trial, fluxes);
  for (int i = 0; i < 4 * trial->space.problem.element->face_node_count; i++)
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
  rescale(trial, values);
}

/* A half step of leapfrog damps its base, not its u, so there the two must be the same. */
static void expect_stage(const maxwell_trial *trial, kerf_index cell, cell_values values) {
  cell_values base;
  maxwell_space_noise(&trial->space, trial->space.parts == 1 ? BASE_SEED : U_SEED, cell, base);
  maxwell_reference_rate(&trial->space.problem, cell, read_u, trial, values);
  rescale(trial, values);
  for (int node = 0; node < trial->space.layout->nodes; node++)
    for (int c = 0; c < 6; c++)
      values[node][c] = base[node][c] + STEP * values[node][c];
}

static const rule rules[] = {
    {"curl", false, false, expect_curl},           {"flux", false, false, expect_flux},
    {"lift", false, false, expect_lift},           {"maxwell", false, false, expect_stage},
    {"maxwell_lossy", true, false, expect_stage},  {"leapfrog", true, true, expect_stage},
    {"leapfrog_damped", true, false, expect_stage}};

static kerf_status find_rule(const char *kernel, const rule **found, kerf_error *error) {
  for (*found = rules; *found < rules + KERF_COUNT(rules); ++*found)
    if (strcmp((*found)->kernel, kernel) == 0)
      return KERF_OK;
  return KERF_FAIL(error, "there is no reference for the kernel %s", kernel);
}

/* Three media share the cells in thirds, and the outer faces take turns among the walls. One in 64
 * of the inner faces is a PEC sheet. */
static kerf_status pose(kerf_pool *pool, const rule *with, maxwell_problem *problem,
                        kerf_error *error) {
  const kerf_mesh *mesh = problem->mesh;
  maxwell_medium *media = NULL;
  int32_t *materials = NULL;
  KERF_TAKE(pool, media, 3, error);
  KERF_TAKE(pool, materials, mesh->cell_count, error);
  KERF_TAKE(pool, problem->walls, mesh->cell_count, error);
  for (int i = 0; i < 3; i++)
    media[i] = (maxwell_medium){1 + 1.75 * i, i == 1 ? 2.5 : 1, with->lossy ? 1.5 * i : 0};
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    const kerf_index cell = side / 4, across = mesh->across[cell][side % 4];
    materials[cell] = (int32_t)(3 * (int64_t)cell / mesh->cell_count);
    if (across == KERF_NO_SIDE)
      problem->walls[cell][side % 4] = MAXWELL_PEC + cell % (with->undamped ? 2 : 3);
    else if ((side ^ across) % 64 == 37)
      problem->walls[cell][side % 4] = MAXWELL_PEC;
  }
  problem->media = media;
  problem->materials = materials;
  problem->centered = with->undamped;
  return KERF_OK;
}

static void write_noise(const maxwell_trial *trial, uint64_t seed, const kerf_array *mirror,
                        kerf_index cell) {
  cell_values values;
  if (seed != FLUX_SEED) {
    maxwell_space_noise(&trial->space, seed, cell, values);
    maxwell_space_write(&trial->space, mirror, cell, values);
    return;
  }
  flux_noise(trial, cell, values);
  for (int i = 0; i < mirror->layout->nodes; i++)
    for (int c = 0; c < 4; c++)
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
  row[MAXWELL_E].decay *= step;
}

static kerf_status record(maxwell_trial *trial, kerf_error *error) {
  const maxwell_space *space = &trial->space;
  maxwell_table table;
  KERF_TRY(
      maxwell_space_table(space, space->parts == 2 ? decay_explicitly : NULL, STEP, &table, error));
  if (!trial->fluxes.memory) {
    const kerf_array base = space->parts == 1 ? trial->base : trial->u;
    const maxwell_stage stage = {trial->u, base, trial->out, trial->step, &table};
    return maxwell_space_record_all(space, &trial->graph, &stage, error);
  }
  const kerf_binding bindings[] = {{"u", trial->u},           {"out", trial->out},
                                   {"fluxes", trial->fluxes}, {"coefficients", table.parts[0]},
                                   {"metric", space->metric}, {"kinds", space->cell_kinds},
                                   {"links", space->links},   {0}};
  return kerf_graph_add(space->context, &trial->graph, space->kernel->name, bindings,
                        space->problem.mesh->cell_count, error);
}

kerf_status maxwell_trial_create(kerf_context *context, const char *kernel, const kerf_mesh *mesh,
                                 const kerf_element *element, maxwell_trial *trial,
                                 kerf_error *error) {
  *trial = (maxwell_trial){0};
  maxwell_problem problem = {.mesh = mesh, .element = element};
  maxwell_space *space = &trial->space;
  KERF_TRY(find_rule(kernel, &trial->rule, error));
  KERF_TRY(pose(&context->pool, trial->rule, &problem, error));
  KERF_TRY(maxwell_space_create(context, &problem, kernel, space, error));
  KERF_TRY(kerf_array_of(context->device, space->real, &STEP, 1, &trial->step, error));
  KERF_TRY(maxwell_space_vector(space, &trial->u, error));
  KERF_TRY(maxwell_space_vector(space, &trial->base, error));
  KERF_TRY(maxwell_space_vector(space, &trial->out, error));
  if (kerf_kernel_slot(space->kernel, "u"))
    KERF_TRY(upload_noise(trial, U_SEED, trial->u, error));
  if (kerf_kernel_slot(space->kernel, "base"))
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
    return;
  }
  for (int i = 0; i < mirror->layout->nodes; i++)
    for (int c = 0; c < 4; c++)
      values[i][c] = kerf_array_get(mirror, kerf_layout_offset(mirror->layout, cell, i, c));
  fluxes_to_cartesian(trial, cell, values);
}

static double deviation_of(const maxwell_trial *trial, const kerf_array *mirror) {
  enum { ENDS = 160, SPREAD = 400 };
  const kerf_index cells = trial->space.problem.mesh->cell_count, stride = cells / SPREAD | 1;
  double worst = 0, largest = 0;
  for (kerf_index cell = 0; cell < cells; cell++) {
    if (cell >= ENDS && cell < cells - ENDS && cell % stride != 0)
      continue;
    cell_values expected = {{0}}, found = {{0}};
    trial->rule->expect(trial, cell, expected);
    read_result(trial, mirror, cell, found);
    for (int i = 0; i < mirror->layout->nodes; i++)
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
