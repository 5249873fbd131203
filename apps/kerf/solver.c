/* The main of every solver binary. One serves every case that needs its kernels: `kerf run` names
 * one by flags, and `kerf build` makes a copy that is bound to one. */
#include "apps/kerf/binding.h"
#include "apps/kerf/program.h"
#include "generator/build/prefix.h"

#include <kerf/comm.h>
#include <kerf/kernel.h>
#include <kerf/system.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const cli_option check = {.name = "--check", .help = "do as `kerf check`: write no result"};

static const cli_syntax bound_syntax = {
    .name = "SOLVER",
    .summary = "Solve the case that `kerf build` bound to this program",
    .example = "./solver -o results --set KEY=VALUE",
    .options = {&option_output_folder, &option_set, &check, &option_overwrite, &option_restart}};

/* From kerf. Its temporary files are removed once they are read, so that even SIGKILL leaves none
 * behind a long run. */
static const cli_option case_name = {.name = "--case", .value = "CASE.lua", .help = "the case"},
                        temporary_text = {.name = "--temporary-text", .value = "FILE"},
                        temporary_mesh = {.name = "--temporary-mesh", .value = "FILE"},
                        warned = {.name = "--warned"};

static const cli_syntax unbound_syntax = {
    .name = "SOLVER",
    .summary = "Solve a case on the box or a prepared mesh, which must need this program's kernels",
    .example = "./solver --case case.lua -o results",
    .options = {&case_name, &option_output_folder, &option_set, &check, &temporary_text,
                &temporary_mesh, &warned, &option_overwrite, &option_restart}};

typedef struct {
  kerf_pool pool;
  char *path; /* of this program */
  cli_arguments arguments;
  case_binding binding;
  bool bound;
  case_file *file;
  problem_case posed;
  problem_model model;
  size_t shown; /* bytes of the model's warnings */
  kerf_text digest;
} solver;

static kerf_status read_file(kerf_pool *pool, const char *path, const char **contents,
                             kerf_error *error) {
  kerf_text text = {0};
  const kerf_status status = kerf_file_read(path, &text, error);
  const kerf_status kept = program_keep(pool, &text, contents, error);
  return status == KERF_OK ? kept : status;
}

static kerf_status bind_by_flags(solver *self, kerf_error *error) {
  static const char *const no_settings[] = {NULL};
  const char *text = cli_value(&self->arguments, "--temporary-text", NULL);
  self->binding = (case_binding){.case_path = cli_value(&self->arguments, "--case", NULL),
                                 .settings = no_settings};
  if (!self->binding.case_path)
    return KERF_REFUSE(error, "%s is bound to no case; give --case CASE.lua, or use `kerf build`",
                       self->path);
  if (!text)
    return KERF_OK;
  program_follow_parent(SIGKILL); /* kerf has seen to this, unless mpirun stands between */
  return read_file(&self->pool, text, &self->binding.case_text, error);
}

static size_t count_words(const char *const *words) {
  size_t count = 0;
  while (words[count])
    count++;
  return count;
}

/* The settings of the command line come after those of the build, so they win. */
static kerf_status read_case(solver *self, kerf_error *error) {
  const char *const *built = self->binding.settings;
  const char *const *given = cli_list(&self->arguments, "--set");
  const char **settings;
  KERF_TAKE(&self->pool, settings, count_words(built) + count_words(given) + 1, error);
  const char **next = settings;
  while (*built)
    *next++ = *built++;
  while (*given)
    *next++ = *given++;
  KERF_TRY(
      case_open(self->binding.case_path, self->binding.case_text, settings, &self->file, error));
  return problem_read_as(problem_linked.kind, self->file, &self->posed, error);
}

/* Shows the first line in which two descriptions differ. */
static kerf_status refuse_change(const solver *self, const char *what, const char *needed,
                                 const char *built, kerf_error *error) {
  size_t line = 0;
  for (size_t i = 0; needed[i] && needed[i] == built[i]; i++)
    if (needed[i] == '\n')
      line = i + 1;
  needed = needed[line] ? needed + line : "none";
  built = built[line] ? built + line : "none";
  return KERF_REFUSE(error,
                     "--set: the case now needs %s (%.*s) than %s was built with (%.*s); give that "
                     "--set to `kerf build`",
                     what, (int)strcspn(needed, "\n"), needed, self->path,
                     (int)strcspn(built, "\n"), built);
}

/* *mesh stays NULL if the case needs no imported mesh. */
static kerf_status find_bound_mesh(solver *self, const char **mesh, kerf_error *error) {
  const char *import = NULL, *hash = NULL;
  KERF_TRY(binding_describe_import(&self->pool, self->posed.mesh, &import, error));
  if (!*import)
    return KERF_OK;
  if (strcmp(import, self->binding.import) != 0)
    return refuse_change(self, "another mesh", import, self->binding.import, error);
  KERF_TRY(binding_mesh_path(&self->pool, self->path, mesh, error));
  if (kerf_rank() > 0)
    return KERF_OK;
  if (binding_hash_mesh(&self->pool, *mesh, &hash, error) != KERF_OK)
    return KERF_REFUSE(error, "%s; keep the mesh beside the solver, or use `kerf build` again",
                       error->message);
  if (strcmp(hash, self->binding.mesh_hash) != 0)
    return KERF_REFUSE(error, "%s is not the mesh that %s was built with; use `kerf build` again",
                       *mesh, self->path);
  return KERF_OK;
}

