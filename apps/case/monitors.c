#include "apps/case/monitors.h"

#include "apps/case/file.h"

#include <ctype.h>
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
  return case_claim_name(entry, CASE_FILE_NAMES, *name, error);
}
