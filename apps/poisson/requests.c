/* Which kernels the Poisson solver is built from, and the text of their physics. */
#include "apps/poisson/plan.h"

#include "apps/problem/listing.h"
#include "apps/problem/problem.h"

#include <stddef.h>
#include <string.h>

PROBLEM_EMBED(poisson_physics, "apps/poisson/physics.lua");

typedef struct {
  const poisson_case *spec;
  const kerf_mesh *mesh;
  poisson_plan plan;
  kerf_pool *pool;
  problem_listing kernels;
  kerf_error *error;
} listing;

/* `types` has a bit for each kind of boundary that the key applies to, and is 0 for materials. */
static void print_functions(const poisson_case *spec, const char *key, unsigned types,
                            size_t offset, kerf_text *text) {
  const int count = types ? spec->boundary_count : spec->material_count;
  const case_field *fields[count + 1], *first = NULL;
  bool same = true;
  for (int i = 0; i < count; i++) {
    const char *item =
        types ? (const char *)&spec->boundaries[i] : (const char *)&spec->materials[i];
    fields[i] = !types || types >> spec->boundaries[i].type & 1
                    ? (const case_field *)(item + offset)
                    : NULL;
    first = first ? first : fields[i];
    same = same && (!fields[i] || (fields[i]->text && strcmp(fields[i]->text, first->text) == 0));
  }
  kerf_text_print(text, "  %s = {\n", key);
  for (int i = 0; i < count; i++)
    if (fields[i] && fields[i]->text && (!same || fields[i] == first))
      kerf_text_print(text, "    { %d, %s },\n", same ? -1 : i, fields[i]->text);
  kerf_text_print(text, "  },\n");
}

/* Multigrid's cycle leaves out the convection, so that its smoothers stay symmetric. */
static kerf_status write_physics(const listing *list, const char *name, int extra_points,
                                 const char **physics) {
  const bool terms = strcmp(name, POISSON_TERMS) == 0;
  const unsigned fluxes = 1 << POISSON_NEUMANN | 1 << POISSON_ROBIN;
  const poisson_case *spec = list->spec;
  kerf_text text = {0};
  kerf_text_print(&text, "local given = {\n  terms = %s, has_mass = %s, extra_points = %d,\n",
                  terms ? "true" : "false", list->plan.has_mass ? "true" : "false", extra_points);
  print_functions(spec, "coefficient", 0, offsetof(poisson_material, coefficient), &text);
  print_functions(spec, "mass", 0, offsetof(poisson_material, mass), &text);
  print_functions(spec, "alpha", fluxes, offsetof(poisson_boundary, alpha), &text);
  kerf_text_print(&text, "  velocity = {\n");
  for (int d = 0; d < spec->velocity_count && strcmp(name, POISSON_OPERATOR) == 0; d++)
    kerf_text_print(&text, spec->velocity[d].text ? "    { { -1, %s } },\n" : "    {},\n",
                    spec->velocity[d].text);
  kerf_text_print(&text, "  },\n");
  if (terms) {
    print_functions(spec, "source", 0, offsetof(poisson_material, source), &text);
    print_functions(spec, "flux", fluxes, offsetof(poisson_boundary, value), &text);
    print_functions(spec, "value", 1 << POISSON_DIRICHLET, offsetof(poisson_boundary, value),
                    &text);
    kerf_text_print(&text,
                    spec->has_exact && spec->exact.text ? "  exact = { { -1, %s } },\n"
                                                        : "  exact = {},\n",
                    spec->exact.text);
  }
  kerf_text_print(&text, "}\n%s", poisson_physics);
  kerf_status status = kerf_text_check(&text, list->error);
  if (status == KERF_OK &&
      !(*physics = kerf_pool_format(list->pool, list->error, "%s", kerf_text_string(&text))))
    status = KERF_FAILURE;
  kerf_text_release(&text);
  return status;
}

static kerf_status add(listing *list, kerf_request request, const char *knob, const char *other) {
  return problem_request(&list->kernels, request, knob, other, list->error);
}

static kerf_status add_vectors(listing *list, const char *precision, const char *const *names) {
  return problem_request_vectors(&list->kernels, precision, names, list->error);
}

