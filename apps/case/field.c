/* Tracing a function of position, checking the trace against plain calls, and printing it. */
#include "apps/case/field.h"

#include "apps/case/trace.h"

#include <string.h>

enum {
  TERM_LIMIT = 5000, /* operations in the result: every kernel that has it compiles them all */
  PROBE_TICKS = 5000 /* of the instruction counter, after which no more probes are tried */
};

static const char what_works[] =
    "a function of position is traced once, so x, y and z may pass only through arithmetic, ^, "
    "and math's sqrt, exp, log, log1p, sin, cos, tan, sinh, cosh, tanh, abs, min and max; to "
    "choose by position, " CASE_USE_SELECT;

typedef struct {
  case_trace trace;
  const case_value *value;
  int first_line;                  /* of the function, or 0 if it is not in the case's file */
  kerf_expr result;                /* or KERF_NO_EXPR */
  const char *returned;            /* what it was instead */
  double values[CASE_PROBE_LIMIT]; /* of the result */
  case_lines traced, plain;
  kerf_text text;
  bool varies;
  int component; /* of three results, from 1; or 0 if there is one */
} tracing;

/* Makes the message "CASE:LINE: PATH: message". With line 0 it takes the function's first. */
static kerf_status refuse_at(const tracing *job, int line, kerf_error *error) {
  const char *path = job->value->file->path;
  case_blame(job->value, NULL, error, "%s", error->message);
  if (line > 0 || job->first_line > 0)
    kerf_error_set(error, "%s:%d%s", path, line > 0 ? line : job->first_line,
                   error->message + strnlen(path, strlen(error->message)));
  return KERF_BAD_INPUT;
}

/* Adds the remedy that a case with further arguments has too. */
static void advise_on_arguments(const tracing *job, kerf_error *error) {
  if (job->value->file->arguments.timed)
    kerf_error_set(error, "%s. In a load that uses x, y or z, t is traced too", error->message);
  else if (job->value->file->arguments.count > 0)
    kerf_error_set(error,
                   "%s. The arguments after z are traced too; work on the index in "
                   "right_sides.arguments, which is plain Lua",
                   error->message);
}

/* Leaves on the stack only the result that is traced; or nothing, if there are not three. */
static void pick_component(lua_State *lua, int component) {
  if (component == 0)
    return;
  if (lua_gettop(lua) == 1 && lua_istable(lua, 1) && lua_rawlen(lua, 1) == 3) {
    lua_rawgeti(lua, 1, component);
    component = 2;
  } else if (lua_gettop(lua) != 3) {
    lua_settop(lua, 0);
    return;
  }
  lua_copy(lua, component, 1);
  lua_settop(lua, 1);
}

static int call_on_symbols(lua_State *lua) {
  tracing *job = lua_touserdata(lua, 1);
  lua_Debug function;
  lua_settop(lua, 0);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, job->value->function);
  lua_pushvalue(lua, 1);
  lua_getinfo(lua, ">S", &function);
  job->first_line = strcmp(function.short_src, CASE_CHUNK) == 0 ? function.linedefined : 0;
  case_probes_choose(job->value->file, &job->trace);
  for (int axis = 0; axis < 3 + job->value->file->arguments.count; axis++)
    case_symbol_push(lua, axis);
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  pick_component(lua, job->component);

  const case_symbol *symbol = lua_gettop(lua) == 1 ? case_symbol_test(lua, 1) : NULL;
  job->returned = lua_gettop(lua) > 1 ? "list of several" : luaL_typename(lua, 1);
  if (lua_gettop(lua) == 0)
    job->returned = "nil";
  if (!symbol && (lua_gettop(lua) != 1 || lua_type(lua, 1) != LUA_TNUMBER))
    return 0;
  job->result = symbol ? symbol->expr : kerf_expr_constant(&job->trace.graph, lua_tonumber(lua, 1));
  for (int p = 0; p < job->trace.probe_count; p++)
    job->values[p] = symbol ? symbol->values[p] : lua_tonumber(lua, 1);
  return 0;
}

/* False unless the function gives one number. */
static bool call_plainly(tracing *job, int probe, double *value) {
  case_file *file = job->value->file;
  lua_State *lua = file->lua;
  job->trace.probing = true;
  job->trace.path = &job->plain;
  job->plain.count = 0;
  lua_rawgeti(lua, LUA_REGISTRYINDEX, job->value->function);
  for (int axis = 0; axis < 3 + file->arguments.count; axis++)
    lua_pushnumber(lua, job->trace.probes[probe][axis]);
  const bool ran = case_sandbox_call(file, 3 + file->arguments.count) == LUA_OK;
  pick_component(lua, job->component);
  const bool good = ran && lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TNUMBER;
  *value = good ? lua_tonumber(lua, 1) : NAN;
  lua_settop(lua, 0);
  return good;
}

