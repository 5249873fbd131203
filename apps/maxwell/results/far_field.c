/* The field far from a closed surface, which its currents J = n x H and M = E x n radiate. With N
 * and L their integrals times exp(j k r.x), for a direction r,
 *
 *   E_theta = -j k G (Z N_theta + L_phi)   and   E_phi = -j k G (Z N_phi - L_theta),
 *
 * where G is exp(-j k r) times 1 / (4 pi r), or in 2D times 1 / sqrt(8 pi j k r). */
#include "apps/maxwell/results/network.h"

#include <math.h>
#include <string.h>

/* Points in a block, and directions that take it while it is in the cache. */
enum { BLOCK = 128, GROUP = 4 };

typedef struct {
  double positions[3][BLOCK];
  double currents[6][2][BLOCK]; /* J and M times the weights; real, then imaginary */
} block;

/* The unit vectors along r, theta and phi. */
typedef struct {
  double theta, phi, axes[3][3];
} direction;

typedef struct {
  maxwell_cover cover;
  double speed, impedance;
  int64_t block_count, direction_count;
  block *blocks;
  direction *directions;
  double (*integrals)[6][2]; /* [direction]: N and L */
  double radiated;           /* through the surface, with no plane wave */
  maxwell_feed feed;         /* on rank 0, under a port */
} radiator;

static direction direction_of(double theta, double phi) {
  const double st = sin(theta * M_PI / 180), ct = cos(theta * M_PI / 180);
  const double sp = sin(phi * M_PI / 180), cp = cos(phi * M_PI / 180);
  return (direction){theta, phi, {{st * cp, st * sp, ct}, {ct * cp, ct * sp, -st}, {-sp, cp, 0}}};
}

static void set_currents(const radiator *far, int frequency) {
  const maxwell_cover *cover = &far->cover;
#pragma omp parallel for if (cover->surface->count > 64)
  for (kerf_index side = 0; side < cover->surface->count; side++) {
    double complex fields[MAXWELL_FACE_POINT_LIMIT][6];
    maxwell_cover_side(cover, side, frequency, fields);
    for (int64_t p = cover->starts[side]; p < cover->starts[side + 1]; p++) {
      const double complex *E = fields[p - cover->starts[side]], *H = E + 3;
      const double *n = cover->points[p].area;
      block *into = &far->blocks[p / BLOCK];
      for (int x = 0; x < 3; x++) {
        const int y = (x + 1) % 3, z = (x + 2) % 3;
        const double complex currents[2] = {n[y] * H[z] - n[z] * H[y], E[y] * n[z] - E[z] * n[y]};
        into->positions[x][p % BLOCK] = cover->points[p].position[x];
        for (int i = 0; i < 2; i++) {
          into->currents[3 * i + x][0][p % BLOCK] = creal(currents[i]);
          into->currents[3 * i + x][1][p % BLOCK] = cimag(currents[i]);
        }
      }
    }
  }
}

/* exp(2 pi j wave.x) to 1e-11, from the series of a quarter of the angle. Unlike the library's, it
 * runs in vector registers. */
static void set_phases(const block *from, const double wave[3], double phases[2][BLOCK]) {
  const double rounder = 0x1.8p52;
#pragma omp simd
  for (int p = 0; p < BLOCK; p++) {
    const double turns = wave[0] * from->positions[0][p] + wave[1] * from->positions[1][p] +
                         wave[2] * from->positions[2][p];
    const double a = M_PI / 2 * (turns - ((turns + rounder) - rounder)), q = a * a;
    const double s =
        a + a * q *
                (-1.0 / 6 +
                 q * (1.0 / 120 + q * (-1.0 / 5040 + q * (1.0 / 362880 - q * (1.0 / 39916800)))));
    const double c =
        1 + q * (-1.0 / 2 + q * (1.0 / 24 + q * (-1.0 / 720 +
                                                 q * (1.0 / 40320 + q * (-1.0 / 3628800 +
                                                                         q * (1.0 / 479001600))))));
    const double s2 = 2 * s * c, c2 = 1 - 2 * s * s;
    phases[0][p] = 1 - 2 * s2 * s2;
    phases[1][p] = 2 * s2 * c2;
  }
}

static void add_block(const block *from, const double wave[3], double integrals[6][2]) {
  double phases[2][BLOCK];
  set_phases(from, wave, phases);
  for (int c = 0; c < 3; c++) {
    const double(*J)[BLOCK] = from->currents[c], (*M)[BLOCK] = from->currents[3 + c];
    double N_re = 0, N_im = 0, L_re = 0, L_im = 0;
#pragma omp simd reduction(+ : N_re, N_im, L_re, L_im)
    for (int p = 0; p < BLOCK; p++) {
      N_re += J[0][p] * phases[0][p] - J[1][p] * phases[1][p];
      N_im += J[0][p] * phases[1][p] + J[1][p] * phases[0][p];
      L_re += M[0][p] * phases[0][p] - M[1][p] * phases[1][p];
      L_im += M[0][p] * phases[1][p] + M[1][p] * phases[0][p];
    }
    integrals[c][0] += N_re;
    integrals[c][1] += N_im;
    integrals[3 + c][0] += L_re;
    integrals[3 + c][1] += L_im;
  }
}

