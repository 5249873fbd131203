/* The commands that only print: new and mesh info. */
#include "apps/kerf/command.h"

kerf_status command_new(invocation *call, kerf_error *error) {
  const problem_kind *kind = NULL;
  KERF_TRY(cli_need_operand(&call->arguments, error));
  KERF_TRY(problem_named(call->arguments.operand, &kind, error));
  kerf_text_print(&call->out, "%s", kind->starter);
  return KERF_OK;
}

kerf_status command_mesh_info(invocation *call, kerf_error *error) {
  KERF_TRY(cli_need_operand(&call->arguments, error));
  const kerf_import import = {.file = call->arguments.operand, .unit = 1};
  return kerf_import_describe(call->prefix.importer, &import, cli_has(&call->arguments, "--json"),
                              &call->out, error);
}
