#include "apps/case/groups.h"

#include <kerf/comm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS_LISTED = 40 };

static bool is_rest(const case_value *value) {
  return value->type == CASE_TEXT && strcmp(value->text, "rest") == 0;
}

static kerf_status check_group_name(const case_value *value, kerf_error *error) {
  if (value->type == CASE_NUMBER)
    return case_check_integer(value, INT32_MIN, INT32_MAX, error);
  if (value->type != CASE_TEXT || !value->text[0])
    return CASE_REFUSE(value, NULL, error,
                       "is %s, but must be a group's name or number, a list of them, or \"rest\"",
                       case_describe(value).text);
  if (is_rest(value))
    return CASE_REFUSE(value, NULL, error, "\"rest\" must stand alone; give it an item of its own");
  return KERF_OK;
}

kerf_status case_groups_read(case_value *table, const char *key, case_selection *selection,
                             kerf_error *error) {
  const case_value *value = case_find(table, key);
  if (!value)
    return CASE_REFUSE(table, key, error,
                       "is missing; give a group's name or number, a list of them, or \"rest\"");
  const bool listed = value->item_count > 0;
  struct case_groups groups = {value, listed ? value->first : value, listed ? value->item_count : 1,
                               false};
  groups.rest = groups.count == 1 && is_rest(groups.first);
  const case_value *name = groups.first;
  for (int i = 0; i < groups.count; i++, name = name->next)
    KERF_TRY(groups.rest ? KERF_OK : check_group_name(name, error));
  if (listed && name)
    return CASE_REFUSE(name, NULL, error, "unknown key in a list of groups");
  groups.count -= groups.rest;
  KERF_TAKE(case_pool(table->file), *selection, 1, error);
  **selection = groups;
  return KERF_OK;
}

static bool are_cells(const kerf_mesh *mesh, int dimension) {
  return dimension == kerf_mesh_dimension(mesh);
}

kerf_index case_member_count(const kerf_mesh *mesh, int dimension) {
  return are_cells(mesh, dimension) ? mesh->cell_count : kerf_mesh_side_count(mesh);
}

kerf_index case_member_cell(const kerf_mesh *mesh, int dimension, kerf_index member) {
  return are_cells(mesh, dimension) ? member : kerf_mesh_side_cell(mesh, member);
}

void case_member_centre(const kerf_mesh *mesh, int dimension, kerf_index member, double centre[3]) {
  const int face = are_cells(mesh, dimension) ? KERF_WHOLE_CELL : kerf_mesh_side_face(mesh, member);
  const kerf_index cell = case_member_cell(mesh, dimension, member);
  double reference[3];
  kerf_shape_centre(kerf_mesh_shape(mesh, cell), face, reference);
  kerf_mesh_position(mesh, cell, reference, centre);
}

const char *case_member_noun(const kerf_mesh *mesh, int dimension) {
  return are_cells(mesh, dimension) ? "cell" : dimension == 2 ? "face" : "edge";
}

case_phrase case_member_place(const kerf_mesh *mesh, int dimension, kerf_index member) {
  double centre[3];
  case_member_centre(mesh, dimension, member, centre);
  return case_point(centre);
}

static const char *group_noun(int dimension) {
  static const char *const nouns[] = {"point", "curve", "surface", "volume"};
  return nouns[dimension];
}

static bool is_kept(const case_assignment *assignment, kerf_index member) {
  return !assignment->keep ||
         assignment->keep[case_member_cell(assignment->mesh, assignment->dimension, member)];
}

/* Whether "rest" can cover it: any cell, but only an outer face. */
static bool needs_owner(const case_assignment *assignment, kerf_index member) {
  return is_kept(assignment, member) && (are_cells(assignment->mesh, assignment->dimension) ||
                                         assignment->mesh->side_across[member] == KERF_NO_SIDE);
}

