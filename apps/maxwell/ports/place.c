/* From a port's keys and its faces to its medium, mode and resistance. */
#include "apps/maxwell/poles.h"
#include "apps/maxwell/ports/placing.h"
#include "runtime/mesh/vector.h"

#include <kerf/plot.h>

/* A port that reflects more than this of its own mode gets a warning. */
static const double REFLECTION_WARNING = 3e-3;

static kerf_status check_plane_keys(const maxwell_case *spec, const maxwell_port_spec *port,
                                    kerf_error *error) {
  const double *direction = port->direction;
  if (port->radial)
    return CASE_REFUSE(port->entry, port->type == MAXWELL_COAX ? "type" : "direction", error,
                       "needs an annulus, but the mesh is 2D; use a \"lumped\" port with a vector "
                       "for its direction");
  if (port->type == MAXWELL_LUMPED && (spec->ez ? direction[0] || direction[1] : direction[2] != 0))
    return CASE_REFUSE(port->entry, "direction", error,
                       "is %s, but with field = \"%s\" E lies %s, or change field",
                       case_point(direction).text, spec->ez ? "Ez" : "Hz",
                       spec->ez ? "along z; give { 0, 0, 1 }" : "in the plane; give { x, y }");
  if (port->type != MAXWELL_WAVEGUIDE)
    return KERF_OK;
  if (vector_length(direction) > 0)
    return CASE_REFUSE(port->entry, "polarization", error,
                       "is for a 3D mesh, and in 2D `field` chooses it; remove it");
  if (port->tm == spec->ez || port->indices[0] == 0 || port->indices[1] != 0)
    return CASE_REFUSE(port->entry, "mode", error,
                       "is no mode of a 2D guide with field = \"%s\"; give %s and so on%s",
                       spec->ez ? "Ez" : "Hz",
                       spec->ez ? "\"TE10\", \"TE20\"" : "\"TM10\", \"TM20\"",
                       spec->ez ? "" : ", or a \"lumped\" port for TEM, or set field = \"Ez\"");
  return KERF_OK;
}

static kerf_status check_side(const maxwell_model *model, const maxwell_port_spec *spec,
                              kerf_index side, kerf_error *error) {
  if (model->in_layer && model->in_layer[kerf_mesh_side_cell(model->mesh, side)])
    return CASE_REFUSE(spec->entry, "on", error,
                       "the face at %s is on or inside the matched layer, where fields are not "
                       "physical; move the port away from it",
                       maxwell_face_place(model->mesh, side).text);
  if (model->sheets[side] && spec->type != MAXWELL_LUMPED)
    return CASE_REFUSE(spec->entry, "on", error,
                       "the face at %s has cells on both sides, and only a \"lumped\" port can; "
                       "put it on an outer face, or fill what lies behind it with model = \"pec\"",
                       maxwell_face_place(model->mesh, side).text);
  return KERF_OK;
}

/* For all ports at once. */
static kerf_status gather_sides(maxwell_model *model, kerf_error *error) {
  const kerf_index total = model->spec->port_count ? kerf_mesh_side_count(model->mesh) : 0;
  for (kerf_index side = 0; side < total; side++)
    if (maxwell_port_at(model, side) >= 0)
      model->ports[maxwell_port_at(model, side)].count++;
  for (maxwell_port *port = model->ports; port < model->ports + model->spec->port_count; port++) {
    KERF_TAKE(&model->pool, port->sides, port->count, error);
    port->count = 0;
  }
  for (kerf_index side = 0; side < total; side++)
    if (maxwell_port_at(model, side) >= 0) {
      maxwell_port *port = &model->ports[maxwell_port_at(model, side)];
      port->sides[port->count++] = side;
    }
  return KERF_OK;
}

static kerf_status claim_sides(maxwell_model *model, maxwell_port *port, kerf_error *error) {
  kerf_mesh *mesh = model->mesh;
  for (kerf_index i = 0; i < port->count; i++) {
    const kerf_index side = port->sides[i];
    KERF_TRY(check_side(model, port->spec, side, error));
    port->interior |= model->sheets[side];
    if (!model->sheets[side]) { /* it may have faced a solid conductor on another rank */
      mesh->side_across[side] = KERF_NO_SIDE;
      mesh->side_twists[side] = 0;
    }
  }
  port->interior = kerf_comm_max(port->interior) > 0;
  if (kerf_comm_max(port->count) == 0)
    return CASE_REFUSE(port->spec->entry, "on", error,
                       "has no face outside solid conductors; name a group that has");
  return KERF_OK;
}

