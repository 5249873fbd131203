/* The kerf command: its table of subcommands, and their help. */
#include "apps/kerf/command.h"
#include "apps/kerf/scratch.h"
#include "runtime/base/watch.h"

#include <kerf/system.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KERF_VERSION "0.1.0"

static const cli_option target = {
    .name = "--target",
    .value = "T",
    .help = "auto (default), cpu, avx512, avx2, cuda[:sm_NN], hip[:gfxNNN], emu:cuda, emu:hip"};
static const cli_option ranks = {.name = "-n",
                                 .alias = "--ranks",
                                 .value = "N",
                                 .help = "so many MPI ranks on this machine (1)"};
static const cli_option build_ranks = {
    .name = "-n",
    .alias = "--ranks",
    .value = "N",
    .help = "partition the mesh for so many ranks; others may run it too"};
static const cli_option parts = {.name = "--parts", .value = "N", .help = "how many parts"};
static const cli_option output_mesh = {
    .name = "-o", .alias = "--output", .value = "FILE.h5", .help = "the prepared mesh"};
static const cli_option output_file = {
    .name = "-o",
    .alias = "--output",
    .value = "FILE",
    .help = "the solver binary (by default in the cache); its mesh is FILE.mesh.h5"};
static const cli_option output_sources = {
    .name = "-o", .alias = "--output", .value = "DIR", .help = "the folder for the sources"};
static const cli_option output_study = {
    .name = "-o", .alias = "--output", .value = "DIR", .help = "the folder for plots and tables"};
static const cli_option order = {
    .name = "--order", .value = "P", .help = "1 to 8, a range such as 1-6, or a list such as 2,4"};
static const cli_option element = {
    .name = "--element",
    .value = "E",
    .help = "tet, hex, tri or quad; for the Maxwell kernels also prism or pyramid"};
static const cli_option precision = {
    .name = "--precision", .value = "F", .help = "f64 (default) or f32"};
static const cli_option knob = {
    .name = "--knob", .value = "KEY=VALUE", .help = "set a knob of the schedule; may be repeated"};
static const cli_option pin = {
    .name = "--knob", .value = "KEY=VALUE", .help = "keep a knob at this value; may be repeated"};
static const cli_option budget = {
    .name = "--budget", .value = "SECONDS", .help = "for each order, compiling included (120)"};
static const cli_option list = {.name = "--list", .help = "name the kernels, and write nothing"};
static const cli_option library = {.name = "--library",
                                   .help = "add what libkerf needs to solve with an operator"};
static const cli_option matrices = {.name = "--matrices",
                                    .help = "add the kernels of an operator's element matrices"};
static const cli_option dofs = {
    .name = "--dofs", .value = "N", .help = "the size of the built-in mesh, such as 60M or 60e6"};
static const cli_option mesh = {
    .name = "--mesh", .value = "FILE", .help = "a mesh or geometry, in place of the built-in one"};
static const cli_option repeats = {
    .name = "--repeats", .value = "N", .help = "timed launches (15); 0 only checks the kernel"};
static const cli_option energy = {.name = "--energy",
                                  .help = "measure the joules of an evaluation too, on a GPU"};
static const cli_option json = {.name = "--json", .help = "print JSON"};

typedef struct {
  kerf_status (*run)(invocation *call, kerf_error *error);
  cli_syntax syntax;
} command;

static const command commands[] = {
    {command_run,
     {.name = "kerf run",
      .operand = "CASE.lua",
      .summary = "Solve a case, and write its results",
      .example = "kerf run cavity.lua --set order=3 -o results",
      .options = {&option_output_folder, &target, &option_set, &ranks, &option_overwrite,
                  &option_restart}}},
    {command_check,
     {.name = "kerf check",
      .operand = "CASE.lua",
      .summary = "Validate a case; print its size, memory and how it would be solved",
      .example = "kerf check cavity.lua --target cpu",
      .options = {&target, &option_set, &ranks}}},
    {command_build,
     {.name = "kerf build",
      .operand = "CASE.lua",
      .summary = "Make a solver binary that runs the case alone, and print its path",
      .example = "kerf build cavity.lua --target cuda:sm_90 -o solver",
      .options = {&output_file, &target, &option_set, &build_ranks}}},
    {command_new,
     {.name = "kerf new",
      .operand = "PROBLEM",
      .summary = "Print a commented starter case",
      .example = "kerf new maxwell > cavity.lua"}},
    {command_mesh_info,
     {.name = "kerf mesh info",
      .operand = "FILE",
      .summary = "Print the cell counts, measure and groups of a mesh",
      .example = "kerf mesh info cylinder.msh --json",
      .options = {&json}}},
    {command_mesh_prepare,
     {.name = "kerf mesh prepare",
      .operand = "CASE.lua",
      .summary = "Import a case's mesh, and partition it for a run on many ranks",
      .example = "kerf mesh prepare cavity.lua --parts 64 -o cavity.h5",
      .options = {&parts, &output_mesh, &option_set}}},
    {command_gen,
     {.name = "kerf gen",
      .operand = "KERNEL",
      .summary = "Write a kernel's source and header, which need nothing else from kerf",
      .example = "kerf gen maxwell --order 5 --target cuda:sm_90 -o kernels",
      .options = {&output_sources, &order, &element, &precision, &target, &knob, &library,
                  &matrices, &list}}},
    {command_bench,
     {.name = "kerf bench",
      .operand = "KERNEL",
      .summary = "Check a kernel against the reference, then time it",
      .example = "kerf bench maxwell --order 1-6 --dofs 60M --json",
      .options = {&order, &element, &precision, &target, &knob, &dofs, &mesh, &repeats, &energy,
                  &json}}},
    {command_tune,
     {.name = "kerf tune",
      .operand = "KERNEL",
      .summary = "Find a kernel's fastest knobs on this device, for later builds to use",
      .example = "kerf tune maxwell --order 1-6 --budget 120",
      .options = {&order, &element, &precision, &target, &pin, &dofs, &mesh, &budget, &json}}},
    {command_doctor,
     {.name = "kerf doctor",
      .summary = "Report the compilers, devices and MPI found, and what to install",
      .example = "kerf doctor"}},
    {command_roofline,
     {.name = "kerf roofline",
      .operand = "KERNEL",
      .summary = "Plot a kernel at each order against the device's measured limits",
      .example = "kerf roofline maxwell --order 1-6 -o study",
      .options = {&output_study, &order, &element, &precision, &target, &knob, &dofs}}},
};

