/* The commands that only print: new and mesh info. */
#include "apps/kerf/command.h"

#include <string.h>

extern const char starter_maxwell[];
__asm__(".pushsection .rodata\n"
        "starter_maxwell:\n"
        ".incbin \"apps/maxwell/examples/cavity.lua\"\n"
        ".byte 0\n"
        ".popsection");

kerf_status command_new(invocation *call, kerf_error *error) {
  static const char *const later[] = {"poisson", "helmholtz", "solid"};
  KERF_TRY(cli_need_operand(&call->arguments, error));
  const char *problem = call->arguments.operand;
  if (strcmp(problem, "maxwell") == 0) {
    kerf_text_print(&call->out, "%s", starter_maxwell);
    return KERF_OK;
  }
  for (int i = 0; i < KERF_COUNT(later); i++)
    if (strcmp(problem, later[i]) == 0)
      return KERF_REFUSE(error, "the problem \"%s\" is not supported yet; use maxwell", problem);
  return KERF_REFUSE(error, "no problem \"%s\"; use maxwell", problem);
}

kerf_status command_mesh_info(invocation *call, kerf_error *error) {
  KERF_TRY(cli_need_operand(&call->arguments, error));
  const kerf_import import = {.file = call->arguments.operand, .unit = 1};
  return kerf_import_describe(call->prefix.importer, &import, cli_has(&call->arguments, "--json"),
                              &call->out, error);
}
