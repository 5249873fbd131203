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
  static const char *const types[] = {"dipole", "volume_current", "surface_current"};
  const maxwell_source *source = &at->spec->sources[item];
  kerf_error unheard;
  double values[3];
  kerf_text_print(at->text, "sources[%d].type = %s\n", item + 1, types[source->type]);
  print_numbers(at->text, "sources", item, "at", source->at, 3);
  print_numbers(at->text, "sources", item, "direction", source->direction, 3);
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

static void print_case(const sampling *at) {
  static const char *const watches[] = {"probe", "resonances", "fields"};
  const maxwell_case *spec = at->spec;
  kerf_text *text = at->text;
  kerf_error unheard;
  kerf_text_print(text, "problem = maxwell\norder = %d\nprecision = %s\nflux = %s\n", spec->order,
                  spec->precision, spec->centered ? "centered" : "upwind");
  kerf_text_print(text, "time.scheme = %s\ntime.step = %.12g\n",
                  spec->leapfrog ? "leapfrog" : "rk4", spec->time.step);
  for (int i = 0; i < spec->material_count; i++) {
    print_numbers(text, "materials", i, "eps_r", &spec->materials[i].eps_r, 1);
    print_numbers(text, "materials", i, "mu_r", &spec->materials[i].mu_r, 1);
    print_numbers(text, "materials", i, "conductivity", &spec->materials[i].conductivity, 1);
  }
  for (int i = 0; i < spec->source_count; i++)
    print_source(at, i);
  for (int i = 0; i < spec->monitor_count; i++) {
    const maxwell_monitor *monitor = &spec->monitors[i];
    kerf_text_print(text, "monitors[%d] = %s %s\n", i + 1, watches[monitor->type], monitor->name);
    print_numbers(text, "monitors", i, "at", monitor->at, 3);
    print_numbers(text, "monitors", i, "every", &monitor->every, 1);
  }
  for (int i = 0; spec->initial && i < SAMPLES; i++) {
    double field[6];
    kerf_text_print(text, "initial at sample %d =", i + 1);
    print_sample(at, maxwell_case_field(spec, spec->initial, at->points[i], 0, field, &unheard),
                 field, 6);
  }
}

static uint64_t cell_sum(const maxwell_model *model, kerf_index cell) {
  const kerf_mesh *mesh = model->mesh;
  uint64_t sum = kerf_scramble(mesh->cell_ids[cell]), bits;
  for (int i = 0; i < 12; i++) {
    memcpy(&bits, &mesh->vertices[mesh->cells[cell][i / 3]][i % 3], sizeof bits);
    sum = kerf_scramble(sum ^ bits);
  }
  return sum;
}

/* Of each cell's material, walls and neighbours, and of where the currents flow. */
static uint64_t assignment_sum(const maxwell_model *model) {
  const kerf_mesh *mesh = model->mesh;
  uint64_t sum = 0;
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    const kerf_index cell = side / 4, other = mesh->across[cell][side % 4];
    const int wall = model->walls[cell][side % 4];
    const kerf_id beyond = wall                 ? -wall
                           : other == KERF_SEAM ? kerf_seams_find(&model->seams, side)->other_id
                                                : 4 * mesh->cell_ids[other / 4] + other % 4;
    const uint64_t own = kerf_scramble(4 * mesh->cell_ids[cell] + side % 4);
    sum += kerf_scramble(kerf_scramble(own ^ beyond) + model->materials[cell]);
  }
  for (int i = 0; i < model->spec->source_count; i++) {
    const int each = model->spec->sources[i].type == MAXWELL_SURFACE_CURRENT ? 4 : 1;
    for (kerf_index m = 0; m < model->supports[i].count; m++) {
      const kerf_index member = model->supports[i].members[m];
      sum += kerf_scramble(kerf_scramble(each * mesh->cell_ids[member / each] + member % each) + i);
    }
  }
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
  choose_samples(model, &at);
  print_case(&at);
  kerf_text_print(text,
                  "materials, boundaries and currents on groups with the checksum %016" PRIx64 "\n",
                  assignment_sum(model));
}
