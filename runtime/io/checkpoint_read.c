/* Each rank reads a share of the ids, and the ranks tell each other which row holds which cell.
 * Each then reads its own rows alone. Nothing in the file is trusted. */
#include "runtime/io/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Rows that are not wanted are read too, where that joins two reads. */
enum { GAP_LIMIT = 8, IDENTITY_LIMIT = 1 << 26 };

typedef struct {
  const kerf_checkpoint *state;
  const char *path, *previous;
  kerf_pool scratch;
  hid_t file;
  double *block;
  kerf_checkpoint_table table; /* the one being read */
  kerf_error *error;
} reader;

/* A row of the file, or, with a cell that is not negative, the wish for one. */
typedef struct {
  int32_t rank, owner;
  kerf_index cell;
  kerf_id id;
  int64_t row;
  uint64_t sum;
} entry;

static kerf_status damaged(const reader *in, const char *part) {
  kerf_error_set(in->error, "the checkpoint %s is damaged: %s; ", in->path, part);
  if (in->path != in->previous && access(in->previous, F_OK) == 0)
    kerf_error_set(in->error, "%sremove it to resume from %s, or ", in->error->message,
                   in->previous);
  return KERF_REFUSE(in->error, "%sstart afresh with --overwrite", in->error->message);
}

/* `cells` is the fault in the words that suit the cells' own table. */
static kerf_status damaged_table(const reader *in, const char *cells, const char *other) {
  char part[512];
  snprintf(part, sizeof part, "its table \"%s\" %s", in->table.name, other);
  return damaged(in, *in->table.name ? part : cells);
}

