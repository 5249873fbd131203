/* Where a traced function is checked by plain calls. A test such as x == 0.3 holds only at a number
 * that the author gave, so the probes lie at those: its outer variables, the settings, and the
 * numbers in the case's text. */
#include "apps/case/trace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_LIMIT = 90 }; /* four probes each, beside the 27 and the 8 below */

typedef struct {
  int count;
  double items[NUMBER_LIMIT];
} numbers;

static void add_number(numbers *found, double number) {
  for (int i = 0; i < found->count; i++)
    if (found->items[i] == number)
      return;
  if (found->count < NUMBER_LIMIT && isfinite(number))
    found->items[found->count++] = number;
}

static void scan(numbers *found, const char *text) {
  for (const char *at = text; *at && found->count < NUMBER_LIMIT;) {
    if (!isdigit((unsigned char)at[*at == '.'])) {
      at++;
      continue;
    }
    char *end = NULL;
    const double number = strtod(at, &end);
    add_number(found, number);
    if (at > text && at[-1] == '-')
      add_number(found, -number);
    at = end;
  }
}

static const char *start_of_line(const char *text, int line) {
  for (; line > 1 && *text; line--) {
    text += strcspn(text, "\r\n");
    text += text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0';
  }
  return text;
}

static void gather(case_file *file, numbers *found) {
  lua_State *lua = file->lua;
  lua_Debug function;
  *found = (numbers){3, {0, 0.5, 1}};
  for (int i = 1; lua_getupvalue(lua, -1, i); i++) {
    if (lua_type(lua, -1) == LUA_TNUMBER)
      add_number(found, lua_tonumber(lua, -1));
    lua_pop(lua, 1);
  }
  for (int i = 0; i < file->setting_count; i++)
    scan(found, file->settings[i].value);
  lua_pushvalue(lua, -1);
  lua_getinfo(lua, ">S", &function);
  scan(found, start_of_line(file->source, function.linedefined));
  scan(found, file->source);
}

/* A point of the unit cube with no round coordinate, to which the caller may give some. */
static double *add_probe(case_trace *trace) {
  static const double steps[3] = {M_SQRT2, M_E, M_PI};
  double *point = trace->probes[trace->probe_count++];
  for (int axis = 0; axis < 3; axis++)
    point[axis] = fmod(trace->probe_count * steps[axis], 1);
  return point;
}

void case_probes_choose(case_file *file, case_trace *trace) {
  numbers found;
  gather(file, &found);
  for (int i = 0; i < 8; i++)
    add_probe(trace);
  for (int i = 0; i < 27; i++)
    memcpy(add_probe(trace),
           (double[]){found.items[i % 3], found.items[i / 3 % 3], found.items[i / 9]},
           sizeof(double[3]));
  for (int i = 0; i < found.count; i++) {
    double *diagonal = add_probe(trace);
    for (int axis = 0; axis < 3; axis++)
      diagonal[axis] = add_probe(trace)[axis] = found.items[i];
  }
  for (int p = 0; p < trace->probe_count && file->arguments.count > 0; p++) {
    const int64_t named = (int64_t)fmin(fabs(found.items[p / 2 % found.count]), 1e9);
    const int64_t index = p % 2 && named > 0 ? named - 1 : p / 2;
    case_arguments_at(file, index % file->arguments.index_count + 1, trace->probes[p] + 3);
  }
}

int case_probes_suspect(const case_file *file, const case_lines *traced, const case_lines *plain) {
  int shared = 0;
  while (shared < traced->count && shared < plain->count &&
         traced->lines[shared] == plain->lines[shared])
    shared++;
  while (shared-- > 0) {
    const char *line = start_of_line(file->source, traced->lines[shared]);
    const size_t length = strcspn(line, "\r\n");
    if (memmem(line, length, "==", 2) || memmem(line, length, "~=", 2))
      return traced->lines[shared];
  }
  return 0;
}
