/* From the sums of a Fourier monitor to its results. Phasors are peak values, with exp(+jwt). */
#ifndef MAXWELL_RESULTS_SPECTRA_H
#define MAXWELL_RESULTS_SPECTRA_H

#include "apps/maxwell/results/state.h"

/* One monitor at the end of a run. */
typedef struct {
  maxwell_results *results;
  const maxwell_model *model;
  int monitor;
  const maxwell_monitor *spec;
  const maxwell_sums *sums;
  double complex *scales; /* [frequency]: they make phasors of the sums */
  kerf_pool scratch;
} maxwell_phasors;

static inline void maxwell_phasors_read(const maxwell_phasors *phasors, kerf_index member,
                                        int frequency, double complex (*values)[6]) {
  phasors->sums->read(phasors->sums->context, member, frequency, phasors->scales[frequency],
                      values);
}

/* spectra.c. The names of a Fourier monitor's columns, parted by commas. */
const char *maxwell_spectrum_heading(const maxwell_results *results,
                                     const maxwell_monitor *monitor);

/* An empty table for it; and the same, once it is filled, into the recorder and its file. */
kerf_status maxwell_spectrum_create(maxwell_results *results, const maxwell_monitor *monitor,
                                    maxwell_spectrum *table, kerf_error *error);
kerf_status maxwell_spectrum_write(const maxwell_results *results, maxwell_recorder *recorder,
                                   const maxwell_spectrum *table, kerf_error *error);

/* Takes zeros in scales[count], and leaves what makes phasors of sums over every stride-th step.
 * *excited stays false if the run ended before its source began. */
kerf_status maxwell_phasor_scales(const maxwell_results *results, const double *frequencies,
                                  int count, int stride, double complex *scales, bool *excited,
                                  kerf_error *error);

/* The name of one column. */
kerf_quantity maxwell_spectrum_column(const maxwell_spectrum *spectrum, int column);

void maxwell_spectrum_summarise(const maxwell_recorder *recorder, kerf_json *json);

/* flux.c */

/* A point of a quadrature. The field along the face is its components along the face's two edges
 * times `duals`. */
typedef struct {
  double position[3]; /* in metres */
  double area[3];     /* the surface's normal times the point's weight, in m^2, or in 2D in m */
  double duals[2][3];
} maxwell_point;

enum { MAXWELL_FACE_POINT_LIMIT = (KERF_ORDER_LIMIT + 2) * (KERF_ORDER_LIMIT + 2) };

/* A quadrature on this rank's part of a monitor's surface. */
typedef struct {
  const maxwell_phasors *phasors;
  const maxwell_surface *surface;
  int64_t *starts; /* [side + 1]: into points */
  maxwell_point *points;
  struct {
    kerf_quadrature rule;
    int node_count;
    double *basis; /* [point][node] */
  } of[KERF_SHAPE_COUNT];
} maxwell_cover;

kerf_status maxwell_cover_create(maxwell_phasors *phasors, maxwell_cover *cover, kerf_error *error);

/* The mean powers through a surface, in watts, or in 2D for a metre of depth. */
typedef struct {
  double total, scattered, incident;
} maxwell_powers;

/* Fills scattered[point] with E and H on one of the surface's sides, and returns its powers. With
 * no plane wave all of the field is scattered. It is safe to call from many threads. */
maxwell_powers maxwell_cover_side(const maxwell_cover *cover, kerf_index side, int frequency,
                                  double complex (*scattered)[6]);

/* Collective. Those of the whole surface. */
maxwell_powers maxwell_cover_powers(const maxwell_cover *cover, int frequency);

/* Of a ratio of powers; a null is -300. */
static inline double maxwell_decibels(double ratio) {
  return 10 * log10(fmax(ratio, 1e-30));
}

/* far_field.c. Collective. Fills the rows of a far field's table. */
kerf_status maxwell_far_field(maxwell_phasors *phasors, const maxwell_spectrum *table,
                              kerf_error *error);

/* charts.c. The monitor's part of report.html. */
void maxwell_spectrum_report(const maxwell_results *results, const maxwell_recorder *recorder,
                             kerf_text *page);

#endif
