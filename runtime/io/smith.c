/* Reflection coefficients on the grid of their impedance, z = (1 + s) / (1 - s). */
#include <kerf/plot.h>

#include "runtime/io/canvas.h"
#include "runtime/io/markup.h"

#include <complex.h>
#include <kerf/pool.h>
#include <math.h>

enum { RADIUS = 200, CENTRE_X = CANVAS_WIDTH / 2, CENTRE_Y = 275, HEIGHT = 505, KEY_X = 700 };

static const double levels[] = {0.2, 0.5, 1, 2, 5};

/* A value beyond the rim stays within the picture. */
static kerf_point place(double complex s) {
  s /= fmax(1, cabs(s) / 1.1);
  return (kerf_point){CENTRE_X + RADIUS * creal(s), CENTRE_Y - RADIUS * cimag(s)};
}

static void draw_resistance(const kerf_canvas *page, double r) {
  kerf_text_print(page->svg,
                  "<circle fill=\"none\" stroke=\"currentColor\" opacity=\"%s\" cx=\"%.1f\" "
                  "cy=\"%d\" r=\"%.1f\"/>",
                  r == 0 ? ".5" : ".18", place(r / (1 + r)).x, CENTRE_Y, RADIUS / (1 + r));
  kerf_canvas_text(page, place((r - 1) / (r + 1)).x - 3, CENTRE_Y - 4, "end");
  kerf_text_print(page->svg, "<tspan opacity=\".7\">%g</tspan></text>\n", r);
}

static void draw_reactance(const kerf_canvas *page, double x) {
  const double complex rim = (I * x - 1) / (I * x + 1);
  const kerf_point end = place(rim), label = place(1.09 * rim);
  kerf_text_print(page->svg,
                  "<path fill=\"none\" stroke=\"currentColor\" opacity=\".18\" "
                  "d=\"M%d %dA%.1f %.1f 0 0 %d %.1f %.1f\"/>",
                  CENTRE_X + RADIUS, CENTRE_Y, RADIUS / fabs(x), RADIUS / fabs(x), x > 0, end.x,
                  end.y);
  kerf_canvas_text(page, label.x, label.y + 4, "middle");
  kerf_text_print(page->svg, "<tspan opacity=\".7\">%sj%g</tspan></text>\n", x > 0 ? "" : "−",
                  fabs(x));
}

static void draw_grid(const kerf_canvas *page) {
  kerf_text_print(page->svg, "<path stroke=\"currentColor\" opacity=\".18\" d=\"M%d %dh%d\"/>",
                  CENTRE_X - RADIUS, CENTRE_Y, 2 * RADIUS);
  draw_resistance(page, 0);
  for (int i = 0; i < KERF_COUNT(levels); i++) {
    draw_resistance(page, levels[i]);
    draw_reactance(page, levels[i]);
    draw_reactance(page, -levels[i]);
  }
}

static void draw_dot(kerf_text *svg, kerf_point at, const char *colour, bool solid) {
  kerf_text_print(svg,
                  "<circle fill=\"%s\" stroke=\"%s\" stroke-width=\"1.5\" cx=\"%.1f\" cy=\"%.1f\" "
                  "r=\"4\"/>\n",
                  solid ? colour : "none", colour, at.x, at.y);
}

static void draw_curve(const kerf_canvas *page, const double complex *values, int count,
                       int colour) {
  kerf_canvas_curve_begin(page, colour, 1.5);
  for (int i = 0; i < count; i++)
    if (isfinite(cabs(values[i])))
      kerf_canvas_curve_point(page, place(values[i]));
  kerf_canvas_curve_end(page);
  for (int end = 0; end < 2; end++)
    if (isfinite(cabs(values[end ? count - 1 : 0])))
      draw_dot(page->svg, place(values[end ? count - 1 : 0]), kerf_canvas_colour(colour), end);
}

void kerf_smith_draw(kerf_text *svg, const kerf_smith *smith) {
  const kerf_canvas page = {.svg = svg};
  kerf_canvas_open(&page, smith->title, HEIGHT);
  draw_grid(&page);
  kerf_canvas_curve_keys(&page, smith->curves, smith->curve_count);
  for (int end = 0; end < 2; end++) {
    const kerf_point at = {KEY_X, CENTRE_Y - RADIUS + 20 * end};
    draw_dot(svg, at, "currentColor", end);
    kerf_canvas_text(&page, at.x + 10, at.y + 4, "start");
    kerf_markup_wrap(svg, "", smith->ends[end], "</text>\n");
  }
  for (int c = smith->curve_count - 1; c >= 0; c--)
    draw_curve(&page, smith->values + (int64_t)c * smith->point_count, smith->point_count, c);
  kerf_text_print(svg, "</svg>\n");
}
