/* A file is a signature, a version, the length of a Python dictionary, that, and the numbers. */
#include "runtime/io/npy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char SIGNATURE[] = "\x93NUMPY";

typedef struct {
  unsigned char *mapping;
  size_t bytes, start;
  char kind; /* f, i or u */
  int size;
  bool swapped, by_columns;
} array;

bool kerf_npy_is_start(const unsigned char bytes[8]) {
  return memcmp(bytes, SIGNATURE, strlen(SIGNATURE)) == 0;
}

static void unmap(void *object) {
  const array *own = object;
  munmap(own->mapping, own->bytes);
}

/* What follows a key and its colon, or "". */
static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
  return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool read_type(const char *text, array *own) {
  if (strlen(text) < 5 || !strchr("'\"", text[0]) || text[4] != text[0] || !strchr("<>=|", text[1]))
    return false;
  own->swapped = text[1] == '>';
  own->kind = text[2];
  own->size = text[3] - '0';
  return own->kind == 'f' ? strchr("48", text[3]) != NULL
                          : strchr("iu", own->kind) && strchr("1248", text[3]);
}

static bool read_shape(const char *text, kerf_stack *stack) {
  if (*text++ != '(')
    return false;
  for (char *end = NULL; *(text += strspn(text, " ,L")) != ')'; text = end) {
    const long long size = strtoll(text, &end, 10);
    if (end == text || size < 0 || stack->axis_count == KERF_STACK_AXIS_LIMIT)
      return false;
    stack->axes[stack->axis_count++] = size;
  }
  return true;
}

static kerf_status read_header(kerf_pool *pool, array *own, kerf_stack *stack, kerf_error *error) {
  const size_t first = own->mapping[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  char *header = NULL;
  if (own->mapping[6] < 1 || own->mapping[6] > 3)
    return KERF_REFUSE(error, "%s is of NumPy's version %d, and kerf reads 1 to 3", stack->path,
                       own->mapping[6]);
  if (own->bytes >= first)
    memcpy(&length, own->mapping + 8, first - 8);
  own->start = first + length;
  if (own->start > own->bytes)
    return KERF_REFUSE(error, "%s is cut short in its header; save it again", stack->path);
  KERF_TAKE(pool, header, (size_t)length + 1, error);
  memcpy(header, own->mapping + first, length);
  if (!read_shape(value_of(header, "shape"), stack))
    return KERF_REFUSE(error, "%s has a damaged header, or over %d axes; save it again",
                       stack->path, KERF_STACK_AXIS_LIMIT);
  if (!read_type(value_of(header, "descr"), own))
    return KERF_REFUSE(error, "%s does not hold real numbers of 32 or 64 bits; save astype(float)",
                       stack->path);
  own->by_columns = value_of(header, "fortran_order")[0] == 'T';
  double needed = own->size;
  for (int axis = 0; axis < stack->axis_count; axis++)
    needed *= (double)stack->axes[axis];
  if (needed > (double)(own->bytes - own->start))
    return KERF_REFUSE(error, "%s is cut short: its numbers need %.0f bytes, and it has %zu",
                       stack->path, needed, own->bytes - own->start);
  return KERF_OK;
}

kerf_status kerf_npy_open(kerf_pool *pool, int file, kerf_stack *stack, kerf_error *error) {
  struct stat facts;
  array *own = NULL;
  KERF_TAKE(pool, own, 1, error);
  own->bytes = fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
  own->mapping = mmap(NULL, own->bytes, PROT_READ, MAP_PRIVATE, file, 0);
  if (own->mapping == MAP_FAILED)
    return KERF_FAIL(error, "cannot map %s: %s", stack->path, strerror(errno));
  KERF_TRY(kerf_pool_defer(pool, unmap, own, error));
  stack->own = own;
  return read_header(pool, own, stack, error);
}

static double number_at(const array *own, int64_t place) {
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } number = {0};
  const int spare = 64 - 8 * own->size;
  memcpy(&number, own->mapping + own->start + place * own->size, own->size);
  if (own->swapped)
    number.bits = __builtin_bswap64(number.bits) >> spare;
  if (own->kind == 'f')
    return own->size == 8 ? number.wide : number.narrow;
  return own->kind == 'u' ? (double)number.bits
                          : (double)((int64_t)(number.bits << spare) >> spare);
}

void kerf_npy_read(const kerf_stack *stack, int64_t index, double *values) {
  const array *own = stack->own;
#pragma omp parallel for
  for (int64_t i = 0; i < stack->length; i++) {
    int64_t rest = index * stack->length + i, place = own->by_columns ? 0 : rest;
    for (int axis = stack->axis_count - 1; own->by_columns && axis >= 0; axis--) {
      place = place * stack->axes[axis] + rest % stack->axes[axis];
      rest /= stack->axes[axis];
    }
    values[i] = number_at(own, place);
  }
}

void kerf_npy_header(int64_t rows, int64_t columns, char header[KERF_NPY_HEADER_BYTES]) {
  const int length =
      snprintf(header, KERF_NPY_HEADER_BYTES,
               "%s%c%c%c%c{'descr': '<f8', 'fortran_order': False, 'shape': (%lld, %lld), }",
               SIGNATURE, 1, 0, KERF_NPY_HEADER_BYTES - 10, 0, (long long)rows, (long long)columns);
  memset(header + length, ' ', KERF_NPY_HEADER_BYTES - length);
  header[KERF_NPY_HEADER_BYTES - 1] = '\n';
}
