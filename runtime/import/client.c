/* libkerf's side of the importer: starts it, and makes sense of how it ended. */
#include "runtime/import/protocol.h"

#include <kerf/import.h>
#include <kerf/pool.h>
#include <kerf/system.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  const char *program, *task, *prepared;
  const kerf_import *import;
} request;

static kerf_status run_child(const request *asked, kerf_pool *pool, kerf_text *output, int *code,
                             kerf_error *error) {
  const kerf_import *import = asked->import;
  const char **argv = NULL;
  KERF_TAKE(pool, argv, IMPORT_AT_PARAMETERS + 2 * import->parameter_count + 1, error);
  argv[0] = asked->program;
  argv[IMPORT_AT_TASK] = asked->task;
  argv[IMPORT_AT_FILE] = import->file;
  argv[IMPORT_AT_PREPARED] = asked->prepared;
  KERF_FORMAT(pool, argv[IMPORT_AT_UNIT], error, "%.17g", import->unit);
  KERF_FORMAT(pool, argv[IMPORT_AT_CELL_SIZE], error, "%.17g", import->cell_size);
  KERF_FORMAT(pool, argv[IMPORT_AT_DEGREE], error, "%d", import->degree);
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
    return KERF_FAIL(error, "%s did not start (status %d); are Gmsh and METIS installed? %.*s",
                     asked->program, code, (int)strcspn(output, "\n"), output);
  const bool silent = !answer || code > KERF_BAD_INPUT;
  if (silent && strcmp(asked->task, IMPORT_PARTITION) == 0)
    return KERF_FAIL(error, "METIS ended with status %d before it had the parts%s", code,
                     code == 128 + SIGKILL ? ", perhaps for want of memory" : "");
  if (silent)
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

/* Sends the bytes through the file, and replaces them by the child's. */
static kerf_status exchange(const char *partitioner, const char *path, kerf_text *bytes,
                            kerf_error *error) {
  static const char importer[] = "kerf-import";
  const int folder = (int)strlen(partitioner) - (int)strlen(importer);
  char beside[PATH_MAX];
  if (folder >= 0 && strcmp(partitioner + folder, importer) == 0) {
    snprintf(beside, sizeof beside, "%.*skerf-partition", folder, partitioner);
    partitioner = beside;
  }
  KERF_TRY(kerf_text_check(bytes, error));
  KERF_TRY(kerf_file_write(path, bytes->data, bytes->length, error));
  kerf_text_release(bytes);
  KERF_TRY(ask(&(request){partitioner, IMPORT_PARTITION, "", &(kerf_import){.file = path}}, bytes,
               error));
  return kerf_file_read(path, bytes, error);
}

kerf_status kerf_import_partition_of(const char *partitioner, const char *scratch_path,
                                     const kerf_cell_graph *graph, int parts, int32_t *part_of_cell,
                                     kerf_error *error) {
  const kerf_index cell_count = graph->cell_count;
  const int face_count = graph->face_count;
  if (face_count < 1 || face_count > KERF_FACE_LIMIT)
    return KERF_REFUSE(error, "cannot partition cells of %d faces; they may have 1 to %d",
                       face_count, KERF_FACE_LIMIT);
  if (cell_count < 0 || parts < 1)
    return KERF_REFUSE(error, "cannot cut %d cells into %d parts; ask for at least one part",
                       cell_count, parts);
  if (cell_count == 0)
    return KERF_OK;
  const int32_t counts[3] = {cell_count, parts, face_count};
  const size_t size = cell_count * sizeof *part_of_cell;
  kerf_text bytes = {0};
  kerf_text_append(&bytes, (const char *)counts, sizeof counts);
  kerf_text_append(&bytes, (const char *)graph->weights, size);
  kerf_text_append(&bytes, (const char *)graph->neighbours, face_count * size);
  if (graph->phases)
    kerf_text_append(&bytes, (const char *)graph->phases, size);
  kerf_status status = exchange(partitioner, scratch_path, &bytes, error);
  if (status == KERF_OK && bytes.length != size)
    status = KERF_FAIL(error, "%s does not hold the parts that METIS found", scratch_path);
  if (status == KERF_OK)
    memcpy(part_of_cell, bytes.data, size);
  unlink(scratch_path);
  kerf_text_release(&bytes);
  return status;
}

kerf_status kerf_import_partition(const char *partitioner, const char *scratch_path,
                                  kerf_index cell_count, const int32_t *weights,
                                  kerf_index (*neighbours)[4], int parts, int32_t *part_of_cell,
                                  kerf_error *error) {
  const kerf_cell_graph graph = {cell_count, 4, (int32_t *)weights, (kerf_index *)neighbours, NULL};
  return kerf_import_partition_of(partitioner, scratch_path, &graph, parts, part_of_cell, error);
}
