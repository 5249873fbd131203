/* The `solver` key of a Poisson case. */
#include "apps/poisson/case.h"

#include <string.h>

enum { ITERATION_LIMIT = 10000000, SMOOTHING_LIMIT = 16 };

kerf_status poisson_word_read(case_value *table, const char *key, const char *known,
                              const char *fallback, const char **word, kerf_error *error) {
  int index = 0;
  KERF_TRY(case_choice(table, key, known, "", fallback, &index, error));
  return case_text(table, key, NULL, word, error);
}

static bool is_low(const poisson_method *method) {
  return strcmp(method->precision, "tf32") == 0 || strcmp(method->precision, "f16") == 0;
}

/* That of prehandling is 0, as it depends on the mesh. */
static double usual_tolerance(const poisson_case *spec) {
  return spec->solver.type == POISSON_PREHANDLED ? 0
         : strcmp(spec->precision, "f32") == 0   ? 1e-5
                                                 : 1e-8;
}

static kerf_status read_limits(case_value *table, poisson_case *spec, kerf_error *error) {
  static const int usual_iterations[] = {200, 20000, 200, 1000};
  poisson_method *method = &spec->solver;
  int64_t iterations = 0, smoothing = 0;
  const case_value *given = case_find(table, "tolerance");
  if (given && (given->type != CASE_NUMBER || !(given->number > 0 && given->number < 1)))
    return CASE_REFUSE(given, NULL, error,
                       "is %s, but must lie between 0 and 1: the factor by which the residual is "
                       "to fall, such as 1e-8",
                       case_describe(given).text);
  if (given || usual_tolerance(spec) > 0)
    KERF_TRY(case_number(table, "tolerance", CASE_POSITIVE, usual_tolerance(spec),
                         &method->tolerance, error));
  KERF_TRY(case_integer(table, "max_iterations", 1, ITERATION_LIMIT, usual_iterations[method->type],
                        &iterations, error));
  if (case_find(table, "smoothing"))
    KERF_TRY(
        case_integer(table, "smoothing", 1, SMOOTHING_LIMIT, CASE_REQUIRED, &smoothing, error));
  if (case_find(table, "memory_gb"))
    KERF_TRY(
        case_number(table, "memory_gb", CASE_POSITIVE, CASE_REQUIRED, &method->memory_gb, error));
  method->max_iterations = (int)iterations;
  method->smoothing = (int)smoothing;
  return KERF_OK;
}

static kerf_status read_whole(case_value *table, poisson_case *spec, kerf_error *error) {
  poisson_method *method = &spec->solver;
  int splitting = 0, functions = 0;
  KERF_TRY(case_choice(table, "preconditioner", "jacobi gauss_seidel symmetric_gauss_seidel", "",
                       "jacobi", &splitting, error));
  KERF_TRY(case_choice(table, "basis", "auto hierarchical generating nodal", "", "auto", &functions,
                       error));
  method->splitting = (kerf_splitting)splitting;
  method->functions = functions - 1;
  if (method->remedy != KERF_REMEDY_NONE && (is_low(method) || method->remedy != KERF_REMEDY_AUTO))
    return CASE_REFUSE(
        table, case_find(table, "remedy") ? "remedy" : "precision", error,
        "the whole system has no dense products, so 11 bits only lose accuracy there "
        "and have no remedy; use \"f64\" or \"f32\", or to study the loss, remedy = "
        "\"none\"");
  return KERF_OK;
}

static kerf_status read_prehandling(case_value *table, poisson_case *spec, kerf_error *error) {
  case_value *root = case_root(spec->file);
  poisson_method *method = &spec->solver;
  int variant = 0, remedy = KERF_REMEDY_AUTO;
  KERF_TRY(case_choice(table, "variant", "schur direct whole", "",
                       spec->has_velocity ? "whole" : "schur", &variant, error));
  method->variant = (poisson_variant)variant;
  if (method->variant != POISSON_WHOLE || case_find(table, "remedy"))
    KERF_TRY(case_choice(table, "remedy", "auto split refine none", "", "auto", &remedy, error));
  method->remedy = (kerf_remedy)remedy;
  if (spec->order != 1)
    return CASE_REFUSE(root, "order", error,
                       "is %d, and prehandling is for 1; use that, or multigrid", spec->order);
  if (spec->mesh.refine < 1)
    return CASE_REFUSE(case_find(root, "mesh"), "refine", error,
                       "is 0, and prehandling works on the levels of a refined mesh; give a coarse "
                       "mesh, and refine it about 6 times in 2D or 4 in 3D");
  if (strcmp(spec->precision, "f64") != 0)
    return CASE_REFUSE(root, "precision", error,
                       "prehandling takes its loads in fp64; leave this out, and choose "
                       "solver.precision");
  return method->variant == POISSON_WHOLE ? read_whole(table, spec, error) : KERF_OK;
}

