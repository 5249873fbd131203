/* The generator: from a request for kernels to their source text. It touches no file. */
#ifndef KERF_GENERATE_H
#define KERF_GENERATE_H

#include "generator/build/target.h"

#include <kerf/pool.h>

typedef struct { // NOLINT(*Padding): programs may list the members in this order
  const char *kernel, *element, *precision; /* such as "maxwell", "tet" and "f64" */
  int order;
  bool family;  /* the other kernels of its physics come too, with the knobs that they must share */
  bool follows; /* it shares buffers with the first request, so it takes that one's tuned layout */
  const char *const *knobs; /* "KEY=VALUE", ending in NULL; or NULL for the defaults */
  /* A user's physics file, or NULL. Its kernels are named after it: NAME for NAME.lua. */
  const char *physics_path, *physics_text;
  bool matrices; /* the family has the kernels of element matrices too */
} kerf_request;

typedef struct {
  const char *name; /* a file name that ends in .c, .cu, .hip or .h */
  const char *text;
} kerf_source;

typedef struct {
  kerf_pool pool;
  const char *name; /* of the first kernel's configuration, such as maxwell_tet_p4_f64 */
  int count;
  kerf_source *sources; /* a source and a header for each kernel; they need nothing else */
  kerf_source table;    /* C that defines kerf_kernels; it needs the headers and kerf/kernel.h */
  const char *flags;    /* the target's options for its compiler, separated by spaces */
  int threads, shared_bytes; /* of the first kernel's block on a GPU; otherwise 0 */
} kerf_generated;

/* The same arguments always give the same bytes. An unknown kernel, element, precision or knob is
 * bad input. Release generated->pool afterwards, whatever the status. */
kerf_status kerf_generate(const kerf_target *target, const kerf_request *requests, int count,
                          kerf_generated *generated, kerf_error *error);

typedef struct {
  const char *name, *setting; /* such as "rows" and "rows=4" */
  const char *trials; /* other values worth timing, the likeliest first, separated by spaces */
  bool fixed;         /* it changes what is computed or promised, so it has no trials */
  bool given;         /* by the request */
} kerf_knob;

typedef struct {
  int count;
  kerf_knob *knobs;                 /* the choice of schedule first */
  const char *fixed, *swept;        /* the settings of each sort, separated by spaces */
  int register_limit, shared_limit; /* for a block on a GPU; otherwise 0 */
} kerf_knob_set;

/* A request's knobs with their values, in memory of pool. Each value is checked, but only
 * kerf_generate finds those that do not go together. */
kerf_status kerf_generate_knobs(kerf_pool *pool, const kerf_target *target,
                                const kerf_request *request, kerf_knob_set *set, kerf_error *error);

/* The kernels that can be requested: a line each, with name and purpose, in memory of pool. */
kerf_status kerf_generate_list(kerf_pool *pool, const char **list, kerf_error *error);

/* Runs a text as it would a physics file, and gives the string that it returns, in memory of pool.
 * `path` names it in messages. */
kerf_status kerf_generate_evaluate(kerf_pool *pool, const char *path, const char *text,
                                   const char **result, kerf_error *error);

#endif
