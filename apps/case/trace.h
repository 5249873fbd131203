/* What the files that trace a function of position share.
 *
 * Lua cannot be made to tell when a symbol is compared with a number by ==, or indexes a table. So
 * each symbol also carries its values at some probes, computed exactly as Lua would, and the result
 * must match plain calls at those points. */
#ifndef CASE_TRACE_H
#define CASE_TRACE_H

#include "apps/case/arguments.h"
#include "apps/case/file.h"
#include "generator/expr/expr.h"

enum { CASE_PROBE_LIMIT = 400, CASE_LINE_LIMIT = 4096 };

/* The remedy for most that cannot be traced. */
#define CASE_USE_SELECT "use select(c, a, b), which is a where c > 0, as in select(0.5 - x, a, b)"

/* The first lines of the case that a call ran, in order. */
typedef struct {
  int count, lines[CASE_LINE_LIMIT];
} case_lines;

/* It is file->trace while a function is traced, and while it is probed. */
struct case_trace {
  kerf_expr_graph graph;
  int number;     /* among the traces of its case */
  int operations; /* on symbols, so far */
  int probe_count;
  double probes[CASE_PROBE_LIMIT][3 + CASE_ARGUMENT_LIMIT];
  bool refused;     /* an operation on a symbol, with its own remedy */
  bool probing;     /* the calls are plain ones */
  case_lines *path; /* where the lines that run are noted */
};

typedef struct {
  int trace;
  kerf_expr expr;
  double values[]; /* [probe] */
} case_symbol;

/* symbol.c. These may raise Lua errors. */

/* Makes `math` and `select` take symbols. It comes before the case runs, which may keep them. */
void case_symbols_open(lua_State *lua);

/* Pushes the symbol for x, y or z, or from 3 on for a further argument. */
void case_symbol_push(lua_State *lua, int axis);

/* The symbol at this index of the stack, or NULL if it is none of the present trace. */
const case_symbol *case_symbol_test(lua_State *lua, int index);

/* probes.c. Chooses the points at which the function on top of the stack might branch. */
void case_probes_choose(case_file *file, case_trace *trace);

/* The line of the == or ~= that most likely made two calls differ, or 0. */
int case_probes_suspect(const case_file *file, const case_lines *traced, const case_lines *plain);

#endif
