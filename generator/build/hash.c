#include "generator/build/hash.h"

#include <errno.h>
#include <stdio.h>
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

/* Every command hashes megabytes of libraries, so this takes eight bytes a step. The shift brings
 * a word's high bits down, as the product only carries them up. */
static void hash_words(uint64_t *hash, const char *bytes, size_t length) {
  uint64_t value = *hash, word;
  for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
    memcpy(&word, bytes, sizeof word);
    value = (value ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    value ^= value >> 32;
  }
  *hash = value;
  kerf_hash_bytes(hash, bytes, length);
}

kerf_status kerf_hash_file(uint64_t *hash, const char *path, kerf_error *error) {
  FILE *file = fopen(path, "rbe");
  char block[1 << 16];
  size_t total = 0;
  for (size_t length = 1; file && length > 0 && !ferror(file) && !feof(file); total += length) {
    length = fread(block, 1, sizeof block, file);
    hash_words(hash, block, length);
  }
  kerf_hash_bytes(hash, &total, sizeof total);
  const kerf_status status = file && !ferror(file)
                                 ? KERF_OK
                                 : KERF_FAIL(error, "cannot read %s: %s", path, strerror(errno));
  if (file)
    fclose(file);
  return status;
}
