/* A solid's checkpoint. A cell's row has each vector at its nodes, any second field at its own, and
 * then its history, by point. Each term on sides that has history is a table, by the ids of the
 * sides. Material points are a table too, and leave one zero for each cell. */
#include "apps/solid/cloud.h"

#include "generator/build/hash.h"

#include <inttypes.h>
#include <kerf/checkpoint.h>
#include <string.h>

static const solid_vector kept[] = {SOLID_LAST, SOLID_VELOCITY, SOLID_ACCELERATION, SOLID_EARLIER};

typedef struct {
  solid_run *run;
  bool loads;
  int vector_count;
  double *vectors[KERF_COUNT(kept)];
  struct side_table *tables; /* [term] */
} transfer;

typedef struct side_table {
  const transfer *job;
  kerf_array history; /* on the host; it has no layout in a term with none */
} side_table;

static void exchange(const transfer *job, double *stored, double *own) {
  *(job->loads ? own : stored) = *(job->loads ? stored : own);
}

static int width_of(const side_table *table) {
  const kerf_layout *layout = table->history.layout;
  return layout ? layout->nodes * layout->components : 0;
}

static void visit_history(const void *context, kerf_index place, double *values) {
  const side_table *table = context;
  const kerf_layout *layout = table->history.layout;
  for (int i = 0; i < width_of(table); i++)
    exchange(table->job, values + i,
             (double *)table->history.memory +
                 kerf_layout_offset(layout, place, i / layout->components, i % layout->components));
}

static int cell_width(const transfer *job) {
  int history = 0;
  for (int t = 0; t < job->run->model->body_count; t++)
    history = width_of(&job->tables[t]) > history ? width_of(&job->tables[t]) : history;
  const solid_solver *solver = &job->run->solver;
  return job->run->cloud ? 1
                         : 3 * job->vector_count * solver->grid.numbering.cell_nodes +
                               solver->second.numbering.cell_nodes + history;
}

/* Cells that share a node give it the same value. */
static void visit_cell(const void *context, kerf_index cell, double *values) {
  const transfer *job = context;
  const kerf_numbering *numbering = &job->run->solver.grid.numbering;
  const kerf_index *nodes = numbering->indices + (int64_t)cell * numbering->cell_nodes;
  if (!job->loads)
    memset(values, 0, cell_width(job) * sizeof *values);
  if (job->run->cloud)
    return;
  for (int v = 0; v < job->vector_count; v++)
    for (int i = 0; i < 3 * numbering->cell_nodes; i++)
      exchange(job, values++, &job->vectors[v][3L * nodes[i / 3] + i % 3]);
  const kerf_numbering *second = &job->run->solver.second.numbering;
  for (int64_t i = 0; i < second->cell_nodes; i++)
    exchange(job, values++,
             &job->vectors[0][job->run->solver.second_start +
                              second->indices[(int64_t)cell * second->cell_nodes + i]]);
  visit_history(&job->tables[job->run->samples.terms[cell]], job->run->samples.places[cell],
                values);
}

static void visit_point(const void *context, kerf_index index, double *values) {
  const transfer *job = context;
  for (int i = SOLID_POINT_ID; i < job->run->cloud->width; i++)
    exchange(job, values++, solid_point(job->run->cloud, index) + i);
}

/* A run that resumes has seeded its points, and so knows their ids. */
static kerf_status list_points(const transfer *job, kerf_pool *scratch,
                               kerf_checkpoint_table *table, kerf_error *error) {
  const solid_cloud *cloud = job->run->cloud;
  kerf_id *ids = NULL;
  KERF_TAKE(scratch, ids, cloud->points.count, error);
  for (int64_t i = 0; i < cloud->points.count; i++)
    ids[i] = (kerf_id)solid_point(cloud, i)[SOLID_POINT_ID];
  *table = (kerf_checkpoint_table){"points",    (kerf_index)cloud->points.count,
                                   ids,         cloud->width - SOLID_POINT_ID,
                                   visit_point, job};
  return KERF_OK;
}

