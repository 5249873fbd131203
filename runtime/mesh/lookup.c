#include "runtime/mesh/lookup.h"

static kerf_index lower(kerf_index a, kerf_index b) {
  return a < b ? a : b;
}

static kerf_index higher(kerf_index a, kerf_index b) {
  return a > b ? a : b;
}

kerf_status kerf_lookup_begin(kerf_lookup *lookup, kerf_index vertex_count, kerf_pool *pool,
                              kerf_error *error) {
  lookup->vertex_count = vertex_count;
  KERF_TAKE(pool, lookup->starts, (size_t)vertex_count + 1, error);
  return KERF_OK;
}

void kerf_lookup_announce(kerf_lookup *lookup, const kerf_index key[3]) {
  lookup->starts[lower(key[0], lower(key[1], key[2])) + 1]++;
}

kerf_status kerf_lookup_allocate(kerf_lookup *lookup, kerf_pool *pool, kerf_error *error) {
  size_t *starts = lookup->starts;
  for (kerf_index v = 0; v < lookup->vertex_count; v++)
    starts[v + 1] += starts[v] + starts[v + 1] / 4 + 1; /* a free entry ends every search */
  const size_t count = starts[lookup->vertex_count];
  KERF_TAKE(pool, lookup->entries, count, error);
  for (size_t i = 0; i < count; i++)
    lookup->entries[i].value = KERF_LOOKUP_NONE;
  return KERF_OK;
}

/* The entry that holds the key, or the free one where it belongs. *wanted gets the sorted key. */
static kerf_lookup_entry *search(const kerf_lookup *lookup, const kerf_index key[3],
                                 kerf_lookup_entry *wanted) {
  const kerf_index low = lower(key[0], key[1]), high = higher(key[0], key[1]);
  const size_t *stretch = &lookup->starts[lower(low, key[2])];
  wanted->middle = higher(low, lower(high, key[2]));
  wanted->highest = higher(high, key[2]);
  const uint32_t hash =
      (uint32_t)wanted->middle * 0x9e3779b1U + (uint32_t)wanted->highest * 0x85ebca6bU;
  size_t at = stretch[0] + ((hash * (uint64_t)(stretch[1] - stretch[0])) >> 32);
  for (;;) {
    kerf_lookup_entry *entry = &lookup->entries[at];
    if (entry->value == KERF_LOOKUP_NONE ||
        (entry->middle == wanted->middle && entry->highest == wanted->highest))
      return entry;
    at = at + 1 < stretch[1] ? at + 1 : stretch[0];
  }
}

kerf_index kerf_lookup_insert(kerf_lookup *lookup, const kerf_index key[3], kerf_index value) {
  kerf_lookup_entry wanted = {.value = value};
  kerf_lookup_entry *entry = search(lookup, key, &wanted);
  if (entry->value == KERF_LOOKUP_NONE)
    *entry = wanted;
  return entry->value;
}

void kerf_lookup_replace(kerf_lookup *lookup, const kerf_index key[3], kerf_index value) {
  kerf_lookup_entry wanted;
  search(lookup, key, &wanted)->value = value;
}

kerf_index kerf_lookup_find(const kerf_lookup *lookup, const kerf_index key[3]) {
  kerf_lookup_entry wanted;
  return search(lookup, key, &wanted)->value;
}
