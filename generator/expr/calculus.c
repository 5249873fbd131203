/* Functions, derivatives and substitution. Each walks the nodes that its roots need, in their
 * order, so deep expressions take no deep recursion. */
#include "generator/expr/expr.h"

#include <math.h>

const char *const kerf_function_names[KERF_FUNCTION_COUNT] = {
    "sqrt", "exp", "log", "log1p", "sin", "cos", "tanh", "expm1", "frozen", "when", "unless"};

static double evaluate(kerf_function function, double x, double y) {
  static double (*const of_one[])(double) = {sqrt, exp, log, log1p, sin, cos, tanh, expm1};
  if (function == KERF_FROZEN)
    return x;
  return function < KERF_WHEN ? of_one[function](x) : (x > 0) == (function == KERF_WHEN) ? y : 0;
}

static bool is_constant(const kerf_expr_graph *graph, kerf_expr expr) {
  return graph->nodes[expr].operation == KERF_CONSTANT;
}

kerf_expr kerf_expr_call(kerf_expr_graph *graph, kerf_function function, kerf_expr x, kerf_expr y) {
  const bool chooses = function >= KERF_WHEN;
  if (x == KERF_NO_EXPR || (chooses && y == KERF_NO_EXPR))
    return KERF_NO_EXPR;
  if (chooses && is_constant(graph, y) && graph->nodes[y].value == 0)
    return y;
  if (!is_constant(graph, x))
    return kerf_expr_make_call(graph, function, x, chooses ? y : KERF_NO_EXPR);
  const double value = evaluate(function, graph->nodes[x].value, 1);
  return chooses && value != 0 ? y : kerf_expr_constant(graph, value);
}

static kerf_expr times(kerf_expr_graph *graph, kerf_expr a, kerf_expr b) {
  return kerf_expr_binary(graph, KERF_MULTIPLY, a, b);
}

static kerf_expr over(kerf_expr_graph *graph, kerf_expr a, kerf_expr b) {
  return kerf_expr_binary(graph, KERF_DIVIDE, a, b);
}

static kerf_expr plus(kerf_expr_graph *graph, kerf_expr a, kerf_expr b) {
  return kerf_expr_binary(graph, KERF_ADD, a, b);
}

kerf_expr kerf_expr_power(kerf_expr_graph *graph, kerf_expr base, kerf_expr exponent) {
  if (base == KERF_NO_EXPR || exponent == KERF_NO_EXPR)
    return KERF_NO_EXPR;
  const double value = graph->nodes[exponent].value;
  if (is_constant(graph, base) && is_constant(graph, exponent))
    return kerf_expr_constant(graph, pow(graph->nodes[base].value, value));
  if (!is_constant(graph, exponent) || 2 * value != round(2 * value) || fabs(value) > 1e9) {
    const kerf_expr logarithm = kerf_expr_call(graph, KERF_LOG, base, KERF_NO_EXPR);
    return kerf_expr_call(graph, KERF_EXP, times(graph, exponent, logarithm), KERF_NO_EXPR);
  }
  kerf_expr result = value == round(value) ? kerf_expr_constant(graph, 1)
                                           : kerf_expr_call(graph, KERF_SQRT, base, KERF_NO_EXPR);
  for (int rest = (int)fabs(value); rest > 0; rest /= 2) {
    result = rest % 2 ? times(graph, result, base) : result;
    base = times(graph, base, base);
  }
  return value < 0 ? over(graph, kerf_expr_constant(graph, 1), result) : result;
}

static kerf_expr chain_call(kerf_expr_graph *graph, kerf_expr expr, bool right, kerf_expr seed) {
  const kerf_expr_node node = graph->nodes[expr];
  const kerf_expr x = node.left, one = kerf_expr_constant(graph, 1);
  switch (node.function) {
  case KERF_SQRT:
    return over(graph, times(graph, kerf_expr_constant(graph, 0.5), seed), expr);
  case KERF_EXP:
    return times(graph, seed, expr);
  case KERF_LOG:
    return over(graph, seed, x);
  case KERF_LOG1P:
    return over(graph, seed, plus(graph, one, x));
  case KERF_SIN:
    return times(graph, seed, kerf_expr_call(graph, KERF_COS, x, KERF_NO_EXPR));
  case KERF_COS:
    return kerf_expr_negate(graph,
                            times(graph, seed, kerf_expr_call(graph, KERF_SIN, x, KERF_NO_EXPR)));
  case KERF_TANH:
    return times(graph, seed,
                 kerf_expr_binary(graph, KERF_SUBTRACT, one, times(graph, expr, expr)));
  case KERF_EXPM1:
    return times(graph, seed, plus(graph, one, expr));
  case KERF_FROZEN:
    return kerf_expr_constant(graph, 0);
  default:
    return right ? kerf_expr_call(graph, node.function, x, seed) : kerf_expr_constant(graph, 0);
  }
}

/* seed times the derivative of a node by one of its operands. Both modes are made of this. */
static kerf_expr chain(kerf_expr_graph *graph, kerf_expr expr, bool right, kerf_expr seed) {
  const kerf_expr_node node = graph->nodes[expr];
  switch (node.operation) {
  case KERF_NEGATE:
    return kerf_expr_negate(graph, seed);
  case KERF_ADD:
    return seed;
  case KERF_SUBTRACT:
    return right ? kerf_expr_negate(graph, seed) : seed;
  case KERF_MULTIPLY:
    return times(graph, seed, right ? node.left : node.right);
  case KERF_DIVIDE:
    return over(graph, right ? kerf_expr_negate(graph, times(graph, seed, expr)) : seed,
                node.right);
  default:
    return chain_call(graph, expr, right, seed);
  }
}