static kerf_id id_of(const kerf_mesh *mesh, const kerf_part *part, kerf_index member) {
  return part->on_sides ? KERF_FACE_LIMIT * mesh->cell_ids[kerf_mesh_side_cell(mesh, member)] +
                              kerf_mesh_side_face(mesh, member)
                        : mesh->cell_ids[member];
}

static void describe_term(const solid_run *run, const solid_term *term, kerf_text *text) {
  const kerf_mesh *mesh = run->model->mesh;
  const solid_material *material = &run->spec->materials[term->material];
  uint64_t members = 0;
  for (const kerf_index *member = term->part.members;
       (!run->cloud || term->boundary >= 0) && member < term->part.members + term->part.count;
       member++) {
    uint64_t own = kerf_scramble((uint64_t)id_of(mesh, &term->part, *member));
    for (int k = 0; term->boundary < 0 && k < kerf_shapes[mesh->shape].corner_count; k++)
      kerf_hash_bytes(&own, mesh->vertices[kerf_mesh_corners(mesh, *member)[k]],
                      sizeof *mesh->vertices);
    members += kerf_scramble(own);
  }
  members = kerf_comm_checksum(members);
  if (term->boundary >= 0) {
    const solid_boundary *own = &run->spec->boundaries[term->boundary];
    kerf_text_print(
        text,
        "boundaries[%d] of type %s, Nitsche %d and friction %s, on the faces %016" PRIx64 "\n",
        own->item, solid_condition_names[own->type], own->nitsche,
        solid_friction_names[own->friction], members);
    return;
  }
  kerf_text_print(text, "materials[%d] on the cells %016" PRIx64 "\n", term->material + 1, members);

  kerf_text_print(
      text, "materials[%d] of the model %016" PRIx64 " with the density %.12g and the constants",
      term->material + 1, material->law.checksum, material->density);
  for (int i = 0; i < material->law.constant_count; i++)
    kerf_text_print(text, " %.12g", material->law.constants[i]);
  for (int i = 0; material->equation && i < 3; i++)
    kerf_text_print(text, " %s %.12g", material->equation, material->couplings[i]);
  kerf_text_print(text, "\n");
}

/* The loads and the solver may change. */
static void describe(const solid_run *run, kerf_text *text) {
  const solid_case *spec = run->spec;
  kerf_text_print(
      text,
      "the problem solid\n%" PRId64
      " cells in units of %g m\norder %d\na %s analysis\nsteps of %.12g s\n%d boundaries\n",
      run->model->cells, run->model->mesh->unit, spec->order,
      solid_analysis_names[spec->analysis.type], spec->analysis.stop / (double)spec->analysis.steps,
      spec->boundary_count);
  if (run->cloud)
    kerf_text_print(text, "%" PRId64 " material points, seeded as %016" PRIx64 "\n",
                    run->cloud->total, run->cloud->checksum);
  if (spec->coupling != SOLID_ALONE)
    kerf_text_print(text, "a second field in units of %.12g\n", run->model->scale);
  for (int t = 0; t < run->model->term_count; t++)
    describe_term(run, &run->model->terms[t], text);
  for (const solid_monitor *own = spec->monitors; own < spec->monitors + spec->monitor_count;
       own++) {
    kerf_text_print(text, "the monitor \"%s\" every %.12g s at", own->name, own->every);
    for (int p = 0; p < own->point_count; p++)
      kerf_text_print(text, " %s", case_point(own->points[p].at).text);
    kerf_text_print(text, "\n");
  }
}

/* Between the device and the host, in the sense that the job needs. */
static kerf_status copy_state(const transfer *job, kerf_error *error) {
  const solid_solver *solver = &job->run->solver;
  for (int v = 0; v < job->vector_count; v++)
    KERF_TRY(job->loads ? solid_write(solver, kept[v], job->vectors[v], error)
                        : solid_read(solver, job->vectors[v], kept[v], error));
  for (int t = 0; t < solver->model->term_count; t++) {
    const kerf_array there = solver->op.batches[t].history, here = job->tables[t].history;
    if (here.layout)
      KERF_TRY(job->loads ? kerf_array_upload(solver->context->device, there, here, error)
                          : kerf_array_download(solver->context->device, here, there, error));
  }
  return KERF_OK;
}

