#include <kerf/pool.h>

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct kerf_pool_block {
  struct kerf_pool_block *next;
  void (*release)(void *object); /* or NULL */
  void *object;
  max_align_t items[];
};

/* Touching small pages one by one takes longer than filling them, most of all in a virtual machine.
 */
static void ask_for_huge_pages(char *start, size_t bytes) {
  const size_t huge = 2 << 20, skipped = -(uintptr_t)start % huge;
  if (bytes >= 4 * huge)
    madvise(start + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
}

void *kerf_pool_take(kerf_pool *pool, size_t count, size_t size, kerf_error *error) {
  struct kerf_pool_block *block = NULL;
  if (size == 0 || count <= (PTRDIFF_MAX - sizeof *block) / size)
    block = calloc(1, sizeof *block + count * size);
  if (!block) {
    kerf_error_set(error, "out of memory: cannot allocate another %.3g GB",
                   1e-9 * (double)count * (double)size);
    return NULL;
  }
  ask_for_huge_pages((char *)block->items, count * size);
  block->next = pool->blocks;
  pool->blocks = block;
  return block->items;
}

char *kerf_pool_format(kerf_pool *pool, kerf_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *string = kerf_pool_take(pool, size, 1, error);
  if (!string)
    return NULL;
  va_start(arguments, format);
  vsnprintf(string, size, format, arguments);
  va_end(arguments);
  return string;
}

kerf_status kerf_pool_defer(kerf_pool *pool, void (*release)(void *object), void *object,
                            kerf_error *error) {
  if (!kerf_pool_take(pool, 0, 1, error)) {
    release(object);
    return KERF_FAILURE;
  }
  pool->blocks->object = object;
  pool->blocks->release = release;
  return KERF_OK;
}

void kerf_pool_release(kerf_pool *pool) {
  struct kerf_pool_block *block = pool->blocks;
  pool->blocks = NULL;
  while (block) {
    struct kerf_pool_block *next = block->next;
    if (block->release)
      block->release(block->object);
    free(block);
    block = next;
  }
}
