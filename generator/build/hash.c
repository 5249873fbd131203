#include "generator/build/hash.h"

#include <kerf/system.h>
#include <string.h>

void kerf_hash_bytes(uint64_t *hash, const void *bytes, size_t length) {
  const unsigned char *byte = bytes;
  uint64_t value = *hash;
  for (size_t i = 0; i < length; i++)
    value = (value ^ byte[i]) * UINT64_C(0x100000001b3);
  *hash = value;
}

void kerf_hash_string(uint64_t *hash, const char *string) {
  kerf_hash_bytes(hash, string, strlen(string) + 1);
}

kerf_status kerf_hash_file(uint64_t *hash, const char *path, kerf_error *error) {
  kerf_text contents = {0};
  const kerf_status status = kerf_file_read(path, &contents, error);
  kerf_hash_bytes(hash, &contents.length, sizeof contents.length);
  kerf_hash_bytes(hash, contents.data, contents.length);
  kerf_text_release(&contents);
  return status;
}
