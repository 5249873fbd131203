/* Cutting a case's mesh into parts, and starting a rank on each. */
#include "apps/kerf/command.h"

#include "apps/kerf/scratch.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  kerf_pool pool;
  kerf_mesh *whole, *arranged;
  kerf_cell_graph graph;
  int32_t *parts;
} cutting;

/* What one part has to do and to send. */
typedef struct {
  double work;
  long long faces;
  int neighbours;
} load;

/* seen[other] is 1 more than the last part that has met that one. */
static load load_of(const cutting *job, const kerf_index *cells, int part, int *seen) {
  load found = {0};
  for (kerf_index i = job->arranged->part_starts[part]; i < job->arranged->part_starts[part + 1];
       i++) {
    found.work += job->graph.weights[cells[i]];
    for (int face = 0; face < job->graph.face_count; face++) {
      const kerf_index other = job->graph.neighbours[job->graph.face_count * cells[i] + face];
      if (other < 0 || job->parts[other] == part)
        continue;
      found.faces++;
      found.neighbours += seen[job->parts[other]] != part + 1;
      seen[job->parts[other]] = part + 1;
    }
  }
  return found;
}

static kerf_status describe_parts(cutting *job, int count, kerf_text *text, kerf_error *error) {
  kerf_index *cells = NULL, *filled = NULL;
  int *seen = NULL;
  KERF_TAKE(&job->pool, cells, job->whole->cell_count, error);
  KERF_TAKE(&job->pool, filled, count, error);
  KERF_TAKE(&job->pool, seen, count, error);
  for (kerf_index cell = 0; cell < job->whole->cell_count; cell++)
    cells[job->arranged->part_starts[job->parts[cell]] + filled[job->parts[cell]]++] = cell;
  load total = {0}, most = {0};
  for (int part = 0; part < count; part++) {
    const load own = load_of(job, cells, part, seen);
    total = (load){total.work + own.work, total.faces + own.faces, 0};
    most = (load){fmax(most.work, own.work), own.faces > most.faces ? own.faces : most.faces,
                  own.neighbours > most.neighbours ? own.neighbours : most.neighbours};
  }
  kerf_text_print(text,
                  "%d cells in %d part%s, with %lld faces cut\nAt most, a part has %.3f times the "
                  "mean work, %lld cut faces and %d neighbours\n",
                  job->whole->cell_count, count, count > 1 ? "s" : "", total.faces / 2,
                  most.work * count / total.work, most.faces, most.neighbours);
  return KERF_OK;
}

static kerf_status cut(invocation *call, cutting *job, const problem_model *model, int count,
                       kerf_error *error) {
  const kerf_index cells = job->whole->cell_count;
  const char *scratch = NULL;
  job->graph.cell_count = cells;
  job->graph.face_count = kerf_mesh_face_stride(job->whole);
  KERF_TAKE(&job->pool, job->graph.weights, cells, error);
  KERF_TAKE(&job->pool, job->graph.neighbours, kerf_mesh_side_count(job->whole), error);
  KERF_TAKE(&job->pool, job->graph.phases, cells, error);
  KERF_TAKE(&job->pool, job->parts, cells, error);
  KERF_TRY(model->kind->weigh(model, job->whole, &job->graph, error));
  KERF_TRY(scratch_path(SCRATCH_GRAPH, &scratch, error));
  KERF_TRY(kerf_import_partition_of(call->prefix.partitioner, scratch, &job->graph, count,
                                    job->parts, error));
  return kerf_mesh_arrange(job->whole, job->parts, count, &job->arranged, error);
}

kerf_status step_partition(invocation *call, const problem_case *posed, const problem_model *model,
                           const char *from, int parts, const char *to, kerf_text *description,
                           kerf_error *error) {
  cutting job = {0};
  case_mesh coarse = *posed->mesh;
  coarse.refine = 0;
  kerf_status status = case_mesh_load(posed->file, &coarse, from, &job.whole, error);
  if (status == KERF_OK)
    status = cut(call, &job, model, parts, error);
  if (status == KERF_OK && description)
    status = describe_parts(&job, parts, description, error);
  if (status == KERF_OK)
    status = kerf_mesh_write(job.arranged, to, error);
  kerf_mesh_destroy(job.arranged);
  kerf_mesh_destroy(job.whole);
  kerf_pool_release(&job.pool);
  step_end_phase(call, "partition");
  return status;
}

/* Open MPI's settings for ranks on one machine: as any user, in any number, each free to run its
 * threads on every core, with no ssh or network, and with kerf's message as the only one.
 * Such ranks need no list of PCI devices, which each would otherwise read. */
static void set_launcher_defaults(void) {
  static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                            {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                            {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                            {"OMPI_MCA_orte_execute_quiet", "1"},
                                            {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                                            {"OMPI_MCA_plm", "isolated"},
                                            {"OMPI_MCA_ras", "^slurm,tm,gridengine,lsf"},
                                            {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                            {"OMPI_MCA_pml", "ob1"},
                                            {"OMPI_MCA_btl", "^tcp,openib,ofi,uct"},
                                            {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                            {"HWLOC_COMPONENTS", "-pci,-linuxio"},
                                            {"HWLOC_PLUGINS_PATH", ""}};
  for (int i = 0; i < KERF_COUNT(settings); i++)
    setenv(settings[i][0], settings[i][1], 0);
  setenv("EVENT_NOEPOLL", "1", 0); /* libevent's epoll sometimes warns of a rank that has gone */
}

kerf_status step_launch_ranks(invocation *call, int ranks, const char *const *argv,
                              kerf_error *error) {
  if (ranks == 1)
    return step_launch(call, argv, error);
  size_t count = 0;
  const char **words = NULL;
  while (argv[count])
    count++;
  KERF_TAKE(&call->pool, words, count + 4, error);
  words[0] = "mpirun";
  words[1] = "-n";
  KERF_FORMAT(&call->pool, words[2], error, "%d", ranks);
  for (size_t i = 0; i < count; i++)
    words[3 + i] = argv[i];
  set_launcher_defaults();
  scratch_expect_launcher();
  call->apart = true;
  return step_launch(call, words, error);
}
