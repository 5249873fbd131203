/* The names that the items of a case have taken, in a tree, since there may be many. */
#include "apps/case/file.h"

#include <search.h>
#include <string.h>

typedef struct {
  case_namespace space;
  const char *name;
  const case_value *entry;
} claim;

static int compare_claims(const void *first, const void *second) {
  const claim *a = first, *b = second;
  if (a->space != b->space)
    return a->space < b->space ? -1 : 1;
  return (a->space == CASE_FILE_NAMES ? strcasecmp : strcmp)(a->name, b->name);
}

kerf_status case_claim_name(case_value *entry, case_namespace space, const char *name,
                            kerf_error *error) {
  claim *own = NULL;
  KERF_TAKE(&entry->file->pool, own, 1, error);
  *own = (claim){space, name, entry};
  const claim *const *first = (const claim **)tsearch(own, &entry->file->names, compare_claims);
  if (!first)
    return KERF_FAIL(error, "out of memory for the names in the case");
  if ((*first)->entry != entry)
    return CASE_REFUSE(entry, "name", error, "\"%s\" is taken by %s; choose another", name,
                       case_place((*first)->entry).text);
  return KERF_OK;
}

static void leave_to_pool(void *own) {
  (void)own;
}

void case_release_names(case_file *file) {
  tdestroy(file->names, leave_to_pool);
}
