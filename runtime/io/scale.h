/* An axis laid out: its range, its ticks and their labels. */
#ifndef IO_SCALE_H
#define IO_SCALE_H

#include <kerf/plot.h>

enum { KERF_TICK_LIMIT = 16 };

typedef struct {
  double value;
  char label[32];
  char exponent[8]; /* to be set as a superscript after the label */
} kerf_tick;

typedef struct {
  bool logarithmic;
  double low, high; /* on a logarithmic scale, their logarithms to base 10 */
  char unit[48];    /* that of the labels; may be empty */
  int tick_count;
  kerf_tick ticks[KERF_TICK_LIMIT];
} kerf_scale;

/* Covers low to high with about `ticks` ticks; low > high means that there are no data. With
 * `rounded`, it ends on ticks. */
kerf_scale kerf_scale_make(const kerf_axis *axis, double low, double high, int ticks, bool rounded);

/* A logarithmic scale that ends at low and high, which are positive and finite. Its ticks are plain
 * numbers: 1, 2 and 5 times the powers of ten, or fewer where those would be too many. */
kerf_scale kerf_scale_make_tight(double low, double high);

/* Where a value lies, from 0 to 1. Values outside lie on the ends. */
double kerf_scale_fraction(const kerf_scale *scale, double value);

#endif
