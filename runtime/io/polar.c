/* Patterns in decibels, on round grids side by side. */
#include <kerf/plot.h>

#include "runtime/io/canvas.h"
#include "runtime/io/markup.h"

#include <math.h>

enum { RADIUS = 112, CENTRE_Y = 205, HEIGHT = 350, RINGS = 4, RING_DB = 10, SPOKE_DEGREES = 30 };

typedef struct {
  kerf_canvas page;
  const kerf_polar *polar;
  double centre_x, top; /* the second is the level of the outer ring */
} panel;

static kerf_point place(const panel *self, double degrees, double radius) {
  const double angle = (self->polar->from_top ? 90 - degrees : degrees) * M_PI / 180;
  return (kerf_point){self->centre_x + radius * cos(angle), CENTRE_Y - radius * sin(angle)};
}

static void draw_grid(const panel *self) {
  kerf_text *svg = self->page.svg;
  for (int ring = 1; ring <= RINGS; ring++) {
    const int radius = RADIUS * ring / RINGS;
    kerf_text_print(svg,
                    "<circle fill=\"none\" stroke=\"currentColor\" opacity=\"%s\" cx=\"%.1f\" "
                    "cy=\"%d\" r=\"%d\"/>",
                    ring == RINGS ? ".5" : ".13", self->centre_x, CENTRE_Y, radius);
    kerf_canvas_text(&self->page, self->centre_x - 3, CENTRE_Y - radius + 12, "end");
    kerf_text_print(svg, "<tspan opacity=\".7\" font-size=\"10\">%g</tspan></text>\n",
                    self->top - (RINGS - ring) * RING_DB);
  }
  for (int degrees = 0; degrees < 360; degrees += SPOKE_DEGREES) {
    const kerf_point end = place(self, degrees, RADIUS), label = place(self, degrees, RADIUS + 16);
    kerf_text_print(svg, "<path stroke=\"currentColor\" opacity=\".13\" d=\"M%.1f %dL%.1f %.1f\"/>",
                    self->centre_x, CENTRE_Y, end.x, end.y);
    kerf_canvas_text(&self->page, label.x, label.y + 4, "middle");
    kerf_text_print(svg, "%d°</text>\n",
                    self->polar->from_top && degrees > 180 ? degrees - 360 : degrees);
  }
}

static void draw_panel(panel *self, int index) {
  const kerf_polar *polar = self->polar;
  const int count = polar->curve_count * polar->angle_count;
  const double *levels = polar->decibels + (int64_t)index * count;
  double peak = -INFINITY;
  for (int i = 0; i < count; i++)
    peak = isfinite(levels[i]) ? fmax(peak, levels[i]) : peak;
  self->top = isfinite(peak) ? 5 * ceil(peak / 5) + 0.0 : 0;
  self->centre_x = CANVAS_WIDTH * (index + 0.5) / polar->panel_count;
  kerf_canvas_text(&self->page, self->centre_x, CENTRE_Y - RADIUS - 32, "middle");
  kerf_markup_wrap(self->page.svg, "", polar->panels[index], "</text>\n");
  draw_grid(self);
  for (int c = polar->curve_count - 1; c >= 0; c--) {
    kerf_canvas_curve_begin(&self->page, c, 1.5);
    for (int a = 0; a < polar->angle_count; a++) {
      const double share = 1 + (levels[c * polar->angle_count + a] - self->top) / (RINGS * RING_DB);
      const kerf_point at = place(self, polar->angles[a], RADIUS * fmin(1, fmax(0, share)));
      kerf_canvas_curve_point(&self->page, at);
    }
    kerf_canvas_curve_end(&self->page);
  }
}

void kerf_polar_draw(kerf_text *svg, const kerf_polar *polar) {
  panel each = {.page = {.svg = svg}, .polar = polar};
  kerf_canvas_open(&each.page, polar->title, HEIGHT);
  kerf_canvas_curve_keys(&each.page, polar->curves, polar->curve_count);
  for (int index = 0; index < polar->panel_count; index++)
    draw_panel(&each, index);
  kerf_text_print(svg, "</svg>\n");
}
