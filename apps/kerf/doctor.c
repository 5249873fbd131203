/* kerf doctor: a line for each thing that kerf needs or can use. */
#include "apps/kerf/command.h"

#include "generator/build/machine.h"

#include <errno.h>
#include <kerf/system.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Fills `found` with one line, or fails with a remedy. */
typedef kerf_status doctor_probe(invocation *call, const char *subject, kerf_text *found,
                                 kerf_error *error);

static kerf_status probe_tool(invocation *call, const char *tool, kerf_text *found,
                              kerf_error *error) {
  (void)call;
  kerf_text version = {0};
  const kerf_status status = kerf_machine_tool(tool, &version, error);
  const char *all = kerf_text_string(&version), *release = strstr(all, "release ");
  const char *line = release ? release : all;
  kerf_text_append(found, line, strcspn(line, "\n"));
  kerf_text_release(&version);
  return status;
}

static kerf_status find_library(const char *library, const char *name, const char *package,
                                kerf_error *error) {
  char option[64];
  snprintf(option, sizeof option, "-print-file-name=lib%s.so", library);
  const char *const linker[] = {"gcc", option, NULL};
  kerf_text said = {0};
  int code = 0;
  const bool links = kerf_process_run(linker, &said, &code, error) == KERF_OK &&
                     strchr(kerf_text_string(&said), '/');
  kerf_text_release(&said);
  if (links)
    return KERF_OK;
  return KERF_FAIL(error, "gcc does not find %s; install the package %s, or set LIBRARY_PATH", name,
                   package);
}

static kerf_status probe_libraries(invocation *call, const char *subject, kerf_text *found,
                                   kerf_error *error) {
  (void)call, (void)subject;
  const char *const argv[] = {"pkg-config", "--exists", "lua5.4", "hdf5-openmpi", NULL};
  int code = 0;
  if (kerf_process_run(argv, NULL, &code, error) != KERF_OK || code != 0)
    return KERF_FAIL(error,
                     "pkg-config does not find lua5.4 and hdf5-openmpi; install the packages "
                     "liblua5.4-dev and libhdf5-openmpi-dev, or set PKG_CONFIG_PATH");
  KERF_TRY(find_library("HYPRE", "hypre", "libhypre-dev", error));
  KERF_TRY(find_library("zmumps", "MUMPS", "libmumps-dev", error));
  kerf_text_print(found, "Lua 5.4, HDF5, hypre and MUMPS, to link solvers with");
  return KERF_OK;
}

static kerf_status probe_processor(invocation *call, const char *subject, kerf_text *found,
                                   kerf_error *error) {
  (void)call, (void)subject;
  if (!kerf_machine_has_avx2())
    return KERF_FAIL(error, "no AVX2 with FMA; use a GPU or another machine");
  kerf_text_print(found, "AVX2 with FMA, %s AVX-512; %ld online",
                  kerf_machine_has_avx512() ? "and" : "but no", sysconf(_SC_NPROCESSORS_ONLN));
  return KERF_OK;
}

static kerf_status probe_gpus(invocation *call, const char *subject, kerf_text *found,
                              kerf_error *error) {
  (void)call, (void)subject;
  kerf_gpu gpu;
  int count = 0;
  for (; kerf_machine_gpu(count, &gpu, error) == KERF_OK; count++)
    kerf_text_print(found, "%s%s (sm_%d, %.0f GB)", count ? ", " : "", gpu.name, gpu.capability,
                    1e-9 * (double)gpu.bytes);
  return count ? KERF_OK : KERF_FAILURE;
}

static kerf_status probe_amd_gpus(invocation *call, const char *subject, kerf_text *found,
                                  kerf_error *error) {
  (void)call, (void)subject;
  kerf_amd_gpu gpu;
  int count = 0;
  for (; kerf_machine_amd_gpu(count, &gpu, error) == KERF_OK; count++)
    kerf_text_print(found, "%s%s (%s)", count ? ", " : "", gpu.name, gpu.architecture);
  return count ? KERF_OK : KERF_FAILURE;
}

