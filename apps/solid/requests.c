/* Which kernels a solid's solver is built from. */
#include "apps/solid/model.h"

#include "apps/problem/listing.h"

typedef struct {
  problem_listing list;
  const solid_case *spec;
  const char *degree;
  kerf_error *error;
} listing;

static kerf_status add(listing *to, kerf_request own, const char *suffix, const char *knob,
                       const char *other) {
  KERF_FORMAT(to->list.pool, own.kernel, to->error, "%s%s", own.kernel, suffix);
  return problem_request(&to->list, own, knob, other, to->error);
}

static int order_of(const solid_case *spec, int field) {
  return field == 0 ? spec->order : solid_second_order(spec);
}

/* Those of one field's derivative, at each order of its cycle. */
static kerf_status add_levels(listing *to, kerf_request own, int field, const char *knob) {
  const int type = to->spec->solver.type;
  if (to->spec->coupling != SOLID_ALONE)
    KERF_FORMAT(to->list.pool, own.kernel, to->error, "%s_field%d", own.kernel, field + 1);
  for (own.order = order_of(to->spec, field);; own.order = problem_coarser_order(own.order)) {
    KERF_TRY(add(to, own, "_jacobian", knob, ""));
    if (type == SOLID_JACOBI || (type != SOLID_DIRECT && own.order > 1))
      KERF_TRY(add(to, own, "_diagonal", knob, ""));
    if (own.order == 1 || type > SOLID_MULTIGRID)
      return KERF_OK;
  }
}

/* Material points add to the nodes inside a cell, so the filler must not overwrite them. */
static kerf_status add_term(listing *to, const solid_term *term) {
  const kerf_part *part = &term->part;
  const char *inside = solid_has_points(to->spec) ? "inside=add" : "";
  const bool coupled = to->spec->coupling != SOLID_ALONE;
  kerf_request own = {.precision = "f64", .order = to->spec->order, .physics_text = term->physics};
  KERF_FORMAT(to->list.pool, own.physics_path, to->error, "%s.lua", part->name);
  KERF_FORMAT(to->list.pool, own.kernel, to->error, "%s%s", part->name,
              part->on_sides ? "_boundary" : "");
  KERF_TRY(add(to, own, "", *inside ? inside : to->degree, part->on_sides ? "" : "geometry=nodes"));
  KERF_TRY(add(to, own, "_advance", to->degree, ""));
  if (part->load)
    return KERF_OK;
  KERF_TRY(add(to, own, "_factors", to->degree, ""));
  KERF_TRY(add(to, own, "_jacobian", inside, ""));
  for (int field = 0; field <= coupled; field++)
    if (!(part->idle >> field & 1))
      KERF_TRY(add_levels(to, own, field, inside));
  return KERF_OK;
}

static kerf_status add_cycle(listing *to) {
  for (int field = 0; field <= (to->spec->coupling != SOLID_ALONE); field++)
    for (int order = order_of(to->spec, field); order > 1; order = problem_coarser_order(order)) {
      kerf_request own = {"prolong", .precision = "f64", .order = order};
      const char *knob = NULL;
      KERF_FORMAT(to->list.pool, knob, to->error, "coarse=%d", problem_coarser_order(order));
      for (int i = 0; i < 2; i++, own.kernel = "restrict")
        KERF_TRY(add(to, own, field ? "" : "_3", knob, field ? "" : "components=3"));
    }
  return problem_request_vectors(&to->list, "f64", problem_cycle_kernels, to->error);
}

kerf_status solid_requests(const solid_model *model, kerf_pool *pool, kerf_request **requests,
                           int *count, kerf_error *error) {
  const solid_case *spec = model->spec;
  const char *const *const vectors[] = {problem_space_kernels, problem_cg_kernels,
                                        problem_gmres_kernels, problem_jacobi_kernels,
                                        (const char *const[]){"axpby", NULL}};
  const kerf_request mass = {SOLID_MASS, .precision = "f64", .order = spec->order,
                             .physics_path = SOLID_MASS ".lua", .physics_text = model->mass};
  listing to = {{pool, model->mesh->shape, .scatter = spec->solver.scatter}, spec, .error = error};
  KERF_FORMAT(pool, to.degree, error, "degree=%d", model->mesh->degree);
  for (int i = 0; i < model->term_count; i++)
    KERF_TRY(add_term(&to, &model->terms[i]));
  for (int i = 0; model->mass && i < 2; i++)
    KERF_TRY(add(&to, mass, i ? "_diagonal" : "", to.degree, "geometry=nodes"));
  if (spec->solver.type <= SOLID_MULTIGRID)
    KERF_TRY(add_cycle(&to));
  for (int i = 0; i < KERF_COUNT(vectors); i++)
    KERF_TRY(problem_request_vectors(&to.list, "f64", vectors[i], error));
  *requests = to.list.items;
  *count = to.list.count;
  return KERF_OK;
}
