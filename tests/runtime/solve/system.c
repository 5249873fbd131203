#include "tests/runtime/solve/system.h"

#include <complex.h>
#include <kerf/comm.h>
#include <stdlib.h>

static int by_value(const void *a, const void *b) {
  return *(const kerf_index *)a - *(const kerf_index *)b;
}

static int cell_size(const linear_system *system) {
  return system->mesh->numbering.cell_nodes * system->recipe.components;
}

static kerf_index row_of(const linear_system *system, int64_t cell, int i) {
  const kerf_numbering *numbering = &system->mesh->numbering;
  const int each = system->recipe.components;
  return numbering->indices[cell * numbering->cell_nodes + i / each] * each + i % each;
}

/* Lists the columns of every cell, and then drops the repeated ones. */
static void make_pattern(linear_system *system) {
  const int size = cell_size(system);
  const int64_t places = (int64_t)system->mesh->numbering.cell_count * size;
  kerf_matrix *matrix = &system->matrix;
  int64_t *ends = box_take(matrix->row_count + 1, sizeof *ends), count = 0;
  kerf_index *columns = box_take(places * size, sizeof *columns);
  matrix->starts = box_take(matrix->row_count + 1, sizeof *ends);
  for (int64_t i = 0; i < places; i++)
    ends[row_of(system, i / size, (int)(i % size)) + 1] += size;
  for (int64_t row = 0; row < matrix->row_count; row++)
    ends[row + 1] += ends[row];
  for (int64_t i = 0; i < places; i++)
    for (int j = 0; j < size; j++)
      columns[ends[row_of(system, i / size, (int)(i % size))]++] = row_of(system, i / size, j);
  for (int64_t row = 0, k = 0; row < matrix->row_count; row++) {
    qsort(columns + k, ends[row] - k, sizeof *columns, by_value);
    for (; k < ends[row]; k++)
      if (count == matrix->starts[row] || columns[count - 1] != columns[k])
        columns[count++] = columns[k];
    matrix->starts[row + 1] = count;
  }
  matrix->columns = columns;
  matrix->values = box_zeros(count * (1 + matrix->is_complex));
}

static void make_row(const linear_system *system, int64_t cell, int i, double complex *row) {
  const recipe *own = &system->recipe;
  const uint64_t key = kerf_scramble(system->mesh->plain->cell_ids[cell] * 64 + own->seed);
  double complex sum = 0;
  for (int j = 0; j < cell_size(system); j++) {
    const bool turned = own->symmetric && j > i;
    const uint64_t bits = kerf_scramble(key + (turned ? j * 4096 + i : i * 4096 + j));
    row[j] = -0.5 - (double)(bits >> 44) / 1e6 + own->is_complex * (double)(bits % 1000) / 1e3 * I;
    sum += j == i ? 0 : row[j];
  }
  row[i] = own->shift - sum;
}

double *system_entry(const linear_system *system, int64_t row, kerf_index column) {
  const kerf_matrix *matrix = &system->matrix;
  const kerf_index *found =
      bsearch(&column, matrix->columns + matrix->starts[row],
              matrix->starts[row + 1] - matrix->starts[row], sizeof column, by_value);
  return matrix->values + (found - matrix->columns) * (1 + matrix->is_complex);
}

static void add_to(double *sum, double complex value, bool is_complex) {
  sum[0] += creal(value);
  if (is_complex)
    sum[1] += cimag(value);
}

void system_fill(const linear_system *system) {
  const kerf_matrix *matrix = &system->matrix;
  const int size = cell_size(system);
  double complex *row = box_take(size, sizeof *row);
  memset(matrix->values, 0,
         sizeof(double) * matrix->starts[matrix->row_count] * (1 + matrix->is_complex));
  for (int64_t cell = 0; cell < system->mesh->numbering.cell_count; cell++)
    for (int i = 0; i < size; i++) {
      make_row(system, cell, i, row);
      for (int j = 0; j < size; j++)
        add_to(system_entry(system, row_of(system, cell, i), row_of(system, cell, j)), row[j],
               matrix->is_complex);
    }
}

linear_system *system_create(const box *mesh, recipe wanted) {
  linear_system *system = box_take(1, sizeof *system);
  *system = (linear_system){mesh, wanted, .each = wanted.components * (1 + wanted.is_complex)};
  system->matrix.row_count = (int64_t)mesh->numbering.node_count * wanted.components;
  system->matrix.is_complex = wanted.is_complex;
  make_pattern(system);
  system_fill(system);
  return system;
}

double *system_apply(const linear_system *system, const bool *fixed, const double *x) {
  const int size = cell_size(system), each = system->recipe.components;
  const int64_t width = 1 + system->recipe.is_complex, count = system->matrix.row_count * width;
  double *b = box_zeros(count);
  double complex *row = box_take(size, sizeof *row);
  for (int64_t cell = 0; cell < system->mesh->numbering.cell_count; cell++)
    for (int i = 0; i < size; i++) {
      make_row(system, cell, i, row);
      for (int j = 0; j < size; j++) {
        const double *value = x + row_of(system, cell, j) * width;
        if (!fixed || !fixed[row_of(system, cell, j) / each])
          add_to(b + row_of(system, cell, i) * width,
                 row[j] * (value[0] + (width == 2 ? value[1] : 0) * I), width == 2);
      }
    }
  for (int64_t i = 0; fixed && i < count; i++)
    b[i] = fixed[i / system->each] ? x[i] : b[i];
  return b;
}

kerf_direct_spec system_spec(const linear_system *system, const bool *fixed) {
  return (kerf_direct_spec){.numbering = &system->mesh->numbering,
                            .matrix = &system->matrix,
                            .fixed = fixed,
                            .symmetric = system->recipe.symmetric};
}

bool *system_walls(const box *mesh) {
  const double *inside = box_inside(mesh);
  bool *walls = box_take(mesh->numbering.node_count, sizeof *walls);
  for (kerf_index node = 0; node < mesh->numbering.node_count; node++)
    walls[node] = inside[node] == 0;
  return walls;
}
