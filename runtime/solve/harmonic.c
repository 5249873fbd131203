/* The band is searched in windows a few dozen Fourier resolutions wide, so the cost grows with
 * the length of the record and not with its cube. A mode that dies early is lost in the filter of
 * a long record, so the search is repeated on ever shorter leading parts. */
#include <kerf/harmonic.h>

#include "runtime/solve/poles.h"

#include <math.h>
#include <stdlib.h>

/* In cycles a record: the most that a window spans, and how far its upper end may move. */
static const double window_width = 64, window_slack = 2;

/* Amplitudes: the least beside the signal's peak, the least beside the strongest mode, and the
 * least beside that mode for a doubtful one to be counted. */
static const double peak_floor = 1e-10, mode_floor = 1e-6, doubt_floor = 1e-2;

/* The largest error of a mode, in widths of its spectral line. Noise does not pass the first. The
 * second is for a mode at least strong_floor times the strongest sure one, which is no noise. */
static const double error_limit = 0.02, strong_error_limit = 0.15, strong_floor = 0.1;

enum { SHORTENING = 4, FEW_WINDOWS = 4 };

typedef struct {
  kerf_mode mode;
  int pass;
  bool sure, plausible; /* within error_limit, and within strong_error_limit */
} candidate;

typedef struct {
  kerf_pool pool;
  kerf_signal part; /* the leading part under search */
  int pass;         /* how often it has been shortened */
  double band[2], peak, strongest;
  int count, capacity;
  candidate *candidates;
} search;

static double duration(const kerf_signal *signal) {
  return (double)(signal->count - 1) * signal->step;
}

static double weakest_amplitude(const search *job) {
  return fmax(peak_floor * job->peak, mode_floor * job->strongest);
}

static kerf_status append(search *job, candidate next, kerf_error *error) {
  if (job->count == job->capacity) {
    candidate *larger;
    job->capacity = 2 * job->capacity + 64;
    KERF_TAKE(&job->pool, larger, job->capacity, error);
    for (int i = 0; i < job->count; i++)
      larger[i] = job->candidates[i];
    job->candidates = larger;
  }
  job->candidates[job->count++] = next;
  if (next.sure)
    job->strongest = fmax(job->strongest, next.mode.amplitude);
  return KERF_OK;
}

/* The nearest candidate of a longer part that is the same mode, or NULL. */
static candidate *find_earlier(const search *job, const kerf_mode *mode) {
  candidate *best = NULL;
  double least = mode->decay / 4;
  for (candidate *old = job->candidates; old < job->candidates + job->count; old++) {
    const double distance =
        hypot(2 * M_PI * (old->mode.frequency - mode->frequency), old->mode.decay - mode->decay);
    if (old->pass < job->pass && distance < least) {
      best = old;
      least = distance;
    }
  }
  return best;
}

static kerf_status consider(search *job, const kerf_pole *pole, kerf_error *error) {
  const double length = duration(&job->part), turn = cimag(pole->place),
               decay = -creal(pole->place);
  const double line_width = fmax(2 * M_PI, 2 * decay);
  const candidate next = {.mode = {.frequency = turn / (2 * M_PI * length),
                                   .decay = decay / length,
                                   .amplitude = 2 * pole->amplitude * job->peak,
                                   .error = pole->error / turn + 1e-15},
                          .pass = job->pass,
                          .sure = pole->error < error_limit * line_width,
                          .plausible = pole->error < strong_error_limit * line_width};
  const bool oscillates = turn > fmax(M_PI / 2, 2 * decay);
  /* A mode that lasts was measured better in the longer part. */
  const bool lasts = decay * SHORTENING < KERF_POLE_DECAY_LIMIT / 4.0;
  const bool in_band = next.mode.frequency >= job->band[0] && next.mode.frequency <= job->band[1];
  if (!in_band || !oscillates || (job->pass > 0 && (lasts || !next.sure)))
    return KERF_OK;
  candidate *earlier = job->pass > 0 ? find_earlier(job, &next.mode) : NULL;
  if (!earlier)
    return append(job, next, error);
  if (!earlier->sure || next.mode.error < earlier->mode.error)
    *earlier = next;
  return KERF_OK;
}

/* The frequency near `edge` that is farthest from any pole. Two windows that meet there agree on
 * which side each pole lies. */
static double clearest_frequency(const kerf_pole *poles, int count, double edge) {
  enum { TRIALS = 8 };
  double best = edge, widest = 0;
  for (int trial = -TRIALS; trial <= TRIALS; trial++) {
    const double frequency = edge + window_slack * trial / TRIALS;
    double gap = INFINITY;
    for (int k = 0; k < count; k++)
      gap = fmin(gap, fabs(cimag(poles[k].place) / (2 * M_PI) - frequency));
    if (gap > widest) {
      best = frequency;
      widest = gap;
    }
  }
  return best;
}

