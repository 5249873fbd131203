#include "runtime/solve/subband.h"

#include <math.h>

/* The filter's response is a box smoothed by the bump exp(sharpness (sqrt(1 - x^2) - 1)), |x| < 1.
 * Beyond a distance of `sharpness` the bump's transform has fallen by exp(-sharpness), here 1e-13,
 * which makes the filter that nearly finite in both time and frequency. */
static const double sharpness = 30;

/* response[2 * reach + 1] is 1 in the middle of a wide box. Widths are in bins. */
static void fill_response(int reach, int box_reach, double *response) {
  const int bump_reach = reach - box_reach;
  double total = 0;
  for (int j = -bump_reach; j <= bump_reach; j++) {
    const double x = (double)j / bump_reach, bump = exp(sharpness * (sqrt(1 - x * x) - 1));
    total += bump;
    for (int shift = -box_reach; shift <= box_reach; shift++)
      response[reach + j + shift] += bump;
  }
  for (int j = 0; j <= 2 * reach; j++)
    response[j] /= total;
}

static void fill_synthesis(kerf_subbands *bands, const double *response, double scale) {
  const int size = 2 * bands->reach + 1;
  const double spacing = bands->spectrum.spacing;
  for (int m = 0; m < bands->count; m++)
    for (int j = 0; j < size; j++) {
      const double turns = (j - bands->reach) * spacing * (bands->start + m * bands->step);
      bands->synthesis[m * size + j] =
          response[j] * spacing / scale * cexp(2 * M_PI * I * remainder(turns, 1));
    }
  for (int m = 0; m <= bands->tap_reach; m++)
    for (int j = 0; j < size; j++)
      bands->taps[m] += response[j] * cos(2 * M_PI * (j - bands->reach) * m / size) / size;
}

kerf_status kerf_subbands_create(kerf_pool *pool, const kerf_signal *signal, double scale,
                                 double low, double high, double width, double filter_length,
                                 kerf_subbands *bands, kerf_error *error) {
  kerf_signal record = *signal;
  record.step = 1 / (double)(signal->count - 1);
  const double skirt = sharpness / (M_PI * filter_length);
  const double margin = width / 2 + skirt + 3; /* a bin is under 1, and three roundings follow */
  *bands = (kerf_subbands){.channels = signal->channels, .start = filter_length / 2};
  KERF_TRY(kerf_signal_spectrum(pool, &record, KERF_SPECTRUM_PLAIN, low - margin, high + margin,
                                &bands->spectrum, error));
  const double spacing = bands->spectrum.spacing;
  const int box_reach = (int)ceil(width / 2 / spacing);
  bands->reach = box_reach + (int)ceil(skirt / spacing);
  const int size = 2 * bands->reach + 1;
  bands->step = 1 / (size * spacing);
  bands->count = 1 + (int)((1 - filter_length) / bands->step);
  bands->tap_reach = (int)(bands->start / bands->step);

  double *response;
  KERF_TAKE(pool, response, size, error);
  KERF_TAKE(pool, bands->synthesis, bands->count * size, error);
  KERF_TAKE(pool, bands->taps, bands->tap_reach + 1, error);
  fill_response(bands->reach, box_reach, response);
  fill_synthesis(bands, response, scale);
  return KERF_OK;
}

double kerf_subbands_extract(const kerf_subbands *bands, double centre, double complex *samples) {
  const int size = 2 * bands->reach + 1, channels = bands->channels;
  const int64_t middle = llround(centre / bands->spectrum.spacing);
  const double complex *bins =
      &bands->spectrum.bins[(middle - bands->reach - bands->spectrum.first) * channels];
  for (int m = 0; m < bands->count; m++)
    for (int c = 0; c < channels; c++) {
      double complex sum = 0;
      for (int j = 0; j < size; j++)
        sum += bands->synthesis[m * size + j] * bins[j * channels + c];
      samples[m * channels + c] = sum;
    }
  return (double)middle * bands->spectrum.spacing;
}

double kerf_subbands_loudest(const kerf_subbands *bands, double low, double high) {
  const kerf_spectrum *spectrum = &bands->spectrum;
  double loudest = low, largest = 0;
  for (int64_t k = 0; k < spectrum->count; k++) {
    const double frequency = (double)(spectrum->first + k) * spectrum->spacing;
    for (int c = 0; c < bands->channels && frequency >= low && frequency <= high; c++) {
      const double size = cabs(spectrum->bins[k * bands->channels + c]);
      loudest = size > largest ? frequency : loudest;
      largest = fmax(largest, size);
    }
  }
  return loudest;
}

double complex kerf_subbands_gain(const kerf_subbands *bands, double complex pole) {
  double complex gain = bands->taps[0];
  for (int m = 1; m <= bands->tap_reach; m++)
    gain += 2 * bands->taps[m] * ccosh(pole * m * bands->step);
  return gain;
}
