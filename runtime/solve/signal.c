#include <kerf/signal.h>

#include <complex.h>
#include <math.h>

/* A smooth spectrum is padded, up to this factor, until the band has this many bins. */
enum { PADDING_LIMIT = 16, SMOOTH_BINS = 1000 };

typedef struct {
  int64_t length;          /* a power of two */
  double complex *factors; /* entry n / 2 + j is exp(-2 pi i j / n), for each n up to length */
  double complex *values;
  double (*window)(double); /* of the time, from 0 to 1; its mean is 1, or 2 for amplitudes */
} transform;

static double flat_window(double time) {
  (void)time;
  return 1;
}

static double hann_window(double time) {
  return 2 - 2 * cos(2 * M_PI * time);
}

static double falling_window(double time) {
  return 2 + 2 * cos(M_PI * time);
}

static bool dies_away(const kerf_signal *signal) {
  kerf_signal late = *signal;
  late.count = signal->count / 2;
  late.samples += (signal->count - late.count) * signal->channels;
  return kerf_signal_peak(&late) < 0.1 * kerf_signal_peak(signal);
}

static kerf_status prepare_transform(kerf_pool *pool, transform *work, kerf_error *error) {
  const int64_t half = work->length / 2;
  KERF_TAKE(pool, work->factors, work->length, error);
  KERF_TAKE(pool, work->values, work->length, error);
  for (int64_t j = 0; j < half; j++) {
    const double angle = M_PI * (double)j / (double)half;
    work->factors[half + j] = CMPLX(cos(angle), -sin(angle));
  }
  for (int64_t j = half - 1; j > 0; j--)
    work->factors[j] = work->factors[2 * j];
  return KERF_OK;
}

/* Decimation in frequency, depth first for the cache's sake. The result is in bit-reversed order.
 */
static void transform_in_place(double complex *values, int64_t length,
                               const double complex *factors) {
  const int64_t half = length / 2;
  for (int64_t j = 0; j < half; j++) {
    const double complex difference = values[j] - values[half + j];
    values[j] += values[half + j];
    values[half + j] = difference * factors[half + j];
  }
  if (half > 1) {
    transform_in_place(values, half, factors);
    transform_in_place(values + half, half, factors);
  }
}

/* The transform is periodic, so only the low bits of the bin count. */
static double complex read_bin(const transform *work, int64_t bin) {
  uint64_t bits = (uint64_t)bin, reversed = 0;
  for (int64_t rest = work->length; rest > 1; rest /= 2, bits >>= 1)
    reversed = reversed << 1 | (bits & 1);
  return work->values[reversed];
}

/* One complex transform serves two real channels: this one and the next. */
static void transform_pair(const kerf_signal *signal, int channel, transform *work,
                           kerf_spectrum *spectrum) {
  const bool paired = channel + 1 < signal->channels;
  const double span = (double)(signal->count - 1);
  for (int64_t n = 0; n < signal->count; n++) {
    const double *sample = &signal->samples[n * signal->channels + channel];
    const double weight = work->window((double)n / span);
    work->values[n] = weight / span * CMPLX(sample[0], paired ? sample[1] : 0);
  }
  for (int64_t n = signal->count; n < work->length; n++)
    work->values[n] = 0;
  transform_in_place(work->values, work->length, work->factors);
  for (int64_t k = 0; k < spectrum->count; k++) {
    const double complex ahead = read_bin(work, spectrum->first + k);
    const double complex mirrored = conj(read_bin(work, -(spectrum->first + k)));
    double complex *bin = &spectrum->bins[k * signal->channels + channel];
    bin[0] = (ahead + mirrored) / 2;
    if (paired)
      bin[1] = (mirrored - ahead) * I / 2;
  }
}

kerf_status kerf_signal_spectrum(kerf_pool *pool, const kerf_signal *signal,
                                 kerf_spectrum_kind kind, double low, double high,
                                 kerf_spectrum *spectrum, kerf_error *error) {
  double least = (double)signal->count;
  transform work = {.length = 2, .window = flat_window};
  if (kind == KERF_SPECTRUM_SMOOTH) {
    work.window = dies_away(signal) ? falling_window : hann_window;
    least = fmax(least, fmin(PADDING_LIMIT * least, SMOOTH_BINS / ((high - low) * signal->step)));
  }
  while ((double)work.length < least)
    work.length *= 2;
  spectrum->spacing = 1 / ((double)work.length * signal->step);
  spectrum->first = (int64_t)floor(low / spectrum->spacing);
  spectrum->count = (int64_t)ceil(high / spectrum->spacing) - spectrum->first + 1;
  KERF_TAKE(pool, spectrum->bins, spectrum->count * signal->channels, error);

  kerf_pool scratch = {0};
  const kerf_status status = prepare_transform(&scratch, &work, error);
  for (int channel = 0; status == KERF_OK && channel < signal->channels; channel += 2)
    transform_pair(signal, channel, &work, spectrum);
  kerf_pool_release(&scratch);
  return status;
}

double kerf_signal_peak(const kerf_signal *signal) {
  double peak = 0;
  for (int64_t i = 0; i < signal->count * signal->channels; i++) {
    const double size = fabs(signal->samples[i]);
    if (!isfinite(size))
      return NAN;
    peak = size > peak ? size : peak;
  }
  return peak;
}
