/* A kept text is a row of strings that end in NUL: the configuration's name, the flags, the block's
 * threads and shared bytes, and a name and a text for the table and for each source. A seal
 * follows: the hash of the program and of those strings. So another program, whose format may
 * differ, never reads it. */
#include "generator/build/recall.h"

#include "generator/build/hash.h"

#include <inttypes.h>
#include <kerf/system.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *folder, *path;
  uint64_t key; /* of the arguments and the program */
  kerf_text bytes;
} memory;

static uint64_t hash_arguments(const kerf_target *target, const kerf_request *requests, int count) {
  uint64_t hash = KERF_HASH_START;
  kerf_hash_string(&hash, target->name);
  for (const kerf_request *request = requests; request < requests + count; request++) {
    kerf_hash_string(&hash, request->kernel);
    kerf_hash_string(&hash, request->element);
    kerf_hash_string(&hash, request->precision);
    kerf_hash_string(&hash, request->physics_text ? request->physics_text : "");
    kerf_hash_bytes(&hash, &request->order, sizeof request->order);
    kerf_hash_bytes(&hash, &request->matrices, sizeof request->matrices);
    kerf_hash_bytes(&hash, &request->family, sizeof request->family);
    for (const char *const *knob = request->knobs; knob && *knob; knob++)
      kerf_hash_string(&hash, *knob);
    kerf_hash_string(&hash, "");
  }
  return hash;
}

/* The file is named by the arguments alone, so that a new program replaces an old one's text. */
static kerf_status locate(kerf_pool *pool, const char *cache, memory *kept, kerf_error *error) {
  KERF_FORMAT(pool, kept->folder, error, "%s/.texts", cache);
  KERF_FORMAT(pool, kept->path, error, "%s/%016" PRIx64, kept->folder, kept->key);
  return kerf_hash_file(&kept->key, "/proc/self/exe", error);
}

static uint64_t seal_of(const memory *kept, size_t length) {
  uint64_t seal = kept->key;
  kerf_hash_bytes(&seal, kept->bytes.data, length);
  return seal;
}

/* The length of the strings, or 0 if there is no sound text. */
static size_t load(memory *kept) {
  kerf_error ignored;
  if (kerf_file_read(kept->path, &kept->bytes, &ignored) || kept->bytes.length < sizeof(uint64_t))
    return 0;
  const size_t length = kept->bytes.length - sizeof(uint64_t);
  const uint64_t seal = seal_of(kept, length);
  return memcmp(&seal, kept->bytes.data + length, sizeof seal) == 0 ? length : 0;
}

static const char *next_string(const char **cursor) {
  const char *string = *cursor;
  *cursor += strlen(string) + 1;
  return string;
}

static kerf_source next_source(const char **cursor) {
  const char *name = next_string(cursor);
  return (kerf_source){.name = name, .text = next_string(cursor)};
}

static kerf_status unpack(const char *bytes, size_t length, kerf_generated *generated,
                          kerf_error *error) {
  char *strings;
  KERF_TAKE(&generated->pool, strings, length, error);
  const char *cursor = memcpy(strings, bytes, length);
  generated->name = next_string(&cursor);
  generated->flags = next_string(&cursor);
  generated->threads = (int)strtol(next_string(&cursor), NULL, 10);
  generated->shared_bytes = (int)strtol(next_string(&cursor), NULL, 10);
  generated->table = next_source(&cursor);
  for (const char *ahead = cursor; ahead < strings + length; next_source(&ahead))
    generated->count++;
  KERF_TAKE(&generated->pool, generated->sources, generated->count, error);
  for (int i = 0; i < generated->count; i++)
    generated->sources[i] = next_source(&cursor);
  return KERF_OK;
}

static void append_pair(kerf_text *bytes, const char *first, const char *second) {
  kerf_text_append(bytes, first, strlen(first) + 1);
  kerf_text_append(bytes, second, strlen(second) + 1);
}

static void save(memory *kept, const kerf_generated *generated) {
  kerf_text *bytes = &kept->bytes;
  kerf_error ignored;
  kerf_text_release(bytes);
  append_pair(bytes, generated->name, generated->flags);
  kerf_text_print(bytes, "%d%c%d%c", generated->threads, 0, generated->shared_bytes, 0);
  append_pair(bytes, generated->table.name, generated->table.text);
  for (int i = 0; i < generated->count; i++)
    append_pair(bytes, generated->sources[i].name, generated->sources[i].text);
  const uint64_t seal = seal_of(kept, bytes->length);
  kerf_text_append(bytes, &seal, sizeof seal);
  if (!bytes->failed && kerf_folder_make(kept->folder, &ignored) == KERF_OK)
    kerf_file_write(kept->path, bytes->data, bytes->length, &ignored);
}

kerf_status kerf_recall_or_generate(const char *cache, const kerf_target *target,
                                    const kerf_request *requests, int count,
                                    kerf_generated *generated, kerf_error *error) {
  kerf_pool pool = {0};
  memory kept = {.key = hash_arguments(target, requests, count)};
  *generated = (kerf_generated){0};
  kerf_status status = locate(&pool, cache, &kept, error);
  const size_t length = status == KERF_OK ? load(&kept) : 0;
  if (length > 0) {
    status = unpack(kept.bytes.data, length, generated, error);
  } else if (status == KERF_OK) {
    status = kerf_generate(target, requests, count, generated, error);
    if (status == KERF_OK)
      save(&kept, generated);
  }
  kerf_text_release(&kept.bytes);
  kerf_pool_release(&pool);
  return status;
}
