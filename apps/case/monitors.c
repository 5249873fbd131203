#include "apps/case/monitors.h"

#include "apps/case/file.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

enum { NAME_LIMIT = 64 };

static bool is_safe_name(const char *name) {
  static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
  const size_t length = strlen(name);
  return length <= NAME_LIMIT && strspn(name, safe) == length && !strchr(".+-", name[0]);
}

static bool is_reserved(const char *name, const char *reserved) {
  char stem[NAME_LIMIT + 1] = "";
  for (size_t i = 0; name[i] && name[i] != '.'; i++)
    stem[i] = (char)tolower((unsigned char)name[i]);
  return case_word_index("summary report checkpoint", stem) >= 0 ||
         case_word_index(reserved, stem) >= 0;
}

/* Without case, as some file systems compare them. */
static int compare_names(const void *a, const void *b) {
  return strcasecmp(((const case_value *)a)->text, ((const case_value *)b)->text);
}

kerf_status case_monitor_name(case_value *entry, const char *reserved, const char **name,
                              kerf_error *error) {
  KERF_TRY(case_text(entry, "name", NULL, name, error));
  if (!is_safe_name(*name))
    return CASE_REFUSE(entry, "name", error,
                       "\"%s\" cannot name a file; use 1 to %d letters, digits, _, ., + and -, "
                       "starting with a letter, a digit or _",
                       *name, NAME_LIMIT);
  if (is_reserved(*name, reserved))
    return CASE_REFUSE(entry, "name", error,
                       "\"%s\" is kept for one of kerf's own files; choose another", *name);
  const case_value *const *first = (const case_value **)tsearch(
      case_find(entry, "name"), &entry->file->monitor_names, compare_names);
  if (!first)
    return KERF_FAIL(error, "out of memory for the names of monitors");
  if ((*first)->parent != entry)
    return CASE_REFUSE(entry, "name", error, "\"%s\" is taken by %s; choose another", *name,
                       case_place((*first)->parent).text);
  return KERF_OK;
}
