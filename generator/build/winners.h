/* The file of a tuning database. Format 1 is text, with a line for each winner:
 *
 *   kerf-tuning 1
 *   # a comment
 *   avx2 | AMD EPYC | bp3 hex 4 f64 | geometry=stored degree=1 | prefetch=no | 1.062
 *   end
 *
 * Settings are "KEY=VALUE", separated by spaces. The last line shows that the file is whole. */
#ifndef KERF_WINNERS_H
#define KERF_WINNERS_H

#include <kerf/pool.h>
#include <stdbool.h>

/* The first four fields are the key. */
typedef struct kerf_winner {
  const char *target, *device;
  const char *kernel; /* with its element, order and precision */
  const char *fixed;  /* the settings that change what is computed or promised */
  const char *knobs;  /* the others; "" says that nothing beats the defaults on this device */
  double speed_up;    /* over the defaults, as measured */
  struct kerf_winner *next;
} kerf_winner;

/* A list in the text's order, in memory of pool. An empty text has no winners. One that is damaged
 * or of another version is bad input, and leaves *winners NULL. */
kerf_status kerf_winners_parse(kerf_pool *pool, const char *text, kerf_winner **winners,
                               kerf_error *error);

/* The same for a file, which may be missing. One that cannot be read is a failure. */
kerf_status kerf_winners_read(kerf_pool *pool, const char *path, kerf_winner **winners,
                              kerf_error *error);

/* Adds a winner in place of any with its key, while other writers wait. If the file was bad input,
 * it is kept under the name *kept, which is otherwise NULL. */
kerf_status kerf_winners_store(kerf_pool *pool, const char *path, const kerf_winner *winner,
                               const char **kept, kerf_error *error);

bool kerf_settings_have(const char *settings, const char *setting);

/* A list of the words that ends in NULL, as a request takes its knobs. */
kerf_status kerf_settings_split(kerf_pool *pool, const char *settings, const char *const **list,
                                kerf_error *error);

#endif
