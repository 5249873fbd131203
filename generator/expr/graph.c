/* Building and simplifying expressions. */
#include "generator/expr/expr.h"

#include <stdint.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
  return hash ^ hash >> 32;
}

static uint64_t hash_node(const kerf_expr_node *node) {
  uint64_t hash = 0;
  memcpy(&hash, &node->value, sizeof hash);
  hash = mix(mix(mix(hash, node->operation), (uint64_t)node->left), (uint64_t)node->right);
  for (const char *letter = node->text; letter && *letter; letter++)
    hash = mix(hash, (unsigned char)*letter);
  return hash;
}

static bool same_node(const kerf_expr_node *a, const kerf_expr_node *b) {
  return a->operation == b->operation && a->function == b->function && a->left == b->left &&
         a->right == b->right && a->value == b->value && a->varies == b->varies &&
         (!a->text || !b->text || strcmp(a->text, b->text) == 0);
}

/* The bucket that holds the node, or the empty one where it belongs. */
static kerf_expr *find_bucket(const kerf_expr_graph *graph, const kerf_expr_node *node) {
  const uint64_t mask = 2 * (uint64_t)graph->capacity - 1;
  uint64_t at = hash_node(node) & mask;
  while (graph->buckets[at] != KERF_NO_EXPR && !same_node(&graph->nodes[graph->buckets[at]], node))
    at = (at + 1) & mask;
  return &graph->buckets[at];
}

static kerf_status grow(kerf_expr_graph *graph, kerf_error *error) {
  if (graph->capacity > INT32_MAX / 4)
    return KERF_FAIL(error, "the expression graph is full");
  const int capacity = graph->capacity ? 2 * graph->capacity : 256;
  kerf_expr_node *nodes = NULL;
  kerf_expr *buckets = NULL;
  KERF_TAKE(&graph->pool, nodes, capacity, error);
  KERF_TAKE(&graph->pool, buckets, 2 * capacity, error);
  for (int i = 0; i < 2 * capacity; i++)
    buckets[i] = KERF_NO_EXPR;
  for (kerf_expr i = 0; i < graph->count; i++)
    nodes[i] = graph->nodes[i];
  graph->nodes = nodes;
  graph->buckets = buckets;
  graph->capacity = capacity;
  for (kerf_expr i = 0; i < graph->count; i++)
    *find_bucket(graph, &nodes[i]) = i;
  return KERF_OK;
}

static kerf_expr intern(kerf_expr_graph *graph, kerf_expr_node node) {
  kerf_error error;
  if (graph->count == graph->capacity && grow(graph, &error) != KERF_OK)
    return KERF_NO_EXPR;
  kerf_expr *bucket = find_bucket(graph, &node);
  if (*bucket != KERF_NO_EXPR)
    return *bucket;
  if (node.text) {
    node.text = kerf_pool_format(&graph->pool, &error, "%s", node.text);
    if (!node.text)
      return KERF_NO_EXPR;
  }
  graph->nodes[graph->count] = node;
  return *bucket = graph->count++;
}

static kerf_expr_node leaf(kerf_operation operation) {
  return (kerf_expr_node){.operation = operation, .left = KERF_NO_EXPR, .right = KERF_NO_EXPR};
}

kerf_expr kerf_expr_constant(kerf_expr_graph *graph, double value) {
  kerf_expr_node node = leaf(KERF_CONSTANT);
  node.value = value == 0 ? 0 : value; /* one zero, of either sign */
  return intern(graph, node);
}

kerf_expr kerf_expr_symbol(kerf_expr_graph *graph, const char *text, bool varies) {
  kerf_expr_node node = leaf(KERF_SYMBOL);
  node.text = text;
  node.varies = varies;
  return intern(graph, node);
}

static kerf_expr combine(kerf_expr_graph *graph, kerf_operation operation, kerf_expr left,
                         kerf_expr right) {
  const bool swap = (operation == KERF_ADD || operation == KERF_MULTIPLY) && right < left;
  const bool varies =
      graph->nodes[left].varies || (right != KERF_NO_EXPR && graph->nodes[right].varies);
  return intern(graph, (kerf_expr_node){.operation = operation,
                                        .left = swap ? right : left,
                                        .right = swap ? left : right,
                                        .varies = varies});
}

