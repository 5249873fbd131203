/* What makes a case the one that a checkpoint belongs to: all that shapes the field or the series,
 * and nothing of how long, where or on how many ranks it runs. Checkpoints store this text, so a
 * line never changes its form, and a new key adds one only where a case uses it. */
#include "apps/maxwell/solver.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 16 };

/* A Lua function is known by its values, to 6 digits, at points and times that follow no pattern.
 */
typedef struct {
  const maxwell_case *spec;
  double points[SAMPLES][3], times[SAMPLES];
  kerf_text *text;
} sampling;

static void choose_samples(const maxwell_model *model, sampling *at) {
  static const double strides[3] = {0.8191725134, 0.6710436067, 0.5497004779};
  double size = 0;
  for (int d = 0; d < 3; d++)
    size = fmax(size, model->high[d] - model->low[d]);
  for (int i = 0; i < SAMPLES; i++) {
    at->times[i] = ldexp(0.0173 * size * model->mesh->unit / MAXWELL_LIGHT_SPEED, i);
    for (int d = 0; d < 3; d++)
      at->points[i][d] =
          model->low[d] + fmod(0.37 + i * strides[d], 1) * (model->high[d] - model->low[d]);
  }
}

/* A function may well fail outside the mesh. */
static void print_sample(const sampling *at, kerf_status status, const double *values, int count) {
  for (int i = 0; i < count; i++)
    kerf_text_print(at->text, " %.6g", status == KERF_OK ? values[i] + 0.0 : 0);
  kerf_text_print(at->text, "\n");
}

static void print_numbers(kerf_text *text, const char *list, int item, const char *key,
                          const double *values, int count) {
  kerf_text_print(text, "%s[%d].%s =", list, item + 1, key);
  for (int i = 0; i < count; i++)
    kerf_text_print(text, " %.12g", values[i] + 0.0);
  kerf_text_print(text, "\n");
}

static void print_source(const sampling *at, int item) {
  static const char *const types[] = {"dipole", "volume_current", "surface_current", "plane_wave"};
  const maxwell_source *source = &at->spec->sources[item];
  kerf_error unheard;
  double values[3];
  kerf_text_print(at->text, "sources[%d].type = %s\n", item + 1, types[source->type]);
  print_numbers(at->text, "sources", item, "at", source->at, 3);
  print_numbers(at->text, "sources", item, "direction", source->direction, 3);
  if (source->type == MAXWELL_PLANE_WAVE)
    print_numbers(at->text, "sources", item, "polarization", source->polarization, 3);
  print_numbers(at->text, "sources", item, "amplitude", &source->amplitude, 1);
  print_numbers(at->text, "sources", item, "band", source->band, 2);
  for (int i = 0; source->waveform && i < SAMPLES; i++) {
    kerf_text_print(at->text, "sources[%d].waveform(%.4g) =", item + 1, at->times[i]);
    print_sample(at, maxwell_source_waveform(at->spec, source, at->times[i], values, &unheard),
                 values, 1);
  }
  for (int i = 0; source->profile && i < SAMPLES; i++) {
    kerf_text_print(at->text, "sources[%d].profile at sample %d =", item + 1, i + 1);
    print_sample(at, maxwell_source_current(at->spec, source, at->points[i], values, &unheard),
                 values, 3);
  }
}

/* Of a guide's match, the poles fix what its variables mean. */
static void print_port(const sampling *at, int item, const maxwell_port *port) {
  static const char *const types[] = {"lumped", "coax", "waveguide"};
  const maxwell_port_spec *spec = port->spec;
  const maxwell_match *match = &port->match;
  kerf_error unheard;
  kerf_text_print(at->text, "ports[%d].type = %s\nports[%d].excite = %s\n", item + 1,
                  types[spec->type], item + 1, spec->excite ? "true" : "false");
  print_numbers(at->text, "ports", item, "resistance", &spec->resistance, 1);
  print_numbers(at->text, "ports", item,
                spec->type == MAXWELL_WAVEGUIDE ? "polarization" : "direction", spec->direction, 3);
  print_numbers(at->text, "ports", item, "band", spec->wave.band, 2);
  if (spec->type == MAXWELL_WAVEGUIDE)
    kerf_text_print(
        at->text,
        "ports[%d].mode = %s%d,%d, matched from %.12g to %.12g Hz by %d poles from %.6g to %.6g\n",
        item + 1, spec->tm ? "TM" : "TE", spec->indices[0], spec->indices[1], at->spec->sweep[0],
        at->spec->sweep[1], match->count, creal(match->poles[0]),
        creal(match->poles[match->count ? match->count - 1 : 0]));
  for (int i = 0; spec->wave.waveform && i < SAMPLES; i++) {
    double value = 0;
    kerf_text_print(at->text, "ports[%d].waveform(%.4g) =", item + 1, at->times[i]);
    print_sample(at, maxwell_source_waveform(at->spec, &spec->wave, at->times[i], &value, &unheard),
                 &value, 1);
  }
}

