#include "apps/maxwell/advice.h"

#include "apps/case/groups.h"
#include "apps/maxwell/loss.h"
#include "apps/maxwell/poles.h"
#include "apps/maxwell/tensor.h"

#include <string.h>

/* With fewer node spacings than this to a wavelength, a wave is not even roughly right. */
static const double least_nodes_per_wavelength = 4;

/* Sizes of a mesh, in wavelengths, beyond which a wrong unit is likelier than intent. */
static const double least_plausible_size = 0.02, greatest_plausible_size = 300;

/* A frequency may pass the edge of a band by this factor, as one of them is often rounded. */
static const double band_slack = 1.01;

static void check_excitation(maxwell_model *model) {
  const maxwell_case *spec = model->spec;
  bool excited = spec->initial != 0;
  for (int i = 0; i < spec->source_count; i++)
    excited = excited || spec->sources[i].amplitude != 0;
  if (!excited)
    case_warn(case_root(spec->file), NULL, &model->warnings,
              "nothing excites the field, so it stays zero; add a source or `initial`");
}

void maxwell_advise_duration(maxwell_model *model, double stop) {
  const maxwell_case *spec = model->spec;
  const maxwell_source *last = NULL;
  for (int i = 0; i < spec->source_count; i++)
    if (maxwell_source_end(&spec->sources[i]) > (last ? maxwell_source_end(last) : stop))
      last = &spec->sources[i];
  if (last && stop > 0)
    case_warn(case_root(spec->file), "time", &model->warnings,
              "the run ends at %.3g s, before the pulse of %s does at %.3g s; run longer, or "
              "change its band",
              stop, case_place(last->entry).text, maxwell_source_end(last));
}

static void check_monitor_band(maxwell_model *model, const maxwell_monitor *monitor) {
  const maxwell_case *spec = model->spec;
  bool covered = spec->initial || spec->source_count == 0;
  for (int i = 0; i < spec->source_count; i++) {
    const maxwell_source *source = &spec->sources[i];
    covered = covered || source->waveform ||
              (source->band[0] < monitor->band[1] && monitor->band[0] < source->band[1]);
  }
  if (!covered)
    case_warn(
        monitor->entry, "band", &model->warnings,
        "%g to %g Hz is outside every source's band, so little rings there; make them overlap",
        monitor->band[0], monitor->band[1]);
}

static bool is_excited(const maxwell_case *spec, double frequency) {
  bool excited = spec->source_count == 0;
  for (const maxwell_source *s = spec->sources; s < spec->sources + spec->source_count; s++)
    excited = excited || s->waveform ||
              (s->band[0] <= frequency * band_slack && frequency <= s->band[1] * band_slack);
  return excited;
}

static void check_monitor_frequencies(maxwell_model *model, const maxwell_monitor *monitor) {
  int count = 0;
  double first = 0;
  for (int i = 0; i < monitor->frequency_count; i++)
    if (!is_excited(model->spec, monitor->frequencies[i]) && count++ == 0)
      first = monitor->frequencies[i];
  if (count > 0)
    case_warn(monitor->entry, maxwell_frequency_key(monitor), &model->warnings,
              "%g Hz is outside every source's band (%d of the %d are), where the pulse is weak "
              "and errors are magnified; widen the band",
              first, count, monitor->frequency_count);
}

static void check_material(maxwell_model *model, const maxwell_material *material) {
  const maxwell_case *spec = model->spec;
  const double *valid = material->valid;
  if (material->misfit > MAXWELL_LOSS_TOLERANCE)
    case_warn(material->entry, "loss_tangent", &model->warnings,
              "is met only to %.2g%% over the band, with all the %d poles that a material can "
              "have; give the material a narrower band",
              100 * material->misfit, MAXWELL_POLE_LIMIT);
  for (int i = 0; material->name && i < spec->source_count; i++) {
    const double *band = spec->sources[i].band;
    if (band[1] == 0 || (band[0] * band_slack >= valid[0] && band[1] <= valid[1] * band_slack))
      continue;
    case_warn(material->entry, "model", &model->warnings,
              "\"%s\" is valid from %.4g to %.4g Hz (%.4g to %.4g um), and the band of %s is %g to "
              "%g Hz; narrow it, or trust no result outside",
              material->name, valid[0], valid[1], 1e6 * MAXWELL_LIGHT_SPEED / valid[1],
              1e6 * MAXWELL_LIGHT_SPEED / valid[0], case_place(spec->sources[i].entry).text,
              band[0], band[1]);
    return;
  }
}

/* The band that reaches highest: a source's, or a monitor's if no source has one. */
typedef struct {
  double frequency;
  const case_value *entry;
} top_band;

