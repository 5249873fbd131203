/* What lies at the open boundary: at the matched layer, and at absorbing edges. The incident wave
 * is a plane wave of the one medium there, and all that differs from that medium scatters it. */
#include "apps/helmholtz/model.h"

#include <kerf/numbering.h>

/* Which vertices have something. They are those of a numbering, so that ranks can agree. */
typedef struct {
  helmholtz_model *model;
  kerf_numbering vertices;
  double *open, *marks; /* [vertex]: above 0 where it holds */
} survey;

/* Of a cell that is not in the layer. */
static bool is_open(const helmholtz_model *model, kerf_index side) {
  const int32_t wall = model->walls[side], beyond = model->beyond[side];
  if (model->in_layer[kerf_mesh_side_cell(model->mesh, side)])
    return false;
  return wall != HELMHOLTZ_NONE ? helmholtz_wall_type(model->spec, wall) == HELMHOLTZ_ABSORBING
                                : beyond != HELMHOLTZ_NONE && model->spec->materials[beyond].pml;
}

static bool is_background(const helmholtz_model *model, int index) {
  const helmholtz_material *own = &model->spec->materials[index],
                           *background = &model->spec->materials[model->background];
  return own == background || own->pml ||
         (own->eps_count == 1 && background->eps_count == 1 && own->mu_r == background->mu_r &&
          own->eps_r[0] == background->eps_r[0]);
}

static kerf_status check_transparent(const helmholtz_material *material, kerf_error *error) {
  for (int i = 0; i <= material->eps_count; i++) {
    const bool is_eps = i < material->eps_count;
    const double complex value = is_eps ? material->eps_r[i] : material->mu_r;
    if (cimag(value) != 0 || creal(value) <= 0)
      return CASE_REFUSE(material->entry, is_eps ? "eps_r" : "mu_r", error,
                         "is %g%+gj, but must be real and positive, since the incident wave comes "
                         "through this material; end it before the layer or the absorbing edge",
                         creal(value), cimag(value));
  }
  return KERF_OK;
}

static kerf_status find_background(helmholtz_model *model, kerf_error *error) {
  const helmholtz_case *spec = model->spec;
  double *touches = NULL;
  KERF_TAKE(&model->pool, touches, spec->material_count, error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    if (is_open(model, side))
      touches[model->materials[kerf_mesh_side_cell(model->mesh, side)]] = 1;
  kerf_comm_maxima(touches, spec->material_count);
  model->background = HELMHOLTZ_NONE;
  for (int i = 0; i < spec->material_count; i++) {
    if (touches[i] == 0)
      continue;
    if (model->background == HELMHOLTZ_NONE)
      model->background = i;
    if (!is_background(model, i))
      return CASE_REFUSE(spec->materials[i].entry, NULL, error,
                         "reaches the layer or an absorbing edge, as does %s, but the incident "
                         "wave needs one medium there, and substrates are not supported; end one "
                         "of them inside the other",
                         case_place(spec->materials[model->background].entry).text);
  }
  return model->background == HELMHOLTZ_NONE
             ? KERF_OK
             : check_transparent(&spec->materials[model->background], error);
}

static kerf_index vertex_of(const survey *job, kerf_index side, int end) {
  const kerf_mesh *mesh = job->model->mesh;
  const int corner = kerf_shapes[mesh->shape].face_corners[kerf_mesh_side_face(mesh, side)][end];
  return job->vertices.indices[kerf_mesh_side_cell(mesh, side) * job->vertices.cell_nodes + corner];
}

typedef bool side_test(const helmholtz_model *model, kerf_index side);

static kerf_status mark_ends(const survey *job, side_test *holds, double *marks,
                             kerf_error *error) {
  for (kerf_index vertex = 0; vertex < job->vertices.node_count; vertex++)
    marks[vertex] = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(job->model->mesh); side++)
    if (holds(job->model, side))
      marks[vertex_of(job, side, 0)] = marks[vertex_of(job, side, 1)] = 1;
  return kerf_numbering_sum(&job->vertices, marks, error);
}

/* Whether a marked vertex is open. The place does not depend on the ranks. */
static bool find_contact(const survey *job, case_phrase *place) {
  const kerf_mesh *mesh = job->model->mesh;
  double best = -INFINITY, point[3] = {0};
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    for (int end = 0; end < 2; end++) {
      const kerf_index vertex = vertex_of(job, side, end);
      const double *at = helmholtz_side_end(mesh, side, end), score = at[0] + M_1_PI * at[1];
      if (job->open[vertex] > 0 && job->marks[vertex] > 0 && score > best) {
        best = score;
        point[0] = at[0];
        point[1] = at[1];
      }
    }
  kerf_comm_best(best, point, sizeof point);
  *place = case_point(point);
  return kerf_comm_max(best) > -INFINITY;
}