kerf_expr kerf_expr_make_call(kerf_expr_graph *graph, kerf_function function, kerf_expr x,
                              kerf_expr y) {
  const bool varies = graph->nodes[x].varies || (y != KERF_NO_EXPR && graph->nodes[y].varies);
  return intern(
      graph,
      (kerf_expr_node){
          .operation = KERF_CALL, .function = function, .left = x, .right = y, .varies = varies});
}

kerf_expr kerf_expr_negate(kerf_expr_graph *graph, kerf_expr operand) {
  if (operand == KERF_NO_EXPR)
    return KERF_NO_EXPR;
  const kerf_expr_node node = graph->nodes[operand];
  if (node.operation == KERF_CONSTANT)
    return kerf_expr_constant(graph, -node.value);
  if (node.operation == KERF_NEGATE)
    return node.left;
  return combine(graph, KERF_NEGATE, operand, KERF_NO_EXPR);
}

static bool equals(const kerf_expr_graph *graph, kerf_expr expr, double value) {
  return graph->nodes[expr].operation == KERF_CONSTANT && graph->nodes[expr].value == value;
}

/* Signs move outwards, where a sum absorbs them: -x * y and x * y then share their product. */
static bool is_negative(const kerf_expr_graph *graph, kerf_expr expr) {
  const kerf_expr_node *node = &graph->nodes[expr];
  return node->operation == KERF_NEGATE || (node->operation == KERF_CONSTANT && node->value < 0);
}

static kerf_expr build_sum(kerf_expr_graph *graph, kerf_operation operation, kerf_expr left,
                           kerf_expr right) {
  const bool adds = operation == KERF_ADD;
  const kerf_operation opposite = adds ? KERF_SUBTRACT : KERF_ADD;
  if (equals(graph, right, 0))
    return left;
  if (equals(graph, left, 0))
    return adds ? right : kerf_expr_negate(graph, right);
  if (!adds && left == right)
    return kerf_expr_constant(graph, 0);
  if (is_negative(graph, right))
    return kerf_expr_binary(graph, opposite, left, kerf_expr_negate(graph, right));
  if (!is_negative(graph, left))
    return combine(graph, operation, left, right);
  const kerf_expr size = kerf_expr_negate(graph, left);
  return adds ? kerf_expr_binary(graph, KERF_SUBTRACT, right, size)
              : kerf_expr_negate(graph, kerf_expr_binary(graph, KERF_ADD, size, right));
}

static kerf_expr build_product(kerf_expr_graph *graph, kerf_operation operation, kerf_expr left,
                               kerf_expr right) {
  if (equals(graph, left, 0) || equals(graph, right, 1))
    return left;
  if (operation == KERF_MULTIPLY && (equals(graph, right, 0) || equals(graph, left, 1)))
    return right;
  if (is_negative(graph, left))
    left = kerf_expr_negate(graph, left);
  else if (is_negative(graph, right))
    right = kerf_expr_negate(graph, right);
  else
    return combine(graph, operation, left, right);
  return kerf_expr_negate(graph, kerf_expr_binary(graph, operation, left, right));
}

static double fold(kerf_operation operation, double left, double right) {
  switch (operation) {
  case KERF_ADD:
    return left + right;
  case KERF_SUBTRACT:
    return left - right;
  case KERF_MULTIPLY:
    return left * right;
  default:
    return left / right;
  }
}

kerf_expr kerf_expr_binary(kerf_expr_graph *graph, kerf_operation operation, kerf_expr left,
                           kerf_expr right) {
  if (left == KERF_NO_EXPR || right == KERF_NO_EXPR)
    return KERF_NO_EXPR;
  const kerf_expr_node a = graph->nodes[left], b = graph->nodes[right];
  if (a.operation == KERF_CONSTANT && b.operation == KERF_CONSTANT)
    return kerf_expr_constant(graph, fold(operation, a.value, b.value));
  if (operation == KERF_ADD || operation == KERF_SUBTRACT)
    return build_sum(graph, operation, left, right);
  return build_product(graph, operation, left, right);
}
