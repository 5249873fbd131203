#include "apps/maxwell/rows.h"

static void append(kerf_text *numbers, double number) {
  kerf_text_append(numbers, &number, sizeof number);
}

static int64_t count_of(const kerf_text *numbers) {
  return (int64_t)(numbers->length / sizeof(double));
}

void maxwell_rows_next(maxwell_row_list *list) {
  append(&list->starts, (double)count_of(&list->values));
}

void maxwell_rows_start(maxwell_row_list *list, int64_t offset) {
  append(&list->offsets, (double)offset);
  maxwell_rows_next(list);
}

void maxwell_rows_add(maxwell_row_list *list, int64_t column, double value) {
  if (value == 0)
    return;
  append(&list->columns, (double)column);
  append(&list->values, value);
}

kerf_status maxwell_rows_upload(const maxwell_space *space, maxwell_row_list *list,
                                maxwell_rows *rows, kerf_error *error) {
  maxwell_rows_next(list);
  kerf_text *const lists[] = {&list->offsets, &list->starts, &list->columns, &list->values};
  kerf_array *const arrays[] = {&rows->offsets, &rows->starts, &rows->columns, &rows->values};
  kerf_status status = KERF_OK;
  for (int i = 0; i < KERF_COUNT(lists); i++) {
    if (status == KERF_OK)
      status = kerf_text_check(lists[i], error);
    if (status == KERF_OK)
      status =
          kerf_array_of(space->context->device, lists[i] == &list->values ? space->real : KERF_I64,
                        (const void *)lists[i]->data, count_of(lists[i]), arrays[i], error);
    kerf_text_release(lists[i]);
  }
  return status;
}

kerf_status maxwell_rows_record(const maxwell_space *space, kerf_graph *graph,
                                const maxwell_rows *rows, kerf_array u, kerf_array out,
                                kerf_error *error) {
  const kerf_binding bindings[] = {{"starts", rows->starts},
                                   {"columns", rows->columns},
                                   {"values", rows->values},
                                   {"offsets", rows->offsets},
                                   {"u", u},
                                   {"out", out},
                                   {0}};
  return kerf_graph_add(space->context, graph, "store_rows", bindings, rows->offsets.count, error);
}
