#include <kerf/sparse.h>

#include "runtime/mesh/indices.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  kerf_index column;
  double value;
} entry;

/* In the first pass it has no items, and only counts. */
struct kerf_entries {
  int64_t *next; /* [row] */
  entry *items;
};

void kerf_entries_add(kerf_entries *entries, int64_t row, int64_t column, double value) {
  if (value != 0 && entries->items)
    entries->items[entries->next[row]] = (entry){(kerf_index)column, value};
  entries->next[row] += value != 0;
}

/* Turns counts[row] into where each row starts, and gives their sum. */
static int64_t accumulate(int64_t *counts, int64_t rows) {
  int64_t total = 0;
  for (int64_t row = 0; row <= rows; row++) {
    total += counts[row];
    counts[row] = total - counts[row];
  }
  return total;
}

static int by_column(const void *a, const void *b) {
  const entry *left = a, *right = b;
  if (left->column != right->column)
    return left->column < right->column ? -1 : 1;
  return (left->value > right->value) - (left->value < right->value);
}

static void sort_row(entry *items, int64_t count) {
  for (int64_t k = 1; k < count; k++)
    if (items[k - 1].column >= items[k].column)
      return qsort(items, count, sizeof *items, by_column);
}

static kerf_status build(kerf_pool *pool, kerf_pool *scratch, kerf_lister *list, const void *self,
                         kerf_matrix *made, kerf_error *error) {
  kerf_entries entries = {0};
  KERF_TAKE(scratch, entries.next, made->row_count + 1, error);
  list(self, &entries);
  const int64_t total = accumulate(entries.next, made->row_count);
  KERF_TAKE(scratch, entries.items, total, error);
  KERF_TAKE(pool, made->starts, made->row_count + 1, error);
  KERF_TAKE(pool, made->columns, total, error);
  KERF_TAKE(pool, made->values, total, error);
  list(self, &entries);
  for (int64_t row = 0, k = 0, count = 0; row < made->row_count; made->starts[++row] = count)
    for (sort_row(entries.items + k, entries.next[row] - k); k < entries.next[row]; k++) {
      count += count == made->starts[row] || made->columns[count - 1] != entries.items[k].column;
      made->columns[count - 1] = entries.items[k].column;
      made->values[count - 1] += entries.items[k].value;
    }
  return KERF_OK;
}

kerf_status kerf_matrix_build(kerf_pool *pool, int64_t rows, kerf_lister *list, const void *self,
                              kerf_matrix *matrix, kerf_error *error) {
  kerf_pool scratch = {0};
  *matrix = (kerf_matrix){.row_count = rows};
  const kerf_status status = build(pool, &scratch, list, self, matrix, error);
  kerf_pool_release(&scratch);
  return status;
}

static void list_transposed(const void *self, kerf_entries *entries) {
  const kerf_matrix *matrix = self;
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      kerf_entries_add(entries, matrix->columns[k], row, matrix->values[k]);
}

kerf_status kerf_matrix_transpose(kerf_pool *pool, const kerf_matrix *matrix, int64_t columns,
                                  kerf_matrix *transpose, kerf_error *error) {
  return kerf_matrix_build(pool, columns, list_transposed, matrix, transpose, error);
}

double kerf_matrix_at(const kerf_matrix *matrix, int64_t row, kerf_index column) {
  const int64_t first = matrix->starts[row];
  const kerf_index *found =
      bsearch(&column, matrix->columns + first, matrix->starts[row + 1] - first, sizeof column,
              kerf_indices_compare);
  return found ? matrix->values[found - matrix->columns] : 0;
}

/* One thread's sum of rows. */
typedef struct {
  double *sums; /* [column], as is the next */
  bool *seen;
  kerf_index *columns, count;
} accumulator;

static void add_rows(const kerf_matrix *a, int64_t row, const kerf_matrix *b, accumulator *own) {
  own->count = 0;
  for (int64_t k = a->starts[row]; k < a->starts[row + 1]; k++)
    for (int64_t j = b->starts[a->columns[k]]; j < b->starts[a->columns[k] + 1]; j++) {
      const kerf_index column = b->columns[j];
      if (!own->seen[column]) {
        own->columns[own->count++] = column;
        own->seen[column] = true;
        own->sums[column] = 0;
      }
      own->sums[column] += a->values[k] * b->values[j];
    }
  for (kerf_index k = 0; k < own->count; k++)
    own->seen[own->columns[k]] = false;
}

/* With no room for entries it counts those of each row. */
static void multiply_rows(const kerf_matrix *a, const kerf_matrix *b, accumulator *threads,
                          const kerf_matrix *made) {
#pragma omp parallel for schedule(dynamic, 16)
  for (int64_t row = 0; row < a->row_count; row++) {
    accumulator own = threads[omp_get_thread_num()];
    add_rows(a, row, b, &own);
    if (!made->values) {
      made->starts[row] = own.count;
      continue;
    }
    kerf_indices_sort(own.columns, own.count);
    for (kerf_index k = 0; k < own.count; k++) {
      made->columns[made->starts[row] + k] = own.columns[k];
      made->values[made->starts[row] + k] = own.sums[own.columns[k]];
    }
  }
}

static kerf_status multiply(kerf_pool *pool, const kerf_matrix *a, const kerf_matrix *b,
                            accumulator *threads, kerf_matrix *made, kerf_error *error) {
  *made = (kerf_matrix){.row_count = a->row_count};
  KERF_TAKE(pool, made->starts, a->row_count + 1, error);
  multiply_rows(a, b, threads, made);
  const int64_t total = accumulate(made->starts, a->row_count);
  KERF_TAKE(pool, made->columns, total, error);
  KERF_TAKE(pool, made->values, total, error);
  multiply_rows(a, b, threads, made);
  return KERF_OK;
}

static void drop_zeros(kerf_matrix *matrix, double *roots) {
  for (int64_t row = 0; row < matrix->row_count; row++)
    roots[row] = 1e-6 * sqrt(fabs(kerf_matrix_at(matrix, row, (kerf_index)row)));
  for (int64_t row = 0, k = 0, count = 0; row < matrix->row_count; matrix->starts[++row] = count)
    for (; k < matrix->starts[row + 1]; k++)
      if (!(fabs(matrix->values[k]) <= roots[row] * roots[matrix->columns[k]])) {
        matrix->columns[count] = matrix->columns[k];
        matrix->values[count++] = matrix->values[k];
      }
}

static kerf_status project(kerf_pool *pool, kerf_pool *scratch, const kerf_matrix *a,
                           const kerf_matrix *s, int64_t columns, kerf_matrix *made,
                           kerf_error *error) {
  kerf_matrix transpose, half;
  accumulator threads[omp_get_max_threads()];
  for (int i = 0; i < KERF_COUNT(threads); i++) {
    KERF_TAKE(scratch, threads[i].sums, columns, error);
    KERF_TAKE(scratch, threads[i].seen, columns, error);
    KERF_TAKE(scratch, threads[i].columns, columns, error);
  }
  KERF_TRY(kerf_matrix_transpose(scratch, s, columns, &transpose, error));
  KERF_TRY(multiply(scratch, a, s, threads, &half, error));
  KERF_TRY(multiply(pool, &transpose, &half, threads, made, error));
  drop_zeros(made, threads[0].sums);
  return KERF_OK;
}

kerf_status kerf_matrix_project(kerf_pool *pool, const kerf_matrix *a, const kerf_matrix *s,
                                int64_t columns, kerf_matrix *projected, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = project(pool, &scratch, a, s, columns, projected, error);
  kerf_pool_release(&scratch);
  return status;
}
