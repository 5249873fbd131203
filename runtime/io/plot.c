#include <kerf/plot.h>

#include "runtime/io/markup.h"
#include "runtime/io/scale.h"

#include <kerf/pool.h>
#include <math.h>
#include <string.h>

/* The picture, and the edges of the data's frame in it, in pixels. */
enum { WIDTH = 900, HEIGHT = 310, LEFT = 76, RIGHT = 880, TOP = 48, BOTTOM = 262 };

/* A generous mean width of a letter. */
enum { LETTER_WIDTH = 7 };

/* These stay apart under the common kinds of colour blindness, on white and on black. */
static const char *const colours[] = {"#1f7fc4", "#e0701a", "#159e74",
                                      "#c765a3", "#8c8c8c", "#b89b00"};

typedef struct {
  kerf_text *svg;
  const kerf_plot *plot;
  kerf_scale x, y;
} canvas;

static double pixel_x(const canvas *page, double x) {
  return LEFT + (RIGHT - LEFT) * kerf_scale_fraction(&page->x, x);
}

static double pixel_y(const canvas *page, double y) {
  return BOTTOM - (BOTTOM - TOP) * kerf_scale_fraction(&page->y, y);
}

static void extend(double range[2], const kerf_axis *axis, double value) {
  if (value > 0 || !axis->logarithmic) {
    range[0] = fmin(range[0], value);
    range[1] = fmax(range[1], value);
  }
}

static void choose_scales(canvas *page) {
  const kerf_plot *plot = page->plot;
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

static void start_text(const canvas *page, double x, double y, const char *anchor) {
  kerf_text_print(page->svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
}

static void draw_tick_label(const canvas *page, const kerf_tick *tick, double x, double y,
                            const char *anchor) {
  start_text(page, x, y, anchor);
  kerf_text_print(page->svg, "%s", tick->label);
  if (*tick->exponent)
    kerf_text_print(page->svg, "<tspan dy=\"-5\" font-size=\"10\">%s</tspan>", tick->exponent);
  kerf_text_print(page->svg, "</text>\n");
}

static void draw_grid(const canvas *page) {
  kerf_text_print(page->svg, "<path stroke=\"currentColor\" opacity=\".13\" d=\"");
  for (int t = 0; t < page->x.tick_count; t++)
    kerf_text_print(page->svg, "M%.1f %dV%d", pixel_x(page, page->x.ticks[t].value), TOP, BOTTOM);
  for (int t = 0; t < page->y.tick_count; t++)
    kerf_text_print(page->svg, "M%d %.1fH%d", LEFT, pixel_y(page, page->y.ticks[t].value), RIGHT);
  kerf_text_print(page->svg,
                  "\"/>\n<path fill=\"none\" stroke=\"currentColor\" opacity=\".5\" "
                  "d=\"M%d %dH%dV%dH%dZ\"/>\n",
                  LEFT, TOP, RIGHT, BOTTOM, LEFT);
  for (const kerf_tick *tick = page->x.ticks; tick < page->x.ticks + page->x.tick_count; tick++)
    draw_tick_label(page, tick, pixel_x(page, tick->value), BOTTOM + 18, "middle");
  for (const kerf_tick *tick = page->y.ticks; tick < page->y.ticks + page->y.tick_count; tick++)
    draw_tick_label(page, tick, LEFT - 7, pixel_y(page, tick->value) + 4, "end");
}

static void draw_axis_title(const canvas *page, const kerf_axis *axis, const kerf_scale *scale,
                            int x, int y, int angle) {
  kerf_text_print(page->svg, "<text transform=\"translate(%d %d) rotate(%d)\"", x, y, angle);
  kerf_markup_wrap(page->svg, " text-anchor=\"middle\">", axis->label, "");
  if (*scale->unit)
    kerf_markup_wrap(page->svg, " (", scale->unit, ")");
  kerf_text_print(page->svg, "</text>\n");
}

static void draw_marks(const canvas *page) {
  double free_from = 0;
  for (int m = 0; m < page->plot->mark_count; m++) {
    const kerf_mark *mark = &page->plot->marks[m];
    const double x = pixel_x(page, mark->x);
    kerf_text_print(page->svg, "<path stroke=\"%s\" stroke-dasharray=\"4 3\" d=\"M%.1f %dV%d\"/>\n",
                    colours[page->plot->curve_count % KERF_COUNT(colours)], x, TOP - 3, BOTTOM);
    const double half_width = LETTER_WIDTH * (double)strlen(mark->label) / 2;
    const double middle = fmin(x, WIDTH - half_width);
    if (middle - half_width < free_from)
      continue;
    start_text(page, middle, TOP - 7, "middle");
    kerf_markup_wrap(page->svg, "", mark->label, "</text>\n");
    free_from = middle + half_width + LETTER_WIDTH;
  }
}

static void draw_curve(const canvas *page, int index) {
  kerf_point points[KERF_TRACE_POINT_LIMIT];
  const int count = kerf_trace_points(page->plot->curves[index].trace, points);
  kerf_text_print(page->svg,
                  "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.3\" "
                  "stroke-linejoin=\"round\" points=\"",
                  colours[index % KERF_COUNT(colours)]);
  for (int i = 0; i < count; i++)
    kerf_text_print(page->svg, "%.1f,%.1f ", pixel_x(page, points[i].x),
                    pixel_y(page, points[i].y));
  kerf_text_print(page->svg, "\"/>\n");
}

static void draw_legend(const canvas *page) {
  enum { KEY_WIDTH = 18, GAP = 6, BASELINE = 18 };
  double x = RIGHT;
  for (int c = page->plot->curve_count - 1; c >= 0; c--) {
    const char *name = page->plot->curves[c].name;
    x -= KEY_WIDTH + 3 * GAP + LETTER_WIDTH * (double)strlen(name);
    kerf_text_print(page->svg, "<path stroke=\"%s\" stroke-width=\"3\" d=\"M%.1f %dh%d\"/>",
                    colours[c % KERF_COUNT(colours)], x, BASELINE - 4, KEY_WIDTH);
    start_text(page, x + KEY_WIDTH + GAP, BASELINE, "start");
    kerf_markup_wrap(page->svg, "", name, "</text>\n");
  }
}

void kerf_plot_draw(kerf_text *svg, const kerf_plot *plot) {
  canvas page = {.svg = svg, .plot = plot};
  choose_scales(&page);
  kerf_text_print(svg,
                  "<svg viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"sans-serif\" "
                  "font-size=\"12\" fill=\"currentColor\" ",
                  WIDTH, HEIGHT);
  kerf_markup_wrap(svg, "aria-label=\"", plot->title, "\">\n");
  kerf_text_print(svg, "<text x=\"%d\" y=\"18\" font-size=\"14\" font-weight=\"bold\">", LEFT);
  kerf_markup_wrap(svg, "", plot->title, "</text>\n");
  draw_grid(&page);
  draw_axis_title(&page, &plot->x, &page.x, (LEFT + RIGHT) / 2, HEIGHT - 10, 0);
  draw_axis_title(&page, &plot->y, &page.y, 14, (TOP + BOTTOM) / 2, -90);
  /* The first curve lies on top. */
  for (int c = plot->curve_count - 1; c >= 0; c--)
    draw_curve(&page, c);
  draw_marks(&page);
  if (plot->curve_count > 1)
    draw_legend(&page);
  kerf_text_print(svg, "</svg>\n");
}