/* Takes the poles from *from to about the window's upper edge, and moves *from there. */
static kerf_status search_window(search *job, const kerf_subbands *bands, double centre,
                                 double width, bool last, double *from, kerf_error *error) {
  const kerf_pole_search window = {.centre = centre,
                                   .reach = width / 2 + 2 * window_slack,
                                   .weakest = weakest_amplitude(job) / job->peak / 10};
  kerf_pool scratch = {0};
  kerf_pole *poles = NULL;
  int count = 0;
  kerf_status status = kerf_poles_find(&scratch, bands, &window, &poles, &count, error);
  const double to = last ? INFINITY : clearest_frequency(poles, count, centre + width / 2);
  for (int k = 0; status == KERF_OK && k < count; k++) {
    const double frequency = cimag(poles[k].place) / (2 * M_PI);
    if (frequency >= *from && frequency < to)
      status = consider(job, &poles[k], error);
  }
  *from = to;
  kerf_pool_release(&scratch);
  return status;
}

/* A first look at the window about the highest bin sets the floor on amplitudes, which spares
 * fitting every window of noise that comes before the first mode. */
static kerf_status scout(search *job, const kerf_subbands *bands, double low, double high,
                         double width, kerf_error *error) {
  const double centre = kerf_subbands_loudest(bands, low, high);
  const int count = job->count;
  double from = -INFINITY;
  KERF_TRY(search_window(job, bands, centre, width, true, &from, error));
  job->count = count;
  return KERF_OK;
}

static kerf_status search_part(search *job, kerf_error *error) {
  const double low = job->band[0] * duration(&job->part),
               high = job->band[1] * duration(&job->part);
  const int windows = (int)ceil((high - low) / window_width);
  const double width = (high - low) / windows;
  /* A shorter filter leaves more of the record to tell modes apart, at a higher cost a window. */
  const double filter_length = windows <= FEW_WINDOWS && job->pass == 0 ? 0.2 : 0.35;
  kerf_pool scratch = {0};
  kerf_subbands bands;
  kerf_status status = kerf_subbands_create(&scratch, &job->part, job->peak, low, high,
                                            width + 2 * window_slack, filter_length, &bands, error);
  if (status == KERF_OK && job->pass == 0 && windows > FEW_WINDOWS)
    status = scout(job, &bands, low, high, width, error);
  double from = -INFINITY;
  for (int w = 0; status == KERF_OK && w < windows; w++)
    status =
        search_window(job, &bands, low + (w + 0.5) * width, width, w + 1 == windows, &from, error);
  kerf_pool_release(&scratch);
  return status;
}

static int compare_frequencies(const void *left, const void *right) {
  const double a = ((const kerf_mode *)left)->frequency, b = ((const kerf_mode *)right)->frequency;
  return (a > b) - (a < b);
}

static kerf_status collect(kerf_pool *pool, const search *job, kerf_modes *found,
                           kerf_error *error) {
  KERF_TAKE(pool, found->modes, job->count, error);
  for (int i = 0; i < job->count; i++) {
    const kerf_mode *mode = &job->candidates[i].mode;
    if (mode->amplitude < weakest_amplitude(job))
      continue;
    const bool strong = job->strongest > 0 && mode->amplitude >= strong_floor * job->strongest;
    if (job->candidates[i].sure || (strong && job->candidates[i].plausible))
      found->modes[found->count++] = *mode;
    else if (mode->amplitude > fmax(doubt_floor * job->strongest, mode_floor * job->peak))
      found->doubtful_count++;
  }
  qsort(found->modes, found->count, sizeof *found->modes, compare_frequencies);
  return KERF_OK;
}

static bool is_worth_searching(const search *job) {
  const double periods = job->band[1] * duration(&job->part);
  return job->part.count >= KERF_HARMONIC_LEAST_SAMPLES && (job->pass == 0 || periods >= 2);
}

kerf_status kerf_harmonic_invert(kerf_pool *pool, const kerf_signal *signal, const double band[2],
                                 kerf_modes *found, kerf_error *error) {
  search job = {.part = *signal,
                .band = {band[0], fmin(band[1], 0.5 / signal->step)},
                .peak = kerf_signal_peak(signal)};
  *found = (kerf_modes){0};
  if (isnan(job.peak))
    return KERF_FAIL(error, "harmonic inversion: the signal is not finite");
  if (job.peak == 0 || !(job.band[0] < job.band[1]))
    return KERF_OK;
  kerf_status status = KERF_OK;
  for (; status == KERF_OK && is_worth_searching(&job); job.pass++, job.part.count /= SHORTENING)
    status = search_part(&job, error);
  if (status == KERF_OK)
    status = collect(pool, &job, found, error);
  kerf_pool_release(&job.pool);
  return status;
}

double kerf_mode_quality(const kerf_mode *mode) {
  const double uncertainty = 2 * M_PI * mode->frequency * mode->error;
  return mode->decay > uncertainty ? M_PI * mode->frequency / mode->decay : NAN;
}
