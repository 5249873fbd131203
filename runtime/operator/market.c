/* A matrix in Matrix Market's coordinate format. Each rank sums and writes a block of the rows. */
#include <kerf/assembly.h>

#include <errno.h>
#include <kerf/comm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int32_t rank, sender;
  int64_t row, column;
  double parts[2];
} entry;

static int by_place(const void *left, const void *right) {
  const entry *a = left, *b = right;
  if (a->row != b->row)
    return a->row > b->row ? 1 : -1;
  return a->column != b->column ? (a->column > b->column ? 1 : -1) : a->sender - b->sender;
}

/* Only its owner lists a fixed row. */
static kerf_status list_entries(const kerf_assembly *assembly, int64_t size, kerf_pool *scratch,
                                kerf_parcel *parcel, kerf_error *error) {
  const kerf_numbering *numbering = &assembly->op->space.numbering;
  const int width = assembly->pattern.is_complex ? 2 : 1, each = assembly->op->components / width;
  kerf_matrix matrix = {0};
  int64_t *ids = NULL, count = 0;
  entry *entries = NULL;
  KERF_TRY(kerf_assembly_download(assembly, scratch, &matrix, error));
  KERF_TAKE(scratch, ids, numbering->node_count, error);
  KERF_TAKE(scratch, entries, matrix.starts[matrix.row_count], error);
  KERF_TRY(kerf_numbering_global(numbering, ids, error));
  for (int64_t row = 0; row < matrix.row_count; row++) {
    const int64_t global = ids[row / each] * each + row % each;
    const bool is_listed = !assembly->fixed[row / each] || row / each >= numbering->foreign_count;
    for (int64_t k = matrix.starts[row]; is_listed && k < matrix.starts[row + 1]; k++)
      entries[count++] = (entry){(int32_t)(global * kerf_ranks() / size),
                                 kerf_rank(),
                                 global,
                                 ids[matrix.columns[k] / each] * each + matrix.columns[k] % each,
                                 {matrix.values[width * k], matrix.values[width * k + width - 1]}};
  }
  *parcel = (kerf_parcel){entries, count};
  return numbering->spread ? kerf_comm_route(scratch, *parcel, sizeof *entries, parcel, error)
                           : KERF_OK;
}

static void merge(kerf_parcel *parcel) {
  entry *entries = parcel->items;
  int64_t kept = 0;
  qsort(entries, parcel->count, sizeof *entries, by_place);
  for (int64_t i = 0; i < parcel->count; i++) {
    if (kept == 0 || entries[i].row != entries[kept - 1].row ||
        entries[i].column != entries[kept - 1].column) {
      entries[kept++] = entries[i];
      continue;
    }
    for (int part = 0; part < 2; part++)
      entries[kept - 1].parts[part] += entries[i].parts[part];
  }
  parcel->count = kept;
}

/* `sizes` are the rows and the entries of all ranks, or NULL after the first. Returns errno, or 0.
 */
static int append(const char *path, const int64_t *sizes, bool is_complex, kerf_parcel parcel) {
  FILE *file = fopen(path, sizes ? "w" : "a");
  if (!file)
    return errno;
  if (sizes)
    fprintf(file, "%%%%MatrixMarket matrix coordinate %s general\n%lld %lld %lld\n",
            is_complex ? "complex" : "real", (long long)sizes[0], (long long)sizes[0],
            (long long)sizes[1]);
  const entry *entries = parcel.items;
  for (const entry *each = entries; each < entries + parcel.count; each++) {
    fprintf(file, "%lld %lld %.17g", (long long)each->row + 1, (long long)each->column + 1,
            each->parts[0]);
    if (is_complex)
      fprintf(file, " %.17g", each->parts[1]);
    fputc('\n', file);
  }
  const int fault = ferror(file) ? errno : 0;
  return fclose(file) != 0 ? errno : fault;
}

static kerf_status export(const kerf_assembly *assembly, const char *path, kerf_pool *scratch,
                          kerf_error *error) {
  const kerf_numbering *numbering = &assembly->op->space.numbering;
  const bool is_complex = assembly->pattern.is_complex;
  int64_t sizes[2] = {kerf_numbering_total(numbering) *
                      (is_complex ? 1 : assembly->op->components)};
  kerf_parcel parcel = {0};
  KERF_TRY(list_entries(assembly, sizes[0], scratch, &parcel, error));
  merge(&parcel);
  sizes[1] = numbering->spread ? (int64_t)kerf_comm_sum((double)parcel.count) : parcel.count;
  int fault = numbering->spread ? 0 : append(path, sizes, is_complex, parcel);
  for (int rank = 0; numbering->spread && !fault && rank < kerf_ranks(); rank++)
    fault = (int)kerf_comm_max(
        rank == kerf_rank() ? append(path, rank ? NULL : sizes, is_complex, parcel) : 0);
  return fault ? KERF_FAIL(error, "cannot write %s: %s", path, strerror(fault)) : KERF_OK;
}

kerf_status kerf_assembly_export(const kerf_assembly *assembly, const char *path,
                                 kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = export(assembly, path, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
