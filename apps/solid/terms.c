/* The terms of a model's weak form: their members, the text of their physics, and the parameters
 * that never change. Terms with one text share its kernels. */
#include "apps/solid/model.h"

#include <string.h>

static void print_law(const solid_material *material, kerf_text *text, solid_term *term) {
  const solid_law *law = &material->law;
  if (material->equation)
    kerf_text_print(text, "  coupling = \"%s\",\n", material->equation);
  memcpy(term->parameters + SOLID_COUPLING, material->couplings, sizeof material->couplings);
  term->parameters[SOLID_BULK] = law->bulk;
  term->parameters[SOLID_SHEAR] = law->shear;
  kerf_text_print(text, "  law = %s,\n  length = %d,\n", law->source, law->length);
  memcpy(term->parameters + SOLID_CONSTANTS, law->constants, sizeof law->constants);
  term->part.parameter_count += law->constant_count;
}

static void print_load(const solid_load *load, kerf_text *text) {
  kerf_text_print(text, "  load = {\n");
  for (int d = 0; d < 3; d++)
    kerf_text_print(text, "    %s,\n", load->texts[d] ? load->texts[d] : "false");
  kerf_text_print(text, "  },\n");
}

static void print_body(solid_model *model, solid_term *term, kerf_text *text) {
  const solid_case *spec = model->spec;
  const solid_material *own = &spec->materials[term->material];
  kerf_text_print(text, "body {\n  points = %d, keep = \"%s\", dynamic = %s,\n", model->points,
                  spec->solver.storage, solid_is_dynamic(spec) ? "true" : "false");
  print_law(own, text, term);
  if (solid_has_points(spec))
    kerf_text_print(text, "  packet = %d,\n", SOLID_PACKET);
  term->part.idle = own->coupling == SOLID_ALONE ? 2 : 0;
  term->part.varies =
      (own->coupling == SOLID_MIXED || own->coupling == SOLID_POROUS) && !own->law.small_strain;
  if (own->force.value || spec->gravity.value)
    print_load(&own->force, text);
  model->symmetric &= own->law.symmetric;
  model->linear &= own->law.linear && own->coupling != SOLID_DAMAGED && !solid_has_points(spec);
}

/* Damage in it decays over its length, as in an unbroken material, but far more weakly. */
static void print_filler(solid_model *model, solid_term *term, kerf_text *text) {
  const solid_case *spec = model->spec;
  const double weak = spec->seeding.filler, square = model->scale * model->scale;
  double *own = term->parameters;
  own[SOLID_STIFFNESS] = own[SOLID_COUPLING] = own[SOLID_COUPLING + 1] = INFINITY;
  for (const solid_material *each = spec->materials; each < spec->materials + spec->material_count;
       each++) {
    own[SOLID_STIFFNESS] = fmin(own[SOLID_STIFFNESS], weak * 2 * each->law.shear);
    if (each->coupling == SOLID_DAMAGED) {
      own[SOLID_COUPLING] =
          fmin(own[SOLID_COUPLING], weak * square * each->couplings[0] / each->couplings[1]);
      own[SOLID_COUPLING + 1] =
          fmin(own[SOLID_COUPLING + 1], weak * square * each->couplings[0] * each->couplings[1]);
    }
  }
  kerf_text_print(text, "void {\n  points = %d, keep = \"fewest\",\n", model->points);
}

/* Contact may end within a face, and so has a point more. */
static void print_contact(solid_model *model, solid_term *term, kerf_text *text) {
  const solid_case *spec = model->spec;
  const solid_boundary *own = &spec->boundaries[term->boundary];
  const solid_material *material = &spec->materials[term->material];
  const double modulus =
      material->coupling == SOLID_MIXED ? 3 * material->law.shear : material->law.modulus;
  const bool is_wall = own->type == SOLID_SLIP;
  kerf_text_print(text, "contact {\n  points = %d, shape = \"%s\", nitsche = %s, load = {},\n",
                  spec->order + 2 - is_wall, is_wall ? "wall" : solid_obstacle_names[own->obstacle],
                  own->nitsche ? "true" : "false");
  if (own->friction != SOLID_SMOOTH)
    kerf_text_print(text, "  friction = \"%s\",\n", solid_friction_names[own->friction]);
  if (own->nitsche)
    print_law(material, text, term);
  for (int d = 0; d < 3; d++) {
    term->parameters[SOLID_CENTRE + d] = own->centre[d] * model->mesh->unit;
    term->parameters[SOLID_AXIS + d] = own->axis[d];
  }
  term->parameters[SOLID_RADIUS] = own->radius * model->mesh->unit;
  term->parameters[SOLID_STIFFNESS] = own->penalty * modulus * spec->order * spec->order;
  term->parameters[SOLID_FRICTION] = own->coefficient;
  term->parameters[SOLID_SPEED] = own->speed;
  term->parameters[SOLID_MODULUS] = modulus;
  model->symmetric &= !own->nitsche && own->friction == SOLID_SMOOTH;
  model->linear &= is_wall;
}

