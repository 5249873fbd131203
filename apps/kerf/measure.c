/* kerf bench. The program that it builds has its main in bench.c. */
#include "apps/bench/bench.h"
#include "apps/kerf/scratch.h"
#include "apps/kerf/series.h"

/* A fault in the request shows before the mesh is made, which may take long. */
static kerf_status list_kernels(kernel_series *series, bench_options *options,
                                kerf_request *requests, int *count, kerf_error *error) {
  invocation *call = series->call;
  kerf_knob_set unused;
  KERF_TRY(bench_requests(options, requests, count, error));
  if (!cli_has(&call->arguments, "--mesh"))
    return KERF_OK;
  KERF_TRY(kerf_generate_knobs(&call->pool, &call->target, &options->request, &unused, error));
  KERF_TRY(series_prepare_mesh(series, error));
  options->mesh = series->mesh;
  options->curved = series->curved;
  return bench_requests(options, requests, count, error);
}

static kerf_status measure(kernel_series *series, bench_options *options, kerf_error *error) {
  invocation *call = series->call;
  kerf_request requests[BENCH_REQUEST_LIMIT];
  kerf_generated generated = {0};
  const char *program = NULL, *const *argv = NULL;
  int count = 0;
  KERF_TRY(list_kernels(series, options, requests, &count, error));
  kerf_status status = step_generate(call, NULL, requests, count, &generated, error);
  if (status == KERF_OK)
    status = step_compile(call, &generated, "bench", &program, error);
  kerf_pool_release(&generated.pool);
  KERF_TRY(status);
  KERF_TRY(bench_command(&call->pool, program, options, &argv, error));
  return step_launch(call, argv, error);
}

kerf_status command_bench(invocation *call, kerf_error *error) {
  kernel_series series;
  long long repeats = BENCH_USUAL_REPEATS;
  KERF_TRY(series_read(call, true, &series, error));
  KERF_TRY(cli_number(&call->arguments, "--repeats", 0, 1000000, &repeats, error));
  KERF_TRY(step_target(call, true, error));
  bench_options options = {series.request, .dofs = series.dofs, .repeats = (int)repeats,
                           .json = cli_has(&call->arguments, "--json"),
                           .energy = cli_has(&call->arguments, "--energy")};
  for (int i = 0; i < series.order_count && call->program_status == 0 && !scratch_signal(); i++) {
    options.request.order = series.orders[i];
    KERF_TRY(measure(&series, &options, error));
  }
  return KERF_OK;
}