/* `own` has the physics. */
static kerf_status add_operator(listing *list, kerf_request own, const char *geometry, bool faces,
                                bool diagonal) {
  const char *name = own.kernel, *geometry_knob = NULL, *degree = NULL;
  const bool stored = strcmp(geometry, "stored") == 0;
  KERF_FORMAT(list->pool, own.physics_path, list->error, "%s.lua", name);
  KERF_FORMAT(list->pool, geometry_knob, list->error, "geometry=%s", geometry);
  KERF_FORMAT(list->pool, degree, list->error, "degree=%d", list->mesh->degree);
  for (int term = 0; term <= faces; term++) {
    const char *part = term ? "_boundary" : "";
    KERF_FORMAT(list->pool, own.kernel, list->error, "%s%s", name, part);
    KERF_TRY(add(list, own, degree, term ? "" : geometry_knob));
    KERF_FORMAT(list->pool, own.kernel, list->error, "%s%s_factors", name, part);
    if (stored)
      KERF_TRY(add(list, own, degree, ""));
    KERF_FORMAT(list->pool, own.kernel, list->error, "%s%s_diagonal", name, part);
    if (diagonal)
      KERF_TRY(add(list, own, degree, term && !stored ? "geometry=nodes" : geometry_knob));
  }
  return KERF_OK;
}

static const char *const for_state[] = {"axpby", "unpack", "block_sum", "block_largest", NULL};

/* A preconditioner need not integrate exactly, but too few points on a simplex would lose rank. */
static kerf_status add_cycle(listing *list, bool exact_with_few) {
  const poisson_plan *plan = &list->plan;
  const char *precision = plan->single_cycle ? "f32" : "f64", *knob = NULL;
  kerf_request own = {POISSON_CYCLE, .precision = precision};
  KERF_TRY(write_physics(list, POISSON_CYCLE,
                         exact_with_few || !kerf_shapes[list->mesh->shape].simplex ? 1 : 2,
                         &own.physics_text));
  for (own.order = list->spec->order;; own.order = problem_coarser_order(own.order)) {
    const int order = own.order > 1 ? own.order : 2; /* refinement uses the transfers of order 2 */
    KERF_TRY(add_operator(list, own, plan->geometry, plan->has_robin, true));
    KERF_FORMAT(list->pool, knob, list->error, "coarse=%d", problem_coarser_order(order));
    KERF_TRY(
        add(list, (kerf_request){"prolong", .precision = precision, .order = order}, knob, ""));
    KERF_TRY(
        add(list, (kerf_request){"restrict", .precision = precision, .order = order}, knob, ""));
    if (own.order == 1)
      break;
  }
  own.precision = "f64";
  KERF_TRY(add_operator(list, own, plan->geometry, plan->has_robin, false));
  KERF_TRY(add_vectors(list, "f64", (const char *const[]){"clear", NULL}));
  if (strcmp(precision, list->spec->precision) != 0)
    KERF_TRY(add_vectors(list, "f64", (const char *const[]){"narrow", "widen", NULL}));
  KERF_TRY(add_vectors(list, precision, problem_space_kernels));
  KERF_TRY(add_vectors(list, precision, problem_cg_kernels));
  KERF_TRY(add_vectors(list, precision, problem_jacobi_kernels));
  return add_vectors(list, precision, problem_cycle_kernels);
}

/* The matrix is made in double precision, from an operator of that precision. */
static kerf_status add_matrices(listing *list, kerf_request own) {
  const char *degree = NULL;
  own.precision = "f64";
  KERF_TRY(add_operator(list, own, list->plan.geometry, list->plan.has_robin, false));
  KERF_FORMAT(list->pool, degree, list->error, "degree=%d", list->mesh->degree);
  own.physics_path = POISSON_OPERATOR ".lua";
  for (int term = 0; term <= list->plan.has_robin; term++) {
    own.kernel = term ? POISSON_OPERATOR "_boundary_matrix" : POISSON_OPERATOR "_matrix";
    KERF_TRY(add(list, own, degree, ""));
  }
  return add_vectors(list, "f64",
                     (const char *const[]){"collect", "clear", "gather", "sparse", NULL});
}

