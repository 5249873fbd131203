/* 64-bit FNV-1a, which names the folders of the cache. It guards against accident, not malice. */
#ifndef KERF_HASH_H
#define KERF_HASH_H

#include <kerf/error.h>
#include <stddef.h>
#include <stdint.h>

#define KERF_HASH_START UINT64_C(0xcbf29ce484222325)

void kerf_hash_bytes(uint64_t *hash, const void *bytes, size_t length);

/* Includes the final NUL, so that "ab", "c" differs from "a", "bc". */
void kerf_hash_string(uint64_t *hash, const char *string);

/* A faster hash than that of the same bytes, and another value. */
kerf_status kerf_hash_file(uint64_t *hash, const char *path, kerf_error *error);

#endif
