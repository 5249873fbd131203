/* Expressions evaluated exactly, modulo a prime, at one point with no pattern. Two different
 * rational functions of degree d agree there about d times in 2^62. A call counts as one more
 * variable, which its function and its operand choose, so no special value can hide a difference.
 */
#include "generator/expr/expr.h"

#include <kerf/comm.h>
#include <math.h>

static const uint64_t prime = (UINT64_C(1) << 62) - 57;

static uint64_t product(uint64_t a, uint64_t b) {
  return (uint64_t)((unsigned __int128)a * b % prime);
}

static uint64_t negative(uint64_t a) {
  return (prime - a) % prime;
}

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = product(base, base))
    result = exponent % 2 ? product(result, base) : result;
  return result;
}

static uint64_t variable(uint64_t kind, uint64_t key) {
  return kerf_scramble(kerf_scramble(kind + 1) ^ key) % prime;
}

/* A double is an integer times a power of two. */
static uint64_t of_number(double value) {
  int exponent = 0;
  const uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
  const uint64_t size = product(digits, exponent >= 53 ? power(2, exponent - 53)
                                                       : power(prime / 2 + 1, 53 - exponent));
  return value < 0 ? negative(size) : size;
}

static uint64_t of_node(const kerf_expr_graph *graph, kerf_expr expr, const uint64_t *known) {
  const kerf_expr_node *node = &graph->nodes[expr];
  const uint64_t left = node->left == KERF_NO_EXPR ? 0 : known[node->left];
  const uint64_t right = node->right == KERF_NO_EXPR ? 1 : known[node->right];
  const uint64_t own = variable(KERF_FUNCTION_COUNT, (uint64_t)expr);
  switch (node->operation) {
  case KERF_CONSTANT:
    return isfinite(node->value) ? of_number(node->value) : own;
  case KERF_SYMBOL:
    return own;
  case KERF_NEGATE:
    return negative(left);
  case KERF_ADD:
    return (left + right) % prime;
  case KERF_SUBTRACT:
    return (left + negative(right)) % prime;
  case KERF_MULTIPLY:
    return product(left, right);
  case KERF_DIVIDE:
    return right == 0 ? own : product(left, power(right, prime - 2));
  default:
    return product(variable(node->function, left), right);
  }
}

kerf_status kerf_expr_fingerprints(const kerf_expr_graph *graph, kerf_exprs roots, int64_t *results,
                                   kerf_error *error) {
  kerf_pool pool = {0};
  uint64_t *known = NULL;
  KERF_TAKE(&pool, known, graph->count, error);
  for (int i = 0; i < roots.count; i++)
    known[roots.items[i]] = true; /* at first, whether it is needed */
  for (kerf_expr expr = graph->count - 1; expr >= 0; expr--) {
    const kerf_expr operands[] = {graph->nodes[expr].left, graph->nodes[expr].right};
    for (int i = 0; known[expr] && i < 2 && operands[i] != KERF_NO_EXPR; i++)
      known[operands[i]] = true;
  }
  for (kerf_expr expr = 0; expr < graph->count; expr++)
    known[expr] = known[expr] ? of_node(graph, expr, known) : 0;
  for (int i = 0; i < roots.count; i++) {
    const uint64_t value = known[roots.items[i]];
    results[i] = value > prime / 2 ? -(int64_t)negative(value) : (int64_t)value;
  }
  kerf_pool_release(&pool);
  return KERF_OK;
}