/* "auto" may be fp16, as the device decides. */
static kerf_status add_prehandling(listing *list) {
  const poisson_method *method = &list->spec->solver;
  const bool whole = method->variant == POISSON_WHOLE,
             automatic = strcmp(method->precision, "auto") == 0;
  const bool half = strcmp(method->precision, "f16") == 0;
  const char *real = strcmp(method->precision, "f64") == 0 || (whole && automatic) ? "f64" : "f32";
  KERF_TRY(add_vectors(
      list, real,
      (const char *const[]){"block_sparse", "block_enter", "block_leave", "clear", NULL}));
  if (strcmp(method->precision, "tf32") == 0 || (whole && half))
    KERF_TRY(add_vectors(list, real, (const char *const[]){"block_split_tf32", NULL}));
  if (whole || method->remedy == KERF_REMEDY_REFINE || method->remedy == KERF_REMEDY_AUTO)
    KERF_TRY(add_vectors(list, "f64",
                         (const char *const[]){"block_sparse", whole ? NULL : "add", NULL}));
  if (whole) {
    KERF_TRY(
        add_vectors(list, real, (const char *const[]){"dot", "fold", "total", "multiply", NULL}));
    return add_vectors(list, real, method->gmres ? problem_gmres_kernels : problem_cg_kernels);
  }
  if (strcmp(real, "f32") == 0 && kerf_mesh_dimension(list->mesh) == 2)
    KERF_TRY(add_vectors(list, "f64", (const char *const[]){"narrow", "widen", NULL}));
  if (half || automatic)
    KERF_TRY(add_vectors(
        list, real,
        (const char *const[]){"block_split_f16", "block_largest", "block_times", NULL}));
  KERF_TRY(add_vectors(list, "f64", (const char *const[]){"block_largest_of", NULL}));
  return add_vectors(list, real,
                     (const char *const[]){"add", "block_dot", "block_sum", "block_cg_step",
                                           "block_cg_turn", NULL});
}

/* The square of the error needs degree 2 order + 2. */
static kerf_status add_terms(listing *list) {
  kerf_request own = {POISSON_TERMS, .precision = list->spec->precision,
                      .order = list->spec->order};
  KERF_TRY(write_physics(list, POISSON_TERMS, kerf_shapes[list->mesh->shape].simplex ? 3 : 2,
                         &own.physics_text));
  KERF_TRY(add_operator(list, own, list->plan.own_geometry, list->plan.has_flux, false));
  own.kernel = POISSON_TERMS "_prescribed";
  own.physics_path = POISSON_TERMS ".lua";
  return list->plan.has_dirichlet ? add(list, own, "", "") : KERF_OK;
}

kerf_status poisson_requests(const poisson_model *model, kerf_pool *pool, kerf_request **requests,
                             int *count, kerf_error *error) {
  const poisson_case *spec = model->spec;
  listing list = {spec, model->meshes[0].mesh, .pool = pool, .error = error};
  KERF_TRY(poisson_plan_make(model, &list.plan, error));
  list.kernels = (problem_listing){pool, list.mesh->shape, .scatter = spec->solver.scatter};
  const poisson_plan *plan = &list.plan;
  const poisson_solver_type type = spec->solver.type;
  const bool exact_with_few =
      !plan->varies && strcmp(plan->own_geometry, "nodes") != 0 &&
      !((plan->has_mass || spec->has_velocity) && kerf_shapes[list.mesh->shape].simplex);
  kerf_request own = {POISSON_OPERATOR, .precision = spec->precision, .order = spec->order};
  KERF_TRY(write_physics(&list, POISSON_OPERATOR, exact_with_few ? 1 : 2, &own.physics_text));
  KERF_TRY(add_operator(&list, own, plan->geometry, plan->has_robin, type == POISSON_JACOBI));
  KERF_TRY(add_terms(&list));
  KERF_TRY(type == POISSON_MULTIGRID ? add_cycle(&list, exact_with_few)
           : type == POISSON_DIRECT  ? add_matrices(&list, own)
           : type == POISSON_PREHANDLED
               ? add_prehandling(&list)
               : add_vectors(&list, spec->precision, problem_jacobi_kernels));
  KERF_TRY(add_vectors(&list, spec->precision, problem_space_kernels));
  KERF_TRY(add_vectors(&list, spec->precision, for_state));
  if (type != POISSON_PREHANDLED)
    KERF_TRY(add_vectors(&list, spec->precision,
                         spec->solver.gmres ? problem_gmres_kernels : problem_cg_kernels));
  *requests = list.kernels.items;
  *count = list.kernels.count;
  return KERF_OK;
}
