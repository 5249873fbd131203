/* A model in the solver's units. */
#include "apps/maxwell/solver.h"

#include <math.h>

/* In the time of a DoF's stage: what a kernel takes however few its cells. */
static const double LAUNCH_ON_CPU = 2e3, LAUNCH_ON_GPU = 1e6;

static kerf_status scale_medium(double unit, kerf_pool *pool, const maxwell_material *material,
                                maxwell_medium *medium, kerf_error *error) {
  const double sigma = material->conductivity * MAXWELL_IMPEDANCE * unit;
  const double seconds = unit / MAXWELL_LIGHT_SPEED;
  maxwell_pole *poles = NULL;
  KERF_TAKE(pool, poles, material->pole_count, error);
  for (int i = 0; i < material->pole_count; i++) {
    const maxwell_pole *pole = &material->poles[i];
    poles[i] =
        (maxwell_pole){pole->first_order, pole->strength * pow(seconds, pole->first_order ? 1 : 2),
                       pole->damping * seconds, pole->resonance * seconds};
  }
  *medium =
      (maxwell_medium){material->eps_r, material->mu_r, sigma, NULL, material->pole_count, poles};
  if (!material->anisotropic)
    return KERF_OK;
  maxwell_anisotropy *tensors = NULL;
  KERF_TAKE(pool, tensors, 1, error);
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      tensors->eps[i][j] = material->eps[i][j] / material->eps_r;
      tensors->mu[i][j] = material->mu[i][j] / material->mu_r;
      tensors->sigma[i][j] =
          sigma > 0 ? material->sigma[i][j] / material->conductivity : tensors->eps[i][j];
    }
  medium->tensors = tensors;
  return KERF_OK;
}

/* A case that gives the step, or their number, keeps their meaning unless it asks for levels. */
const char *maxwell_why_global(const maxwell_case *spec) {
  if (spec->time.stepping == MAXWELL_GLOBAL)
    return "time.stepping is \"global\"";
  if (!maxwell_can_step_locally(spec))
    return "local stepping needs rk4 and the upwind flux";
  return spec->time.stepping == MAXWELL_AUTOMATIC && (spec->time.step > 0 || spec->time.steps > 0)
             ? "the case gives time.step or time.steps, and time.stepping is not \"local\""
             : NULL;
}

static maxwell_stepping_terms terms_of(const maxwell_model *model, bool on_gpu) {
  const maxwell_case *spec = model->spec;
  double band[2];
  const double highest = maxwell_case_band(spec, band) ? band[1] : 0;
  return (maxwell_stepping_terms){
      spec->time.stepping == MAXWELL_LOCAL, maxwell_why_global(spec) != NULL,
      on_gpu ? LAUNCH_ON_GPU : LAUNCH_ON_CPU,
      .highest = 2 * M_PI * highest * model->mesh->unit / MAXWELL_LIGHT_SPEED};
}

/* The sides that a plane wave enters by, those of sheets, and those of matched guides. */
static kerf_status mark_lit(const maxwell_model *model, kerf_pool *pool, const bool **lit,
                            kerf_error *error) {
  bool *marks = NULL;
  *lit = model->incidence.enters;
  if (model->spec->port_count == 0)
    return KERF_OK;
  KERF_TAKE(pool, marks, kerf_mesh_side_count(model->mesh), error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++) {
    const int port = maxwell_port_at(model, side);
    marks[side] = (*lit && (*lit)[side]) || model->sheets[side] ||
                  (port >= 0 && model->ports[port].match.count > 0);
  }
  *lit = marks;
  return KERF_OK;
}

kerf_status maxwell_problem_create(const maxwell_model *model, const maxwell_elements *elements,
                                   const maxwell_ladder *ladder, bool on_gpu, kerf_pool *pool,
                                   maxwell_problem *problem, kerf_error *error) {
  const maxwell_case *spec = model->spec;
  maxwell_medium *media = NULL;
  double *resistances = NULL;
  KERF_TAKE(pool, media, spec->material_count, error);
  KERF_TAKE(pool, resistances, spec->boundary_count, error);
  for (int i = 0; i < spec->material_count; i++)
    KERF_TRY(scale_medium(model->mesh->unit, pool, &spec->materials[i], &media[i], error));
  for (int i = 0; i < spec->boundary_count; i++)
    resistances[i] = spec->boundaries[i].resistance / MAXWELL_IMPEDANCE;
  for (int i = 0; i < spec->port_count; i++)
    resistances[spec->boundary_count - spec->port_count + i] =
        model->ports[i].surface / MAXWELL_IMPEDANCE;
  *problem = (maxwell_problem){model->mesh,
                               *elements,
                               media,
                               model->materials,
                               model->walls,
                               spec->centered,
                               model->seams,
                               model->conditions,
                               resistances,
                               spec->ez ? MAXWELL_H : MAXWELL_E,
                               model->in_layer,
                               model->layer,
                               {maxwell_most_pairs(spec, false), maxwell_most_pairs(spec, true)},
                               .implicit = spec->leapfrog,
                               .sheets = model->sheets};
  KERF_TRY(mark_lit(model, pool, &problem->lit, error));
  maxwell_stepping_terms terms = terms_of(model, on_gpu);
  terms.ladder = ladder;
  return maxwell_levels_assign(problem, terms, pool, error);
}

int maxwell_memories_of(const maxwell_problem *problem, kerf_index cell) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  const bool in_layer = maxwell_is_in_layer(problem, cell);
  return in_layer * MAXWELL_LAYER +
         (in_layer && maxwell_layer_is_edge(&problem->layer, problem->mesh, cell)) * MAXWELL_EDGE +
         (medium->pole_count > 0 || (in_layer && medium->sigma > 0)) * MAXWELL_POLES;
}

/* The layer acts on the whole displacement, so there conduction is a pole that never relaxes. */
int maxwell_list_poles(const maxwell_problem *problem, double length, kerf_index cell,
                       maxwell_pole poles[MAXWELL_CELL_POLE_LIMIT]) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  int count = medium->pole_count;
  for (int i = 0; i < count; i++)
    poles[i] = medium->poles[i];
  if (medium->sigma > 0 && maxwell_is_in_layer(problem, cell))
    poles[count++] = (maxwell_pole){.first_order = true, .strength = medium->sigma};
  for (maxwell_pole *pole = poles; pole < poles + count; pole++) {
    pole->strength *= pow(length, pole->first_order ? 1 : 2) / medium->eps;
    pole->damping *= length;
    pole->resonance *= length;
  }
  return count;
}
