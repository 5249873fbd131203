/* What the files of this folder share, and no other code needs. */
#ifndef CASE_FILE_H
#define CASE_FILE_H

#include "apps/case/keys.h"
#include "apps/case/words.h"

#include <lauxlib.h>

/* What Lua calls the case in its messages. It would cut a real path short. */
#define CASE_CHUNK "case"

typedef struct {
  const char *whole, *key, *value;
  int reference;   /* the value, in Lua's registry */
  bool parameter;  /* param() has taken it */
  bool not_number; /* though the parameter's default is one */
} case_setting;

typedef struct case_trace case_trace;

struct case_file {
  kerf_pool pool;
  const char *path, *source;
  lua_State *lua;
  size_t bytes; /* that Lua holds */
  int ticks;    /* of the instruction counter since case_sandbox_call began */
  case_value *root;
  int value_count;
  case_trace *trace; /* the one that is being made, or NULL */
  int trace_count;
  struct {
    case_function function;
    int count;  /* of those after x, y and z */
    bool timed; /* the one argument is the time */
    int64_t index_count;
    double *values; /* [index][argument] */
  } arguments;
  int setting_count;
  case_setting *settings;
  kerf_text parameters; /* the names given to param(), as a list of words */
  void *names;          /* a tree of tsearch, of those claimed so far */
};

/* names.c */

void case_release_names(case_file *file);

/* sandbox.c */

/* Makes file->lua. */
kerf_status case_sandbox_create(case_file *file, kerf_error *error);

case_file *case_sandbox_owner(lua_State *lua);

/* lua_pcall for any number of results, with a fresh allowance of instructions. */
int case_sandbox_call(case_file *file, int argument_count);

/* Sets file->trace. While there is one, the lines that run are noted in its path. */
void case_sandbox_watch(case_file *file, case_trace *trace);

/* Pops the error of a failed call into error. Returns its line, or 0 if it names none. */
int case_sandbox_error(case_file *file, int code, kerf_error *error);

/* order.c. These may raise Lua errors. */

/* Pushes a list of a table's keys: numbers rising, then strings, and returns its length. */
int case_push_keys(lua_State *lua, int table);

/* Lua's next, pairs and table.sort, with results that are the same in every run. */
int case_ordered_next(lua_State *lua);
int case_ordered_pairs(lua_State *lua);
int case_stable_sort(lua_State *lua);

/* keys.c */

bool case_is_in_range(double number, case_range range);
const char *case_range_name(case_range range); /* such as "a finite positive number" */

/* value.c */

/* Adds a value under a key that the table lacks, or with key NULL as its last item. */
kerf_status case_add(case_value *table, const char *key, case_type type, case_value **value,
                     kerf_error *error);

/* Overwrites value with the one on top of Lua's stack, which stays. May raise Lua errors. */
kerf_status case_copy(case_value *value, kerf_error *error);

/* settings.c. These may raise Lua errors. */

/* Evaluates the settings' values and defines param(). */
kerf_status case_settings_prepare(case_file *file, const char *const *settings, kerf_error *error);

/* Puts the settings that param() has not taken into file->root. */
kerf_status case_settings_apply(case_file *file, kerf_error *error);

#endif
