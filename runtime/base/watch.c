#include "runtime/base/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Atomic(const char *) running;
static atomic_bool changed;
static void (*on_expiry)(const char *name);

void kerf_watch_file(const char *name) {
  atomic_store_explicit(&changed, true, memory_order_relaxed);
  atomic_store_explicit(&running, name, memory_order_release);
}

static void *watch(void *unused) {
  for (clock_t since = clock();; sleep(1)) {
    const char *name = running;
    if (atomic_exchange(&changed, false) || !name)
      since = clock();
    else if (clock() - since > KERF_WATCH_SECONDS * CLOCKS_PER_SEC)
      on_expiry(name);
  }
  return unused;
}

kerf_status kerf_watch_start(void (*expire)(const char *name), kerf_error *error) {
  pthread_t thread;
  on_expiry = expire;
  const int cause = pthread_create(&thread, NULL, watch, NULL);
  if (cause)
    return KERF_FAIL(error, "cannot start a thread: %s", strerror(cause));
  pthread_detach(thread);
  return KERF_OK;
}
