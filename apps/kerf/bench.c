/* The program that `kerf bench` and `kerf roofline` link with their kernels. */
#include "apps/bench/bench.h"
#include "apps/kerf/program.h"
#include "generator/element/element.h"

#include <limits.h>
#include <signal.h>

static const cli_option
    element = {.name = "--element", .value = "E", .help = "the kernel's element (tet)"},
    precision = {.name = "--precision", .value = "f64|f32", .help = "its precision (f64)"},
    order = {.name = "--order", .value = "P", .help = "its order"},
    mesh = {.name = "--mesh", .value = "FILE.h5", .help = "a prepared mesh, in place of the box"},
    dofs = {.name = "--dofs", .value = "N", .help = "the size of the box"},
    repeats = {.name = "--repeats", .value = "N", .help = "timed launches (0, which only checks)"},
    energy = {.name = "--energy", .help = "measure the joules of an evaluation too"},
    no_limits = {.name = "--no-limits", .help = "do not measure the device's bandwidth and peak"},
    json = {.name = "--json", .help = "print JSON"};

static const cli_syntax syntax = {
    .name = "bench",
    .operand = "KERNEL[,KERNEL]...",
    .summary = "Check and time the kernels in this program, which the options must describe",
    .example = "bench maxwell --order 4 --repeats 15",
    .options = {&element, &precision, &order, &mesh, &dofs, &repeats, &energy, &no_limits, &json}};

static kerf_status run(kerf_pool *pool, char *const *words, kerf_text *out, kerf_error *error) {
  cli_arguments arguments;
  KERF_TRY(cli_parse(pool, &syntax, words, &arguments, error));
  if (arguments.help) {
    cli_help(&syntax, out);
    return KERF_OK;
  }
  long long degree = 0, size = 0, launches = 0;
  KERF_TRY(cli_need_operand(&arguments, error));
  KERF_TRY(cli_number(&arguments, "--order", 1, KERF_ORDER_LIMIT, &degree, error));
  KERF_TRY(cli_number(&arguments, "--dofs", 0, LLONG_MAX / 2, &size, error));
  KERF_TRY(cli_number(&arguments, "--repeats", 0, INT_MAX, &launches, error));
  const bench_options options = {
      .request = {.kernel = arguments.operand,
                  .element = cli_value(&arguments, "--element", "tet"),
                  .precision = cli_value(&arguments, "--precision", "f64"),
                  .order = (int)degree},
      .mesh = cli_value(&arguments, "--mesh", NULL),
      .dofs = size,
      .repeats = (int)launches,
      .json = cli_has(&arguments, "--json"),
      .energy = cli_has(&arguments, "--energy"),
      .no_limits = cli_has(&arguments, "--no-limits")};
  return bench_run(&options, out, error);
}

int main(int count, char **words) {
  kerf_pool pool = {0};
  kerf_text out = {0};
  kerf_error error;
  program_follow_parent(SIGTERM);
  const kerf_status status = run(&pool, words + (count > 0), &out, &error);
  kerf_pool_release(&pool);
  return program_finish(status, &out, &error);
}