static void print_material(kerf_text *text, int item, const maxwell_material *material) {
  print_numbers(text, "materials", item, "eps_r", &material->eps_r, 1);
  print_numbers(text, "materials", item, "mu_r", &material->mu_r, 1);
  print_numbers(text, "materials", item, "conductivity", &material->conductivity, 1);
  for (int row = 0; material->anisotropic && row < 3; row++) {
    static const char *const keys[3][3] = {{"eps_r[1]", "mu_r[1]", "conductivity[1]"},
                                           {"eps_r[2]", "mu_r[2]", "conductivity[2]"},
                                           {"eps_r[3]", "mu_r[3]", "conductivity[3]"}};
    print_numbers(text, "materials", item, keys[row][0], material->eps[row], 3);
    print_numbers(text, "materials", item, keys[row][1], material->mu[row], 3);
    print_numbers(text, "materials", item, keys[row][2], material->sigma[row], 3);
  }
  if (material->pml)
    print_numbers(text, "materials", item, "pml with reflection", &material->reflection, 1);
  for (int i = 0; i < material->pole_count; i++) {
    const maxwell_pole *pole = &material->poles[i];
    kerf_text_print(text, "materials[%d].poles[%d] = order %d, %.9g %.9g %.9g\n", item + 1, i + 1,
                    pole->first_order ? 1 : 2, pole->strength, pole->damping, pole->resonance);
  }
}

static void print_case(const sampling *at) {
  const maxwell_case *spec = at->spec;
  kerf_text *text = at->text;
  kerf_error unheard;
  kerf_text_print(text, "problem = maxwell\norder = %d\nprecision = %s\nflux = %s\n", spec->order,
                  spec->precision, spec->centered ? "centered" : "upwind");
  kerf_text_print(text, "time.scheme = %s\ntime.step = %.12g\n",
                  spec->leapfrog ? "leapfrog" : "rk4", spec->time.step);
  for (int i = 0; i < spec->material_count; i++)
    print_material(text, i, &spec->materials[i]);
  for (int i = 0; i < spec->boundary_count; i++)
    if (spec->boundaries[i].type == MAXWELL_IMPEDANCE_WALL && !spec->boundaries[i].is_port)
      print_numbers(text, "boundaries", i, "resistance", &spec->boundaries[i].resistance, 1);
  for (int i = 0; i < spec->source_count; i++)
    if (spec->sources[i].type != MAXWELL_PORT_WAVE)
      print_source(at, i);
  for (int i = 0; i < spec->monitor_count; i++) {
    const maxwell_monitor *monitor = &spec->monitors[i];
    kerf_text_print(text, "monitors[%d] = %s %s\n", i + 1, maxwell_monitor_type(monitor),
                    monitor->name);
    print_numbers(text, "monitors", i, "at", monitor->at, 3);
    print_numbers(text, "monitors", i, "every", &monitor->every, 1);
    if (monitor->frequency_count)
      print_numbers(text, "monitors", i, "frequencies", monitor->frequencies,
                    monitor->frequency_count);
    /* The table of an excitation that has ended cannot be made again. */
    if (monitor->phi && maxwell_next_excited(spec, maxwell_next_excited(spec, -1)) >= 0) {
      print_numbers(text, "monitors", i, "theta", monitor->theta, monitor->theta_count);
      print_numbers(text, "monitors", i, "phi", monitor->phi, monitor->phi_count);
    }
  }
  for (int i = 0; spec->initial && i < SAMPLES; i++) {
    double field[6];
    kerf_text_print(text, "initial at sample %d =", i + 1);
    print_sample(at, maxwell_case_field(spec, spec->initial, at->points[i], 0, field, &unheard),
                 field, 6);
  }
}

