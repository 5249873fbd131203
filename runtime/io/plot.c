#include <kerf/plot.h>

#include "runtime/io/canvas.h"
#include "runtime/io/markup.h"

#include <math.h>
#include <string.h>

static void extend(double range[2], const kerf_axis *axis, double value) {
  if (value > 0 || !axis->logarithmic) {
    range[0] = fmin(range[0], value);
    range[1] = fmax(range[1], value);
  }
}

static void choose_scales(kerf_canvas *page, const kerf_plot *plot) {
  double x[2] = {INFINITY, -INFINITY}, y[2] = {INFINITY, -INFINITY};
  kerf_point points[KERF_TRACE_POINT_LIMIT];
  for (int c = 0; c < plot->curve_count; c++) {
    const int count = kerf_trace_points(plot->curves[c].trace, points);
    for (int i = 0; i < count; i++) {
      extend(x, &plot->x, points[i].x);
      extend(y, &plot->y, points[i].y);
    }
  }
  page->x = kerf_scale_make(&plot->x, x[0], x[1], 12, false);
  page->y = kerf_scale_make(&plot->y, y[0], y[1], 7, true);
}

static void draw_marks(const kerf_canvas *page, const kerf_plot *plot) {
  double free_from = 0;
  for (int m = 0; m < plot->mark_count; m++) {
    const kerf_mark *mark = &plot->marks[m];
    const double x = kerf_canvas_x(page, mark->x);
    kerf_text_print(page->svg, "<path stroke=\"%s\" stroke-dasharray=\"4 3\" d=\"M%.1f %dV%d\"/>\n",
                    kerf_canvas_colour(plot->curve_count), x, CANVAS_TOP - 3, page->bottom);
    const double half_width = CANVAS_LETTER_WIDTH * (double)strlen(mark->label) / 2;
    const double middle = fmin(x, CANVAS_WIDTH - half_width);
    if (middle - half_width < free_from)
      continue;
    kerf_canvas_text(page, middle, CANVAS_TOP - 7, "middle");
    kerf_markup_wrap(page->svg, "", mark->label, "</text>\n");
    free_from = middle + half_width + CANVAS_LETTER_WIDTH;
  }
}

static void draw_curve(const kerf_canvas *page, const kerf_plot *plot, int index) {
  kerf_point points[KERF_TRACE_POINT_LIMIT];
  const int count = kerf_trace_points(plot->curves[index].trace, points);
  kerf_canvas_curve_begin(page, index, 1.3);
  for (int i = 0; i < count; i++)
    kerf_canvas_curve_point(
        page, (kerf_point){kerf_canvas_x(page, points[i].x), kerf_canvas_y(page, points[i].y)});
  kerf_canvas_curve_end(page);
}

static void draw_legend(const kerf_canvas *page, const kerf_plot *plot) {
  enum { KEY_WIDTH = 18, GAP = 6, BASELINE = 18 };
  double x = CANVAS_RIGHT;
  for (int c = plot->curve_count - 1; c >= 0; c--) {
    const char *name = plot->curves[c].name;
    x -= KEY_WIDTH + 3 * GAP + CANVAS_LETTER_WIDTH * (double)strlen(name);
    kerf_text_print(page->svg, "<path stroke=\"%s\" stroke-width=\"3\" d=\"M%.1f %dh%d\"/>",
                    kerf_canvas_colour(c), x, BASELINE - 4, KEY_WIDTH);
    kerf_canvas_text(page, x + KEY_WIDTH + GAP, BASELINE, "start");
    kerf_markup_wrap(page->svg, "", name, "</text>\n");
  }
}

void kerf_plot_draw(kerf_text *svg, const kerf_plot *plot) {
  kerf_canvas page = {.svg = svg, .bottom = 262};
  choose_scales(&page, plot);
  kerf_canvas_begin(&page, plot->title, &plot->x, &plot->y);
  /* The first curve lies on top. */
  for (int c = plot->curve_count - 1; c >= 0; c--)
    draw_curve(&page, plot, c);
  draw_marks(&page, plot);
  if (plot->curve_count > 1)
    draw_legend(&page, plot);
  kerf_text_print(svg, "</svg>\n");
}
