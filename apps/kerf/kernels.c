/* The commands on single kernels: gen, bench and tune. */
#include "apps/kerf/command.h"

#include "apps/bench/bench.h"
#include "apps/kerf/scratch.h"
#include "apps/tune/resources.h"
#include "apps/tune/tune.h"
#include "generator/element/element.h"

#include <errno.h>
#include <kerf/system.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the library's operators and solvers launch beside the kernels of a physics, and AXPBY. */
static const char *const library_kernels[] = {
    "clear",  "add",    "subtract",     "axpby",          "normalize", "dot",
    "fold",   "total",  "multiply",     "invert",         "cg_step",   "cg_turn",
    "gather", "sparse", "smooth_first", "smooth",         "defect",    "correct",
    "narrow", "widen",  "collect",      "collect_complex"};

/* What kerf/prehandled.h and kerf/multilevel.h launch, in either precision. */
static const char *const prehandling_kernels[] = {"block_sparse",
                                                  "block_enter",
                                                  "block_leave",
                                                  "block_dot",
                                                  "block_sum",
                                                  "block_largest",
                                                  "block_largest_of",
                                                  "block_times",
                                                  "block_split_tf32",
                                                  "block_split_f16",
                                                  "block_cg_step",
                                                  "block_cg_turn",
                                                  "clear",
                                                  "add",
                                                  "subtract",
                                                  "normalize",
                                                  "dot",
                                                  "fold",
                                                  "total",
                                                  "multiply",
                                                  "cg_step",
                                                  "cg_turn",
                                                  "narrow",
                                                  "widen"};
enum { REQUEST_LIMIT = BENCH_REQUEST_LIMIT + KERF_COUNT(library_kernels) };

/* One kernel at several orders. */
typedef struct {
  invocation *call;
  kerf_request request;
  bool orders[KERF_ORDER_LIMIT + 1];
  bool is_bench, is_operator; /* the second on continuous elements, and so with companions */
  const char *mesh;           /* bench's, once it is prepared */
  bool has_table;             /* it is written with the descriptors, for libkerf */
  bool curved;                /* some cell of that mesh is */
  long long dofs, repeats;
} kernel_series;

typedef kerf_status kernel_action(kernel_series *series, const kerf_generated *generated,
                                  kerf_error *error);

