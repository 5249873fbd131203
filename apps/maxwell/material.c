/* The keys of one material. */
#include "apps/case/groups.h"
#include "apps/case/layer.h"
#include "apps/maxwell/loss.h"
#include "apps/maxwell/named.h"
#include "apps/maxwell/poles.h"
#include "apps/maxwell/tensor.h"

/* What a tensor that was computed, say by rotating another, may be off by, relative to its size. */
static const double rounding = 1e-12;

/* The greatest ratio of the edges of a band that a material is fitted to. */
static const double widest_band = 1e12;

static double largest_entry(const double tensor[3][3]) {
  double largest = 0;
  for (int k = 0; k < 9; k++)
    largest = fmax(largest, fabs(tensor[k / 3][k % 3]));
  return largest;
}

static kerf_status check_triple(const case_value *list, const char *wanted, kerf_error *error) {
  if (list->type != CASE_TABLE || list->item_count != 3)
    return CASE_REFUSE(list, NULL, error, "is %s, but must be %s", case_describe(list).text,
                       wanted);
  for (const case_value *item = list->first; item; item = item->next)
    if (item->key)
      return CASE_REFUSE(item, NULL, error, "unknown key in %s", wanted);
  return KERF_OK;
}

static kerf_status read_rows(const case_value *table, double tensor[3][3], kerf_error *error) {
  const case_value *row = table->first;
  for (int i = 0; i < 3; i++, row = row->next) {
    KERF_TRY(check_triple(row, "a row of 3 numbers", error));
    const case_value *item = row->first;
    for (int j = 0; j < 3; j++, item = item->next) {
      KERF_TRY(case_check_number(item, CASE_ANY, error));
      tensor[i][j] = item->number;
    }
  }
  const double noise = rounding * largest_entry(tensor);
  for (int i = 0; i < 3; i++)
    for (int j = i + 1; j < 3; j++) {
      if (fabs(tensor[i][j] - tensor[j][i]) > noise)
        return CASE_REFUSE(table, NULL, error,
                           "has %.12g at [%d][%d] and %.12g at [%d][%d], but must be symmetric; "
                           "make them equal",
                           tensor[i][j], i + 1, j + 1, tensor[j][i], j + 1, i + 1);
      const double mean = (tensor[i][j] + tensor[j][i]) / 2;
      tensor[i][j] = tensor[j][i] = fabs(mean) > noise ? mean : 0;
    }
  return KERF_OK;
}

static kerf_status check_definite(const case_value *table, case_range range,
                                  const double tensor[3][3], kerf_error *error) {
  double values[3];
  maxwell_tensor_eigenvalues(tensor, values);
  const double noise = rounding * largest_entry(tensor);
  if (range == CASE_POSITIVE ? values[0] > noise : values[0] >= -noise)
    return KERF_OK;
  return CASE_REFUSE(table, NULL, error,
                     "has the eigenvalues %g, %g and %g, but all must be %s; raise its diagonal, "
                     "or lower the other entries",
                     values[0], values[1], values[2],
                     range == CASE_POSITIVE ? "positive" : "0 or more");
}

/* A number, a diagonal or three rows. `range` is that of its eigenvalues. */
static kerf_status read_tensor(case_value *entry, const char *key, case_range range,
                               double fallback, double tensor[3][3], kerf_error *error) {
  const case_value *value = case_find(entry, key);
  double diagonal[3];
  if (!value || value->type != CASE_TABLE) {
    KERF_TRY(case_number(entry, key, range, fallback, diagonal, error));
    diagonal[1] = diagonal[2] = diagonal[0];
  } else {
    KERF_TRY(check_triple(value, "a number, 3 numbers for a diagonal, or 3 rows of 3", error));
    if (value->first->type == CASE_TABLE) {
      KERF_TRY(read_rows(value, tensor, error));
      return check_definite(value, range, tensor, error);
    }
    KERF_TRY(case_numbers(entry, key, 3, range, NULL, diagonal, error));
  }
  for (int k = 0; k < 9; k++)
    tensor[k / 3][k % 3] = k / 3 == k % 3 ? diagonal[k / 3] : 0;
  return KERF_OK;
}

static const char drude_example[] =
    "poles = { { type = \"drude\", plasma_ev = 9, damping_ev = 0.07 } }";

/* The number at this key, or 0. */
static double number_at(const case_value *table, const char *key) {
  const case_value *value = case_find(table, key);
  return value && value->type == CASE_NUMBER ? value->number : 0;
}

static kerf_status refuse_complex(const case_value *value, kerf_error *error) {
  const double re = number_at(value, "re"), im = number_at(value, "im");
  if (im > 0)
    return CASE_REFUSE(value, NULL, error,
                       "has im = %g, which with exp(+jwt) is an active medium, and must be real in "
                       "the time domain; for loss give loss_tangent, conductivity or poles",
                       im);
  if (re <= 0)
    return CASE_REFUSE(value, NULL, error,
                       "is complex with re = %g, but must be real and positive in the time domain; "
                       "for a metal use Drude's model, such as %s",
                       re, drude_example);
  return CASE_REFUSE(value, NULL, error,
                     "is complex, but must be real in the time domain; give eps_r = %g and "
                     "loss_tangent = %g, or a conductivity in S/m",
                     re, fabs(im) / re);
}