/* A side that is fixed has a traction of zero, for the sake of its outputs. */
static void print_side(solid_model *model, solid_term *term, kerf_text *text) {
  const solid_case *spec = model->spec;
  const solid_boundary *own = &spec->boundaries[term->boundary];
  const bool strong = model->strong[term->boundary];
  const bool follows =
      own->type == SOLID_PRESSURE && !spec->materials[term->material].law.small_strain;
  if (!strong && (own->type == SOLID_SLIP || own->type == SOLID_CONTACT)) {
    print_contact(model, term, text);
    return;
  }
  kerf_text_print(text, "%s {\n  points = %d, follows = %s,\n",
                  own->type == SOLID_PRESSURE ? "pressure" : "traction", spec->order + 1,
                  follows ? "true" : "false");
  print_load(&own->value, text);
  term->part.load = !follows;
  model->symmetric &= !follows;
  model->linear &= !follows;
}

static kerf_status name_physics(solid_model *model, solid_term *term, const kerf_text *text,
                                kerf_error *error) {
  int others = 0;
  KERF_TRY(kerf_text_check(text, error));
  for (const solid_term *other = model->terms; other < term; other++)
    if (strcmp(other->physics, text->data) == 0) {
      term->physics = other->physics;
      term->part.name = other->part.name;
      return KERF_OK;
    } else if (other->part.on_sides == term->part.on_sides) {
      others++;
    }
  KERF_FORMAT(case_pool(model->spec->file), term->physics, error, "%s", text->data);
  KERF_FORMAT(&model->pool, term->part.name, error, "solid_%s%d",
              term->part.on_sides ? "side" : "body", others + 1);
  return KERF_OK;
}

static kerf_status add_term(solid_model *model, int boundary, int material,
                            const kerf_index *members, kerf_index count, kerf_error *error) {
  solid_term *term = &model->terms[model->term_count++];
  kerf_text text = {0};
  *term = (solid_term){{NULL, members, count, boundary >= 0, .parameters = term->parameters,
                        .parameter_count = SOLID_CONSTANTS},
                       .material = material,
                       .boundary = boundary};
  term->parameters[SOLID_UNIT] = model->mesh->unit;
  term->parameters[SOLID_DENSITY] = model->spec->materials[material].density;
  model->body_count += boundary < 0;
  kerf_text_print(&text, "return include(\"solid\").");
  term->parameters[SOLID_SCALE] = model->scale;
  term->part.idle = boundary < 0 ? 0 : 2;
  (boundary >= 0                                           ? print_side
   : solid_has_points(model->spec) && term == model->terms ? print_filler
                                                           : print_body)(model, term, &text);
  if (model->spec->coupling != SOLID_ALONE)
    kerf_text_print(&text, "  lower = %d,\n", model->spec->order - solid_second_order(model->spec));
  kerf_text_print(&text, "}\n");
  const kerf_status status = name_physics(model, term, &text, error);
  kerf_text_release(&text);
  return status;
}

/* Sides are sorted by their condition, and then by their cell's material. */
static kerf_status share_sides(solid_model *model, int pairs, problem_shares *sides,
                               kerf_error *error) {
  const kerf_index count = kerf_mesh_side_count(model->mesh);
  kerf_pool scratch = {0};
  int32_t *owners = NULL;
  KERF_TAKE(&scratch, owners, count, error);
  for (kerf_index side = 0; side < count; side++)
    owners[side] = model->conditions[side] < 0
                       ? -1
                       : model->conditions[side] * model->spec->material_count +
                             model->materials[kerf_mesh_side_cell(model->mesh, side)];
  const kerf_status status = problem_share_out(&model->pool, owners, count, pairs, sides, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status solid_terms_create(solid_model *model, kerf_error *error) {
  const int materials = model->spec->material_count,
            pairs = materials * model->spec->boundary_count;
  problem_shares cells, sides;
  int room = materials + 1;
  KERF_TRY(problem_share_out(&model->pool, model->materials, model->mesh->cell_count, materials,
                             &cells, error));
  KERF_TRY(share_sides(model, pairs, &sides, error));
  for (int pair = 0; pair < pairs; pair++)
    room += sides.totals[pair] > 0;
  KERF_TAKE(&model->pool, model->terms, room, error);
  model->symmetric = model->linear = true;
  for (int m = 0; m < materials; m++)
    if (cells.totals[m] > 0)
      KERF_TRY(add_term(model, -1, m, cells.members + cells.starts[m],
                        problem_share_size(&cells, m), error));
  for (int m = 0; m < materials && solid_has_points(model->spec); m++)
    KERF_TRY(add_term(model, -1, m, cells.members, 0, error));
  for (int pair = 0; pair < pairs; pair++)
    if (sides.totals[pair] > 0)
      KERF_TRY(add_term(model, pair / materials, pair % materials,
                        sides.members + sides.starts[pair], problem_share_size(&sides, pair),
                        error));
  if (solid_is_dynamic(model->spec))
    KERF_FORMAT(case_pool(model->spec->file), model->mass, error,
                "return include(\"solid\").mass { points = %d }\n", model->points);
  return KERF_OK;
}