static kerf_status read_attribute(const reader *in, const char *name, hid_t type, void *value) {
  const hid_t attribute = H5Aopen(in->file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return read ? KERF_OK : damaged(in, "it is cut short, or its header cannot be read");
}

/* -1 if there is no such dataset with so many columns. */
static int64_t count_rows(const reader *in, const char *name, int columns) {
  const hid_t set = H5Dopen2(in->file, name, H5P_DEFAULT), space = H5Dget_space(set);
  hsize_t shape[2] = {0, 1};
  const bool sound = H5Sget_simple_extent_ndims(space) == (columns > 1 ? 2 : 1) &&
                     H5Sget_simple_extent_dims(space, shape, NULL) >= 0 &&
                     shape[1] == (hsize_t)columns;
  H5Sclose(space);
  H5Dclose(set);
  return sound ? (int64_t)shape[0] : -1;
}

static bool read_rows(const reader *in, const char *name, hid_t type, int64_t first, int64_t count,
                      void *values) {
  const hid_t set = H5Dopen2(in->file, name, H5P_DEFAULT);
  const bool read = checkpoint_move(set, type, first, count, 1, values, false);
  H5Dclose(set);
  return read;
}

static kerf_status check_identity(reader *in) {
  const int64_t length = count_rows(in, CHECKPOINT_IDENTITY, 1);
  const char *own = in->state->identity;
  char *stored = NULL;
  uint64_t sum = 0;
  KERF_TRY(read_attribute(in, CHECKPOINT_IDENTITY_SUM, H5T_NATIVE_UINT64, &sum));
  KERF_TAKE(&in->scratch, stored, length > 0 && length < IDENTITY_LIMIT ? length + 1 : 1,
            in->error);
  if (length < 0 || length >= IDENTITY_LIMIT ||
      !read_rows(in, CHECKPOINT_IDENTITY, H5T_NATIVE_UINT8, 0, length, stored) ||
      checkpoint_sum(0, stored, length) != sum)
    return damaged(in, "the description of its case fails its checksum");
  if (strcmp(stored, own) == 0)
    return KERF_OK;
  size_t line = 0;
  for (size_t i = 0; own[i] == stored[i]; i++)
    line = own[i] == '\n' ? i + 1 : line;
  const char *was = stored[line] ? stored + line : "no more", *is = own[line] ? own + line : "none";
  return KERF_REFUSE(in->error,
                     "the checkpoint %s is from another case: it has %.*s, and this one has %.*s; "
                     "undo that change, name another folder with -o, or start afresh with "
                     "--overwrite",
                     in->path, (int)strcspn(was, "\n"), was, (int)strcspn(is, "\n"), is);
}

static kerf_status read_journal(const reader *in) {
  const int64_t values = count_rows(in, CHECKPOINT_JOURNAL, 1);
  uint64_t stored = 0, sum = 0;
  bool read = values >= 0;
  KERF_TRY(read_attribute(in, CHECKPOINT_JOURNAL_SUM, H5T_NATIVE_UINT64, &stored));
  for (int64_t first = 0; read && first < values; first += CHECKPOINT_BLOCK) {
    const int64_t count = values - first < CHECKPOINT_BLOCK ? values - first : CHECKPOINT_BLOCK;
    read = read_rows(in, CHECKPOINT_JOURNAL, H5T_NATIVE_DOUBLE, first, count, in->block);
    sum = checkpoint_sum(sum, in->block, count * sizeof(double));
    fwrite(in->block, sizeof(double), count, in->state->journal);
  }
  if (fflush(in->state->journal) != 0 || ferror(in->state->journal))
    return KERF_FAIL(in->error, "cannot write beside %s: %s", in->path, strerror(errno));
  return read && sum == stored ? KERF_OK : damaged(in, "its monitors fail their checksum");
}

static int32_t keeper_of(kerf_id id) {
  return (int32_t)(kerf_scramble(id) % (uint64_t)kerf_ranks());
}

/* This rank's share of the rows, and a wish for each of its own. */
static kerf_status list_entries(reader *in, kerf_parcel *parcel) {
  const kerf_checkpoint_table *table = &in->table;
  const checkpoint_name ids = checkpoint_set(table, CHECKPOINT_IDS),
                        sums = checkpoint_set(table, CHECKPOINT_SUMS);
  const int64_t count = table->count, first = kerf_comm_before(count);
  const int64_t total = (int64_t)kerf_comm_sum((double)count);
  entry *entries = NULL;
  uint64_t *columns = NULL;
  KERF_TAKE(&in->scratch, entries, 2 * count, in->error);
  KERF_TAKE(&in->scratch, columns, 2 * count, in->error);
  if (count_rows(in, checkpoint_set(table, CHECKPOINT_VALUES).text, table->width) != total ||
      count_rows(in, ids.text, 1) != total || count_rows(in, sums.text, 1) != total ||
      !read_rows(in, ids.text, H5T_NATIVE_INT64, first, count, columns) ||
      !read_rows(in, sums.text, H5T_NATIVE_UINT64, first, count, columns + count))
    return damaged_table(in, "its cells cannot be read", "cannot be read");
  for (kerf_index i = 0; i < count; i++) {
    const kerf_id stored = (kerf_id)columns[i], wanted = table->ids[i];
    entries[2 * i] = (entry){keeper_of(stored), 0, -1, stored, first + i, columns[count + i]};
    entries[2 * i + 1] = (entry){keeper_of(wanted), kerf_rank(), i, wanted, 0, 0};
  }
  *parcel = (kerf_parcel){entries, 2 * count};
  return KERF_OK;
}

static int by_id(const void *left, const void *right) {
  const entry *a = left, *b = right;
  return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : a->cell - b->cell;
}

static int by_row(const void *left, const void *right) {
  const entry *a = left, *b = right;
  return (a->row > b->row) - (a->row < b->row);
}

/* Gives an entry for each of this rank's rows, by rising row. */
static kerf_status find_rows(reader *in, kerf_parcel *found) {
  kerf_parcel listed = {0}, met;
  KERF_TRY(list_entries(in, &listed));
  KERF_TRY(kerf_comm_route(&in->scratch, listed, sizeof(entry), &met, in->error));
  qsort(met.items, met.count, sizeof(entry), by_id);
  entry *entries = met.items;
  for (int64_t i = 0; i < met.count; i += 2) {
    const entry row = entries[i], wish = entries[i + 1 < met.count ? i + 1 : i];
    if (row.cell >= 0 || wish.cell < 0 || row.id != wish.id)
      return damaged_table(in, "its cells are not those of the mesh",
                           "has other rows than this case");
    entries[i / 2] = (entry){wish.owner, 0, wish.cell, row.id, row.row, row.sum};
  }
  met.count /= 2;
  KERF_TRY(kerf_comm_route(&in->scratch, met, sizeof(entry), found, in->error));
  qsort(found->items, found->count, sizeof(entry), by_row);
  return KERF_OK;
}

static bool read_run(const reader *in, hid_t set, const entry *entries, int64_t count) {
  const kerf_checkpoint_table *table = &in->table;
  const int64_t first = entries[0].row, rows = entries[count - 1].row + 1 - first;
  bool sound = checkpoint_move(set, H5T_NATIVE_DOUBLE, first, rows, table->width, in->block, false);
#pragma omp parallel for reduction(&& : sound) if (count > 64)
  for (int64_t i = 0; i < count; i++) {
    double *values = in->block + (entries[i].row - first) * table->width;
    sound = sound &&
            checkpoint_sum(entries[i].id, values, table->width * sizeof *values) == entries[i].sum;
    table->visit(table->context, entries[i].cell, values);
  }
  return sound;
}

static kerf_status read_table(reader *in) {
  kerf_parcel found = {0};
  KERF_TRY(find_rows(in, &found));
  const entry *entries = found.items;
  const int64_t batch = checkpoint_room(in->state) / in->table.width;
  const hid_t set =
      H5Dopen2(in->file, checkpoint_set(&in->table, CHECKPOINT_VALUES).text, H5P_DEFAULT);
  bool sound = true;
  for (int64_t first = 0, end = 0; sound && first < found.count; first = end) {
    for (end++; end < found.count && entries[end].row - entries[first].row < batch &&
                entries[end].row - entries[end - 1].row <= GAP_LIMIT;)
      end++;
    sound = read_run(in, set, entries + first, end - first);
  }
  H5Dclose(set);
  return kerf_comm_max(!sound) == 0
             ? KERF_OK
             : damaged_table(in, "its fields fail their checksum", "fails its checksum");
}

static kerf_status read_file(reader *in) {
  int version = 0;
  KERF_TRY(read_attribute(in, CHECKPOINT_VERSION_NAME, H5T_NATIVE_INT, &version));
  if (version > CHECKPOINT_VERSION)
    return KERF_REFUSE(in->error,
                       "the checkpoint %s is of version %d, and this kerf reads up to version %d; "
                       "use a newer kerf",
                       in->path, version, CHECKPOINT_VERSION);
  KERF_TRY(check_identity(in));
  for (const kerf_named_number *number = in->state->numbers; number->name; number++)
    KERF_TRY(read_attribute(in, number->name, H5T_NATIVE_DOUBLE, number->value));
  KERF_TAKE(&in->scratch, in->block, checkpoint_room(in->state), in->error);
  if (kerf_rank() == 0)
    KERF_TRY(read_journal(in));
  for (int t = 0; t <= in->state->table_count; t++) {
    in->table = checkpoint_table(in->state, t);
    KERF_TRY(read_table(in));
  }
  return KERF_OK;
}

static const char *latest(const char *path, const char *previous) {
  return access(path, F_OK) != 0 && access(previous, F_OK) == 0 ? previous : path;
}

void kerf_checkpoint_peek(const kerf_named_number *numbers, const char *path,
                          const char *previous) {
  kerf_error unused;
  path = latest(path, previous);
  if (access(path, R_OK) != 0)
    return;
  const hid_t properties = store_access();
  const reader in = {NULL, path, previous, .file = H5Fopen(path, H5F_ACC_RDONLY, properties),
                     .error = &unused};
  for (const kerf_named_number *number = numbers; number->name; number++)
    (void)read_attribute(&in, number->name, H5T_NATIVE_DOUBLE, number->value);
  H5Fclose(in.file);
  H5Pclose(properties);
}

kerf_status kerf_checkpoint_read(const kerf_checkpoint *state, const char *path,
                                 const char *previous, kerf_error *error) {
  path = latest(path, previous);
  if (access(path, R_OK) != 0)
    return KERF_REFUSE(error, "cannot read the checkpoint %s: %s; every rank must see that folder",
                       path, strerror(errno));
  const hid_t properties = store_access();
  reader in = {state, path, previous, .file = H5Fopen(path, H5F_ACC_RDONLY, properties),
               .error = error};
  const kerf_status status = read_file(&in);
  H5Fclose(in.file);
  H5Pclose(properties);
  kerf_pool_release(&in.scratch);
  return status;
}