static kerf_status read_permittivity(case_value *entry, double eps[3][3], kerf_error *error) {
  const case_value *value = case_find(entry, "eps_r");
  if (number_at(entry, "eps_r") < 0)
    return CASE_REFUSE(value, NULL, error,
                       "is %g, but must be positive; a negative permittivity cannot be constant, "
                       "so use Drude's model, such as %s, or for a good conductor model = \"pec\"",
                       value->number, drude_example);
  if (value && (case_find(value, "re") || case_find(value, "im")))
    return refuse_complex(value, error);
  return read_tensor(entry, "eps_r", CASE_POSITIVE, 1, eps, error);
}

static kerf_status read_loss(case_value *entry, const char *key, double fallback,
                             double tensor[3][3], kerf_error *error) {
  if (number_at(entry, key) < 0)
    return CASE_REFUSE(entry, key, error,
                       "is %g, but must be a finite number, 0 or more; loss is positive, and a "
                       "negative value makes an active medium, whose field grows without bound",
                       number_at(entry, key));
  return read_tensor(entry, key, CASE_NOT_NEGATIVE, fallback, tensor, error);
}

/* With at_frequency, adds the conductivity that has this loss tangent there. */
static kerf_status read_loss_tangent(case_value *entry, maxwell_material *material,
                                     kerf_error *error) {
  const bool lossy = case_find(entry, "loss_tangent"), tuned = case_find(entry, "at_frequency");
  if (!lossy)
    return tuned ? CASE_REFUSE(entry, "at_frequency", error,
                               "has no meaning without loss_tangent; add that, or remove it")
                 : KERF_OK;
  double tangent[3][3], frequency = 0;
  KERF_TRY(read_loss(entry, "loss_tangent", CASE_REQUIRED, tangent, error));
  if (!tuned && !maxwell_tensor_is_scalar(tangent))
    return CASE_REFUSE(
        entry, "loss_tangent", error,
        "is a tensor, and only a number can hold over a whole band; add at_frequency, "
        "in Hz, for the conductivity that has this loss tangent there");
  if (!tuned) {
    material->loss_tangent = tangent[0][0];
    return KERF_OK;
  }
  KERF_TRY(case_number(entry, "at_frequency", CASE_POSITIVE, CASE_REQUIRED, &frequency, error));
  const double factor = 2 * M_PI * frequency * MAXWELL_PERMITTIVITY;
  if (maxwell_tensor_is_scalar(tangent))
    for (int k = 0; k < 9; k++)
      material->sigma[k / 3][k % 3] += factor * tangent[0][0] * material->eps[k / 3][k % 3];
  else
    maxwell_tensor_add_between(material->eps, tangent, factor, material->sigma);
  return KERF_OK;
}

static double trace(const double tensor[3][3]) {
  return tensor[0][0] + tensor[1][1] + tensor[2][2];
}

static double geometric_mean(const double tensor[3][3]) {
  if (maxwell_tensor_is_scalar(tensor))
    return tensor[0][0];
  double values[3];
  maxwell_tensor_eigenvalues(tensor, values);
  return cbrt(values[0]) * cbrt(values[1]) * cbrt(values[2]);
}

static void summarise(maxwell_material *material) {
  const double multiple = trace(material->sigma) / trace(material->eps);
  const double noise = rounding * largest_entry(material->sigma);
  const bool scalar_eps = maxwell_tensor_is_scalar(material->eps);
  const bool scalar_sigma = maxwell_tensor_is_scalar(material->sigma);
  material->eps_r = geometric_mean(material->eps);
  material->mu_r = geometric_mean(material->mu);
  material->anisotropic = !scalar_eps || !scalar_sigma || !maxwell_tensor_is_scalar(material->mu);
  material->decays_evenly = true;
  for (int k = 0; k < 9; k++)
    if (fabs(material->sigma[k / 3][k % 3] - multiple * material->eps[k / 3][k % 3]) > noise)
      material->decays_evenly = false;
  material->conductivity = scalar_sigma              ? material->sigma[0][0]
                           : material->decays_evenly ? multiple * material->eps_r
                                                     : trace(material->sigma) / 3;
}

static kerf_status read_model(case_value *entry, maxwell_material *material, kerf_error *error) {
  KERF_TRY(maxwell_named_read(entry, material, error));
  return material->pec ? case_allow_only(entry, "on pml model", "model = \"pec\"", error)
                       : case_allow_only(entry, "on pml model band",
                                         "a named model, which is the whole material", error);
}

static bool has_broad_loss(const case_value *entry) {
  return case_find(entry, "loss_tangent") && !case_find(entry, "at_frequency");
}