/* A value for each node that was there at the start. */
typedef struct {
  kerf_pool pool;
  int count;
  bool *needed, *given;
  kerf_expr *values;
} walk;

static kerf_status begin_walk(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                              const kerf_expr *values, walk *w, kerf_error *error) {
  const kerf_expr zero = kerf_expr_constant(graph, 0);
  w->count = graph->count;
  KERF_TAKE(&w->pool, w->needed, w->count, error);
  KERF_TAKE(&w->pool, w->given, w->count, error);
  KERF_TAKE(&w->pool, w->values, w->count, error);
  for (int i = 0; i < roots.count; i++)
    w->needed[roots.items[i]] = true;
  for (kerf_expr expr = w->count - 1; expr >= 0; expr--) {
    const kerf_expr operands[] = {graph->nodes[expr].left, graph->nodes[expr].right};
    w->values[expr] = zero;
    for (int i = 0; w->needed[expr] && i < 2 && operands[i] != KERF_NO_EXPR; i++)
      w->needed[operands[i]] = true;
  }
  for (int i = 0; i < symbols.count; i++) {
    if (graph->nodes[symbols.items[i]].operation != KERF_SYMBOL)
      return KERF_FAIL(error, "variable %d is a number or a computed value, and must be an input",
                       i + 1);
    w->given[symbols.items[i]] = true;
    w->values[symbols.items[i]] = values ? values[i] : zero;
  }
  return KERF_OK;
}

static kerf_status end_walk(walk *w, kerf_status status, kerf_exprs wanted, kerf_expr *results,
                            kerf_error *error) {
  for (int i = 0; status == KERF_OK && i < wanted.count; i++)
    if ((results[i] = w->values[wanted.items[i]]) == KERF_NO_EXPR)
      status = KERF_FAIL(error, "out of memory for expressions");
  kerf_pool_release(&w->pool);
  return status;
}

static kerf_expr rebuild(kerf_expr_graph *graph, kerf_expr expr, const kerf_expr *values) {
  const kerf_expr_node node = graph->nodes[expr];
  if (node.left == KERF_NO_EXPR)
    return expr;
  const kerf_expr left = values[node.left];
  const kerf_expr right = node.right == KERF_NO_EXPR ? KERF_NO_EXPR : values[node.right];
  if (node.operation == KERF_NEGATE)
    return kerf_expr_negate(graph, left);
  return node.operation == KERF_CALL ? kerf_expr_call(graph, node.function, left, right)
                                     : kerf_expr_binary(graph, node.operation, left, right);
}

kerf_status kerf_expr_substitute(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                                 const kerf_expr *values, kerf_expr *results, kerf_error *error) {
  walk w = {0};
  const kerf_status status = begin_walk(graph, roots, symbols, values, &w, error);
  for (kerf_expr expr = 0; status == KERF_OK && expr < w.count; expr++)
    if (w.needed[expr] && !w.given[expr])
      w.values[expr] = rebuild(graph, expr, w.values);
  return end_walk(&w, status, roots, results, error);
}

kerf_status kerf_expr_thaw(kerf_expr_graph *graph, kerf_exprs roots, kerf_expr *results,
                           kerf_error *error) {
  walk w = {0};
  const kerf_status status = begin_walk(graph, roots, (kerf_exprs){0}, NULL, &w, error);
  for (kerf_expr expr = 0; status == KERF_OK && expr < w.count; expr++) {
    const kerf_expr_node node = graph->nodes[expr];
    if (w.needed[expr])
      w.values[expr] = node.operation == KERF_CALL && node.function == KERF_FROZEN
                           ? w.values[node.left]
                           : rebuild(graph, expr, w.values);
  }
  return end_walk(&w, status, roots, results, error);
}

kerf_status kerf_expr_forward(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                              const kerf_expr *direction, kerf_expr *results, kerf_error *error) {
  walk w = {0};
  const kerf_status status = begin_walk(graph, roots, symbols, direction, &w, error);
  for (kerf_expr expr = 0; status == KERF_OK && expr < w.count; expr++) {
    const kerf_expr operands[] = {graph->nodes[expr].left, graph->nodes[expr].right};
    for (int i = 0; w.needed[expr] && i < 2 && operands[i] != KERF_NO_EXPR; i++)
      w.values[expr] = plus(graph, w.values[expr], chain(graph, expr, i, w.values[operands[i]]));
  }
  return end_walk(&w, status, roots, results, error);
}

kerf_status kerf_expr_reverse(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                              const kerf_expr *weights, kerf_expr *results, kerf_error *error) {
  walk w = {0};
  const kerf_status status = begin_walk(graph, roots, symbols, NULL, &w, error);
  for (int i = 0; status == KERF_OK && i < roots.count; i++)
    w.values[roots.items[i]] = plus(graph, w.values[roots.items[i]], weights[i]);
  for (kerf_expr expr = w.count - 1; status == KERF_OK && expr >= 0; expr--) {
    const kerf_expr operands[] = {graph->nodes[expr].left, graph->nodes[expr].right};
    for (int i = 0; w.needed[expr] && i < 2 && operands[i] != KERF_NO_EXPR; i++)
      w.values[operands[i]] =
          plus(graph, w.values[operands[i]], chain(graph, expr, i, w.values[expr]));
  }
  return end_walk(&w, status, symbols, results, error);
}
