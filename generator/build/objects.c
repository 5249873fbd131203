#include "generator/build/objects.h"

#include "generator/build/hash.h"

#include <inttypes.h>
#include <kerf/system.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define STORE "%s/.objects"

enum { DEEPEST = 8 }; /* ends a cycle of headers */

/* Hashes the entry's file of that name, and those that it includes between quotes. */
static void hash_source(const kerf_cache_entry *entry, const char *name, size_t length, int depth,
                        uint64_t *hash) {
  static const char directive[] = "#include \"";
  const kerf_cache_file *file = entry->files;
  while (file && (strlen(file->name) != length || strncmp(file->name, name, length) != 0))
    file = file->next;
  if (!file || !file->text || depth > DEEPEST)
    return;
  kerf_hash_string(hash, file->name);
  kerf_hash_string(hash, file->text);
  for (const char *at = file->text; (at = strstr(at, directive));) {
    at += strlen(directive);
    hash_source(entry, at, strcspn(at, "\""), depth + 1, hash);
  }
}

typedef struct {
  char stored[PATH_MAX], own[PATH_MAX];
} places;

static places places_of(const kerf_cache_entry *entry, const kerf_cache_file *object,
                        const char *folder) {
  places of;
  uint64_t hash = entry->compiling;
  hash_source(entry, object->source, strlen(object->source), 0, &hash);
  snprintf(of.stored, sizeof of.stored, STORE "/%016" PRIx64 "-%s", entry->parent, hash,
           object->name);
  snprintf(of.own, sizeof of.own, "%s/%s", folder, object->name);
  return of;
}

/* Not a link, through which a change to one folder would reach the others. */
static bool copy(const char *from, const char *to) {
  kerf_text bytes = {0};
  kerf_error ignored;
  const bool copied = kerf_file_read(from, &bytes, &ignored) == KERF_OK && bytes.length > 0 &&
                      kerf_file_write(to, bytes.data, bytes.length, &ignored) == KERF_OK;
  kerf_text_release(&bytes);
  return copied;
}

bool kerf_object_fetch(const kerf_cache_entry *entry, const kerf_cache_file *object,
                       const char *folder) {
  const places of = places_of(entry, object, folder);
  return copy(of.stored, of.own);
}

void kerf_object_keep(const kerf_cache_entry *entry, const kerf_cache_file *object,
                      const char *folder) {
  const places of = places_of(entry, object, folder);
  char store[PATH_MAX];
  kerf_error ignored;
  snprintf(store, sizeof store, STORE, entry->parent);
  if (kerf_folder_make(store, &ignored) == KERF_OK)
    copy(of.own, of.stored);
}