/* A wall that leaves u free is invisible to a wave that runs along it. */
static bool reflects(const helmholtz_model *model, kerf_index side) {
  const helmholtz_case *spec = model->spec;
  if (!helmholtz_is_lit(model, side))
    return false;
  const double *a = helmholtz_side_end(model->mesh, side, 0),
               *b = helmholtz_side_end(model->mesh, side, 1);
  const double along = atan2(b[1] - a[1], b[0] - a[0]);
  for (int i = 0; i < spec->angle_count; i++)
    if (fabs(sin(spec->angles[i] * M_PI / 180 - along)) > 1e-6)
      return true;
  return helmholtz_wall_fixes(spec, helmholtz_wall_type(spec, model->walls[side]));
}

static bool scatters(const helmholtz_model *model, kerf_index side) {
  return helmholtz_is_lit(model, side) ||
         !is_background(model, model->materials[kerf_mesh_side_cell(model->mesh, side)]);
}

static kerf_status make_cutoff(const survey *job, const helmholtz_monitor *monitor,
                               kerf_error *error) {
  helmholtz_model *model = job->model;
  const int64_t corners = (int64_t)job->vertices.cell_count * job->vertices.cell_nodes;
  case_phrase place;
  KERF_TRY(mark_ends(job, scatters, job->marks, error));
  if (find_contact(job, &place))
    return CASE_REFUSE(monitor->entry, NULL, error,
                       "a far field needs open space all around what scatters, but a wall or "
                       "another material meets the layer or an absorbing edge at %s; leave a cell "
                       "between them, or remove this monitor",
                       place.text);
  KERF_TAKE(&model->pool, model->cutoff, corners, error);
  for (int64_t i = 0; i < corners; i++)
    model->cutoff[i] = job->marks[job->vertices.indices[i]] > 0;
  return KERF_OK;
}

static kerf_status examine(survey *job, const helmholtz_monitor *far, kerf_pool *scratch,
                           kerf_error *error) {
  helmholtz_model *model = job->model;
  case_phrase place;
  KERF_TRY(kerf_number_mesh(scratch, model->mesh, 1, &job->vertices, error));
  KERF_TAKE(scratch, job->open, job->vertices.node_count, error);
  KERF_TAKE(scratch, job->marks, job->vertices.node_count, error);
  KERF_TRY(mark_ends(job, is_open, job->open, error));
  KERF_TRY(mark_ends(job, reflects, job->marks, error));
  if (find_contact(job, &place))
    case_warn(case_root(model->spec->file), "boundaries", &model->warnings,
              "a wall that reflects the incident wave meets the layer or an absorbing edge at %s, "
              "so it is lit only up to there and is no endless plane; end it inside, or make the "
              "mesh wide enough for its ends not to matter",
              place.text);
  return far ? make_cutoff(job, far, error) : KERF_OK;
}

static kerf_status note_closed(helmholtz_model *model, const helmholtz_monitor *far,
                               kerf_error *error) {
  if (far)
    return CASE_REFUSE(far->entry, NULL, error,
                       "there is no far field, as walls close %s; make its outer edges "
                       "\"absorbing\", or add a layer with pml = true",
                       model->mesh->name);
  case_warn(case_root(model->spec->file), "boundaries", &model->warnings,
            "walls close %s, so the incident wave cannot enter: the field is zero, and without "
            "loss the system is singular at each resonance; make an edge \"absorbing\", or add a "
            "layer with pml = true",
            model->mesh->name);
  return KERF_OK;
}

kerf_status helmholtz_surroundings_find(helmholtz_model *model, kerf_error *error) {
  const helmholtz_case *spec = model->spec;
  const helmholtz_monitor *far = NULL;
  for (int m = spec->monitor_count - 1; m >= 0; m--)
    far = spec->monitors[m].type == HELMHOLTZ_FAR_FIELD ? &spec->monitors[m] : far;
  KERF_TRY(find_background(model, error));
  if (model->background == HELMHOLTZ_NONE)
    return note_closed(model, far, error);
  kerf_pool scratch = {0};
  const kerf_status status = examine(&(survey){.model = model}, far, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
