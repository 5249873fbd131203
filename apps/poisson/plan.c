#include "apps/poisson/plan.h"

#include "generator/element/element.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* Beyond these ratios rounding spoils a cycle in single precision: of two coefficients, and of the
 * mesh's size to its shortest edge. */
static const double CONTRAST_LIMIT = 1e4, GRADING_LIMIT = 1e5;

static bool is_present(const case_field *field) {
  return field->text || field->number != 0;
}

static void survey_case(const poisson_case *spec, poisson_plan *plan) {
  for (const poisson_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++) {
    plan->varies |= own->coefficient.text || own->mass.text;
    plan->has_mass |= is_present(&own->mass);
  }
  for (const poisson_boundary *own = spec->boundaries;
       own < spec->boundaries + spec->boundary_count; own++) {
    plan->has_robin |= own->type == POISSON_ROBIN;
    plan->has_flux |= own->type != POISSON_DIRICHLET;
    plan->has_dirichlet |= own->type == POISSON_DIRICHLET;
    plan->fixed_values_vary |= own->type == POISSON_DIRICHLET && own->value.varies;
  }
  for (int d = 0; d < spec->velocity_count; d++)
    plan->varies |= spec->velocity[d].text != NULL;
}

/* A coefficient that is a function costs less to store than to compute again, as does a curved map.
 */
static kerf_status choose_geometry(const poisson_model *model, poisson_plan *plan,
                                   kerf_error *error) {
  static const char *const names[] = {"nodes", "nodes", "affine", "cartesian"};
  static const char *const cells[] = {"curved", "not all parallelepipeds or parallelograms",
                                      "not all boxes along the axes"};
  const kerf_mesh *mesh = model->meshes[0].mesh;
  const kerf_geometry found = kerf_mesh_geometry(mesh);
  const char *wanted = model->spec->solver.geometry;
  plan->own_geometry = names[found];
  plan->geometry = strcmp(wanted, "auto") != 0            ? wanted
                   : plan->varies || found == KERF_CURVED ? "stored"
                                                          : plan->own_geometry;
  for (kerf_geometry kind = KERF_AFFINE; kind <= KERF_CARTESIAN; kind++)
    if (found < kind && strcmp(wanted, names[kind]) == 0)
      return CASE_REFUSE(case_find(case_root(model->spec->file), "solver"), "geometry", error,
                         "is \"%s\", but the cells of %s are %s; use \"%s\" or \"auto\"", wanted,
                         mesh->name, cells[found], names[found]);
  return KERF_OK;
}

static double contrast_of(const poisson_case *spec) {
  double least = INFINITY, most = 0;
  for (const poisson_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++)
    if (!own->coefficient.text) {
      least = fmin(least, own->coefficient.number);
      most = fmax(most, own->coefficient.number);
    }
  return most / least;
}

/* Of a mesh from a file, once it is refined. */
static double grading_of(const poisson_model *model) {
  const kerf_mesh *mesh = model->meshes[0].mesh;
  double low[3], high[3], shortest = INFINITY;
  kerf_whole_bounds(mesh, low, high);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const kerf_index *corners = kerf_mesh_corners(mesh, cell);
    for (int i = 1; i < kerf_shapes[mesh->shape].corner_count; i++)
      for (int j = 0; j < i; j++)
        shortest = fmin(shortest, vector_distance_squared(mesh->vertices[corners[i]],
                                                          mesh->vertices[corners[j]]));
  }
  return ldexp(sqrt(kerf_comm_max(vector_distance_squared(low, high) / shortest)),
               model->spec->refine);
}

kerf_status poisson_plan_make(const poisson_model *model, poisson_plan *plan, kerf_error *error) {
  const poisson_case *spec = model->spec;
  const bool single = strcmp(spec->precision, "f32") == 0;
  *plan = (poisson_plan){.single_cycle = single || strcmp(spec->solver.precision, "f32") == 0};
  survey_case(spec, plan);
  if (single && strcmp(spec->solver.precision, "f64") == 0)
    return CASE_REFUSE(case_find(case_root(spec->file), "solver"), "precision", error,
                       "is \"f64\", above the case's own; use \"f32\", or precision = \"f64\"");
  if (!single && strcmp(spec->solver.precision, "auto") == 0)
    plan->single_cycle = plan->has_dirichlet && contrast_of(spec) <= CONTRAST_LIMIT &&
                         (!spec->mesh.import.file || grading_of(model) <= GRADING_LIMIT);
  return choose_geometry(model, plan, error);
}

int poisson_smoothing(const poisson_model *model, int order) {
  const int given = model->spec->solver.smoothing;
  return given ? given : problem_smoothing(model->meshes[0].mesh->shape, order);
}