static top_band find_top_band(const maxwell_case *spec) {
  top_band top = {0};
  for (int i = 0; i < spec->source_count; i++)
    if (spec->sources[i].band[1] > top.frequency)
      top = (top_band){spec->sources[i].band[1], spec->sources[i].entry};
  if (top.entry)
    return top;
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].band[1] > top.frequency)
      top = (top_band){spec->monitors[i].band[1], spec->monitors[i].entry};
  return top;
}

/* Returns whether the mesh's size is plausible. */
static bool check_unit(maxwell_model *model, top_band top) {
  double size = 0;
  for (int axis = 0; axis < 3; axis++)
    size = fmax(size, (model->high[axis] - model->low[axis]) * model->mesh->unit);
  const double wavelengths = size * top.frequency / MAXWELL_LIGHT_SPEED;
  if (wavelengths >= least_plausible_size && wavelengths <= greatest_plausible_size)
    return true;
  case_warn(case_find(case_root(model->spec->file), "mesh"), "unit", &model->warnings,
            "%s is %.3g m across, which is %.3g wavelengths at the %g Hz of %s.band; check the "
            "unit, and that the band is in Hz",
            model->mesh->name, size, wavelengths, top.frequency, case_place(top.entry).text);
  return false;
}

/* The largest eigenvalue among the components of a field that the case has. */
static double largest_part(const double tensor[3][3], bool in_plane, bool along_z) {
  double kept[3][3], values[3];
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      kept[i][j] = (i < 2 ? in_plane : along_z) && (j < 2 ? in_plane : along_z) ? tensor[i][j] : 0;
  maxwell_tensor_eigenvalues(kept, values);
  return values[2];
}

/* No wave in the material is slower than this index makes it. */
static double refractive_index(const maxwell_model *model, const maxwell_material *material) {
  const bool solid = kerf_mesh_dimension(model->mesh) == 3, ez = model->spec->ez;
  if (!material->anisotropic)
    return sqrt(material->eps_r * material->mu_r);
  return sqrt(largest_part(material->eps, solid || !ez, solid || ez) *
              largest_part(material->mu, solid || ez, solid || !ez));
}

/* The side of the cube or square that its map makes of the unit one. Six tetrahedra fill it. */
static double cell_size(const kerf_mesh *mesh, kerf_index cell) {
  double centre[3], columns[3][3];
  kerf_shape_centre(kerf_mesh_shape(mesh, cell), KERF_WHOLE_CELL, centre);
  const double measure = kerf_mesh_jacobian(mesh, cell, centre, columns);
  return kerf_mesh_dimension(mesh) == 3 ? cbrt(measure) : sqrt(measure);
}

/* The most that some frequencies ask of a material's cells. */
typedef struct {
  double frequency, index;
  double depth; /* in metres, if the field dies within a wavelength; else 0 */
} demand;

/* For all of a material's cells, and for those on its surface, which must also resolve a skin. */
typedef struct {
  demand inside, surface;
} demands;

static void raise_demand(demand *most, demand other) {
  if (other.frequency * other.index > most->frequency * most->index)
    *most = other;
}

/* Without `skins` a frequency is only the top of a band, and all that counts is its wavelength. */
static demands demands_of(const maxwell_model *model, const maxwell_material *material,
                          const double *frequencies, int count, bool skins) {
  const double plain = refractive_index(model, material);
  demands most = {0};
  for (const double *f = frequencies; f < frequencies + count; f++) {
    const double complex n =
        skins || material->pole_count > 0
            ? plain * csqrt(maxwell_permittivity(material, *f) / material->eps_r)
            : plain;
    const double extinction = fabs(cimag(n));
    const bool opaque = extinction > creal(n) / 2;
    if (!opaque)
      raise_demand(&most.inside, (demand){*f, cabs(n), 0});
    if (!opaque || skins)
      raise_demand(
          &most.surface,
          (demand){*f, cabs(n), opaque ? MAXWELL_LIGHT_SPEED / (2 * M_PI * *f * extinction) : 0});
  }
  return most;
}

static bool touches_another_material(const maxwell_model *model, kerf_index cell) {
  const int stride = kerf_mesh_face_stride(model->mesh);
  for (kerf_index side = stride * cell; side < stride * (cell + 1); side++) {
    const kerf_index other = kerf_mesh_across(model->mesh, side);
    if (other == KERF_NO_FACE || model->walls[side])
      continue;
    if ((other == KERF_SEAM
             ? kerf_seams_find(&model->seams, side)->other_label
             : model->materials[kerf_mesh_side_cell(model->mesh, other)]) != model->materials[cell])
      return true;
  }
  return false;
}

/* A material's largest cell: of those inside it, or of those on its surface. */
typedef struct {
  kerf_contender size;
  kerf_index cell;
} largest;