/* A frequency of 0 stands for none, and then one with poles has no permittivity: NAN. */
static double permittivity_of(const maxwell_material *material, double frequency) {
  if (material->pole_count == 0)
    return material->eps_r;
  return frequency > 0 ? creal(maxwell_permittivity(material, frequency)) : NAN;
}

static kerf_status refuse_medium(const maxwell_port *port, const maxwell_material *first,
                                 const maxwell_material *other, kerf_error *error) {
  const maxwell_port_spec *spec = port->spec;
  const char *key = spec->type == MAXWELL_LUMPED ? "shift" : "on";
  const char *remedy = spec->type == MAXWELL_LUMPED
                           ? "remove the shift"
                           : "feed a coplanar or microstrip line by a \"lumped\" port on a "
                             "rectangle between its conductors";
  if (other != first)
    return CASE_REFUSE(spec->entry, key, error,
                       "the port touches both %s and %s, and kerf knows only the modes of a "
                       "rectangular, circular or coaxial guide in one medium; %s",
                       case_place(first->entry).text, case_place(other->entry).text, remedy);
  return CASE_REFUSE(spec->entry, key, error,
                     "the port lies in %s, which %s, so its mode is not known; end the line in a "
                     "plain dielectric, or use a \"lumped\" port with no shift",
                     case_place(first->entry).text,
                     first->anisotropic ? "is anisotropic"
                                        : "has no positive permittivity at the case's frequencies");
}

static kerf_status find_medium(const maxwell_model *model, maxwell_port *port, kerf_error *error) {
  const maxwell_case *spec = model->spec;
  double band[2], least = spec->material_count, other = -1;
  const double middle = maxwell_case_band(spec, band) ? sqrt(band[0] * band[1]) : 0;
  for (kerf_index i = 0; i < port->count; i++)
    least = fmin(least, model->materials[kerf_mesh_side_cell(model->mesh, port->sides[i])]);
  const maxwell_material *first = &spec->materials[(int)-kerf_comm_max(-least)];
  const double eps = permittivity_of(first, middle);
  for (kerf_index i = 0; i < port->count; i++) {
    const int index = model->materials[kerf_mesh_side_cell(model->mesh, port->sides[i])];
    const maxwell_material *own = &spec->materials[index];
    if (own != first && (own->anisotropic || permittivity_of(own, middle) != eps ||
                         own->mu_r != first->mu_r || own->conductivity != first->conductivity))
      other = fmax(other, index);
  }
  other = kerf_comm_max(other);
  if (other >= 0 || first->anisotropic || !(eps > 0))
    return port->spec->type == MAXWELL_LUMPED && port->spec->shift == 0
               ? KERF_OK
               : refuse_medium(port, first, other < 0 ? first : &spec->materials[(int)other],
                               error);
  port->medium = first;
  port->speed = MAXWELL_LIGHT_SPEED / sqrt(eps * first->mu_r);
  port->impedance = MAXWELL_IMPEDANCE * sqrt(first->mu_r / eps);
  return KERF_OK;
}

static kerf_status check_mode(const maxwell_port *port, kerf_error *error) {
  const int m = port->spec->indices[0], n = port->spec->indices[1];
  if (port->outline == MAXWELL_DISC && n == 0)
    return CASE_REFUSE(port->spec->entry, "mode", error,
                       "is no mode of this circular guide, whose second index starts at 1; the "
                       "lowest are \"TE11\" and \"TM01\"");
  if (port->outline == MAXWELL_RECTANGLE && !port->flat && (port->spec->tm ? m * n : m + n) == 0)
    return CASE_REFUSE(port->spec->entry, "mode", error,
                       "is no mode of this rectangular guide, where TE needs an index above 0 and "
                       "TM needs two; the lowest are \"TE10\" and \"TM11\"");
  return KERF_OK;
}

static kerf_status refuse_cutoff(const maxwell_case *spec, const maxwell_port *port,
                                 kerf_error *error) {
  kerf_text mode = {0};
  maxwell_port_describe(port, &mode);
  case_blame(port->spec->entry, "mode", error,
             "is %s, and the sweep starts below cut-off, at %s, where it carries no power; raise "
             "`frequencies`, or check the mode and mesh.unit",
             kerf_text_string(&mode), kerf_quantity_format(spec->sweep[0], 5, "Hz").text);
  kerf_text_release(&mode);
  return KERF_BAD_INPUT;
}

