#include "apps/maxwell/advice.h"

#include "apps/case/groups.h"
#include "apps/maxwell/tensor.h"

/* With fewer node spacings than this to a wavelength, a wave is not even roughly right. */
static const double least_nodes_per_wavelength = 4;

/* Sizes of a mesh, in wavelengths, beyond which a wrong unit is likelier than intent. */
static const double least_plausible_size = 0.02, greatest_plausible_size = 300;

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

static void check_resolution(maxwell_model *model, top_band top) {
  const kerf_mesh *mesh = model->mesh;
  kerf_contender greatest = {0}; /* size times refractive index */
  kerf_index worst = 0;
  double index = 0;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    if (cell == 0 || model->materials[cell] != model->materials[cell - 1])
      index = refractive_index(model, &model->spec->materials[model->materials[cell]]);
    const kerf_contender own = {cell_size(mesh, cell) * index, mesh->cell_ids[cell]};
    if (kerf_contender_beats(own, greatest)) {
      greatest = own;
      worst = cell;
    }
  }
  case_phrase place = greatest.score > 0 ? case_member_place(mesh, kerf_mesh_dimension(mesh), worst)
                                         : (case_phrase){""};
  kerf_whole_contest(&greatest, &place, sizeof place);
  const double spacing = greatest.score * mesh->unit / model->spec->order;
  const double resolved = MAXWELL_LIGHT_SPEED / (least_nodes_per_wavelength * spacing);
  if (top.frequency > resolved)
    case_warn(
        top.entry, "band", &model->warnings,
        "reaches %g Hz, but at order %d the cell at %s resolves only about %.3g Hz; raise the "
        "order, use smaller cells, or check mesh.unit",
        top.frequency, model->spec->order, place.text, resolved);
}

void maxwell_advise(maxwell_model *model) {
  const maxwell_case *spec = model->spec;
  check_excitation(model);
  maxwell_advise_duration(model, spec->time.steps > 0 ? (double)spec->time.steps * spec->time.step
                                                      : spec->time.stop);
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].type == MAXWELL_RESONANCES)
      check_monitor_band(model, &spec->monitors[i]);
  const top_band top = find_top_band(spec);
  if (top.entry && check_unit(model, top))
    check_resolution(model, top);
}