static kerf_status check_bound_kernels(solver *self, kerf_error *error) {
  kerf_request *requests = NULL;
  const char *needed = NULL;
  int count = 0;
  KERF_TRY(self->posed.kind->requests(&self->model, &self->pool, &requests, &count, error));
  KERF_TRY(binding_describe_kernels(&self->pool, requests, count, &needed, error));
  if (strcmp(needed, self->binding.kernels) != 0)
    return refuse_change(self, "other kernels", needed, self->binding.kernels, error);
  return KERF_OK;
}

/* A bound copy may have been carried to another machine. */
static kerf_status check_target(const solver *self, kerf_error *error) {
  kerf_target target;
  KERF_TRY(kerf_target_resolve(kerf_kernels_target, &target, error));
  const kerf_status status = kerf_target_check(&target, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s", self->path);
  return status;
}

static kerf_status remove_temporary(solver *self, const char *option, kerf_error *error) {
  const char *path = cli_value(&self->arguments, option, NULL);
  char *folder;
  if (!path || kerf_rank() > 0)
    return KERF_OK;
  KERF_FORMAT(&self->pool, folder, error, "%s", path);
  unlink(path);
  rmdir(dirname(folder)); /* which succeeds after the last */
  return KERF_OK;
}

static void show_warnings(void *context) {
  solver *self = context;
  if (kerf_rank() == 0)
    program_warn(kerf_text_string(self->model.warnings) + self->shown);
  self->shown = self->model.warnings->length;
}

static kerf_status make_model(solver *self, kerf_error *error) {
  const char *mesh = cli_value(&self->arguments, "--temporary-mesh", NULL);
  if (self->bound)
    KERF_TRY(find_bound_mesh(self, &mesh, error));
  KERF_TRY(problem_model_create(&self->posed, NULL, mesh, &self->model, error));
  KERF_TRY(remove_temporary(self, "--temporary-mesh", error));
  KERF_TRY(remove_temporary(self, "--temporary-text", error));
  if (self->bound)
    KERF_TRY(check_bound_kernels(self, error));
  self->shown = cli_has(&self->arguments, "--warned") ? self->model.warnings->length : 0;
  show_warnings(self);
  return KERF_OK;
}

static kerf_status solve_or_check(solver *self, kerf_error *error) {
  problem_job job = {.digest = &self->digest, .ready = show_warnings, .context = self};
  KERF_TRY(program_output_folder(&self->pool, &self->arguments, self->binding.case_path,
                                 &job.folder, error));
  KERF_TRY(program_start(&self->arguments, &job.start, error));
  const kerf_status status = cli_has(&self->arguments, "--check")
                                 ? problem_linked.check(&self->model, &self->digest, error)
                                 : problem_linked.solve(&self->model, &job, error);
  show_warnings(self);
  return status;
}

static bool only_checks(char *const *words) {
  while (*words && strcmp(*words, check.name) != 0)
    words++;
  return *words != NULL;
}

static void catch_signals(void) {
  signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
  if (problem_linked.catch_signals)
    problem_linked.catch_signals();
}

static kerf_status run(solver *self, char *const *words, kerf_error *error) {
  if (!only_checks(words)) /* before MPI starts, which takes long on many nodes */
    catch_signals();
  KERF_TRY(kerf_comm_start(false, error));
  KERF_TRY(kerf_path_of_program(&self->pool, &self->path, error));
  KERF_TRY(binding_read(&self->pool, self->path, &self->binding, error));
  self->bound = self->binding.case_path != NULL;
  const cli_syntax *syntax = self->bound ? &bound_syntax : &unbound_syntax;
  KERF_TRY(cli_parse(&self->pool, syntax, words, &self->arguments, error));
  if (self->arguments.help) {
    cli_help(syntax, &self->digest);
    return KERF_OK;
  }
  if (!self->bound)
    KERF_TRY(bind_by_flags(self, error));
  KERF_TRY(read_case(self, error));
  KERF_TRY(check_target(self, error));
  KERF_TRY(make_model(self, error));
  return solve_or_check(self, error);
}

int main(int count, char **words) {
  solver self = {0};
  kerf_error error;
  const kerf_status status = kerf_comm_conclude(run(&self, words + (count > 0), &error), &error);
  problem_model_release(&self.model);
  case_close(self.file);
  kerf_pool_release(&self.pool);
  return kerf_comm_stop(kerf_rank() == 0 ? program_finish(status, &self.digest, &error) : 0);
}
