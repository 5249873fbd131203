/* Printing expressions as C. A node gets a temporary if it is used twice, or if it is fixed and
 * feeds one that varies; the rest are written in place, with brackets that keep their order. */
#include "generator/expr/expr.h"

#include <math.h>
#include <string.h>

typedef struct {
  int uses;
  bool leaves_loop;
  int temporary; /* its number from 1, or 0 */
} usage;

typedef struct {
  const kerf_expr_graph *graph;
  usage *usages;
  bool single;
} printer;

enum { LOOSEST, SUM, PRODUCT, UNARY, TIGHTEST };

void kerf_expr_literal(kerf_text *text, double value, bool single) {
  const size_t start = text->length;
  if (single)
    kerf_text_print(text, "%.9g", (double)(float)value);
  else
    kerf_text_number(text, value);
  if (!strpbrk(kerf_text_string(text) + start, ".e"))
    kerf_text_print(text, ".0");
  if (single)
    kerf_text_print(text, "f");
}

static int binding(const kerf_expr_node *node) {
  switch (node->operation) {
  case KERF_ADD:
  case KERF_SUBTRACT:
    return SUM;
  case KERF_MULTIPLY:
  case KERF_DIVIDE:
    return PRODUCT;
  case KERF_NEGATE:
    return UNARY;
  default:
    return TIGHTEST;
  }
}

static void print_operand(const printer *with, kerf_expr expr, int least, kerf_text *text);

static void print_node(const printer *with, const kerf_expr_node *node, kerf_text *text) {
  static const char signs[] = {
      [KERF_ADD] = '+', [KERF_SUBTRACT] = '-', [KERF_MULTIPLY] = '*', [KERF_DIVIDE] = '/'};
  if (node->operation == KERF_CONSTANT) {
    kerf_expr_literal(text, node->value, with->single);
  } else if (node->operation == KERF_SYMBOL) {
    kerf_text_print(text, "%s", node->text);
  } else if (node->operation == KERF_CALL) {
    kerf_text_print(text, "call_%s(", kerf_function_names[node->function]);
    print_operand(with, node->left, LOOSEST, text);
    if (node->right != KERF_NO_EXPR) {
      kerf_text_print(text, ", ");
      print_operand(with, node->right, LOOSEST, text);
    }
    kerf_text_print(text, ")");
  } else if (node->operation == KERF_NEGATE) {
    kerf_text_print(text, "-");
    print_operand(with, node->left, TIGHTEST, text);
  } else {
    print_operand(with, node->left, binding(node), text);
    kerf_text_print(text, " %c ", signs[node->operation]);
    print_operand(with, node->right, binding(node) + 1, text);
  }
}

static void print_operand(const printer *with, kerf_expr expr, int least, kerf_text *text) {
  const kerf_expr_node *node = &with->graph->nodes[expr];
  if (with->usages[expr].temporary) {
    kerf_text_print(text, "t%d", with->usages[expr].temporary);
  } else if (binding(node) >= least) {
    print_node(with, node, text);
  } else {
    kerf_text_print(text, "(");
    print_node(with, node, text);
    kerf_text_print(text, ")");
  }
}

static void note_use(const printer *with, kerf_expr expr, bool user_varies) {
  if (expr == KERF_NO_EXPR)
    return;
  with->usages[expr].uses++;
  with->usages[expr].leaves_loop |= user_varies && !with->graph->nodes[expr].varies;
}

static void count_uses(const printer *with, const kerf_expr *roots, int count) {
  for (int i = 0; i < count; i++)
    note_use(with, roots[i], true);
  for (kerf_expr expr = with->graph->count - 1; expr >= 0; expr--) {
    const kerf_expr_node *node = &with->graph->nodes[expr];
    if (with->usages[expr].uses > 0) {
      note_use(with, node->left, node->varies);
      note_use(with, node->right, node->varies);
    }
  }
}

static kerf_status print_temporaries(const printer *with, kerf_listing *listing,
                                     kerf_error *error) {
  int temporaries = 0;
  for (kerf_expr expr = 0; expr < with->graph->count; expr++) {
    const kerf_expr_node *node = &with->graph->nodes[expr];
    usage *use = &with->usages[expr];
    if (use->uses > 0 && !isfinite(with->single ? (float)node->value : node->value))
      return KERF_FAIL(error, "an expression holds the constant %g", node->value);
    if (use->uses == 0 || node->left == KERF_NO_EXPR)
      continue;
    if (node->operation != KERF_NEGATE)
      ++*(node->varies ? &listing->varying_flops : &listing->fixed_flops);
    if (use->uses == 1 && !use->leaves_loop)
      continue;
    kerf_text *text = node->varies ? &listing->varying : &listing->fixed;
    kerf_text_print(text, "const %s t%d = ", listing->type, ++temporaries);
    print_node(with, node, text);
    kerf_text_print(text, ";\n");
    use->temporary = temporaries;
  }
  KERF_TRY(kerf_text_check(&listing->fixed, error));
  return kerf_text_check(&listing->varying, error);
}

kerf_status kerf_expr_print(const kerf_expr_graph *graph, const kerf_expr *roots, int count,
                            kerf_listing *listing, kerf_text *results, kerf_error *error) {
  kerf_pool pool = {0};
  printer with = {.graph = graph, .single = listing->single};
  KERF_TAKE(&pool, with.usages, graph->count, error);
  count_uses(&with, roots, count);
  const kerf_status status = print_temporaries(&with, listing, error);
  for (int i = 0; i < count; i++) {
    print_operand(&with, roots[i], LOOSEST, results);
    kerf_text_print(results, "\n");
  }
  kerf_pool_release(&pool);
  return status == KERF_OK ? kerf_text_check(results, error) : status;
}