/* Whether it is the symbols that the function fails on. */
static bool works_plainly(tracing *job) {
  double value = 0;
  for (int p = 0, ticks = 0; p < job->trace.probe_count && ticks < PROBE_TICKS; p++) {
    if (call_plainly(job, p, &value))
      return true;
    ticks += job->value->file->ticks;
  }
  return false;
}

static kerf_status refuse_failed_call(tracing *job, int code, kerf_error *error) {
  static const char set_chunk[] = "--set:1: ";
  const int line = code == LUA_OK ? 0 : case_sandbox_error(job->value->file, code, error);
  if (code == LUA_OK && job->component)
    kerf_error_set(error, "must return a list of 3 numbers");
  else if (code == LUA_OK)
    kerf_error_set(error, "returns a %s value, but must return one number", job->returned);
  if (strncmp(error->message, set_chunk, strlen(set_chunk)) == 0)
    kerf_error_set(error, "%s", error->message + strlen(set_chunk));
  if (!job->trace.refused && code != LUA_ERRMEM && works_plainly(job))
    kerf_error_set(error, "%s; %s", error->message, what_works);
  advise_on_arguments(job, error);
  return refuse_at(job, line, error);
}

static bool agree(double a, double b) {
  return a == b || (!isfinite(a) && !isfinite(b));
}

static kerf_status refuse_difference(tracing *job, int probe, double plain, kerf_error *error) {
  const case_phrase point = case_point(job->trace.probes[probe]);
  const int line = case_probes_suspect(job->value->file, &job->traced, &job->plain);
  double again = 0;
  call_plainly(job, probe, &again);
  if (!agree(plain, again))
    kerf_error_set(error,
                   "gives %g at %s, and then %g; it must depend on x, y and z alone, and not on "
                   "math.random or on a variable that it changes",
                   plain, point.text, again);
  else
    kerf_error_set(error,
                   "gives %g at %s, but %g once it is traced; a position cannot be compared with "
                   "== or ~=, or index a table, and the function may keep no state; %s",
                   plain, point.text, job->values[probe], CASE_USE_SELECT);
  advise_on_arguments(job, error);
  return refuse_at(job, agree(plain, again) ? line : 0, error);
}

static kerf_status check_probes(tracing *job, kerf_error *error) {
  for (int p = 0, ticks = 0; p < job->trace.probe_count && ticks < PROBE_TICKS; p++) {
    double plain = 0;
    call_plainly(job, p, &plain);
    ticks += job->value->file->ticks;
    if (!agree(plain, job->values[p]))
      return refuse_difference(job, p, plain, error);
  }
  return KERF_OK;
}

/* places[node] is its index in the table t, or 0 if the result does not need it. */
static void print_operand(tracing *job, const int *places, kerf_expr expr, const char *after) {
  const kerf_expr_node *node = &job->trace.graph.nodes[expr];
  if (node->operation == KERF_CONSTANT)
    kerf_expr_literal(&job->text, node->value, false);
  else if (node->operation == KERF_SYMBOL)
    kerf_text_print(&job->text, "%s", node->text);
  else
    kerf_text_print(&job->text, "t[%d]", places[expr]);
  kerf_text_print(&job->text, "%s", after);
}

static void print_operation(tracing *job, const int *places, const kerf_expr_node *node) {
  static const char *const signs[] = {
      [KERF_ADD] = " + ", [KERF_SUBTRACT] = " - ", [KERF_MULTIPLY] = " * ", [KERF_DIVIDE] = " / "};
  if (node->operation == KERF_NEGATE) {
    kerf_text_print(&job->text, "-");
    print_operand(job, places, node->left, "\n");
  } else if (node->operation != KERF_CALL) {
    print_operand(job, places, node->left, signs[node->operation]);
    print_operand(job, places, node->right, "\n");
  } else if (node->function != KERF_WHEN && node->function != KERF_UNLESS) {
    kerf_text_print(&job->text, "math.%s(", kerf_function_names[node->function]);
    print_operand(job, places, node->left, ")\n");
  } else {
    kerf_text_print(&job->text, "select(");
    print_operand(job, places, node->left, node->function == KERF_WHEN ? ", " : ", 0.0, ");
    print_operand(job, places, node->right, node->function == KERF_WHEN ? ", 0.0)\n" : ")\n");
  }
}