static kerf_status read_krylov(case_value *table, poisson_case *spec, kerf_error *error) {
  poisson_method *method = &spec->solver;
  const bool lopsided = spec->has_velocity || method->splitting == KERF_GAUSS_SEIDEL;
  int krylov = 0;
  KERF_TRY(case_choice(table, "krylov", "cg gmres", "", lopsided ? "gmres" : "cg", &krylov, error));
  method->gmres = krylov == 1;
  if (lopsided && !method->gmres)
    return CASE_REFUSE(table, "krylov", error, "is \"cg\", but %s is not symmetric; use \"gmres\"",
                       spec->has_velocity ? "a problem with a velocity" : "Gauss-Seidel");
  return KERF_OK;
}

/* What the cells' shared inverses cannot hold, or NULL. */
static const case_value *find_obstacle(const poisson_case *spec, const char **noun) {
  const case_value *table = case_find(case_root(spec->file), "solver");
  *noun = spec->has_velocity ? "a velocity" : "GMRES";
  if (spec->has_velocity || spec->solver.gmres)
    return case_find(table, spec->has_velocity ? "variant" : "krylov");
  for (const poisson_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++) {
    *noun = own->coefficient.text ? "a coefficient that is a function" : "a mass";
    if (own->coefficient.text || own->mass.text || own->mass.number != 0)
      return own->coefficient.text ? own->coefficient.value : own->mass.value;
  }
  *noun = "a Robin condition";
  for (int i = 0; i < spec->boundary_count; i++)
    if (spec->boundaries[i].type == POISSON_ROBIN)
      return spec->boundaries[i].alpha.value;
  return NULL;
}

kerf_status poisson_method_read(poisson_case *spec, kerf_error *error) {
  poisson_method *method = &spec->solver;
  case_value *table = NULL;
  const char *noun = NULL;
  int type = 0;
  KERF_TRY(case_table(case_root(spec->file), "solver", NULL, &table, error));
  KERF_TRY(case_keys(table,
                     "type tolerance max_iterations krylov precision smoothing geometry scatter "
                     "memory_gb variant remedy basis preconditioner",
                     "", error));
  KERF_TRY(case_choice(table, "type", "multigrid jacobi direct prehandled", "", "multigrid", &type,
                       error));
  method->type = (poisson_solver_type)type;
  KERF_TRY(poisson_word_read(table, "precision", "auto f32 f64 tf32 f16", "auto",
                             &method->precision, error));
  if (method->type == POISSON_PREHANDLED)
    KERF_TRY(read_prehandling(table, spec, error));
  if (method->type == POISSON_MULTIGRID && is_low(method))
    return CASE_REFUSE(table, "precision", error,
                       "is \"%s\", which is for type = \"prehandled\"; use \"f32\" or \"f64\"",
                       method->precision);
  KERF_TRY(read_krylov(table, spec, error));
  const case_value *obstacle = poisson_is_condensed(method) ? find_obstacle(spec, &noun) : NULL;
  if (obstacle)
    return CASE_REFUSE(obstacle, NULL, error,
                       "the prehandled Schur complement cannot have %s; use solver.variant = "
                       "\"whole\", or multigrid",
                       noun);
  KERF_TRY(read_limits(table, spec, error));
  KERF_TRY(poisson_word_read(table, "geometry", "auto cartesian affine nodes stored", "auto",
                             &method->geometry, error));
  return poisson_word_read(table, "scatter", "auto atomic colored", "auto", &method->scatter,
                           error);
}
