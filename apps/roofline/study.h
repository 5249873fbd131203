/* What `kerf roofline` has measured, and the files that show it. */
#ifndef ROOFLINE_STUDY_H
#define ROOFLINE_STUDY_H

#include "generator/element/element.h"

#include <kerf/pool.h>
#include <kerf/text.h>

/* One evaluation of a kernel. */
typedef struct {
  const char *kernel, *schedule, *device;
  int order;
  double dofs, seconds, useful_flops, executed_flops, bytes, deviation;
  double joules, watts;          /* NAN without a meter */
  const char *meter, *no_energy; /* one of these is NULL */
} roofline_row;

/* A split study has these rows at each order. Any other has the one kernel. */
enum {
  ROOFLINE_CURL,
  ROOFLINE_FLUX,
  ROOFLINE_LIFT,
  ROOFLINE_UPDATE,
  ROOFLINE_FUSED,
  ROOFLINE_PARTS
};

typedef struct {
  const char *kernel, *element, *precision, *target;
  bool split;
  roofline_row triad;
  double plain_peak, matrix_peak; /* flops a second; the second is NAN without matrix cores */
  int order_count;
  roofline_row rows[KERF_ORDER_LIMIT][ROOFLINE_PARTS];
} roofline_study;

static inline int roofline_part_count(const roofline_study *study) {
  return study->split ? ROOFLINE_PARTS : 1;
}

static inline double roofline_bandwidth(const roofline_study *study) {
  return study->triad.bytes / study->triad.seconds;
}

/* From a line of the bench program's JSON. Its strings lie in memory of pool. */
kerf_status roofline_read_row(kerf_pool *pool, const char *line, roofline_row *row,
                              kerf_error *error);

/* The update of an unfused stage: the triad's costs, scaled to the size of the fused kernel. */
roofline_row roofline_update(const roofline_row *triad, const roofline_row *fused);

/* The rate of useful flops, over the highest roof at its intensity. */
double roofline_fraction(const roofline_study *study, const roofline_row *row);

/* Of the four separate kernels together. */
double roofline_separate_seconds(const roofline_row rows[ROOFLINE_PARTS]);

/* Changes nothing. It is bad input if the study's files could not be written there. */
kerf_status roofline_check_folder(const char *folder, kerf_error *error);

/* Replaces the files of an earlier study, and no others. */
kerf_status roofline_write(const roofline_study *study, const char *folder, kerf_error *error);

void roofline_print_summary(const roofline_study *study, kerf_text *text);

/* For roofline_write. */
void roofline_draw(const roofline_study *study, bool standalone, kerf_text *svg);
void roofline_draw_split(const roofline_study *study, bool standalone, kerf_text *svg);
void roofline_print_page(const roofline_study *study, kerf_text *page);

#endif
