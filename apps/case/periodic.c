#include "apps/case/periodic.h"

typedef struct {
  case_assignment *sides;
  int item;
  case_selection on, to;
  kerf_joining *joining;
  bool *from, *partners; /* [side] */
} pairing;

static bool is_outer(const pairing *pairs, kerf_index side) {
  return pairs->sides->mesh->side_across[side] == KERF_NO_SIDE;
}

static kerf_index side_count(const pairing *pairs) {
  return kerf_mesh_side_count(pairs->sides->mesh);
}

static bool is_kept(const pairing *pairs, kerf_index side) {
  const bool *keep = pairs->sides->keep;
  return !keep || keep[kerf_mesh_side_cell(pairs->sides->mesh, side)];
}

static const char *side_noun(const pairing *pairs) {
  return case_member_noun(pairs->sides->mesh, pairs->sides->dimension);
}

static case_phrase side_place(const pairing *pairs, kerf_index side) {
  return case_member_place(pairs->sides->mesh, pairs->sides->dimension, side);
}

static bool is_free(const pairing *pairs, kerf_index side) {
  const int32_t owner = pairs->sides->owners[side];
  return owner == CASE_NO_OWNER || owner == pairs->sides->rest || owner == pairs->item;
}

static kerf_status check_side(const pairing *pairs, kerf_index side, kerf_error *error) {
  const kerf_mesh *mesh = pairs->sides->mesh;
  const case_selection named = pairs->from[side] ? pairs->on : pairs->to;
  const bool is_partner = pairs->to && pairs->partners[side];
  if (!pairs->from[side] && !is_partner)
    return KERF_OK;
  if (!is_outer(pairs, side))
    return CASE_REFUSE(named->value, NULL, error,
                       "the %s at %s is inside %s, or is periodic already; name each outer %s "
                       "in one item only",
                       side_noun(pairs), side_place(pairs, side).text, mesh->name,
                       side_noun(pairs));
  if (is_partner && (pairs->from[side] || !is_free(pairs, side)))
    return CASE_REFUSE(pairs->to->value, NULL, error,
                       "the %s at %s is also named by an `on`; name each %s once", side_noun(pairs),
                       side_place(pairs, side).text, side_noun(pairs));
  return KERF_OK;
}

static kerf_status choose_sides(pairing *pairs, kerf_pool *scratch, kerf_error *error) {
  const kerf_index count = side_count(pairs);
  KERF_TAKE(scratch, pairs->from, count, error);
  KERF_TAKE(scratch, pairs->partners, count, error);
  case_assignment quiet = *pairs->sides;
  quiet.warnings = NULL; /* case_assign has given those of `on` */
  KERF_TRY(case_select(&quiet, pairs->on, pairs->from, error));
  if (pairs->to)
    KERF_TRY(case_select(pairs->sides, pairs->to, pairs->partners, error));
  for (kerf_index side = 0; side < count; side++) {
    if (pairs->to && pairs->on->rest && !pairs->to->rest && pairs->partners[side])
      pairs->from[side] = false;
    KERF_TRY(check_side(pairs, side, error));
    if (!pairs->to)
      pairs->partners[side] = is_outer(pairs, side) && is_free(pairs, side);
  }
  return KERF_OK;
}

/* "rest" leaves out the faces of dropped cells, but a face that it has may lie against one. */
static void add_dropped_faces(const pairing *pairs) {
  for (kerf_index side = 0; side < side_count(pairs); side++) {
    if (is_kept(pairs, side) || !is_outer(pairs, side) || pairs->from[side] ||
        pairs->partners[side])
      continue;
    pairs->from[side] = pairs->on->rest;
    pairs->partners[side] = pairs->to->rest;
  }
}

static kerf_status join_both_ways(const pairing *pairs, double map[3][4], kerf_error *error) {
  double inverse[3][4] = {{0}};
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++) {
      inverse[row][column] = map[column][row];
      inverse[row][3] -= map[column][row] * map[column][3];
    }
  KERF_TRY(kerf_join_periodic(pairs->joining, pairs->from, pairs->partners, map, error));
  return kerf_join_periodic(pairs->joining, pairs->from, pairs->partners, inverse, error);
}

static kerf_status refuse_single(const pairing *pairs, kerf_index side, double translation[3][4],
                                 kerf_error *error) {
  const kerf_mesh *mesh = pairs->sides->mesh;
  const case_selection named = pairs->from[side] ? pairs->on : pairs->to;
  const double shift[3] = {translation[0][3], translation[1][3], translation[2][3]};
  const bool solid = kerf_mesh_dimension(mesh) == 3;
  const char *noun = side_noun(pairs), *groups = solid ? "surfaces" : "curves";
  const case_phrase place = side_place(pairs, side);
  if (pairs->to)
    return CASE_REFUSE(named->value, NULL, error,
                       "the %s at %s has no partner under the translation %s%s; both %s need the "
                       "same %s, which Periodic %s gives in Gmsh",
                       noun, place.text, case_point(shift).text,
                       mesh->map_count ? ", or under a periodic map of the mesh" : "", groups,
                       kerf_shapes[kerf_mesh_side_shape(mesh, side)].plural,
                       solid ? "Surface" : "Curve");
  if (mesh->map_count)
    return CASE_REFUSE(named->value, NULL, error,
                       "the %s at %s has no partner, as %s maps it to no outer %s that is free; "
                       "name only periodic %s, and give their partners no other condition",
                       noun, place.text, mesh->name, noun, groups);
  return CASE_REFUSE(named->value, NULL, error,
                     "the %s at %s has no partner, as %s declares no periodic %s; name the other "
                     "with `to`",
                     noun, place.text, mesh->name, groups);
}

static kerf_status join(pairing *pairs, kerf_pool *scratch, kerf_error *error) {
  const kerf_mesh *mesh = pairs->sides->mesh;
  double translation[3][4] = {{0}};
  KERF_TRY(choose_sides(pairs, scratch, error));
  if (pairs->to) {
    kerf_whole_translation(mesh, pairs->from, pairs->partners, translation);
    add_dropped_faces(pairs);
  }
  for (int i = 0; i < mesh->map_count; i++)
    KERF_TRY(join_both_ways(pairs, mesh->maps[i], error));
  if (pairs->to)
    KERF_TRY(kerf_join_periodic(pairs->joining, pairs->from, pairs->partners, translation, error));
  for (kerf_index side = 0; side < side_count(pairs); side++) {
    const bool named = pairs->from[side] || (pairs->to && pairs->partners[side]);
    if (named && is_outer(pairs, side) && is_kept(pairs, side))
      return refuse_single(pairs, side, translation, error);
    if (named || (pairs->partners[side] && !is_outer(pairs, side)))
      pairs->sides->owners[side] = pairs->item;
  }
  return KERF_OK;
}

kerf_status case_join_periodic(case_assignment *sides, int item, case_selection on,
                               case_selection to, kerf_joining *joining, kerf_error *error) {
  kerf_pool scratch = {0};
  pairing pairs = {.sides = sides, .item = item, .on = on, .to = to, .joining = joining};
  const kerf_status status = join(&pairs, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
