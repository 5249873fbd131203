#include "runtime/solve/poles.h"

#include <math.h>

/* The error that rounding and the filter leave in a series whose signal peaks at 1. */
static const double series_noise = 1e-14;

/* Poles this close are one mode, however well they are known: a mesh splits a multiple mode. */
static const double same_distance = 0.005 * 2 * M_PI;

/* Up to this distance, a pole that moves too much to be told from a stronger one joins it. */
static const double near_distance = 0.25 * 2 * M_PI;

/* Margins on how far a pole moves between fits: for telling it from another, and for its error. */
static const double distinct_margin = 8, error_margin = 4;

enum { FIT_COUNT = 3, NO_GROUP = -1 };

typedef struct {
  double complex place;
  double complex *weights; /* [channel], in the middle of the record */
  double size;             /* their 2-norm */
  int group;               /* the whole fit's strongest term in the same mode */
} term;

typedef struct {
  int count, channels;
  term *terms;
} fit;

static double norm(const double complex *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += creal(values[i] * conj(values[i]));
  return sqrt(sum);
}

/* Fits samples first to first + count - 1, and undoes the filter for the terms within reach. */
static kerf_status fit_part(kerf_pool *pool, const kerf_subbands *bands,
                            const double complex *samples, int first, int count, double reach,
                            fit *result, kerf_error *error) {
  const int channels = bands->channels;
  const kerf_series series = {&samples[first * channels], count, channels};
  kerf_pencil pencil;
  KERF_TRY(kerf_pencil_fit(pool, &series, series_noise, &pencil, error));
  *result = (fit){.channels = channels};
  KERF_TAKE(pool, result->terms, pencil.count, error);
  const double to_middle = 0.5 - (bands->start + first * bands->step);
  for (int k = 0; k < pencil.count; k++) {
    const double complex place = clog(pencil.ratios[k]) / bands->step;
    if (!(fabs(creal(place)) < KERF_POLE_DECAY_LIMIT && fabs(cimag(place)) < 2 * M_PI * reach))
      continue;
    double complex *weights = &pencil.weights[k * channels];
    const double complex factor = cexp(place * to_middle) / kerf_subbands_gain(bands, place);
    for (int c = 0; c < channels; c++)
      weights[c] *= factor;
    result->terms[result->count++] = (term){place, weights, norm(weights, channels), NO_GROUP};
  }
  return KERF_OK;
}

/* The nearest term that is larger than size, or NULL. */
static const term *nearest(const fit *among, double complex place, double size, double *distance) {
  const term *best = NULL;
  *distance = INFINITY;
  for (const term *other = among->terms; other < among->terms + among->count; other++)
    if (other->size > size && cabs(other->place - place) < *distance) {
      best = other;
      *distance = cabs(other->place - place);
    }
  return best;
}

/* The stronger term of the whole fit that term k belongs with, or k. */
static int find_leader(const fit fits[FIT_COUNT], int k) {
  const term *own = &fits[0].terms[k];
  double movement = 0, distance = 0;
  for (int f = 1; f < FIT_COUNT; f++) {
    nearest(&fits[f], own->place, 0, &distance);
    movement = fmax(movement, distance);
  }
  const term *stronger = nearest(&fits[0], own->place, own->size, &distance);
  const double limit = fmax(same_distance, fmin(near_distance, distinct_margin * movement));
  return distance < limit ? (int)(stronger - fits[0].terms) : k;
}

static void form_groups(fit fits[FIT_COUNT]) {
  term *whole = fits[0].terms;
  for (int k = 0; k < fits[0].count; k++)
    whole[k].group = find_leader(fits, k);
  for (int k = 0; k < fits[0].count; k++)
    while (whole[whole[k].group].group != whole[k].group)
      whole[k].group = whole[whole[k].group].group;
  for (int f = 1; f < FIT_COUNT; f++)
    for (term *own = fits[f].terms; own < fits[f].terms + fits[f].count; own++) {
      double distance = 0;
      const term *match = nearest(&fits[0], own->place, 0, &distance);
      if (distance < near_distance + fabs(creal(own->place)) / 4)
        own->group = match->group;
    }
}

/* The one pole that best gives a group's sum and its time derivative. Those are well determined
 * even where the terms, large and cancelling, are not. Its error is the spread of the terms. */
static kerf_pole merge(const fit *from, int group) {
  const term *end = from->terms + from->count;
  double complex moment = 0;
  double power = 0, spread = 0, total = 0;
  for (int c = 0; c < from->channels; c++) {
    double complex sum = 0, derivative = 0;
    for (const term *own = from->terms; own < end; own++)
      if (own->group == group) {
        sum += own->weights[c];
        derivative += own->weights[c] * own->place;
      }
    moment += conj(sum) * derivative;
    power += creal(conj(sum) * sum);
  }
  if (!(power > 0))
    return (kerf_pole){.place = INFINITY};
  const double complex place = moment / power;
  for (const term *own = from->terms; own < end; own++)
    if (own->group == group) {
      spread += own->size * cabs(own->place - place);
      total += own->size;
    }
  return (kerf_pole){place, sqrt(power) * exp(-creal(place) / 2), spread / total};
}

static kerf_pole measure(const fit fits[FIT_COUNT], int group, double shift) {
  kerf_pole pole = merge(&fits[0], group);
  double movement = 0;
  for (int f = 1; f < FIT_COUNT; f++)
    movement = fmax(movement, cabs(merge(&fits[f], group).place - pole.place));
  /* The three fits share the filter's own error, so comparing them does not show it. */
  pole.error += error_margin * movement + 100 * series_noise / pole.amplitude;
  pole.place += 2 * M_PI * I * shift;
  return pole;
}

kerf_status kerf_poles_find(kerf_pool *pool, const kerf_subbands *bands,
                            const kerf_pole_search *search, kerf_pole **poles, int *count,
                            kerf_error *error) {
  double complex *samples;
  KERF_TAKE(pool, samples, bands->count * bands->channels, error);
  const double shift = kerf_subbands_extract(bands, search->centre, samples);
  *count = 0;
  if (norm(samples, bands->count * bands->channels) < search->weakest)
    return KERF_OK;

  const int cut = bands->count / 8;
  const int firsts[FIT_COUNT] = {0, 0, cut};
  const int counts[FIT_COUNT] = {bands->count, bands->count - cut, bands->count - cut};
  fit fits[FIT_COUNT];
  for (int f = 0; f < FIT_COUNT; f++) {
    KERF_TRY(fit_part(pool, bands, samples, firsts[f], counts[f], search->reach, &fits[f], error));
    if (fits[0].count == 0)
      return KERF_OK;
  }
  form_groups(fits);
  KERF_TAKE(pool, *poles, fits[0].count, error);
  for (int k = 0; k < fits[0].count; k++)
    if (fits[0].terms[k].group == k)
      (*poles)[(*count)++] = measure(fits, k, shift);
  return KERF_OK;
}