static bool is_named(const kerf_group *group, const case_value *name) {
  return name->type == CASE_TEXT ? strcmp(group->name, name->text) == 0
                                 : group->tag == name->number;
}

/* Appends the group that is number `position`, from 0, of a list in a message. */
static void list_group(const kerf_group *group, int position, kerf_text *list) {
  if (position == MOST_GROUPS_LISTED)
    kerf_text_print(list, " and more (see `kerf mesh info`)");
  if (position >= MOST_GROUPS_LISTED)
    return;
  kerf_text_print(list, "%s%d", position > 0 ? ", " : "", group->tag);
  if (group->name[0])
    kerf_text_print(list, " \"%s\"", group->name);
}

static kerf_status refuse_absent(const kerf_mesh *mesh, int dimension, const case_value *name,
                                 kerf_error *error) {
  kerf_text list = {0};
  int listed = 0;
  const kerf_group *namesake = NULL;
  bool only_case = false;
  for (const kerf_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
    if (group->dimension == dimension) {
      list_group(group, listed++, &list);
      only_case |= name->type == CASE_TEXT && *name->text && !strcasecmp(group->name, name->text);
    } else if (is_named(group, name)) {
      namesake = group;
    }
  if (listed == 0)
    kerf_text_print(&list, "no %s groups, so use \"rest\"", group_noun(dimension));
  if (namesake)
    kerf_text_print(&list, " (%s is a %s)", case_describe(name).text,
                    group_noun(namesake->dimension));
  if (only_case)
    kerf_text_print(&list, "; letter case matters");
  else if (case_is_quoted_number(name))
    kerf_text_print(&list, "; write a group's number with no quotes");
  case_blame(name, NULL, error, "no %s %s in %s; it has %s", group_noun(dimension),
             case_describe(name).text, mesh->name, kerf_text_string(&list));
  kerf_text_release(&list);
  return KERF_BAD_INPUT;
}

/* A group under its name and the tag 0, or under its tag and the name "". Groups may share a name.
 */
typedef struct case_label {
  const char *name;
  int tag;
  const kerf_group *group;
} label;

static int compare_labels(const void *first, const void *second) {
  const label *a = first, *b = second;
  const int by_name = strcmp(a->name, b->name);
  return by_name ? by_name : (a->tag > b->tag) - (a->tag < b->tag);
}

static kerf_status sort_labels(case_assignment *assignment, kerf_pool *pool, kerf_error *error) {
  const kerf_mesh *mesh = assignment->mesh;
  label *labels = NULL;
  int count = 0;
  KERF_TAKE(pool, labels, 2 * (size_t)mesh->group_count, error);
  for (const kerf_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
    if (group->dimension != assignment->dimension)
      continue;
    labels[count++] = (label){"", group->tag, group};
    if (group->name[0])
      labels[count++] = (label){group->name, 0, group};
  }
  qsort(labels, count, sizeof *labels, compare_labels);
  assignment->labels = labels;
  assignment->label_count = count;
  return KERF_OK;
}

typedef struct {
  const label *begin, *end;
} label_range;

/* Those of the groups that have this name or number. */
static label_range find_labels(const case_assignment *assignment, const case_value *name) {
  const label wanted = name->type == CASE_TEXT ? (label){.name = name->text}
                                               : (label){.name = "", .tag = (int)name->number};
  const label *all = assignment->labels;
  const label *one = bsearch(&wanted, all, assignment->label_count, sizeof *all, compare_labels);
  label_range found = {one, one};
  while (one && found.begin > all && compare_labels(found.begin - 1, &wanted) == 0)
    found.begin--;
  while (one && found.end < all + assignment->label_count &&
         compare_labels(found.end, &wanted) == 0)
    found.end++;
  return found;
}

static kerf_status check_groups_exist(const case_assignment *assignment, case_selection selection,
                                      kerf_error *error) {
  const kerf_mesh *mesh = assignment->mesh;
  const case_value *name = selection->first;
  for (int i = 0; i < selection->count; i++, name = name->next) {
    const label_range found = find_labels(assignment, name);
    bool empty = true;
    if (found.begin == found.end)
      return refuse_absent(mesh, assignment->dimension, name, error);
    for (const label *each = found.begin; each != found.end; each++)
      empty = empty && each->group->count == 0;
    if (kerf_comm_max(!empty) == 0 && assignment->warnings)
      case_warn(name, NULL, assignment->warnings, "%s %s of %s is empty, so it has no effect",
                group_noun(assignment->dimension), case_describe(name).text, mesh->name);
  }
  return KERF_OK;
}

static kerf_status refuse_overlap(const case_assignment *assignment, const kerf_group *group,
                                  kerf_index member, case_selection earlier, case_selection later,
                                  kerf_error *error) {
  const char *noun = case_member_noun(assignment->mesh, assignment->dimension);
  kerf_text name = {0};
  list_group(group, 0, &name);
  case_blame(later->value, NULL, error,
             "%s %s conflicts with %s, as both have the %s at %s; name each %s in one item only",
             group_noun(group->dimension), kerf_text_string(&name), case_place(earlier->value).text,
             noun, case_member_place(assignment->mesh, group->dimension, member).text, noun);
  kerf_text_release(&name);
  return KERF_BAD_INPUT;
}

static kerf_status claim_group(case_assignment *assignment, const case_selection *selections,
                               int item, const kerf_group *group, kerf_error *error) {
  for (kerf_index i = 0; i < group->count; i++) {
    const kerf_index member = group->members[i];
    const int32_t owner = assignment->owners[member];
    if (owner != CASE_NO_OWNER && owner != item)
      return refuse_overlap(assignment, group, member, selections[owner], selections[item], error);
    if (is_kept(assignment, member))
      assignment->owners[member] = item;
  }
  return KERF_OK;
}

static kerf_status claim_groups(case_assignment *assignment, const case_selection *selections,
                                int item, kerf_error *error) {
  KERF_TRY(check_groups_exist(assignment, selections[item], error));
  const case_value *name = selections[item]->first;
  for (int i = 0; i < selections[item]->count; i++, name = name->next) {
    const label_range found = find_labels(assignment, name);
    for (const label *each = found.begin; each != found.end; each++)
      KERF_TRY(claim_group(assignment, selections, item, each->group, error));
  }
  return KERF_OK;
}

static void claim_rest(case_assignment *assignment, case_selection selection) {
  const kerf_mesh *mesh = assignment->mesh;
  const kerf_index total = case_member_count(mesh, assignment->dimension);
  kerf_index claimed = 0;
  for (kerf_index member = 0; member < total; member++)
    if (assignment->owners[member] == CASE_NO_OWNER && needs_owner(assignment, member)) {
      assignment->owners[member] = assignment->rest;
      claimed++;
    }
  for (int g = 0; g < mesh->group_count; g++) {
    const kerf_group *group = &mesh->groups[g];
    if (group->dimension == assignment->dimension && is_named(group, selection->first) &&
        kerf_comm_sum(group->count - claimed) != 0)
      case_warn(selection->value, NULL, assignment->warnings,
                "\"rest\" means all that no other item names; for the %s of that name, write %d",
                group_noun(group->dimension), group->tag);
  }
}

kerf_status case_assign(case_assignment *assignment, const case_selection *selections, int count,
                        kerf_pool *pool, kerf_error *error) {
  const kerf_index total = case_member_count(assignment->mesh, assignment->dimension);
  KERF_TAKE(pool, assignment->owners, total, error);
  for (kerf_index member = 0; member < total; member++)
    assignment->owners[member] = CASE_NO_OWNER;
  assignment->rest = CASE_NO_OWNER;
  KERF_TRY(sort_labels(assignment, pool, error));
  for (int item = 0; item < count; item++) {
    if (selections[item]->rest && assignment->rest != CASE_NO_OWNER)
      return CASE_REFUSE(selections[item]->value, NULL, error,
                         "\"rest\" conflicts with %s, which has it too; keep one",
                         case_place(selections[assignment->rest]->value).text);
    if (selections[item]->rest)
      assignment->rest = item;
    KERF_TRY(claim_groups(assignment, selections, item, error));
  }
  if (assignment->rest != CASE_NO_OWNER)
    claim_rest(assignment, selections[assignment->rest]);
  return KERF_OK;
}

static bool is_orphan(const case_assignment *assignment, kerf_index member) {
  return assignment->owners[member] == CASE_NO_OWNER && needs_owner(assignment, member);
}

/* Lists the groups that hold the `count` orphans. `seen` starts false for every member. */
static void list_groups_with_orphans(const case_assignment *assignment, kerf_index count,
                                     bool *seen, kerf_text *list) {
  int listed = 0;
  for (int g = 0; g < assignment->mesh->group_count; g++) {
    const kerf_group *group = &assignment->mesh->groups[g];
    bool found = false;
    for (kerf_index i = 0; group->dimension == assignment->dimension && i < group->count; i++)
      if (is_orphan(assignment, group->members[i])) {
        found = true;
        count -= !seen[group->members[i]];
        seen[group->members[i]] = true;
      }
    if (found && listed == 0)
      kerf_text_print(list, "%s ", group_noun(group->dimension));
    if (found)
      list_group(group, listed++, list);
  }
  if (listed == 0)
    kerf_text_print(list, "no group");
  else if (count > 0)
    kerf_text_print(list, " and, for %d of them, in no group", count);
}

kerf_status case_assignment_check(const case_assignment *assignment, const case_file *file,
                                  const char *key, const char *noun, const char *example,
                                  kerf_error *error) {
  const kerf_mesh *mesh = assignment->mesh;
  kerf_index count = 0, first = 0;
  for (kerf_index member = case_member_count(mesh, assignment->dimension) - 1; member >= 0;
       member--)
    if (is_orphan(assignment, member)) {
      first = member;
      count++;
    }
  const double total = kerf_comm_sum(count);
  if (count == 0)
    return KERF_OK;
  kerf_pool scratch = {0};
  kerf_text groups = {0};
  bool *seen = NULL;
  KERF_TAKE(&scratch, seen, case_member_count(mesh, assignment->dimension), error);
  list_groups_with_orphans(assignment, count, seen, &groups);
  kerf_pool_release(&scratch);
  case_blame(case_root(file), key, error,
             "no %s is assigned to %.0f %s%s%s of %s, in %s; one is at %s; name their groups in an "
             "item, or add %s",
             noun, total, are_cells(mesh, assignment->dimension) ? "" : "outer ",
             case_member_noun(mesh, assignment->dimension), total > 1 ? "s" : "", mesh->name,
             kerf_text_string(&groups), case_member_place(mesh, assignment->dimension, first).text,
             example);
  kerf_text_release(&groups);
  return KERF_BAD_INPUT;
}

kerf_status case_select(const case_assignment *assignment, case_selection selection, bool *chosen,
                        kerf_error *error) {
  const kerf_index total = case_member_count(assignment->mesh, assignment->dimension);
  KERF_TRY(check_groups_exist(assignment, selection, error));
  for (kerf_index member = 0; member < total; member++)
    chosen[member] = selection->rest && assignment->owners[member] == assignment->rest &&
                     needs_owner(assignment, member);
  const case_value *name = selection->first;
  for (int i = 0; i < selection->count; i++, name = name->next) {
    const label_range found = find_labels(assignment, name);
    for (const label *each = found.begin; each != found.end; each++)
      for (kerf_index k = 0; k < each->group->count; k++)
        chosen[each->group->members[k]] = true;
  }
  return KERF_OK;
}
