/* Replaces C++'s operators new and delete in this program. Objects of a node's size come from one
 * region, which is never reused, and all others from the usual operators. */
#include "runtime/import/addresses.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

enum { SMALLEST_NODE = 64, LARGEST_NODE = 96, ALIGNMENT = 16, LEAST_REGION = 1 << 24 };

static char *region;
static size_t capacity;
static atomic_size_t used;
static atomic_bool rising;

void addresses_rise(void) {
  for (size_t bytes = (size_t)1 << 38; !region && bytes >= LEAST_REGION; bytes /= 4) {
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    region = mapping == MAP_FAILED ? NULL : mapping;
    capacity = region ? bytes : 0;
  }
  rising = true;
}

bool addresses_relax(void) {
  rising = false;
  return used <= capacity;
}

void *operator_new(size_t bytes) __asm__("_Znwm");
void operator_delete(void *object) __asm__("_ZdlPv");
void operator_delete_sized(void *object, size_t bytes) __asm__("_ZdlPvm");

void *operator_new(size_t bytes) {
  static void *(*usual)(size_t);
  if (rising && bytes >= SMALLEST_NODE && bytes <= LARGEST_NODE) {
    const size_t size = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const size_t start = atomic_fetch_add(&used, size);
    if (start + size <= capacity)
      return region + start;
  }
  if (!usual)
    usual = dlsym(RTLD_NEXT, "_Znwm");
  return usual(bytes);
}

void operator_delete(void *object) {
  static void (*usual)(void *);
  if ((uintptr_t)object - (uintptr_t)region < capacity)
    return;
  if (!usual)
    usual = dlsym(RTLD_NEXT, "_ZdlPv");
  usual(object);
}

void operator_delete_sized(void *object, size_t bytes) {
  (void)bytes;
  operator_delete(object);
}
