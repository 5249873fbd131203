/* kerf gen. */
#include "apps/kerf/series.h"

#include <kerf/system.h>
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

/* A library comes with the table of its descriptors, for libkerf. */
static kerf_status write_sources(invocation *call, const kerf_generated *generated, bool is_library,
                                 kerf_error *error) {
  const char *folder = cli_value(&call->arguments, "-o", NULL);
  if (kerf_folder_make(folder, error) != KERF_OK)
    return KERF_REFUSE(error, "-o: %s; name another folder", error->message);
  for (int i = 0; i < generated->count + is_library; i++) {
    const kerf_source *source = i < generated->count ? &generated->sources[i] : &generated->table;
    const char *path;
    KERF_FORMAT(&call->pool, path, error, "%s/%s", folder, source->name);
    KERF_TRY(kerf_file_write(path, source->text, strlen(source->text), error));
    kerf_text_print(&call->out, "%s\n", path);
  }
  return KERF_OK;
}

static kerf_status generate(invocation *call, const kerf_request *requests, int count,
                            bool is_library, kerf_error *error) {
  kerf_generated generated = {0};
  kerf_status status = step_generate(call, NULL, requests, count, &generated, error);
  if (status == KERF_OK)
    status = write_sources(call, &generated, is_library, error);
  kerf_pool_release(&generated.pool);
  return status;
}

static kerf_status write_prehandling(invocation *call, kerf_error *error) {
  kerf_request requests[2 * KERF_COUNT(prehandling_kernels)];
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
  return generate(call, requests, KERF_COUNT(requests), true, error);
}

static kerf_status write_order(const kernel_series *series, int order, kerf_error *error) {
  const cli_arguments *arguments = &series->call->arguments;
  const bool is_library = cli_has(arguments, "--library");
  kerf_request requests[1 + KERF_COUNT(library_kernels)] = {series->request};
  int count = 1;
  requests[0].order = order;
  requests[0].family = series->is_operator;
  requests[0].matrices = cli_has(arguments, "--matrices");
  for (int i = 0; is_library && i < KERF_COUNT(library_kernels); i++)
    requests[count++] = (kerf_request){library_kernels[i], series->request.element,
                                       series->request.precision, .order = order};
  return generate(series->call, requests, count, is_library, error);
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
    KERF_TRY(series_read(call, true, &series, error));
  if (!cli_has(&call->arguments, "-o"))
    return KERF_REFUSE(error, "kerf gen needs -o DIR, the folder for the sources");
  if (prehandles)
    return write_prehandling(call, error);
  if (cli_has(&call->arguments, "--matrices") && !series.is_operator)
    return KERF_REFUSE(error, "--matrices takes bp1, bp3, bp5 or a physics file");
  if (cli_has(&call->arguments, "--library") && (!series.is_operator || series.order_count > 1))
    return KERF_REFUSE(error, "--library takes one order of bp1 to bp6 or of a physics file");
  KERF_TRY(step_target(call, false, error));
  for (int i = 0; i < series.order_count; i++)
    KERF_TRY(write_order(&series, series.orders[i], error));
  return KERF_OK;
}
