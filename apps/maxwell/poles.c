#include "apps/maxwell/poles.h"

#include "apps/case/keys.h"

#include <stdio.h>

/* Far beyond any material, and it keeps the square of a rate finite. In rad/s. */
static const double rate_limit = 1e30;

static kerf_status read_passive(case_value *pole, const char *key, double fallback, double *value,
                                kerf_error *error) {
  KERF_TRY(case_number(pole, key, CASE_ANY, fallback, value, error));
  if (*value < 0)
    return CASE_REFUSE(pole, key, error,
                       "is %g, which makes an active medium, whose field grows without bound; "
                       "kerf solves passive media, so make it 0 or more",
                       *value);
  return KERF_OK;
}

static case_phrase key_of(const char *stem, const char *unit) {
  case_phrase key;
  snprintf(key.text, sizeof key.text, "%s_%s", stem, unit);
  return key;
}

/* STEM_ev or else STEM_hz, or NULL. */
static const case_value *find_rate(const case_value *pole, const char *stem) {
  const case_value *in_ev = case_find(pole, key_of(stem, "ev").text);
  return in_ev ? in_ev : case_find(pole, key_of(stem, "hz").text);
}

/* Reads STEM_ev or STEM_hz into rad/s. With CASE_NOT_NEGATIVE, a negative one would be gain. */
static kerf_status read_rate(case_value *pole, const char *stem, case_range range, double *rate,
                             kerf_error *error) {
  const case_phrase ev = key_of(stem, "ev"), hz = key_of(stem, "hz");
  bool in_ev = false;
  double value = 0;
  KERF_TRY(case_either(pole, ev.text, hz.text, &in_ev, error));
  const char *key = in_ev ? ev.text : hz.text;
  KERF_TRY(range == CASE_POSITIVE ? case_number(pole, key, range, CASE_REQUIRED, &value, error)
                                  : read_passive(pole, key, CASE_REQUIRED, &value, error));
  *rate = value * (in_ev ? MAXWELL_ELECTRON_VOLT : 2 * M_PI);
  if (*rate > rate_limit)
    return CASE_REFUSE(pole, key, error, "is %g, which is beyond any material; check the unit",
                       value);
  return KERF_OK;
}

static kerf_status read_damping(case_value *entry, maxwell_pole *pole, kerf_error *error) {
  return find_rate(entry, "damping")
             ? read_rate(entry, "damping", CASE_NOT_NEGATIVE, &pole->damping, error)
             : read_passive(entry, "damping_hz", 0, &pole->damping, error);
}

static kerf_status read_drude(case_value *entry, maxwell_pole *pole, kerf_error *error) {
  double plasma = 0;
  KERF_TRY(read_rate(entry, "plasma", CASE_NOT_NEGATIVE, &plasma, error));
  pole->strength = plasma * plasma;
  return read_damping(entry, pole, error);
}

/* Whether the case gives `plain`, or else the rate of this stem. */
static kerf_status choose(case_value *entry, const char *plain, const char *stem, bool *is_plain,
                          kerf_error *error) {
  const case_value *rate = find_rate(entry, stem);
  if (!rate && !case_find(entry, plain))
    return CASE_REFUSE(entry, NULL, error, "needs %s, %s_ev or %s_hz", plain, stem, stem);
  return case_either(entry, plain, rate ? rate->key : stem, is_plain, error);
}

static kerf_status read_lorentz(case_value *entry, maxwell_pole *pole, kerf_error *error) {
  bool by_step = false;
  double step = 0;
  KERF_TRY(read_rate(entry, "resonance", CASE_POSITIVE, &pole->resonance, error));
  KERF_TRY(choose(entry, "delta_eps", "plasma", &by_step, error));
  if (!by_step)
    return read_drude(entry, pole, error);
  KERF_TRY(read_passive(entry, "delta_eps", CASE_REQUIRED, &step, error));
  pole->strength = step * pole->resonance * pole->resonance;
  return read_damping(entry, pole, error);
}

static kerf_status read_debye(case_value *entry, maxwell_pole *pole, kerf_error *error) {
  bool by_time = false;
  double step = 0, time = 0;
  KERF_TRY(read_passive(entry, "delta_eps", CASE_REQUIRED, &step, error));
  KERF_TRY(choose(entry, "relaxation_time", "relaxation", &by_time, error));
  KERF_TRY(by_time
               ? case_number(entry, "relaxation_time", CASE_POSITIVE, CASE_REQUIRED, &time, error)
               : read_rate(entry, "relaxation", CASE_POSITIVE, &pole->damping, error));
  if (by_time)
    pole->damping = 1 / time;
  pole->first_order = true;
  pole->strength = step * pole->damping;
  return KERF_OK;
}

static kerf_status read_pole(case_value *entry, maxwell_pole *pole, kerf_error *error) {
  static const case_kind kinds[] = {
      {"drude", "type plasma_ev plasma_hz damping_ev damping_hz", ""},
      {"lorentz",
       "type delta_eps plasma_ev plasma_hz resonance_ev resonance_hz damping_ev damping_hz", ""},
      {"debye", "type delta_eps relaxation_time relaxation_ev relaxation_hz", ""}};
  static kerf_status (*const readers[])(case_value *, maxwell_pole *,
                                        kerf_error *) = {read_drude, read_lorentz, read_debye};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  KERF_TRY(readers[kind](entry, pole, error));
  if (pole->damping > rate_limit || pole->strength > rate_limit * rate_limit)
    return CASE_REFUSE(entry, NULL, error,
                       "is stronger or faster than any material; check the units");
  return KERF_OK;
}

kerf_status maxwell_poles_add(const case_value *entry, const char *key, maxwell_pole pole,
                              maxwell_material *material, kerf_error *error) {
  if (pole.strength == 0)
    return KERF_OK;
  if (material->pole_count == MAXWELL_POLE_LIMIT)
    return CASE_REFUSE(entry, key, error,
                       "gives the material more than %d poles; use fewer, by fitting only the band "
                       "that matters",
                       MAXWELL_POLE_LIMIT);
  material->poles[material->pole_count++] = pole;
  return KERF_OK;
}

kerf_status maxwell_poles_read(case_value *entry, maxwell_material *material, kerf_error *error) {
  case_value *list = NULL;
  if (!case_find(entry, "poles"))
    return KERF_OK;
  KERF_TRY(case_list(entry, "poles", &list, error));
  for (case_value *item = list->first; item; item = item->next) {
    maxwell_pole pole = {0};
    KERF_TRY(read_pole(item, &pole, error));
    KERF_TRY(maxwell_poles_add(entry, "poles", pole, material, error));
  }
  return KERF_OK;
}

double complex maxwell_permittivity(const maxwell_material *material, double frequency) {
  const double w = 2 * M_PI * frequency;
  double complex eps = material->eps_r - I * material->conductivity / (w * MAXWELL_PERMITTIVITY);
  for (int i = 0; i < material->pole_count; i++) {
    const maxwell_pole *pole = &material->poles[i];
    eps += pole->strength /
           (pole->first_order ? pole->damping + I * w
                              : pole->resonance * pole->resonance - w * w + I * w * pole->damping);
  }
  return eps;
}
