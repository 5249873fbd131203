/* kerf-import: the only program that links Gmsh. libkerf starts it, as protocol.h describes. */
#include "runtime/import/library.h"
#include "runtime/import/meshing.h"
#include "runtime/import/model.h"
#include "runtime/import/protocol.h"
#include "runtime/import/serve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *suffix;
  kerf_status (*load)(import_job *job); /* NULL for a prepared mesh */
} file_format;

static const file_format formats[] = {{".msh", load_msh}, {".msh2", load_msh},  {".msh4", load_msh},
                                      {".geo", load_geo}, {".step", load_step}, {".stp", load_step},
                                      {".h5", NULL}};

static const file_format *format_of(const char *file) {
  const char *suffix = strrchr(file, '.');
  for (int i = 0; suffix && i < KERF_COUNT(formats); i++)
    if (strcasecmp(suffix, formats[i].suffix) == 0)
      return &formats[i];
  return NULL;
}

static kerf_status check_request(const import_job *job, const file_format *format) {
  const kerf_import *request = &job->request;
  kerf_error *error = job->error;
  if (!format)
    return KERF_REFUSE(error, "this kind of file is not known; use .msh, .geo, .step, .stp or a "
                              "prepared .h5");
  if (!job->describing && !format->load)
    return KERF_REFUSE(error, "this mesh is already prepared; use it as it is");
  if (!isfinite(request->unit) || request->unit < 0 || (request->unit == 0 && !job->describing))
    return KERF_REFUSE(error, "the unit is %g m; give one of m, cm, mm, um and nm", request->unit);
  if (!isfinite(request->cell_size) || request->cell_size < 0)
    return KERF_REFUSE(error, "cell_size is %g; it must be positive", request->cell_size);
  if (request->degree < 0 || request->degree > KERF_DEGREE_LIMIT)
    return KERF_REFUSE(error, "cannot mesh at order %d; the orders are 1 to %d", request->degree,
                       KERF_DEGREE_LIMIT);
  if (request->cell_size > 0 && format->load != load_geo && format->load != load_step)
    return KERF_REFUSE(error, "cell_size applies only to .geo and STEP files; remove it, or use "
                              "refine");
  if (request->parameter_count > 0 && format->load != load_geo)
    return KERF_REFUSE(error,
                       "the parameter \"%s\" would be ignored, as only a .geo file takes "
                       "parameters; remove it",
                       request->parameters[0].name);
  return KERF_OK;
}

static kerf_status describe_prepared(import_job *job, bool json, kerf_text *answer) {
  kerf_mesh *mesh = NULL;
  mesh_model model;
  KERF_TRY(kerf_mesh_read(job->request.file, &mesh, job->error));
  job->stated_unit = mesh->unit;
  job->prepared = mesh;
  kerf_text_print(&job->notes, "prepared from %s\n%s", mesh->name, mesh->notes);
  KERF_TRY(model_from_mesh(job, mesh, &model));
  return model_describe(job, &model, json, answer);
}

static kerf_status in_file(const import_job *job, kerf_status status) {
  if (status != KERF_OK)
    kerf_error_prefix(job->error, "%s", job->request.file);
  return status;
}

static kerf_status extract_mesh(import_job *job, kerf_mesh **mesh) {
  mesh_model model = {0};
  KERF_TRY(model_from_gmsh(job, &model));
  return model_to_mesh(job, &model, mesh);
}

/* Gmsh's optimiser is slow, slides nodes along the boundary, which costs accuracy, and bends
 * straight cells, which costs speed. So only a mesh that is tangled gets it, and as few layers of
 * cells around the tangles as will do. */
static kerf_status make_mesh(import_job *job, kerf_mesh **mesh) {
  static const int layers[] = {1, 2, 6};
  const char *noted = NULL;
  KERF_FORMAT(&job->pool, noted, job->error, "%s", kerf_text_string(&job->notes));
  kerf_status status = extract_mesh(job, mesh);
  for (int i = 0; i < KERF_COUNT(layers) && job->tangled && job->curved_here; i++) {
    kerf_text_release(&job->notes);
    kerf_text_print(&job->notes, "%s", noted);
    job->links = NULL;
    job->tangled = false;
    meshing_untangle(layers[i]);
    status = extract_mesh(job, mesh);
  }
  return status;
}

static kerf_status work(import_job *job, char **argv, kerf_text *answer) {
  const file_format *format = format_of(job->request.file);
  const bool json = strcmp(argv[IMPORT_AT_TASK], IMPORT_JSON) == 0;
  mesh_model model = {0};
  kerf_mesh *mesh = NULL;
  KERF_TRY(in_file(job, check_request(job, format)));
  KERF_TRY(library_start(job->error));
  if (!format->load)
    return describe_prepared(job, json, answer);
  KERF_TRY(in_file(job, format->load(job)));
  if (job->describing) {
    KERF_TRY(in_file(job, model_from_gmsh(job, &model)));
    return model_describe(job, &model, json, answer);
  }
  KERF_TRY(in_file(job, make_mesh(job, &mesh)));
  kerf_text_print(answer, "%s", mesh->notes);
  KERF_TRY(kerf_text_check(answer, job->error));
  return kerf_mesh_write(mesh, argv[IMPORT_AT_PREPARED], job->error);
}

static kerf_status run(int argc, char **argv, kerf_text *answer, kerf_error *error) {
  const int parameter_count = (argc - IMPORT_AT_PARAMETERS) / 2;
  kerf_parameter parameters[parameter_count + 1];
  for (int i = 0; i < parameter_count; i++) {
    char **pair = &argv[IMPORT_AT_PARAMETERS + 2 * i];
    parameters[i] = (kerf_parameter){pair[0], strtod(pair[1], NULL)};
  }
  import_job job = {.request = {.file = argv[IMPORT_AT_FILE],
                                .unit = strtod(argv[IMPORT_AT_UNIT], NULL),
                                .cell_size = strtod(argv[IMPORT_AT_CELL_SIZE], NULL),
                                .parameter_count = parameter_count,
                                .parameters = parameters,
                                .degree = (int)strtol(argv[IMPORT_AT_DEGREE], NULL, 10)},
                    .describing = strcmp(argv[IMPORT_AT_TASK], IMPORT_PREPARE) != 0,
                    .error = error,
                    .scale = 1};
  return work(&job, argv, answer);
}

int main(int argc, char **argv) {
  return import_serve(argc, argv, run);
}
