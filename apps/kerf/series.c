#include "apps/kerf/series.h"

#include "apps/bench/bench.h"

#include <kerf/system.h>
#include <stdlib.h>
#include <string.h>

/* Reads a list of orders and ranges, such as 1-3,6. */
static bool mark_orders(const char *text, bool orders[KERF_ORDER_LIMIT + 1]) {
  for (char *end = NULL;; text = end + 1) {
    const long first = strtol(text, &end, 10);
    const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
    if (first < 1 || last < first || last > KERF_ORDER_LIMIT)
      return false;
    for (long order = first; order <= last; order++)
      orders[order] = true;
    if (*end != ',')
      return *end == '\0';
  }
}

static kerf_status read_orders(const char *text, kernel_series *series, kerf_error *error) {
  bool chosen[KERF_ORDER_LIMIT + 1] = {0};
  if (!mark_orders(text, chosen))
    return KERF_REFUSE(error,
                       "--order: \"%s\" is not an order from 1 to %d, a range such as 1-6, or a "
                       "list such as 2,4",
                       text, KERF_ORDER_LIMIT);
  for (int order = 1; order <= KERF_ORDER_LIMIT; order++)
    if (chosen[order])
      series->orders[series->order_count++] = order;
  return KERF_OK;
}

/* An operand that ends in .lua is a physics file, whose kernels are named after it. */
static kerf_status read_physics(kernel_series *series, kerf_error *error) {
  kerf_request *request = &series->request;
  const char *extension = strrchr(request->kernel, '.');
  kerf_text text = {0};
  if (!extension || strcmp(extension, ".lua") != 0)
    return KERF_OK;
  request->physics_path = request->kernel;
  const bool read = kerf_file_read_lua(request->physics_path, &text, error) == KERF_OK;
  KERF_TRY(program_keep(&series->call->pool, &text, &request->physics_text, error));
  if (!read)
    return KERF_REFUSE(error, "%s; name a physics file, or a kernel of `kerf gen --list`",
                       error->message);
  return program_case_name(&series->call->pool, request->physics_path, &request->kernel, error);
}

kerf_status series_read(invocation *call, bool needs_order, kernel_series *series,
                        kerf_error *error) {
  const cli_arguments *arguments = &call->arguments;
  KERF_TRY(cli_need_operand(arguments, error));
  *series = (kernel_series){.call = call,
                            .request = {.kernel = arguments->operand,
                                        .precision = cli_value(arguments, "--precision", "f64"),
                                        .knobs = cli_list(arguments, "--knob")}};
  KERF_TRY(read_physics(series, error));
  series->is_operator = series->request.physics_text || bench_ceed_number(arguments->operand);
  series->request.element = cli_value(arguments, "--element", series->is_operator ? "hex" : "tet");
  if (needs_order && !cli_has(arguments, "--order"))
    return KERF_REFUSE(error, "%s needs --order, from 1 to %d, as in `%s`", arguments->syntax->name,
                       KERF_ORDER_LIMIT, arguments->syntax->example);
  KERF_TRY(read_orders(cli_value(arguments, "--order", series->is_operator ? "1-8" : "1-6"), series,
                       error));
  return cli_number(arguments, "--dofs", 1, 1000000000000, &series->dofs, error);
}

static kerf_status find_curved_cell(kernel_series *series, kerf_error *error) {
  kerf_mesh *mesh = NULL;
  KERF_TRY(kerf_mesh_read(series->mesh, &mesh, error));
  for (kerf_index cell = 0; cell < mesh->cell_count && !series->curved; cell++)
    series->curved = !kerf_mesh_is_affine(mesh, cell);
  kerf_mesh_destroy(mesh);
  return KERF_OK;
}

kerf_status series_prepare_mesh(kernel_series *series, kerf_error *error) {
  const char *file = cli_value(&series->call->arguments, "--mesh", NULL), *notes = NULL;
  if (!file || series->mesh)
    return KERF_OK;
  if (series->dofs)
    program_warn("--dofs is ignored, as --mesh sets the size");
  const char *extension = strrchr(file, '.');
  series->mesh = file;
  if (!extension || strcmp(extension, ".h5") != 0) {
    const kerf_import import = {.file = file, .unit = 1, .degree = series->is_operator ? 0 : 2};
    KERF_TRY(step_import(series->call, &import, &series->mesh, &notes, error));
    program_warn(notes);
  }
  return series->is_operator ? KERF_OK : find_curved_cell(series, error);
}
