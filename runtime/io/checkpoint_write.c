/* Rank 0 lays the file out alone, and then each rank writes one run of each table. Parallel
 * HDF5 hangs if it fails to write its own structures, so they need no more room by then. */
#include "runtime/io/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STRUCTURE_BYTES = 1 << 16, TABLE_BYTES = 1 << 13 };

typedef struct {
  const kerf_checkpoint *state;
  kerf_pool scratch;
  char *draft;
  double *block;
  uint64_t *sums;
  int64_t *firsts, *rows;         /* [table]: those of earlier ranks, and of all */
  int64_t values, journal_values; /* the first counts ids and checksums too */
  hid_t file;
  int fault; /* the first errno, or 0 */
} writer;

static bool require(writer *out, bool succeeded) {
  if (!succeeded && !out->fault)
    out->fault = errno ? errno : EIO;
  return !out->fault;
}

static bool all_succeeded(writer *out) {
  out->fault = (int)kerf_comm_max(out->fault);
  return !out->fault;
}

/* HDF5 and MPI-IO recover badly from a full disk, so the room is tried for before they start. */
static void try_for_room(writer *out) {
  const off_t bytes =
      (off_t)((out->values + out->journal_values) * sizeof(double) + strlen(out->state->identity) +
              STRUCTURE_BYTES + (size_t)TABLE_BYTES * out->state->table_count);
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  errno = EFBIG;
  if (!require(out, limit.rlim_cur >= (rlim_t)bytes) || kerf_rank() > 0)
    return;
  const int descriptor = open(out->draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (!require(out, descriptor >= 0))
    return;
  if (fallocate(descriptor, 0, 0, bytes) != 0)
    require(out, errno == EOPNOTSUPP || errno == ENOSYS);
  close(descriptor);
}

static bool write_attribute(const writer *out, const char *name, hid_t type, const void *value) {
  const hid_t space = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(out->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  H5Sclose(space);
  return H5Awrite(attribute, type, value) >= 0 && H5Aclose(attribute) >= 0;
}

static hid_t create_set(const writer *out, const char *name, hid_t type, int64_t rows,
                        int columns) {
  const hid_t space = H5Screate_simple(columns > 1 ? 2 : 1, (const hsize_t[]){rows, columns}, NULL);
  const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
  H5Pset_obj_track_times(properties, false);
  const hid_t set = H5Dcreate2(out->file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
  H5Pclose(properties);
  H5Sclose(space);
  return set;
}

static bool write_identity(const writer *out) {
  const char *identity = out->state->identity;
  const int64_t length = (int64_t)strlen(identity);
  const uint64_t sum = checkpoint_sum(0, identity, length);
  const hid_t set = create_set(out, CHECKPOINT_IDENTITY, H5T_NATIVE_UINT8, length, 1);
  return checkpoint_move(set, H5T_NATIVE_UINT8, 0, length, 1, (void *)identity, true) &&
         H5Dclose(set) >= 0 &&
         write_attribute(out, CHECKPOINT_IDENTITY_SUM, H5T_NATIVE_UINT64, &sum);
}

static bool write_journal(const writer *out) {
  const hid_t set = create_set(out, CHECKPOINT_JOURNAL, H5T_NATIVE_DOUBLE, out->journal_values, 1);
  uint64_t sum = 0;
  for (int64_t first = 0; first < out->journal_values;) {
    const int64_t rest = out->journal_values - first;
    const int64_t count = rest < CHECKPOINT_BLOCK ? rest : CHECKPOINT_BLOCK;
    const ssize_t bytes = (ssize_t)(count * sizeof(double));
    const off_t offset = (off_t)(first * sizeof(double));
    if (pread(fileno(out->state->journal), out->block, bytes, offset) != bytes ||
        !checkpoint_move(set, H5T_NATIVE_DOUBLE, first, count, 1, out->block, true))
      return false;
    sum = checkpoint_sum(sum, out->block, bytes);
    first += count;
  }
  return H5Dclose(set) >= 0 &&
         write_attribute(out, CHECKPOINT_JOURNAL_SUM, H5T_NATIVE_UINT64, &sum);
}

/* The layout of 1.8 has checksums on its structures, and no mark to set on opening. */
static hid_t file_access(void) {
  const hid_t access = store_access();
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  return access;
}

static bool lay_out_table(const writer *out, int index) {
  const kerf_checkpoint_table table = checkpoint_table(out->state, index);
  const int64_t rows = out->rows[index];
  const checkpoint_name ids = checkpoint_set(&table, CHECKPOINT_IDS),
                        sums = checkpoint_set(&table, CHECKPOINT_SUMS),
                        values = checkpoint_set(&table, CHECKPOINT_VALUES);
  return H5Dclose(create_set(out, ids.text, H5T_NATIVE_INT64, rows, 1)) >= 0 &&
         H5Dclose(create_set(out, sums.text, H5T_NATIVE_UINT64, rows, 1)) >= 0 &&
         H5Dclose(create_set(out, values.text, H5T_NATIVE_DOUBLE, rows, table.width)) >= 0;
}

static bool lay_out(writer *out) {
  const hid_t access = file_access();
  out->file = H5Fcreate(out->draft, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  const int version = out->state->table_count ? CHECKPOINT_VERSION : 1;
  bool written = write_attribute(out, CHECKPOINT_VERSION_NAME, H5T_NATIVE_INT, &version);
  for (const kerf_named_number *number = out->state->numbers; written && number->name; number++)
    written = write_attribute(out, number->name, H5T_NATIVE_DOUBLE, number->value);
  written = written && write_identity(out) && write_journal(out);
  for (int t = 0; written && t <= out->state->table_count; t++)
    written = lay_out_table(out, t);
  return written && H5Fclose(out->file) >= 0;
}

static void write_rows(writer *out, checkpoint_name name, hid_t type, int64_t first, int64_t count,
                       int columns, const void *values) {
  if (out->fault)
    return;
  const hid_t set = H5Dopen2(out->file, name.text, H5P_DEFAULT);
  require(out, checkpoint_move(set, type, first, count, columns, (void *)values, true));
  require(out, H5Dclose(set) >= 0);
}

static void write_table(writer *out, int index) {
  const kerf_checkpoint_table table = checkpoint_table(out->state, index);
  const int64_t rows = table.count, batch = checkpoint_room(out->state) / table.width;
  const int64_t start = out->firsts[index];
  for (int64_t first = 0; first < rows && !out->fault; first += batch) {
    const int64_t count = rows - first < batch ? rows - first : batch;
#pragma omp parallel for if (count > 64)
    for (int64_t row = first; row < first + count; row++) {
      double *values = out->block + (row - first) * table.width;
      table.visit(table.context, (kerf_index)row, values);
      out->sums[row] = checkpoint_sum(table.ids[row], values, table.width * sizeof *values);
    }
    write_rows(out, checkpoint_set(&table, CHECKPOINT_VALUES), H5T_NATIVE_DOUBLE, start + first,
               count, table.width, out->block);
  }
  write_rows(out, checkpoint_set(&table, CHECKPOINT_IDS), H5T_NATIVE_INT64, start, rows, 1,
             table.ids);
  write_rows(out, checkpoint_set(&table, CHECKPOINT_SUMS), H5T_NATIVE_UINT64, start, rows, 1,
             out->sums);
}

static bool reaches_disk(const char *path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  if (descriptor >= 0)
    close(descriptor);
  return synced;
}

static bool write_draft(writer *out) {
  errno = 0;
  if (kerf_rank() == 0)
    require(out, lay_out(out));
  if (!all_succeeded(out))
    return false;
  require(out, reaches_disk(out->draft)); /* a node may not see the folder */
  if (!all_succeeded(out))
    return false;
  const hid_t access = file_access();
  if (kerf_ranks() > 1)
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  out->file = H5Fopen(out->draft, H5F_ACC_RDWR, access);
  require(out, out->file >= 0);
  H5Pclose(access);
  if (!all_succeeded(out))
    return false;
  errno = 0;
  for (int t = 0; t <= out->state->table_count; t++)
    write_table(out, t);
  if (!all_succeeded(out))
    return false;
  require(out, H5Fclose(out->file) >= 0 && reaches_disk(out->draft));
  return all_succeeded(out);
}

/* Where there are no hard links, the earlier checkpoint is simply replaced. */
static void publish(writer *out, const char *path, const char *previous) {
  if (link(path, previous) != 0)
    errno = 0;
  require(out, rename(out->draft, path) == 0);
  if (!out->fault)
    require(out, reaches_disk(dirname(strdupa(path))));
}

static bool write_and_publish(writer *out, const char *path, const char *previous) {
  try_for_room(out);
  if (!all_succeeded(out))
    return false;
  if (!write_draft(out)) {
    kerf_comm_abandon(); /* MPI's shutdown would have HDF5 close the broken file, and crash */
    return false;
  }
  if (kerf_rank() == 0)
    publish(out, path, previous);
  return all_succeeded(out);
}

static kerf_status measure_tables(writer *out, kerf_error *error) {
  const int tables = out->state->table_count + 1;
  kerf_index most = 0;
  KERF_TAKE(&out->scratch, out->firsts, tables, error);
  KERF_TAKE(&out->scratch, out->rows, tables, error);
  for (int t = 0; t < tables; t++) {
    const kerf_checkpoint_table table = checkpoint_table(out->state, t);
    out->firsts[t] = kerf_comm_before(table.count);
    out->rows[t] = (int64_t)kerf_comm_sum(table.count);
    out->values += out->rows[t] * (table.width + 2);
    most = table.count > most ? table.count : most;
  }
  KERF_TAKE(&out->scratch, out->block, checkpoint_room(out->state), error);
  KERF_TAKE(&out->scratch, out->sums, most, error);
  return KERF_OK;
}

static kerf_status write_file(writer *out, const char *path, const char *previous,
                              kerf_error *error) {
  const kerf_checkpoint *state = out->state;
  const bool leads = kerf_rank() == 0;
  int64_t leader[2] = {getpid(), 0};
  if (leads) {
    require(out, fseeko(state->journal, 0, SEEK_END) == 0 && !ferror(state->journal));
    leader[1] = ftello(state->journal) / (off_t)sizeof(double);
  }
  kerf_comm_share(leader, sizeof leader);
  out->journal_values = leader[1];
  KERF_TRY(measure_tables(out, error));
  KERF_FORMAT(&out->scratch, out->draft, error, "%s.%d.part", path, (int)leader[0]);
  const bool had_one = access(path, F_OK) == 0;
  if (leads && had_one)
    unlink(previous); /* so that there is never need of room for three */
  if (write_and_publish(out, path, previous))
    return KERF_OK;
  if (leads && truncate(out->draft, 0) == 0) /* which frees its room even if it is still open */
    unlink(out->draft);
  return KERF_FAIL(error, "cannot write the checkpoint %s, of %.3g MB: %s; %s", path,
                   8e-6 * (double)(out->values + out->journal_values), strerror(out->fault),
                   had_one ? "the last one is intact, so make room and use --restart"
                           : "make room, or name another folder with -o");
}

kerf_status kerf_checkpoint_write(const kerf_checkpoint *state, const char *path,
                                  const char *previous, kerf_error *error) {
  writer out = {.state = state};
  const kerf_status status = write_file(&out, path, previous, error);
  kerf_pool_release(&out.scratch);
  return status;
}

kerf_status kerf_journal_open(const char *folder, FILE **journal, kerf_error *error) {
  int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  char *path = NULL;
  if (descriptor < 0 && asprintf(&path, "%s/.kerf-journal-XXXXXX", folder) > 0) {
    descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
      unlink(path);
    free(path);
  }
  *journal = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
  if (*journal)
    return KERF_OK;
  kerf_error_set(error, "cannot write in %s: %s", folder, strerror(errno));
  if (descriptor >= 0)
    close(descriptor);
  return KERF_FAILURE;
}
