/* What the writer and the reader of a checkpoint agree on. */
#ifndef RUNTIME_IO_CHECKPOINT_H
#define RUNTIME_IO_CHECKPOINT_H

#include "runtime/mesh/store.h"

#include <kerf/checkpoint.h>
#include <kerf/comm.h>
#include <string.h>

/* A file with the cells' table alone is written as version 1. */
enum { CHECKPOINT_VERSION = 2, CHECKPOINT_BLOCK = 1 << 20 /* values moved at a time */ };

/* Attributes of the root, beside the solver's numbers */
#define CHECKPOINT_VERSION_NAME "kerf_checkpoint_version"
#define CHECKPOINT_IDENTITY_SUM "identity_checksum"
#define CHECKPOINT_JOURNAL_SUM "journal_checksum"

/* Datasets */
#define CHECKPOINT_IDENTITY "identity"
#define CHECKPOINT_JOURNAL "journal"
#define CHECKPOINT_IDS "ids"
#define CHECKPOINT_SUMS "checksums"
#define CHECKPOINT_VALUES "values"

/* Table 0 is that of the cells, which has no name, and the others follow. */
static inline kerf_checkpoint_table checkpoint_table(const kerf_checkpoint *state, int index) {
  if (index > 0)
    return state->tables[index - 1];
  return (kerf_checkpoint_table){
      "",           state->mesh->cell_count, state->mesh->cell_ids, state->width,
      state->visit, state->context};
}

typedef struct {
  char text[256];
} checkpoint_name;

/* Of one of a table's three datasets. */
static inline checkpoint_name checkpoint_set(const kerf_checkpoint_table *table, const char *part) {
  checkpoint_name name;
  snprintf(name.text, sizeof name.text, "%s%s%s", table->name, *table->name ? "." : "", part);
  return name;
}

/* Values that a buffer must hold: a block, and a row of any table. */
static inline int64_t checkpoint_room(const kerf_checkpoint *state) {
  int64_t room = CHECKPOINT_BLOCK;
  for (int t = 0; t <= state->table_count; t++)
    room = checkpoint_table(state, t).width > room ? checkpoint_table(state, t).width : room;
  return room;
}

/* Continues a checksum over the bytes, eight at a time. */
static inline uint64_t checkpoint_sum(uint64_t sum, const void *bytes, size_t length) {
  for (size_t at = 0; at < length; at += sizeof sum) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + at, length - at < sizeof sum ? length - at : sizeof sum);
    sum = kerf_scramble(sum ^ word);
  }
  return sum;
}

/* Reads or writes `count` rows from `first` on. False if that fails. */
static inline bool checkpoint_move(hid_t set, hid_t type, int64_t first, int64_t count, int columns,
                                   void *values, bool writes) {
  if (count == 0)
    return true;
  const hsize_t start[2] = {first, 0}, shape[2] = {count, columns};
  const hid_t file = H5Dget_space(set), memory = H5Screate_simple(columns > 1 ? 2 : 1, shape, NULL);
  const bool moved = H5Sselect_hyperslab(file, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0 &&
                     (writes ? H5Dwrite(set, type, memory, file, H5P_DEFAULT, values)
                             : H5Dread(set, type, memory, file, H5P_DEFAULT, values)) >= 0;
  H5Sclose(memory);
  H5Sclose(file);
  return moved;
}

#endif