/* Reads a list of orders and ranges, such as 1-3,6. */
static bool read_orders(const char *text, bool orders[KERF_ORDER_LIMIT + 1]) {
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

kerf_status step_orders(const char *text, bool *orders, kerf_error *error) {
  if (!read_orders(text, orders))
    return KERF_REFUSE(error,
                       "--order: \"%s\" is not an order from 1 to %d, a range such as 1-6, or a "
                       "list such as 2,4",
                       text, KERF_ORDER_LIMIT);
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

static void add_library(const kernel_series *series, kerf_request *requests, int *count) {
  for (int i = 0; i < KERF_COUNT(library_kernels); i++)
    requests[(*count)++] = (kerf_request){.kernel = library_kernels[i],
                                          .element = series->request.element,
                                          .precision = series->request.precision,
                                          .order = series->request.order};
}

static kerf_status read_series(invocation *call, kernel_series *series, kerf_error *error) {
  const cli_arguments *arguments = &call->arguments;
  KERF_TRY(cli_need_operand(arguments, error));
  *series = (kernel_series){.call = call,
                            .request = {.kernel = arguments->operand,
                                        .precision = cli_value(arguments, "--precision", "f64"),
                                        .knobs = cli_list(arguments, "--knob")}};
  KERF_TRY(read_physics(series, error));
  series->is_operator = series->request.physics_text || bench_ceed_number(arguments->operand);
  series->request.element = cli_value(arguments, "--element", series->is_operator ? "hex" : "tet");
  const char *orders = cli_value(arguments, "--order", NULL);
  if (!orders)
    return KERF_REFUSE(error, "%s needs --order, from 1 to %d, as in `%s`", arguments->syntax->name,
                       KERF_ORDER_LIMIT, arguments->syntax->example);
  return step_orders(orders, series->orders, error);
}

static kerf_status find_curved_cell(kernel_series *series, kerf_error *error) {
  kerf_mesh *mesh = NULL;
  KERF_TRY(kerf_mesh_read(series->mesh, &mesh, error));
  for (kerf_index cell = 0; cell < mesh->cell_count && !series->curved; cell++)
    series->curved = !kerf_mesh_is_affine(mesh, cell);
  kerf_mesh_destroy(mesh);
  return KERF_OK;
}

/* Once for all orders. */
static kerf_status prepare_mesh(kernel_series *series, kerf_error *error) {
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

/* A fault in the request shows before the mesh is made, which may take long. */
static kerf_status list_bench(kernel_series *series, kerf_request *requests, int *count,
                              kerf_error *error) {
  bench_options options = {series->request, .repeats = (int)series->repeats};
  kerf_knob_set unused;
  KERF_TRY(bench_requests(&options, requests, count, error));
  if (!cli_has(&series->call->arguments, "--mesh"))
    return KERF_OK;
  KERF_TRY(kerf_generate_knobs(&series->call->pool, &series->call->target, &series->request,
                               &unused, error));
  KERF_TRY(prepare_mesh(series, error));
  options.curved = series->curved;
  return bench_requests(&options, requests, count, error);
}

static kerf_status for_each_order(kernel_series *series, kernel_action *action, kerf_error *error) {
  invocation *call = series->call;
  for (int order = 1; order <= KERF_ORDER_LIMIT; order++) {
    if (!series->orders[order] || call->program_status != 0 || scratch_signal())
      continue;
    kerf_generated generated = {0};
    series->request.order = order;
    kerf_request requests[REQUEST_LIMIT] = {series->request};
    int count = 1;
    if (series->is_bench) {
      KERF_TRY(list_bench(series, requests, &count, error));
    } else if (series->is_operator) {
      requests[0].family = true;
      requests[0].matrices = cli_has(&call->arguments, "--matrices");
      if (cli_has(&call->arguments, "--library"))
        add_library(series, requests, &count);
    }
    kerf_status status = step_generate(call, NULL, requests, count, &generated, error);
    if (status == KERF_OK)
      status = action(series, &generated, error);
    kerf_pool_release(&generated.pool);
    KERF_TRY(status);
  }
  return KERF_OK;
}

static kerf_status write_sources(kernel_series *series, const kerf_generated *generated,
                                 kerf_error *error) {
  invocation *call = series->call;
  const char *folder = cli_value(&call->arguments, "-o", NULL);
  if (kerf_folder_make(folder, error) != KERF_OK)
    return KERF_REFUSE(error, "-o: %s; name another folder", error->message);
  for (int i = 0; i < generated->count + series->has_table; i++) {
    const kerf_source *source = i < generated->count ? &generated->sources[i] : &generated->table;
    const char *path;
    KERF_FORMAT(&call->pool, path, error, "%s/%s", folder, source->name);
    KERF_TRY(kerf_file_write(path, source->text, strlen(source->text), error));
    kerf_text_print(&call->out, "%s\n", path);
  }
  return KERF_OK;
}

static kerf_status write_prehandling(invocation *call, kerf_error *error) {
  kernel_series series = {.call = call, .has_table = true};
  kerf_request requests[2 * KERF_COUNT(prehandling_kernels)];
  kerf_generated generated = {0};
  for (const char *const *flag = (const char *const[]){"--order", "--element", "--precision",
                                                       "--knob", "--matrices", NULL};
       *flag; flag++)
    if (cli_has(&call->arguments, *flag))
      return KERF_REFUSE(
          error, "%s: the kernels of prehandling serve every mesh and precision; leave it out",
          *flag);
  for (int i = 0; i < KERF_COUNT(requests); i++)
    requests[i] =
        (kerf_request){prehandling_kernels[i / 2], "quad", i % 2 ? "f32" : "f64", .order = 1};
  KERF_TRY(step_target(call, false, error));
  kerf_status status = step_generate(call, NULL, requests, KERF_COUNT(requests), &generated, error);
  if (status == KERF_OK)
    status = write_sources(&series, &generated, error);
  kerf_pool_release(&generated.pool);
  return status;
}

kerf_status command_gen(invocation *call, kerf_error *error) {
  if (cli_has(&call->arguments, "--list")) {
    const char *list = NULL;
    KERF_TRY(kerf_generate_list(&call->pool, &list, error));
    kerf_text_print(&call->out, "%s", list);
    return KERF_OK;
  }
  kernel_series series;
  KERF_TRY(cli_need_operand(&call->arguments, error));
  const bool prehandles = strcmp(call->arguments.operand, "prehandled") == 0;
  if (!prehandles)
    KERF_TRY(read_series(call, &series, error));
  if (!cli_has(&call->arguments, "-o"))
    return KERF_REFUSE(error, "kerf gen needs -o DIR, the folder for the sources");
  if (prehandles)
    return write_prehandling(call, error);
  series.has_table = cli_has(&call->arguments, "--library");
  int order_count = 0;
  for (int order = 1; order <= KERF_ORDER_LIMIT; order++)
    order_count += series.orders[order];
  if (cli_has(&call->arguments, "--matrices") && !series.is_operator)
    return KERF_REFUSE(error, "--matrices takes bp1, bp3, bp5 or a physics file");
  if (cli_has(&call->arguments, "--library") && (!series.is_operator || order_count > 1))
    return KERF_REFUSE(error, "--library takes one order of bp1 to bp6 or of a physics file");
  KERF_TRY(step_target(call, false, error));
  return for_each_order(&series, write_sources, error);
}

static kerf_status measure(kernel_series *series, const kerf_generated *generated,
                           kerf_error *error) {
  invocation *call = series->call;
  const kerf_request *request = &series->request;
  const char *argv[12] = {NULL, request->kernel};
  int count = 2;
  KERF_TRY(step_compile(call, generated, "bench", &argv[0], error));
  KERF_FORMAT(&call->pool, argv[count++], error, "--element=%s", request->element);
  KERF_FORMAT(&call->pool, argv[count++], error, "--precision=%s", request->precision);
  KERF_FORMAT(&call->pool, argv[count++], error, "--order=%d", request->order);
  KERF_FORMAT(&call->pool, argv[count++], error, "--repeats=%lld", series->repeats);
  if (series->mesh)
    KERF_FORMAT(&call->pool, argv[count++], error, "--mesh=%s", series->mesh);
  else
    KERF_FORMAT(&call->pool, argv[count++], error, "--dofs=%lld", series->dofs);
  if (cli_has(&call->arguments, "--energy"))
    argv[count++] = "--energy";
  if (cli_has(&call->arguments, "--json"))
    argv[count] = "--json";
  return step_launch(call, argv, error);
}

kerf_status command_bench(invocation *call, kerf_error *error) {
  kernel_series series;
  KERF_TRY(read_series(call, &series, error));
  series.is_bench = true;
  series.repeats = 15;
  KERF_TRY(cli_number(&call->arguments, "--dofs", 1, 1000000000000, &series.dofs, error));
  KERF_TRY(cli_number(&call->arguments, "--repeats", 0, 1000000, &series.repeats, error));
  KERF_TRY(step_target(call, true, error));
  return for_each_order(&series, measure, error);
}

/* Before any time is spent. A damaged database is no obstacle, as it will be kept aside. */
static kerf_status check_database(invocation *call, kerf_error *error) {
  const char *path = call->tuning.path;
  kerf_winner *winners = NULL;
  char *folder;
  if (!path)
    return KERF_OK;
  KERF_FORMAT(&call->pool, folder, error, "%s", path);
  if (kerf_winners_read(&call->pool, path, &winners, error) == KERF_FAILURE)
    return KERF_REFUSE(error, "%s; name another database in KERF_TUNING", error->message);
  if (path[strlen(path) - 1] == '/')
    return KERF_REFUSE(error, "KERF_TUNING: %s is a folder; name a file", path);
  if (!program_can_write_in(dirname(folder)))
    return KERF_REFUSE(error, "cannot write %s: %s; name another database in KERF_TUNING", path,
                       strerror(errno));
  return KERF_OK;
}

/* A target whose compiler reports its resources needs no device. */
static kerf_status prepare_tuning(invocation *call, kerf_error *error) {
  KERF_TRY(step_target(call, false, error));
  KERF_TRY(step_tuning(call, error));
  if (call->target.emulated)
    program_warn("these times are the emulator's, and say nothing of the real device");
  if (kerf_target_check(&call->target, error) == KERF_OK)
    return check_database(call, error);
  if (!tune_resources_flags(&call->target))
    return KERF_REFUSE(error, "--target: %s", error->message);
  fprintf(stderr,
          "kerf: %s cannot run here, so candidates are ranked by the compiler's resource "
          "report, and nothing is timed or stored\n",
          call->target.name);
  return KERF_OK;
}

/* Each order's outcome is printed at once, so that an interruption loses none. */
kerf_status command_tune(invocation *call, kerf_error *error) {
  kernel_series series;
  long long budget = 120;
  KERF_TRY(read_series(call, &series, error));
  KERF_TRY(cli_number(&call->arguments, "--dofs", 1, 1000000000000, &series.dofs, error));
  KERF_TRY(cli_number(&call->arguments, "--budget", 1, 1000000, &budget, error));
  KERF_TRY(prepare_tuning(call, error));
  KERF_TRY(prepare_mesh(&series, error));
  if (series.curved && !strstr(series.request.kernel, "_curved"))
    return KERF_REFUSE(error,
                       "--mesh: it has curved cells, which %s does not take; tune a kernel that "
                       "ends in _curved on it, or leave it out",
                       series.request.kernel);
  for (int order = 1; order <= KERF_ORDER_LIMIT; order++) {
    if (!series.orders[order])
      continue;
    series.request.order = order;
    const tune_options options = {.prefix = &call->prefix,
                                  .target = &call->target,
                                  .tuning = &call->tuning,
                                  .request = series.request,
                                  .mesh = series.mesh,
                                  .dofs = series.dofs,
                                  .budget = (double)budget,
                                  .json = cli_has(&call->arguments, "--json")};
    KERF_TRY(tune_kernel(&options, &call->out, error));
    if (fputs(kerf_text_string(&call->out), stdout) < 0 || fflush(stdout) != 0)
      return KERF_FAIL(error, "cannot write to standard output: %s", strerror(errno));
    kerf_text_release(&call->out);
  }
  return KERF_OK;
}