/* Fills (*found)[2 * material + on its surface]. A size is 0 unless no rank has a larger. */
static kerf_status find_largest(const maxwell_model *model, kerf_pool *scratch, largest **found,
                                kerf_error *error) {
  const kerf_mesh *mesh = model->mesh;
  const int count = 2 * model->spec->material_count;
  double *sizes = NULL;
  KERF_TAKE(scratch, *found, count, error);
  KERF_TAKE(scratch, sizes, count, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const int i = 2 * model->materials[cell] + touches_another_material(model, cell);
    const largest own = {{cell_size(mesh, cell), mesh->cell_ids[cell]}, cell};
    if (kerf_contender_beats(own.size, (*found)[i].size)) {
      (*found)[i] = own;
      sizes[i] = own.size.score;
    }
  }
  kerf_comm_maxima(sizes, count);
  for (int i = 0; i < count; i++)
    if ((*found)[i].size.score < sizes[i])
      (*found)[i].size.score = 0;
  return KERF_OK;
}

/* The cell that resolves some frequencies worst. */
typedef struct {
  demand asked;
  double spacing; /* of its nodes, in metres */
  case_phrase place;
} coarsest;

static coarsest find_coarsest(const maxwell_model *model, const largest *cells,
                              const double *frequencies, int count, bool skins) {
  const kerf_mesh *mesh = model->mesh;
  kerf_contender greatest = {0};
  kerf_index worst = 0;
  coarsest found = {0};
  for (int i = 0; i < 2 * model->spec->material_count; i++) {
    if (cells[i].size.score == 0)
      continue;
    const demands both =
        demands_of(model, &model->spec->materials[i / 2], frequencies, count, skins);
    const demand asked = i % 2 && both.surface.depth > 0 ? both.surface : both.inside;
    const double spacing = cells[i].size.score * mesh->unit / model->spec->order;
    const kerf_contender own = {spacing * asked.index * asked.frequency, cells[i].size.id};
    if (kerf_contender_beats(own, greatest)) {
      greatest = own;
      worst = cells[i].cell;
      found.asked = asked;
      found.spacing = spacing;
    }
  }
  if (greatest.score > 0)
    found.place = case_member_place(mesh, kerf_mesh_dimension(mesh), worst);
  kerf_whole_contest(&greatest, &found, sizeof found);
  return found;
}

static void check_resolution(maxwell_model *model, const largest *cells, const case_value *entry,
                             const char *key, const double *frequencies, int count) {
  const maxwell_case *spec = model->spec;
  const coarsest cell = find_coarsest(model, cells, frequencies, count, strcmp(key, "band") != 0);
  const double resolved =
      MAXWELL_LIGHT_SPEED / (least_nodes_per_wavelength * cell.spacing * cell.asked.index);
  if (cell.asked.frequency <= resolved)
    return;
  if (cell.asked.depth > 0)
    case_warn(
        entry, key, &model->warnings,
        "at %g Hz the skin depth is %.3g m, which the cell at %s does not resolve, with nodes "
        "%.3g m apart at order %d; use smaller cells under the surface, or for a good "
        "conductor an impedance wall",
        cell.asked.frequency, cell.asked.depth, cell.place.text, cell.spacing, spec->order);
  else
    case_warn(
        entry, key, &model->warnings,
        "reaches %g Hz, but at order %d the cell at %s resolves only about %.3g Hz; raise the "
        "order, use smaller cells, or check mesh.unit",
        cell.asked.frequency, spec->order, cell.place.text, resolved);
}

kerf_status maxwell_advise(maxwell_model *model, kerf_pool *scratch, kerf_error *error) {
  const maxwell_case *spec = model->spec;
  largest *cells = NULL;
  KERF_TRY(find_largest(model, scratch, &cells, error));
  check_excitation(model);
  maxwell_advise_duration(model, spec->time.steps > 0 ? (double)spec->time.steps * spec->time.step
                                                      : spec->time.stop);
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].type == MAXWELL_RESONANCES)
      check_monitor_band(model, &spec->monitors[i]);
  for (int i = 0; i < spec->material_count; i++)
    check_material(model, &spec->materials[i]);
  const top_band top = find_top_band(spec);
  const bool plausible = !top.entry || check_unit(model, top);
  if (top.entry && plausible)
    check_resolution(model, cells, top.entry, "band", &top.frequency, 1);
  for (const maxwell_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++) {
    check_monitor_frequencies(model, m);
    if (m->frequency_count > 0 && plausible)
      check_resolution(model, cells, m->entry, maxwell_frequency_key(m), m->frequencies,
                       m->frequency_count);
  }
  return KERF_OK;
}
