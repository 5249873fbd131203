#include "apps/roofline/programs.h"

#include "apps/bench/bench.h"
#include "apps/kerf/scratch.h"

#include <kerf/system.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  roofline_program *programs;
  atomic_int left;
  atomic_bool failed;
} queue;

static void *compile_queued(void *argument) {
  queue *work = argument;
  for (int i; !work->failed && !scratch_signal() && (i = --work->left) >= 0;) {
    roofline_program *program = &work->programs[i];
    program->status =
        kerf_build_program(&program->build, &program->generated, "bench", &program->error);
    if (program->status != KERF_OK)
      work->failed = true;
  }
  return NULL;
}

/* Each build runs several compilers, so there is a worker for two cores. This thread is one of
 * them, and does the share of any that cannot start. */
static void compile_all(queue *work) {
  enum { HELPER_LIMIT = KERF_ORDER_LIMIT + 1 };
  pthread_t helpers[HELPER_LIMIT];
  cpu_set_t cores;
  const int wanted = sched_getaffinity(0, sizeof cores, &cores) ? 0 : CPU_COUNT(&cores) / 2;
  int count = 0;
  while (count < wanted && count < HELPER_LIMIT &&
         pthread_create(&helpers[count], NULL, compile_queued, work) == 0)
    count++;
  compile_queued(work);
  while (count > 0)
    pthread_join(helpers[--count], NULL);
}

kerf_status roofline_compile(invocation *call, roofline_program *programs, int count,
                             kerf_error *error) {
  kerf_build build;
  KERF_TRY(step_start_build(call, &build, error));
  for (int i = 0; i < count; i++)
    programs[i].build = build;
  compile_all(&(queue){.programs = programs, .left = count});
  if (scratch_signal())
    return KERF_FAIL(error, "interrupted");
  for (int i = 0; i < count; i++)
    if (programs[i].status != KERF_OK) {
      fputs(kerf_text_string(&programs[i].build.report.log), stderr);
      *error = programs[i].error;
      return programs[i].status;
    }
  return KERF_OK;
}

static kerf_status run_program(invocation *call, const char *path, const kerf_request *request,
                               long long dofs, kerf_text *output, int *code, kerf_error *error) {
  const bench_options options = {*request,     .dofs = dofs,   .repeats = BENCH_USUAL_REPEATS,
                                 .json = true, .energy = true, .no_limits = true};
  const char *const *argv = NULL;
  KERF_TRY(bench_command(&call->pool, path, &options, &argv, error));
  KERF_TRY(kerf_process_run(argv, output, code, error));
  return scratch_signal() ? KERF_FAIL(error, "interrupted") : kerf_text_check(output, error);
}

/* Lines that are not records are the program's warnings and errors, and are passed on. */
static kerf_status read_output(kerf_pool *pool, char *output, int code, const char *kernels,
                               roofline_row *rows, kerf_error *error) {
  int left = 1;
  for (const char *letter = kernels; *letter; letter++)
    left += *letter == ',';
  for (const char *line; (line = strsep(&output, "\n"));)
    if (*line == '{' && code == 0 && left-- > 0)
      KERF_TRY(roofline_read_row(pool, line, rows++, error));
    else if (*line && *line != '{')
      fprintf(stderr, "%s\n", line);
  if (code == 0 && left == 0)
    return KERF_OK;
  if (code > 128)
    return KERF_FAIL(error, "measuring %s ended on signal %d (%s); nothing was written", kernels,
                     code - 128, strsignal(code - 128));
  kerf_error_set(error, "measuring %s failed; nothing was written", kernels);
  return code == KERF_BAD_INPUT ? KERF_BAD_INPUT : KERF_FAILURE;
}

kerf_status roofline_measure(invocation *call, const roofline_program *program,
                             const kerf_request *request, long long dofs, roofline_row *rows,
                             kerf_error *error) {
  kerf_text output = {0};
  int code = 0;
  kerf_status status =
      run_program(call, program->build.program, request, dofs, &output, &code, error);
  if (status == KERF_OK)
    status = read_output(&call->pool, output.data, code, request->kernel, rows, error);
  kerf_text_release(&output);
  return status;
}

void roofline_release(roofline_program *program) {
  kerf_build_release(&program->build);
  kerf_pool_release(&program->generated.pool);
}