/* What the medium's loss and dispersion make a guide's impedance differ by, as a reflection. */
static double mismatch_of_medium(const maxwell_port *port, double frequency) {
  const double complex beta = maxwell_port_gamma(port, frequency) / I;
  const double k = 2 * M_PI * frequency / MAXWELL_LIGHT_SPEED;
  const double complex own = port->spec->tm
                                 ? beta / (k * maxwell_permittivity(port->medium, frequency))
                                 : k * port->medium->mu_r / beta;
  const double reference = maxwell_port_impedance(port, frequency) / MAXWELL_IMPEDANCE;
  return cabs((own - reference) / (own + reference));
}

static kerf_status match_guide(maxwell_model *model, maxwell_port *port, kerf_error *error) {
  const double *sweep = model->spec->sweep;
  KERF_TRY(check_mode(port, error));
  port->wavenumber = maxwell_port_wavenumber(port);
  const double cutoff = maxwell_port_cutoff(port);
  if (sweep[0] <= cutoff * (1 + 1e-9))
    return refuse_cutoff(model->spec, port, error);
  KERF_TRY(maxwell_match_fit(sweep[0] / cutoff, sweep[1] / cutoff, &port->match, error));
  kerf_comm_share(&port->match, sizeof port->match);
  if (port->match.reflection > REFLECTION_WARNING)
    case_warn(port->spec->entry, "mode", &model->warnings,
              "is matched only to %.0f dB, as the sweep starts %.2g%% above its cut-off of %s; "
              "start higher",
              20 * log10(port->match.reflection), 100 * (sweep[0] / cutoff - 1),
              kerf_quantity_format(cutoff, 5, "Hz").text);
  const double mismatch =
      fmax(mismatch_of_medium(port, sweep[0]), mismatch_of_medium(port, sweep[1]));
  if (mismatch > REFLECTION_WARNING)
    case_warn(port->spec->entry, "on", &model->warnings,
              "reflects up to %.0f dB, as its impedance leaves out the loss and dispersion of %s; "
              "end the guide in a lossless medium",
              20 * log10(mismatch), case_place(port->medium->entry).text);
  return KERF_OK;
}

static kerf_status place(maxwell_model *model, maxwell_port *port, kerf_error *error) {
  const maxwell_port_spec *spec = port->spec;
  double value = 0;
  if (port->flat)
    KERF_TRY(check_plane_keys(model->spec, spec, error));
  if (spec->wave.waveform)
    KERF_TRY(maxwell_source_waveform(model->spec, &spec->wave, 0, &value, error));
  KERF_TRY(claim_sides(model, port, error));
  if (port->interior && spec->shift != 0)
    return CASE_REFUSE(spec->entry, "shift", error,
                       "is %g, but the port has cells on both sides, so no way leads inward; "
                       "remove it",
                       spec->shift);
  KERF_TRY(find_medium(model, port, error));
  KERF_TRY(maxwell_port_measure(model, port, error));
  if (port->outline != MAXWELL_STRIP)
    KERF_TRY(maxwell_port_check_rim(model, port, error));
  port->squares = port->outline == MAXWELL_STRIP ? port->sizes[0] / port->sizes[1]
                  : spec->radial                 ? 2 * M_PI / log(port->sizes[1] / port->sizes[0])
                                                 : 1;
  port->surface = spec->resistance > 0 ? spec->resistance * port->squares : port->impedance;
  return spec->type == MAXWELL_WAVEGUIDE ? match_guide(model, port, error) : KERF_OK;
}

kerf_status maxwell_ports_place(maxwell_model *model, kerf_error *error) {
  KERF_TAKE(&model->pool, model->ports, model->spec->port_count, error);
  for (int i = 0; i < model->spec->port_count; i++)
    model->ports[i] = (maxwell_port){.spec = &model->spec->ports[i],
                                     .flat = kerf_mesh_dimension(model->mesh) == 2,
                                     .unit = model->mesh->unit};
  KERF_TRY(gather_sides(model, error));
  for (int i = 0; i < model->spec->port_count; i++)
    KERF_TRY(place(model, &model->ports[i], error));
  return KERF_OK;
}

kerf_status maxwell_ports_check_wave(const maxwell_model *model, kerf_error *error) {
  const maxwell_incidence *wave = &model->incidence;
  for (int p = 0; wave->source >= 0 && p < model->spec->port_count; p++)
    for (kerf_index i = 0; i < model->ports[p].count; i++) {
      const kerf_index side = model->ports[p].sides[i];
      if (!wave->total[kerf_mesh_side_cell(model->mesh, side)])
        return CASE_REFUSE(model->spec->ports[p].entry, "on", error,
                           "the face at %s touches the scattered field of %s, so the wave does not "
                           "reach it; move that surface so that the total field covers the port",
                           maxwell_face_place(model->mesh, side).text,
                           case_place(model->spec->sources[wave->source].entry).text);
    }
  return KERF_OK;
}