static void integrate(const radiator *far, double wavelength) {
#pragma omp parallel for schedule(dynamic) if (far->block_count * far->direction_count > 64)
  for (int64_t first = 0; first < far->direction_count; first += GROUP) {
    const int64_t count =
        far->direction_count - first < GROUP ? far->direction_count - first : GROUP;
    double waves[GROUP][3], sums[GROUP][6][2] = {{{0}}};
    for (int i = 0; i < 3 * count; i++)
      waves[i / 3][i % 3] = far->directions[first + i / 3].axes[0][i % 3] / wavelength;
    for (int64_t b = 0; b < far->block_count; b++)
      for (int d = 0; d < count; d++)
        add_block(&far->blocks[b], waves[d], sums[d]);
    memcpy(far->integrals + first, sums, count * sizeof *sums);
  }
  kerf_comm_sums(**far->integrals, (int)(12 * far->direction_count));
}

static double complex along(double vector[3][2], const double axis[3]) {
  double complex sum = 0;
  for (int x = 0; x < 3; x++)
    sum += axis[x] * CMPLX(vector[x][0], vector[x][1]);
  return sum;
}

static void fill_rows(const radiator *far, int frequency, double *row) {
  const maxwell_phasors *phasors = far->cover.phasors;
  const bool flat = maxwell_results_are_plane(phasors->results), fed = phasors->results->port >= 0;
  const int wave = phasors->model->incidence.source;
  const double hertz = phasors->spec->frequencies[frequency], k = 2 * M_PI * hertz / far->speed;
  const double complex factor = -I * k / (flat ? csqrt(8 * M_PI * I * k) : 4 * M_PI);
  const double reference = /* a field's square: the incident one, or that of an even pattern */
      wave >= 0 ? pow(phasors->model->spec->sources[wave].amplitude, 2)
                : 2 * far->impedance * far->radiated;
  for (int64_t d = 0; d < far->direction_count; d++) {
    const direction *to = &far->directions[d];
    double(*N)[2] = far->integrals[d], (*L)[2] = N + 3;
    const double complex E[2] = {
        factor * (far->impedance * along(N, to->axes[1]) + along(L, to->axes[2])),
        factor * (far->impedance * along(N, to->axes[2]) - along(L, to->axes[1]))};
    const double ratio =
        (flat ? 2 : 4) * M_PI * (pow(cabs(E[0]), 2) + pow(cabs(E[1]), 2)) / reference;
    *row++ = hertz;
    if (!flat)
      *row++ = to->theta;
    *row++ = to->phi;
    *row = wave >= 0 ? ratio : maxwell_decibels(ratio);
    double *parts = row + (fed ? 3 : 1);
    for (int i = 0; i < 2; i++) {
      *parts++ = creal(E[i]);
      *parts++ = cimag(E[i]);
    }
    if (fed)
      maxwell_antenna_fill(&far->feed, far->radiated, ratio, row);
    row = fed ? row + MAXWELL_ANTENNA_COLUMNS : parts;
  }
}

/* The model has checked that the surface lies in one medium. */
static void find_medium(const maxwell_model *model, radiator *far) {
  const maxwell_surface *surface = far->cover.surface;
  double medium[2] = {0};
  if (surface->count > 0) {
    const kerf_index cell = kerf_mesh_side_cell(model->mesh, surface->sides[0]);
    medium[0] = model->spec->materials[model->materials[cell]].eps_r;
    medium[1] = model->spec->materials[model->materials[cell]].mu_r;
  }
  kerf_comm_maxima(medium, 2);
  far->speed = MAXWELL_LIGHT_SPEED / sqrt(medium[0] * medium[1]);
  far->impedance = MAXWELL_IMPEDANCE * sqrt(medium[1] / medium[0]);
}

kerf_status maxwell_far_field(maxwell_phasors *phasors, const maxwell_spectrum *table,
                              kerf_error *error) {
  const maxwell_monitor *spec = phasors->spec;
  radiator far = {.direction_count = maxwell_direction_count(spec)};
  KERF_TRY(maxwell_cover_create(phasors, &far.cover, error));
  find_medium(phasors->model, &far);
  far.block_count = (far.cover.starts[far.cover.surface->count] + BLOCK - 1) / BLOCK;
  KERF_TAKE(&phasors->scratch, far.blocks, far.block_count, error);
  KERF_TAKE(&phasors->scratch, far.directions, far.direction_count, error);
  KERF_TAKE(&phasors->scratch, far.integrals, far.direction_count, error);
  for (int64_t d = 0; d < far.direction_count; d++)
    far.directions[d] = direction_of(spec->theta ? spec->theta[d / spec->phi_count] : 90,
                                     spec->phi[d % spec->phi_count]);
  for (int f = 0; f < spec->frequency_count; f++) {
    set_currents(&far, f);
    integrate(&far, far.speed / spec->frequencies[f]);
    if (phasors->model->incidence.source < 0)
      far.radiated = maxwell_cover_powers(&far.cover, f).total;
    if (phasors->results->port >= 0 && phasors->results->record->output)
      KERF_TRY(maxwell_waves_feed(phasors->results, spec->frequencies[f], &far.feed, error));
    fill_rows(&far, f, table->values + f * far.direction_count * table->columns);
  }
  return KERF_OK;
}