static kerf_status list_table(const transfer *job, int term, kerf_pool *scratch,
                              kerf_checkpoint_table *table, kerf_error *error) {
  const kerf_batch *batch = &job->run->solver.op.batches[term];
  kerf_id *ids = NULL;
  KERF_TAKE(scratch, ids, batch->part.count, error);
  for (kerf_index place = 0; place < batch->part.count; place++)
    ids[place] = id_of(job->run->model->mesh, &batch->part,
                       batch->part.members[batch->coloring.cells[place]]);
  *table =
      (kerf_checkpoint_table){NULL,          batch->part.count, ids, width_of(&job->tables[term]),
                              visit_history, &job->tables[term]};
  KERF_FORMAT(scratch, table->name, error, "sides%d", term);
  return KERF_OK;
}

static kerf_status move(transfer *job, const char *identity, kerf_pool *scratch,
                        kerf_error *error) {
  solid_run *run = job->run;
  solid_progress *at = &run->solver.progress;
  double none[6], *bounds = run->cloud ? run->cloud->background.bounds[0] : none;
  const kerf_named_number numbers[] = {{"steps", &at->done},
                                       {"fraction", &at->fraction},
                                       {"stride", &at->stride},
                                       {"force", &at->force},
                                       {"newton_iterations", &at->newton_iterations},
                                       {"linear_iterations", &at->linear_iterations},
                                       {"most_linear_iterations", &at->most_linear_iterations},
                                       {"cuts", &at->cuts},
                                       {"seconds", &at->seconds},
                                       {run->cloud ? "xmin" : NULL, bounds},
                                       {"xmax", bounds + 1},
                                       {"ymin", bounds + 2},
                                       {"ymax", bounds + 3},
                                       {"zmin", bounds + 4},
                                       {"zmax", bounds + 5},
                                       {0}};
  kerf_checkpoint_table *tables = NULL;
  const char *path = NULL, *previous = NULL;
  int count = 0;
  KERF_FORMAT(scratch, path, error, "%s/" RECORD_CHECKPOINT, run->record.folder);
  KERF_FORMAT(scratch, previous, error, "%s/" RECORD_PREVIOUS_CHECKPOINT, run->record.folder);
  KERF_TAKE(scratch, tables, run->model->term_count, error);
  KERF_TAKE(scratch, job->tables, run->model->term_count, error);
  for (int v = 0; v < job->vector_count; v++)
    KERF_TAKE(scratch, job->vectors[v], run->solver.op.size, error);
  if (run->cloud)
    KERF_TRY(list_points(job, scratch, &tables[count++], error));
  for (int t = 0; t < run->model->term_count && !run->cloud; t++) {
    job->tables[t].job = job;
    if (run->solver.op.batches[t].history.layout)
      KERF_TRY(kerf_array_mirror(scratch, run->solver.op.batches[t].history,
                                 &job->tables[t].history, error));
    if (job->tables[t].history.layout && t >= run->model->body_count)
      KERF_TRY(list_table(job, t, scratch, &tables[count++], error));
  }
  const kerf_checkpoint state = {
      identity, numbers, run->journal, run->model->mesh, cell_width(job), visit_cell,
      job,      tables,  count};
  if (job->loads)
    KERF_TRY(kerf_checkpoint_read(&state, path, previous, error));
  KERF_TRY(copy_state(job, error));
  return job->loads ? KERF_OK : kerf_checkpoint_write(&state, path, previous, error);
}

kerf_status solid_state_move(solid_run *run, bool loads, kerf_error *error) {
  transfer job = {run, loads,
                  .vector_count = solid_is_dynamic(run->spec) ? KERF_COUNT(kept) : !run->cloud};
  kerf_pool scratch = {0};
  kerf_text identity = {0};
  describe(run, &identity);
  kerf_status status = kerf_text_check(&identity, error);
  if (status == KERF_OK)
    status = move(&job, identity.data, &scratch, error);
  kerf_text_release(&identity);
  kerf_pool_release(&scratch);
  return status;
}
