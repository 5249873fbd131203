/* `on` keys, and the parts of a mesh that they name. A member is a cell in the mesh's dimension,
 * and a side in one less. The calls on an assignment are collective. */
#ifndef CASE_GROUPS_H
#define CASE_GROUPS_H

#include "apps/case/keys.h"

struct case_groups {
  const case_value *value; /* for messages */
  const case_value *first; /* of `count` names and numbers */
  int count;
  bool rest; /* then count is 0 */
};

/* Reads a required key: a name, a number, a list of them, or "rest". */
kerf_status case_groups_read(case_value *table, const char *key, case_selection *selection,
                             kerf_error *error);

/* The members of a mesh, shared out among the items of one list, such as `materials`. */
typedef struct {
  const kerf_mesh *mesh;
  int dimension;
  const bool *keep; /* [cell], or NULL for all; the members of other cells are passed over */
  kerf_text *warnings;
  int32_t *owners;           /* [member]: an item, or CASE_NO_OWNER */
  int rest;                  /* the item that is on "rest", or CASE_NO_OWNER */
  struct case_label *labels; /* the names and numbers of the groups of this dimension, sorted */
  int label_count;
} case_assignment;

enum { CASE_NO_OWNER = -1 };

/* Fills the fields from owners on, in memory of pool. selections[i] is the `on` of item i. Refuses
 * a group that the mesh lacks and a member that two items name, and warns of an empty group. */
kerf_status case_assign(case_assignment *assignment, const case_selection *selections, int count,
                        kerf_pool *pool, kerf_error *error);

/* Refuses cells, or outer faces, that have no owner. The message is about the case's `key`, and
 * says that they have no `noun`, and to add `example`. */
kerf_status case_assignment_check(const case_assignment *assignment, const case_file *file,
                                  const char *key, const char *noun, const char *example,
                                  kerf_error *error);

/* Sets chosen[member] for what a selection names, whoever owns it. "rest" names the members that
 * no item of the assignment names by group. It comes after case_assign, and the warnings may be
 * NULL. */
kerf_status case_select(const case_assignment *assignment, case_selection selection, bool *chosen,
                        kerf_error *error);

kerf_index case_member_count(const kerf_mesh *mesh, int dimension);
kerf_index case_member_cell(const kerf_mesh *mesh, int dimension, kerf_index member);
void case_member_centre(const kerf_mesh *mesh, int dimension, kerf_index member, double centre[3]);

/* "cell", "face" or "edge". */
const char *case_member_noun(const kerf_mesh *mesh, int dimension);

/* Its centre, for a message. */
case_phrase case_member_place(const kerf_mesh *mesh, int dimension, kerf_index member);

#endif
