/* kerf tune. */
#include "apps/tune/tune.h"
#include "apps/kerf/series.h"
#include "apps/tune/resources.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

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
  KERF_TRY(series_read(call, true, &series, error));
  KERF_TRY(cli_number(&call->arguments, "--budget", 1, 1000000, &budget, error));
  KERF_TRY(prepare_tuning(call, error));
  KERF_TRY(series_prepare_mesh(&series, error));
  if (series.curved && !strstr(series.request.kernel, "_curved"))
    return KERF_REFUSE(error,
                       "--mesh: it has curved cells, which %s does not take; tune a kernel that "
                       "ends in _curved on it, or leave it out",
                       series.request.kernel);
  for (int i = 0; i < series.order_count; i++) {
    series.request.order = series.orders[i];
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
