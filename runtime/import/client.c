/* libkerf's side of the importer: starts it, and makes sense of how it ended. */
#include "runtime/import/protocol.h"

#include <kerf/import.h>
#include <kerf/pool.h>
#include <kerf/system.h>
#include <signal.h>
#include <string.h>

typedef struct {
  const char *importer, *task, *prepared;
  const kerf_import *import;
} request;

static kerf_status run_child(const request *asked, kerf_pool *pool, kerf_text *output, int *code,
                             kerf_error *error) {
  const kerf_import *import = asked->import;
  const char **argv = NULL;
  KERF_TAKE(pool, argv, IMPORT_AT_PARAMETERS + 2 * import->parameter_count + 1, error);
  argv[0] = asked->importer;
  argv[IMPORT_AT_TASK] = asked->task;
  argv[IMPORT_AT_FILE] = import->file;
  argv[IMPORT_AT_PREPARED] = asked->prepared;
  KERF_FORMAT(pool, argv[IMPORT_AT_UNIT], error, "%.17g", import->unit);
  KERF_FORMAT(pool, argv[IMPORT_AT_CELL_SIZE], error, "%.17g", import->cell_size);
  for (int i = 0; i < import->parameter_count; i++) {
    const char **pair = &argv[IMPORT_AT_PARAMETERS + 2 * i];
    pair[0] = import->parameters[i].name;
    KERF_FORMAT(pool, pair[1], error, "%.17g", import->parameters[i].value);
  }
  KERF_TRY(kerf_process_run(argv, output, code, error));
  return kerf_text_check(output, error);
}

static bool is_crash(int signal_number) {
  return signal_number == SIGSEGV || signal_number == SIGABRT || signal_number == SIGBUS ||
         signal_number == SIGFPE || signal_number == SIGILL || signal_number == SIGTRAP;
}

static kerf_status explain_silence(const char *file, int code, kerf_error *error) {
  const int signal_number = code - 128;
  if (signal_number <= 0)
    return KERF_REFUSE(error,
                       "%s: Gmsh quit with status %d before it had a mesh; remove any Exit from a "
                       "script, and check that the file opens in Gmsh",
                       file, code);
  if (is_crash(signal_number))
    return KERF_REFUSE(error,
                       "%s: Gmsh crashed on this file (%s), so it is probably damaged; export it "
                       "again, and check that it opens in Gmsh",
                       file, strsignal(signal_number));
  return KERF_FAIL(error, "%s: the importer was stopped (%s)%s", file, strsignal(signal_number),
                   signal_number == SIGKILL ? ", perhaps for want of memory" : "");
}

static kerf_status interpret(const request *asked, const char *output, int code, kerf_text *out,
                             kerf_error *error) {
  const char *answer = strstr(output, IMPORT_ANSWER);
  if (!strstr(output, IMPORT_STARTED))
    return KERF_FAIL(error, "%s did not start (status %d); is Gmsh's library installed? %.*s",
                     asked->importer, code, (int)strcspn(output, "\n"), output);
  if (!answer || code > KERF_BAD_INPUT)
    return explain_silence(asked->import->file, code, error);
  answer += strlen(IMPORT_ANSWER);
  if (code != KERF_OK) {
    kerf_error_set(error, "%s", answer);
    return (kerf_status)code;
  }
  kerf_text_append(out, answer, strlen(answer));
  return kerf_text_check(out, error);
}

static kerf_status ask(const request *asked, kerf_text *out, kerf_error *error) {
  kerf_pool pool = {0};
  kerf_text output = {0};
  int code = 0;
  kerf_status status = run_child(asked, &pool, &output, &code, error);
  if (status == KERF_OK)
    status = interpret(asked, kerf_text_string(&output), code, out, error);
  kerf_text_release(&output);
  kerf_pool_release(&pool);
  return status;
}

kerf_status kerf_import_prepare(const char *importer, const kerf_import *import,
                                const char *prepared, kerf_text *notes, kerf_error *error) {
  return ask(&(request){importer, IMPORT_PREPARE, prepared, import}, notes, error);
}

kerf_status kerf_import_describe(const char *importer, const kerf_import *import, bool json,
                                 kerf_text *out, kerf_error *error) {
  return ask(&(request){importer, json ? IMPORT_JSON : IMPORT_TABLE, "", import}, out, error);
}