static kerf_status read_medium(case_value *entry, maxwell_material *material, kerf_error *error) {
  KERF_TRY(read_permittivity(entry, material->eps, error));
  KERF_TRY(read_tensor(entry, "mu_r", CASE_POSITIVE, 1, material->mu, error));
  KERF_TRY(read_loss(entry, "conductivity", 0, material->sigma, error));
  KERF_TRY(maxwell_poles_read(entry, material, error));
  if (case_find(entry, "band") && !has_broad_loss(entry))
    return CASE_REFUSE(
        entry, "band", error,
        "serves only a named model, or a loss_tangent without at_frequency; remove it");
  return read_loss_tangent(entry, material, error);
}

kerf_status maxwell_material_read(case_value *entry, maxwell_material *material,
                                  kerf_error *error) {
  KERF_TRY(case_keys(
      entry, "on eps_r mu_r conductivity loss_tangent at_frequency band model poles pml reflection",
      "", error));
  *material = (maxwell_material){.entry = entry};
  for (int i = 0; i < 3; i++)
    material->eps[i][i] = material->mu[i][i] = 1;
  KERF_TRY(case_groups_read(entry, "on", &material->on, error));
  KERF_TRY(case_layer_read(entry, &material->pml, &material->reflection, error));
  if (!material->pml)
    KERF_TRY(case_find(entry, "model") ? read_model(entry, material, error)
                                       : read_medium(entry, material, error));
  summarise(material);
  return KERF_OK;
}

/* The material's own, or else the case's, which is then written back. */
static kerf_status read_band(const maxwell_case *spec, case_value *entry, double band[2],
                             kerf_error *error) {
  double span[2];
  if (!maxwell_case_band(spec, span) && !case_find(entry, "band"))
    return CASE_REFUSE(entry, "loss_tangent", error,
                       "holds over a band, and no source has one; add band = { lowest, highest } "
                       "to the material, or at_frequency for a plain conductivity, in Hz");
  KERF_TRY(case_numbers(entry, "band", 2, CASE_POSITIVE, span, band, error));
  KERF_TRY(maxwell_read_band(entry, band, error));
  if (band[1] > widest_band * band[0])
    return CASE_REFUSE(entry, "band", error,
                       "is { %g, %g }, which no fit can span; raise the lower edge to %g or more",
                       band[0], band[1], band[1] / widest_band);
  return KERF_OK;
}

static kerf_status fit_loss(const maxwell_case *spec, maxwell_material *material,
                            kerf_error *error) {
  double band[2];
  KERF_TRY(read_band(spec, material->entry, band, error));
  const maxwell_loss fit =
      maxwell_loss_fit(material->loss_tangent, band, MAXWELL_POLE_LIMIT - material->pole_count);
  material->misfit = fit.misfit;
  for (int i = 0; i < fit.pole_count; i++) {
    maxwell_pole pole = fit.poles[i];
    pole.strength *= material->eps_r;
    KERF_TRY(maxwell_poles_add(material->entry, "loss_tangent", pole, material, error));
  }
  for (int k = 0; k < 9; k++) {
    double *eps = &material->eps[k / 3][k % 3];
    material->sigma[k / 3][k % 3] += fit.conduction * MAXWELL_PERMITTIVITY * *eps;
    *eps *= fit.instant;
  }
  summarise(material);
  return KERF_OK;
}

/* Whether the built-in pulses are all that excites the field. */
static bool is_band_limited(const maxwell_case *spec) {
  bool limited = spec->source_count > 0 && !case_find(case_root(spec->file), "initial");
  for (int i = 0; i < spec->source_count; i++)
    limited = limited && !spec->sources[i].waveform;
  return limited;
}

static kerf_status fit_model(const maxwell_case *spec, maxwell_material *material,
                             kerf_error *error) {
  double band[2];
  if (!case_find(material->entry, "band") && !is_band_limited(spec))
    return KERF_OK;
  KERF_TRY(read_band(spec, material->entry, band, error));
  maxwell_named_simplify(material, band);
  for (int i = 0; i < 3; i++)
    material->eps[i][i] = material->eps_r;
  return KERF_OK;
}

static kerf_status check_method(const maxwell_case *spec, const maxwell_material *material,
                                kerf_error *error) {
  const case_value *root = case_root(spec->file);
  if (spec->leapfrog && (material->pml || material->pole_count > 0))
    return CASE_REFUSE(case_find(root, "time"), "scheme", error,
                       "is \"leapfrog\", which cannot step the %s of %s; use \"rk4\"%s",
                       material->pml ? "matched layer" : "poles", case_place(material->entry).text,
                       material->loss_tangent > 0 ? ", or give its loss_tangent an at_frequency"
                                                  : "");
  if (spec->centered && material->pml)
    return CASE_REFUSE(root, "flux", error,
                       "is \"centered\", which cannot be used with the matched layer of %s; use "
                       "\"upwind\"",
                       case_place(material->entry).text);
  return KERF_OK;
}

kerf_status maxwell_materials_finish(maxwell_case *spec, kerf_error *error) {
  for (maxwell_material *m = spec->materials; m < spec->materials + spec->material_count; m++) {
    if (m->loss_tangent > 0)
      KERF_TRY(fit_loss(spec, m, error));
    if (m->name)
      KERF_TRY(fit_model(spec, m, error));
    KERF_TRY(check_method(spec, m, error));
  }
  return KERF_OK;
}
