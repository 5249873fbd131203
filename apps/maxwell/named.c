/* docs/materials.md lists these with their sources. */
#include "apps/maxwell/named.h"

#include "apps/case/keys.h"
#include "apps/maxwell/poles.h"

enum { TERM_LIMIT = 6, SAMPLES = 64 };

/* What simplifying may change: of the permittivity's magnitude, and of its imaginary part. */
static const double magnitude_tolerance = 2e-4, loss_tolerance = 1e-3;

/* eps = 1 + the terms. With a plasma energy a term is f plasma^2 / (E0^2 - E^2 + j E Gamma), given
 * as { f, E0, Gamma } in eV. Without, it is Sellmeier's B L^2 / (L^2 - L0^2), as { B, L0 } in um.
 */
typedef struct {
  const char *name;
  double shortest, longest; /* the wavelengths between which it holds, in um */
  double plasma;
  double terms[TERM_LIMIT][3]; /* by rising resonance, so that the fastest is simplified first */
} named_fit;

static const char models[] = "pec gold_rakic silver_rakic silicon_salzberg silica_malitson";

/* In the order of those words. */
static const named_fit fits[] = {
    /* The Lorentz-Drude fits of Rakic, Djurisic, Elazar and Majewski, Appl. Opt. 37, 5271 (1998).
     */
    {"gold_rakic",
     0.24797,
     6.1992,
     9.03,
     {{0.760, 0, 0.053},
      {0.024, 0.415, 0.241},
      {0.010, 0.830, 0.345},
      {0.071, 2.969, 0.870},
      {0.601, 4.304, 2.494},
      {4.384, 13.32, 2.214}}},
    {"silver_rakic",
     0.24797,
     12.398,
     9.01,
     {{0.845, 0, 0.048},
      {0.065, 0.816, 3.886},
      {0.124, 4.481, 0.452},
      {0.011, 8.185, 0.065},
      {0.840, 9.083, 0.916},
      {5.646, 20.29, 2.419}}},
    /* Tatian's fit, Appl. Opt. 23, 4477 (1984), to Salzberg and Villa, JOSA 47, 244 (1957). */
    {"silicon_salzberg",
     1.357,
     11.04,
     0,
     {{1.54133408, 1104}, {0.0030434748, 1.13475115}, {10.6684293, 0.301516485}}},
    /* Malitson, JOSA 55, 1205 (1965); beyond 3.71 um, Tan, J. Non-Cryst. Solids 223, 158 (1998). */
    {"silica_malitson",
     0.21,
     6.7,
     0,
     {{0.8974794, 9.896161}, {0.4079426, 0.1162414}, {0.6961663, 0.0684043}}}};

static double frequency_of(double micrometres) {
  return MAXWELL_LIGHT_SPEED / (1e-6 * micrometres);
}

static maxwell_pole pole_of(const named_fit *fit, const double term[3]) {
  if (fit->plasma > 0)
    return (maxwell_pole){.strength = term[0] * pow(fit->plasma * MAXWELL_ELECTRON_VOLT, 2),
                          .resonance = term[1] * MAXWELL_ELECTRON_VOLT,
                          .damping = term[2] * MAXWELL_ELECTRON_VOLT};
  const double resonance = 2 * M_PI * frequency_of(term[1]);
  return (maxwell_pole){.strength = term[0] * resonance * resonance, .resonance = resonance};
}

kerf_status maxwell_named_read(case_value *entry, maxwell_material *material, kerf_error *error) {
  int index = 0;
  KERF_TRY(case_choice(entry, "model", models, "", NULL, &index, error));
  material->pec = index == 0;
  if (material->pec)
    return KERF_OK;
  const named_fit *fit = &fits[index - 1];
  material->name = fit->name;
  material->valid[0] = frequency_of(fit->longest);
  material->valid[1] = frequency_of(fit->shortest);
  for (int i = 0; i < TERM_LIMIT && fit->terms[i][0] > 0; i++)
    material->poles[material->pole_count++] = pole_of(fit, fit->terms[i]);
  return KERF_OK;
}

static bool agree(const maxwell_material *whole, const maxwell_material *simple,
                  const double band[2]) {
  for (int i = 0; i <= SAMPLES; i++) {
    const double frequency = band[0] * pow(band[1] / band[0], (double)i / SAMPLES);
    const double complex eps = maxwell_permittivity(whole, frequency),
                         change = maxwell_permittivity(simple, frequency) - eps;
    if (!(cabs(change) <= magnitude_tolerance * cabs(eps) &&
          fabs(cimag(change)) <= loss_tolerance * fabs(cimag(eps))))
      return false;
  }
  return true;
}

/* The material with one pole replaced by the mean of its values at the band's edges. */
static maxwell_material without(maxwell_material material, int pole, const double band[2]) {
  const maxwell_material alone = {.pole_count = 1, .poles = {material.poles[pole]}};
  material.eps_r +=
      creal(maxwell_permittivity(&alone, band[0]) + maxwell_permittivity(&alone, band[1])) / 2;
  material.pole_count--;
  for (int i = pole; i < material.pole_count; i++)
    material.poles[i] = material.poles[i + 1];
  return material;
}

void maxwell_named_simplify(maxwell_material *material, const double band[2]) {
  const maxwell_material whole = *material;
  for (int pole = whole.pole_count - 1; pole >= 0; pole--) {
    const double resonance = whole.poles[pole].resonance / (2 * M_PI);
    const maxwell_material simple = without(*material, pole, band);
    const bool outside = resonance < band[0] || resonance > band[1];
    /* A pole below the band lowers eps_r, and much of that would shorten the step. */
    if (outside && simple.eps_r > 0.9 && agree(&whole, &simple, band))
      *material = simple;
  }
}