/* The subject is hipcc itself, or an architecture that an old one lacks. */
static kerf_status probe_hipcc(invocation *call, const char *subject, kerf_text *found,
                               kerf_error *error) {
  (void)call;
  const char *architecture = strcmp(subject, "hipcc") == 0 ? "gfx90a" : subject;
  kerf_text versions = {0};
  const kerf_status status = kerf_machine_check_hipcc(architecture, &versions, error);
  const char *all = kerf_text_string(&versions);
  if (status == KERF_OK && !kerf_machine_hipcc_knows(architecture))
    kerf_text_print(found, "clang++-19, with the headers and libraries of ");
  kerf_text_append(found, all, strcspn(all, "\n"));
  kerf_text_release(&versions);
  return status;
}

/* With no arguments it only prints its usage, but the loader must find its libraries for that. */
static kerf_status probe_importer(invocation *call, const char *subject, kerf_text *found,
                                  kerf_error *error) {
  enum { NOT_LOADED = 127 };
  const char *program =
      strcmp(subject, "importer") == 0 ? call->prefix.importer : call->prefix.partitioner;
  int code = 0;
  if (kerf_process_run((const char *const[]){program, NULL}, found, &code, error) != KERF_OK)
    return KERF_FAIL(error, "%s; run ninja, or install kerf again", error->message);
  const char *said = kerf_text_string(found);
  if (code >= NOT_LOADED)
    return KERF_FAIL(error, "%.*s; install the packages libgmsh-dev and libmetis-dev",
                     (int)strcspn(said, "\n"), said);
  kerf_text_release(found);
  kerf_text_print(found, "%s", program);
  return KERF_OK;
}

static kerf_status probe_cache(invocation *call, const char *subject, kerf_text *found,
                               kerf_error *error) {
  (void)subject;
  const char *cache = NULL;
  KERF_TRY(kerf_prefix_cache(&call->pool, &call->prefix, &cache, error));
  if (!program_can_write_in(cache))
    return KERF_FAIL(error, "cannot write in %s: %s; name another folder in KERF_CACHE", cache,
                     strerror(errno));
  kerf_text_print(found, "%s", cache);
  return KERF_OK;
}

static kerf_status probe_target(invocation *call, const char *subject, kerf_text *found,
                                kerf_error *error) {
  (void)subject;
  KERF_TRY(kerf_target_resolve("auto", &call->target, error));
  kerf_text_print(found, "auto is %s: %s", call->target.name, call->target.reason);
  return KERF_OK;
}

static const struct {
  const char *subject;
  doctor_probe *probe;
  const char *only_for; /* NULL if every run needs it */
} checks[] = {
    {"gcc", probe_tool, NULL},
    {"ninja", probe_tool, NULL},
    {"pkg-config", probe_tool, NULL},
    {"libraries", probe_libraries, NULL},
    {"importer", probe_importer, NULL},
    {"partitioner", probe_importer, NULL},
    {"cache", probe_cache, NULL},
    {"processor", probe_processor, "the CPU targets"},
    {"nvcc", probe_tool, "the cuda target"},
    {"GPU", probe_gpus, "running the cuda target"},
    {"hipcc", probe_hipcc, "the hip target"},
    {"gfx942", probe_hipcc, "the hip:gfx942 target"},
    {"AMD GPU", probe_amd_gpus, "running the hip target"},
    {"g++", probe_tool, "the cuda, hip, emu:cuda and emu:hip targets"},
    {"mpirun", probe_tool, "more than one rank"},
    {"target", probe_target, NULL},
};

kerf_status command_doctor(invocation *call, kerf_error *error) {
  int missing = 0;
  for (int i = 0; i < KERF_COUNT(checks); i++) {
    kerf_text found = {0};
    kerf_text_print(&call->out, "%-11s ", checks[i].subject);
    if (checks[i].probe(call, checks[i].subject, &found, error) == KERF_OK) {
      kerf_text_print(&call->out, "ok       %s\n", kerf_text_string(&found));
    } else if (checks[i].only_for) {
      kerf_text_print(&call->out, "absent   needed only for %s: %s\n", checks[i].only_for,
                      error->message);
    } else {
      kerf_text_print(&call->out, "MISSING  %s\n", error->message);
      missing++;
    }
    kerf_text_release(&found);
  }
  return missing ? KERF_FAIL(error, "solving needs what is marked MISSING") : KERF_OK;
}