/* Of the points that give the cell's map: its corners, or its nodes in a curved mesh. */
static uint64_t cell_sum(const maxwell_model *model, kerf_index cell) {
  const kerf_mesh *mesh = model->mesh;
  uint64_t sum = kerf_scramble(mesh->cell_ids[cell]), bits[3];
  const int count = kerf_lattice_size(kerf_mesh_shape(mesh, cell), mesh->degree);
  for (int i = 0; i < count; i++) {
    memcpy(bits,
           mesh->degree > 1 ? kerf_mesh_nodes(mesh, cell)[i]
                            : mesh->vertices[kerf_mesh_corners(mesh, cell)[i]],
           sizeof bits);
    for (int d = 0; d < 3; d++)
      sum = kerf_scramble(sum ^ bits[d]);
  }
  return sum;
}

static uint64_t side_sum(const maxwell_model *model, kerf_index side) {
  const kerf_mesh *mesh = model->mesh;
  const kerf_index other = kerf_mesh_across(mesh, side);
  const int wall = model->walls[side] +
                   (model->walls[side] == MAXWELL_IMPEDANCE_WALL ? 8 * model->conditions[side] : 0);
  const kerf_id beyond = wall                 ? -wall
                         : other == KERF_SEAM ? kerf_seams_find(&model->seams, side)->other_id
                                              : maxwell_side_id(mesh, other);
  const uint64_t own = kerf_scramble(maxwell_side_id(mesh, side));
  return kerf_scramble(kerf_scramble(own ^ beyond) +
                       model->materials[kerf_mesh_side_cell(mesh, side)]);
}

/* Of each cell's material, walls and neighbours, of where the currents flow, and of the monitors'
 * surfaces. */
static uint64_t assignment_sum(const maxwell_model *model) {
  const kerf_mesh *mesh = model->mesh;
  const int stride = kerf_mesh_face_stride(mesh);
  uint64_t sum = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (kerf_mesh_across(mesh, side) != KERF_NO_FACE)
      sum += side_sum(model, side);
  for (int i = 0; i < model->spec->source_count; i++) {
    const int each = model->spec->sources[i].type == MAXWELL_VOLUME_CURRENT ? 1 : stride;
    for (kerf_index m = 0; m < model->supports[i].count; m++) {
      const kerf_index member = model->supports[i].members[m];
      sum += kerf_scramble(kerf_scramble(each * mesh->cell_ids[member / each] + member % each) + i);
    }
  }
  for (int i = 0; i < model->spec->monitor_count; i++)
    for (kerf_index m = 0; m < model->surfaces[i].count; m++)
      sum +=
          kerf_scramble(kerf_scramble(maxwell_side_id(mesh, model->surfaces[i].sides[m])) - i - 1);
  for (int i = 0; i < model->spec->port_count; i++)
    for (kerf_index m = 0; m < model->ports[i].count; m++)
      sum += kerf_scramble(kerf_scramble(~maxwell_side_id(mesh, model->ports[i].sides[m])) + i);
  return kerf_comm_checksum(sum);
}

void maxwell_identity(const maxwell_model *model, kerf_text *text) {
  sampling at = {.spec = model->spec, .text = text};
  uint64_t sum = 0;
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++)
    sum += cell_sum(model, cell);
  kerf_text_print(text, "mesh.unit = %.12g m\n", model->mesh->unit);
  kerf_text_print(text, "a mesh of %" PRId64 " cells with the checksum %016" PRIx64 "\n",
                  model->cells, kerf_comm_checksum(sum));
  if (kerf_mesh_dimension(model->mesh) == 2)
    kerf_text_print(text, "field = %s\n", model->spec->ez ? "Ez" : "Hz");
  choose_samples(model, &at);
  print_case(&at);
  for (int i = 0; i < model->spec->port_count; i++)
    print_port(&at, i, &model->ports[i]);
  kerf_text_print(text,
                  "materials, boundaries and currents on groups with the checksum %016" PRIx64 "\n",
                  assignment_sum(model));
}
