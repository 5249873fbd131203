/* Host allocations that are released together, so that an object has one cleanup path. */
#ifndef KERF_POOL_H
#define KERF_POOL_H

#include <kerf/error.h>
#include <stddef.h>

/* An empty pool is {0}. */
typedef struct {
  struct kerf_pool_block *blocks;
} kerf_pool;

/* Zeroed room for count items, or NULL and a message. A count of 0 succeeds. */
void *kerf_pool_take(kerf_pool *pool, size_t count, size_t size, kerf_error *error);

/* A formatted string owned by the pool, or NULL and a message. */
char *kerf_pool_format(kerf_pool *pool, kerf_error *error, const char *format, ...) KERF_PRINTF(3);

/* Has the pool call release(object) before it frees what was taken earlier. On failure it is called
 * at once. */
kerf_status kerf_pool_defer(kerf_pool *pool, void (*release)(void *object), void *object,
                            kerf_error *error);

/* Frees everything taken. The pool may itself lie in memory that it owns. */
void kerf_pool_release(kerf_pool *pool);

/* These assign to pointer, and return KERF_FAILURE from the caller when memory runs out. */
#define KERF_TAKE(pool, pointer, count, error)                                                     \
  KERF_TRY(((pointer) = kerf_pool_take(pool, count, sizeof *(pointer), error)) ? KERF_OK           \
                                                                               : KERF_FAILURE)
#define KERF_FORMAT(pool, pointer, error, ...)                                                     \
  KERF_TRY(((pointer) = kerf_pool_format(pool, error, __VA_ARGS__)) ? KERF_OK : KERF_FAILURE)

#define KERF_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