/* An operation a line, into a table, since Lua limits both locals and the depth of brackets. */
static kerf_status print_function(tracing *job, kerf_error *error) {
  const kerf_expr_node *nodes = job->trace.graph.nodes;
  int *places = NULL, count = 0;
  KERF_TAKE(&job->trace.graph.pool, places, job->result + 1, error);
  places[job->result] = 1;
  for (kerf_expr expr = job->result; expr >= 0; expr--)
    if (places[expr] && nodes[expr].left != KERF_NO_EXPR)
      places[nodes[expr].left] = places[nodes[expr].right < 0 ? expr : nodes[expr].right] = 1;
  for (kerf_expr expr = 0; expr <= job->result; expr++)
    job->varies |=
        places[expr] && nodes[expr].operation == KERF_SYMBOL && nodes[expr].text[0] == 'a';
  kerf_text_print(&job->text, "function(x, y, z%s)\n  local t = {}\n", job->varies ? ", a" : "");
  for (kerf_expr expr = 0; expr <= job->result; expr++) {
    if (places[expr] && !isfinite(nodes[expr].value)) {
      kerf_error_set(error, "computes with %g, but every number must be finite",
                     isnan(nodes[expr].value) ? NAN : nodes[expr].value);
      return refuse_at(job, 0, error);
    }
    if (!places[expr] || nodes[expr].left == KERF_NO_EXPR)
      continue;
    kerf_text_print(&job->text, "  t[%d] = ", places[expr] = ++count);
    print_operation(job, places, &nodes[expr]);
  }
  kerf_text_print(&job->text, "  return ");
  print_operand(job, places, job->result, "\nend");
  if (count <= TERM_LIMIT)
    return kerf_text_check(&job->text, error);
  kerf_error_set(error, "takes %d operations at each point, and the limit is %d; use fewer terms",
                 count, TERM_LIMIT);
  return refuse_at(job, 0, error);
}

static kerf_status take_constant(const tracing *job, case_range range, case_field *field,
                                 kerf_error *error) {
  field->number = job->trace.graph.nodes[job->result].value;
  if (case_is_in_range(field->number, range))
    return KERF_OK;
  kerf_error_set(error, "returns %g everywhere, but must give %s",
                 isnan(field->number) ? NAN : field->number, case_range_name(range));
  return refuse_at(job, 0, error);
}

static kerf_status trace(tracing *job, case_range range, case_field *field, kerf_error *error) {
  case_file *file = job->value->file;
  job->trace.path = &job->traced;
  lua_pushcfunction(file->lua, call_on_symbols);
  lua_pushlightuserdata(file->lua, job);
  const int code = case_sandbox_call(file, 1);
  if (code != LUA_OK || job->result == KERF_NO_EXPR)
    return refuse_failed_call(job, code, error);
  KERF_TRY(check_probes(job, error));
  if (job->trace.graph.nodes[job->result].operation == KERF_CONSTANT)
    return take_constant(job, range, field, error);
  KERF_TRY(print_function(job, error));
  field->varies = job->varies;
  KERF_FORMAT(&file->pool, field->text, error, "%s", kerf_text_string(&job->text));
  return KERF_OK;
}

static kerf_status read_function(case_range range, int component, case_field *field,
                                 kerf_error *error) {
  case_file *file = field->value->file;
  kerf_pool scratch = {0};
  tracing *job = NULL;
  KERF_TAKE(&scratch, job, 1, error);
  job->value = field->value;
  job->component = component;
  job->result = KERF_NO_EXPR;
  job->trace.number = ++file->trace_count;
  lua_settop(file->lua, 0);
  case_sandbox_watch(file, &job->trace);
  const kerf_status status = trace(job, range, field, error);
  case_sandbox_watch(file, NULL);
  kerf_text_release(&job->text);
  kerf_pool_release(&job->trace.graph.pool);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status case_field_of(const case_value *value, case_range range, case_field *field,
                          kerf_error *error) {
  *field = (case_field){.value = value};
  if (value->type == CASE_FUNCTION)
    return read_function(range, 0, field, error);
  if (value->type != CASE_NUMBER)
    return CASE_REFUSE(value, NULL, error, "is %s, but must be %s, or a function(x, y, z)",
                       case_describe(value).text, case_range_name(range));
  field->number = value->number;
  return case_check_number(value, range, error);
}

kerf_status case_fields_of(const case_value *function, case_field fields[3], kerf_error *error) {
  for (int i = 0; i < 3; i++) {
    fields[i] = (case_field){.value = function};
    KERF_TRY(read_function(CASE_ANY, i + 1, &fields[i], error));
  }
  return KERF_OK;
}

kerf_status case_field_read(case_value *table, const char *key, case_range range, double fallback,
                            case_field *field, kerf_error *error) {
  double number = 0;
  if (!case_find(table, key))
    KERF_TRY(case_number(table, key, range, fallback, &number, error));
  return case_field_of(case_find(table, key), range, field, error);
}

kerf_status case_field_inherit(case_value *table, const char *key, case_range range,
                               const case_field *outer, case_field *field, kerf_error *error) {
  case_value *copy = NULL;
  if (case_find(table, key))
    return case_field_read(table, key, range, CASE_REQUIRED, field, error);
  KERF_TRY(case_add(table, key, outer->value->type, &copy, error));
  copy->number = outer->value->number;
  *field = *outer;
  return KERF_OK;
}