static const char *name_of(const command *entry) {
  return entry->syntax.name + strlen("kerf ");
}

static void print_overview(kerf_text *out) {
  kerf_text_print(out, "Usage: kerf COMMAND [ARGUMENT]...\n\nGenerates finite element kernels, and "
                       "solves cases with them.\n\nCommands:\n");
  for (int i = 0; i < KERF_COUNT(commands); i++)
    kerf_text_print(out, "  %-13s %s\n", name_of(&commands[i]), commands[i].syntax.summary);
  kerf_text_print(out, "\n`kerf COMMAND --help` gives the options, and `kerf --version` the "
                       "version.\n\nExample:\n  kerf new maxwell > cavity.lua && kerf run "
                       "cavity.lua\n");
}

/* The commands' first words, for a suggestion. */
static void list_first_words(kerf_text *names) {
  for (int i = 0; i < KERF_COUNT(commands); i++) {
    const char *name = name_of(&commands[i]);
    kerf_text_print(names, "%.*s ", (int)strcspn(name, " "), name);
  }
  kerf_text_print(names, "--version --help");
}

static kerf_status refuse_command(const char *name, kerf_error *error) {
  kerf_error_set(error, "no command \"%s\"", name);
  if (strcmp(name, "mesh") == 0 || strncmp(name, "mesh ", 5) == 0)
    return KERF_REFUSE(error,
                       "%s; did you mean `kerf mesh info FILE` or `kerf mesh prepare CASE.lua`?",
                       error->message);
  kerf_text names = {0};
  list_first_words(&names);
  cli_suggest(name, kerf_text_string(&names), error);
  kerf_text_release(&names);
  return KERF_BAD_INPUT;
}

static kerf_status find_command(const char *name, const command **found, kerf_error *error) {
  for (int i = 0; i < KERF_COUNT(commands); i++) {
    *found = &commands[i];
    if (strcmp(name, name_of(*found)) == 0)
      return KERF_OK;
  }
  return refuse_command(name, error);
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static void give_up_on(const char *file) {
  fprintf(stderr,
          "kerf: %s: still running after %d seconds; look for an endless loop, a huge count, or a "
          "pattern that backtracks\n",
          file, KERF_WATCH_SECONDS);
  scratch_remove();
  _exit(KERF_BAD_INPUT);
}

static kerf_status run_command(invocation *call, char *const *words, bool only_help,
                               kerf_error *error) {
  const command *chosen = NULL;
  const char *name = *words++;
  if (strcmp(name, "mesh") == 0 && *words)
    KERF_FORMAT(&call->pool, name, error, "mesh %s", asks_for_help(*words) ? "info" : *words++);
  KERF_TRY(find_command(name, &chosen, error));
  KERF_TRY(cli_parse(&call->pool, &chosen->syntax, words, &call->arguments, error));
  if (only_help || call->arguments.help) {
    cli_help(&chosen->syntax, &call->out);
    return KERF_OK;
  }
  KERF_TRY(kerf_prefix_find(&call->pool, &call->prefix, error));
  KERF_TRY(kerf_watch_start(give_up_on, error));
  return chosen->run(call, error);
}

static kerf_status dispatch(invocation *call, char *const *words, kerf_error *error) {
  if (!words[0])
    return KERF_REFUSE(error, "give a command, as in `kerf run cavity.lua`; `kerf --help` lists "
                              "them");
  if (strcmp(words[0], "--version") == 0)
    kerf_text_print(&call->out, "kerf %s\n", KERF_VERSION);
  else if (!asks_for_help(words[0]))
    return run_command(call, words, false, error);
  else if (words[1])
    return run_command(call, words + 1, true, error);
  else
    print_overview(&call->out);
  return KERF_OK;
}

int main(int count, char **words) {
  invocation call = {.start = kerf_clock_seconds()};
  kerf_error error;
  call.phase_start = call.start;
  scratch_catch_signals();
  const kerf_status status = dispatch(&call, words + (count > 0), &error);
  scratch_remove();
  kerf_text_release(&call.phases);
  kerf_pool_release(&call.pool);
  if (scratch_signal() && !call.program_ended)
    scratch_raise(scratch_signal());
  const int ours = program_finish(status, &call.out, &error);
  return ours ? ours : call.program_status;
}
