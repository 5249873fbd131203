/* Line plots, polar patterns, Smith charts, pictures, rooflines and bars as SVG, and numbers with
 * SI prefixes. */
#ifndef KERF_PLOT_H
#define KERF_PLOT_H

#include <kerf/text.h>
#include <stdint.h>

/* A value in `digits` significant digits with a prefixed unit, such as "211.985 MHz". */
typedef struct {
  char text[64];
} kerf_quantity;

kerf_quantity kerf_quantity_format(double value, int digits, const char *unit);

typedef struct {
  double x, y;
} kerf_point;

enum { KERF_TRACE_BUCKETS = 1024, KERF_TRACE_POINT_LIMIT = 2 * KERF_TRACE_BUCKETS + 2 };

/* A curve of any length in fixed memory: it keeps its ends, and the lowest and highest point of
 * each run of points, and doubles the runs as it fills. An empty trace is {0}. */
typedef struct {
  int doublings;
  int64_t added;
  kerf_point first, last;
  kerf_point buckets[KERF_TRACE_BUCKETS][2]; /* the lowest, then the highest */
} kerf_trace;

/* x must rise. A point that is not finite is left out. */
void kerf_trace_add(kerf_trace *trace, double x, double y);

/* Fills points in order of x, and returns their number. */
int kerf_trace_points(const kerf_trace *trace, kerf_point points[KERF_TRACE_POINT_LIMIT]);

typedef struct {
  const char *label;
  const char *unit; /* an SI unit that takes prefixes, or NULL */
  bool logarithmic; /* values of zero or less, or 16 decades under the largest, lie on the edge */
  bool from_zero;   /* a linear axis includes zero */
} kerf_axis;

typedef struct {
  const char *name; /* for the legend, which appears where there are several curves */
  const kerf_trace *trace;
} kerf_curve;

/* A vertical line. A label that would run into the one before is left out. */
typedef struct {
  double x;
  const char *label;
} kerf_mark;

typedef struct {
  const char *title;
  kerf_axis x, y;
  int curve_count, mark_count;
  const kerf_curve *curves;
  const kerf_mark *marks; /* by rising x */
} kerf_plot;

/* Appends an <svg> element that needs no style sheet. All text is escaped. */
void kerf_plot_draw(kerf_text *svg, const kerf_plot *plot);

/* Round panels side by side, each of which shows the 40 dB under its own peak. */
typedef struct {
  const char *title;
  bool from_top; /* angles run clockwise from the top, or else anticlockwise from the right */
  int panel_count, curve_count, angle_count; /* three panels fit */
  const char *const *panels, *const *curves;
  const double *angles;   /* in degrees */
  const double *decibels; /* [panel][curve][angle] */
} kerf_polar;

void kerf_polar_draw(kerf_text *svg, const kerf_polar *polar);

/* Reflection coefficients. A hollow dot marks each curve's first point, and a solid one its last.
 */
typedef struct {
  const char *title;
  int curve_count, point_count; /* one point at least */
  const char *const *curves;
  const char *ends[2];           /* what the two dots stand for */
  const double _Complex *values; /* [curve][point]; one that is not finite is left out */
} kerf_smith;

void kerf_smith_draw(kerf_text *svg, const kerf_smith *smith);

/* Sizes on a rectangle, in shades from zero to nearly the largest. It takes 4/3 of a byte a pixel.
 */
typedef struct {
  const char *title;
  kerf_axis axes[2], value; /* all linear */
  double low[2], high[2];
  int pixels[2];        /* along each axis; fewer than 65535 */
  const double *values; /* [pixels[1]][pixels[0]], from low to high; a negative one is left clear */
  const double *regions; /* likewise: a line is drawn where they change */
} kerf_picture;

void kerf_picture_draw(kerf_text *svg, const kerf_picture *picture);

/* A kernel's rates, in flops and bytes a second. One with a rate that is not positive and finite is
 * left out. */
typedef struct {
  const char *label; /* a letter or two, or "" */
  int series;
  double useful, executed, bytes;
} kerf_roofline_point;

typedef struct {
  const char *name;
  double flops; /* a second; positive and finite, as is the bandwidth */
} kerf_roof;

typedef struct {
  const char *title;
  bool standalone; /* a file of its own, with a light or dark ground; or else part of a page */
  double bandwidth;
  int roof_count, series_count, point_count;
  const kerf_roof *roofs; /* one at least, by rising rate */
  const char *const *series;
  const kerf_roofline_point *points;
} kerf_roofline;

/* Each point is a solid marker at its useful flops, and a hollow one at its executed flops. */
void kerf_roofline_draw(kerf_text *svg, const kerf_roofline *roofline);

/* Each group has a stack of all its values but the last, and beside that a bar of the last. */
typedef struct {
  const char *title;
  bool standalone;
  kerf_axis x, y; /* both linear */
  int group_count, series_count;
  const char *const *groups, *const *series;
  const double *values; /* [group][series], all positive and finite */
} kerf_bars;

void kerf_bars_draw(kerf_text *svg, const kerf_bars *bars);

#endif
