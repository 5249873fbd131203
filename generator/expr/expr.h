/* Arithmetic as a hash-consed graph: equal expressions are one node, and constants are folded. */
#ifndef KERF_EXPR_H
#define KERF_EXPR_H

#include <kerf/pool.h>
#include <kerf/text.h>
#include <stdint.h>

/* An index into a graph's nodes. A node comes after its operands. */
typedef int kerf_expr;

/* What the builders give when memory runs out, or when they are given it. */
enum { KERF_NO_EXPR = -1 };

typedef enum {
  KERF_CONSTANT,
  KERF_SYMBOL,
  KERF_NEGATE,
  KERF_ADD,
  KERF_SUBTRACT,
  KERF_MULTIPLY,
  KERF_DIVIDE,
  KERF_CALL,
} kerf_operation;

/* The last two take a condition and a value: they give the value when, or unless, the condition is
 * positive, and otherwise 0. A call is printed as call_NAME, which the schedule defines.
 * KERF_FROZEN is the identity, but has no derivative; thaw it before it is printed. */
typedef enum {
  KERF_SQRT,
  KERF_EXP,
  KERF_LOG,
  KERF_LOG1P,
  KERF_SIN,
  KERF_COS,
  KERF_TANH,
  KERF_EXPM1,
  KERF_FROZEN,
  KERF_WHEN,
  KERF_UNLESS,
  KERF_FUNCTION_COUNT
} kerf_function;

extern const char *const kerf_function_names[KERF_FUNCTION_COUNT];

typedef struct {
  kerf_operation operation;
  kerf_function function; /* a call's */
  kerf_expr left, right;  /* KERF_NO_EXPR where there is no such operand */
  double value;           /* a constant's */
  const char *text;       /* a symbol's, as C */
  bool varies;            /* from one turn of the enclosing loop to the next */
} kerf_expr_node;

/* An empty graph is {0}. */
typedef struct {
  kerf_pool pool;
  int count, capacity;
  kerf_expr_node *nodes;
  kerf_expr *buckets; /* [2 * capacity], open addressing */
} kerf_expr_graph;

kerf_expr kerf_expr_constant(kerf_expr_graph *graph, double value);

/* Copies text, which must bind as tightly as a name does. */
kerf_expr kerf_expr_symbol(kerf_expr_graph *graph, const char *text, bool varies);

kerf_expr kerf_expr_negate(kerf_expr_graph *graph, kerf_expr operand);

/* Simplifies only where the result is the same for all finite values: nothing is reassociated. */
kerf_expr kerf_expr_binary(kerf_expr_graph *graph, kerf_operation operation, kerf_expr left,
                           kerf_expr right);

/* y is not read for a function of one value. */
kerf_expr kerf_expr_call(kerf_expr_graph *graph, kerf_function function, kerf_expr x, kerf_expr y);

/* Whole and half powers are products and a root, which keep their sign and their digits. Any other
 * needs a positive base. */
kerf_expr kerf_expr_power(kerf_expr_graph *graph, kerf_expr base, kerf_expr exponent);

/* The same as kerf_expr_call with no folding, where y is KERF_NO_EXPR for a function of one value.
 */
kerf_expr kerf_expr_make_call(kerf_expr_graph *graph, kerf_function function, kerf_expr x,
                              kerf_expr y);

typedef struct {
  const kerf_expr *items;
  int count;
} kerf_exprs;

/* results[root]: with values[symbol] in place of the symbols. */
kerf_status kerf_expr_substitute(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                                 const kerf_expr *values, kerf_expr *results, kerf_error *error);

/* results[root]: with each frozen value in place of its call, so that x - frozen(x) vanishes. */
kerf_status kerf_expr_thaw(kerf_expr_graph *graph, kerf_exprs roots, kerf_expr *results,
                           kerf_error *error);

/* results[root]: its derivative along direction[symbol]. */
kerf_status kerf_expr_forward(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                              const kerf_expr *direction, kerf_expr *results, kerf_error *error);

/* results[symbol]: the derivative by it of the sum of the roots, each times weights[root].
 * Unlike the forward mode, it lets a NaN through from a value that was not chosen. */
kerf_status kerf_expr_reverse(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                              const kerf_expr *weights, kerf_expr *results, kerf_error *error);

/* results[root]: a number that two expressions share if exact algebra makes them equal, and
 * otherwise almost never. Zero has 0, and negation negates it. */
kerf_status kerf_expr_fingerprints(const kerf_expr_graph *graph, kerf_exprs roots, int64_t *results,
                                   kerf_error *error);

/* Appends a C literal that reads back as value, rounded to float if `single`. */
void kerf_expr_literal(kerf_text *text, double value, bool single);

/* Statements that compute some expressions, in two parts so that a loop can lie between them. */
typedef struct {
  const char *type; /* of temporaries */
  bool single;
  kerf_text fixed, varying;
  int fixed_flops, varying_flops;
} kerf_listing;

/* Appends the temporaries that the roots need to listing, and one line of C for each root to
 * results. */
kerf_status kerf_expr_print(const kerf_expr_graph *graph, const kerf_expr *roots, int count,
                            kerf_listing *listing, kerf_text *results, kerf_error *error);

#endif
