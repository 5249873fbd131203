#include <kerf/plot.h>

#include "runtime/io/canvas.h"
#include "runtime/io/markup.h"

#include <kerf/pool.h>
#include <math.h>
#include <stdlib.h>

/* The pixels that a marker or a label keeps to itself, from its middle. */
static const double MARKER_RADIUS = 5, LABEL_RADIUS = 6;

typedef struct {
  kerf_canvas page;
  const kerf_roofline *data;
  double least_intensity;
  int label_count;
  kerf_point *labels; /* the middles of those that are placed */
} chart;

static bool is_shown(const kerf_roofline_point *point) {
  return point->useful > 0 && point->executed > 0 && point->bytes > 0 &&
         isfinite(point->useful + point->executed + point->bytes);
}

static kerf_point pixel(const chart *self, double flops, double bytes) {
  return (kerf_point){kerf_canvas_x(&self->page, flops / bytes),
                      kerf_canvas_y(&self->page, 1e-9 * flops)};
}

static void choose_scales(chart *self) {
  const kerf_roofline *data = self->data;
  double y[2] = {data->roofs[0].flops / 2, data->roofs[data->roof_count - 1].flops};
  double x[2] = {y[0] / data->bandwidth / 3, y[1] / data->bandwidth};
  for (const kerf_roofline_point *at = data->points; at < data->points + data->point_count; at++)
    if (is_shown(at)) {
      const double low = fmin(at->useful, at->executed), high = fmax(at->useful, at->executed);
      x[0] = fmin(x[0], low / at->bytes);
      x[1] = fmax(x[1], high / at->bytes);
      y[0] = fmin(y[0], low);
      y[1] = fmax(y[1], high);
    }
  self->least_intensity = x[0] / 1.3;
  y[0] = fmin(y[0] / 1.3, self->least_intensity * data->bandwidth);
  self->page.x = kerf_scale_make_tight(self->least_intensity, 1.5 * x[1]);
  self->page.y = kerf_scale_make_tight(1e-9 * y[0], 1.4e-9 * y[1]);
}

/* Their names lie over the slope, where no kernel can be. */
static void draw_roofs(const chart *self) {
  const kerf_roofline *data = self->data;
  kerf_text *svg = self->page.svg;
  const kerf_point foot = pixel(self, self->least_intensity * data->bandwidth, data->bandwidth);
  kerf_point ridge = foot;
  double name_y = INFINITY;
  for (int r = 0; r < data->roof_count; r++) {
    const bool highest = r == data->roof_count - 1;
    ridge = pixel(self, data->roofs[r].flops, data->bandwidth);
    kerf_text_print(svg, "<path fill=\"none\" stroke=\"currentColor\" opacity=\".75\" ");
    if (highest)
      kerf_text_print(svg, "stroke-width=\"1.5\" d=\"M%.1f %.1fL", foot.x, foot.y);
    else
      kerf_text_print(svg, "stroke-dasharray=\"6 4\" d=\"M");
    kerf_text_print(svg, "%.1f %.1fH%d\"/>\n", ridge.x, ridge.y, CANVAS_RIGHT);
    name_y = fmin(ridge.y, name_y - 15);
    kerf_canvas_text(&self->page, ridge.x - 14, name_y, "end");
    kerf_markup_wrap(svg, "", data->roofs[r].name, ", ");
    kerf_text_print(svg, "%s</text>\n",
                    kerf_quantity_format(data->roofs[r].flops, 3, "FLOP/s").text);
  }
  kerf_text_print(svg,
                  "<text transform=\"translate(%.1f %.1f) rotate(%.1f)\" y=\"-9\" "
                  "text-anchor=\"middle\">memory, %s</text>\n",
                  0.8 * foot.x + 0.2 * ridge.x, 0.8 * foot.y + 0.2 * ridge.y,
                  atan2(ridge.y - foot.y, ridge.x - foot.x) * 180 / M_PI,
                  kerf_quantity_format(data->bandwidth, 3, "B/s").text);
}

/* Each series has its own shape as well as its own colour. */
static void draw_marker(const chart *self, kerf_point at, int series, const char *colour,
                        bool solid) {
  static const char *const shapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z", "m-3.5-3.5h7v7h-7z",
                                       "m0-5l4.5 8h-9z", "m0 5l4.5-8h-9z", "m0-5l5 5l-5 5l-5-5z"};
  kerf_text_print(self->page.svg,
                  "<path fill=\"%s\" stroke=\"%s\" stroke-width=\"1.2\" d=\"M%.1f %.1f%s\"/>\n",
                  solid ? colour : "none", colour, at.x, at.y, shapes[series % KERF_COUNT(shapes)]);
}

static void draw_line(const chart *self, kerf_point from, kerf_point to, const char *colour) {
  kerf_text_print(self->page.svg,
                  "<path stroke=\"%s\" opacity=\".6\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", colour,
                  from.x, from.y, to.x, to.y);
}

static double distance(kerf_point a, kerf_point b) {
  return hypot(a.x - b.x, a.y - b.y);
}

static double distance_from_roofs(const chart *self, kerf_point at) {
  const kerf_roofline *data = self->data;
  const kerf_point foot = pixel(self, self->least_intensity * data->bandwidth, data->bandwidth);
  double least = INFINITY;
  for (int r = 0; r < data->roof_count; r++) {
    const kerf_point ridge = pixel(self, data->roofs[r].flops, data->bandwidth);
    const double area = (ridge.x - foot.x) * (at.y - foot.y) - (ridge.y - foot.y) * (at.x - foot.x);
    least = fmin(least, at.x > ridge.x ? fabs(at.y - ridge.y) : fabs(area) / distance(foot, ridge));
  }
  return least;
}

/* The room around a label at this place; it is negative if the label would touch something. */
static double clearance(const chart *self, kerf_point at) {
  const kerf_roofline *data = self->data;
  double room = fmin(fmin(at.x - CANVAS_LEFT, CANVAS_RIGHT - at.x),
                     fmin(at.y - CANVAS_TOP, self->page.bottom - at.y));
  room = fmin(room, distance_from_roofs(self, at));
  for (const kerf_roofline_point *p = data->points; p < data->points + data->point_count; p++)
    if (is_shown(p))
      room = fmin(room, fmin(distance(at, pixel(self, p->useful, p->bytes)),
                             distance(at, pixel(self, p->executed, p->bytes))) -
                            MARKER_RADIUS);
  for (int i = 0; i < self->label_count; i++)
    room = fmin(room, distance(at, self->labels[i]) - LABEL_RADIUS);
  return room - LABEL_RADIUS;
}

/* The nearest free place, by preference below and to the right; or else the least crowded. */
static kerf_point place_label(const chart *self, kerf_point marker) {
  enum { RINGS = 6, TURNS = 16 };
  kerf_point best = marker;
  double most_room = -INFINITY;
  for (int ring = 0; ring < RINGS; ring++)
    for (int turn = 0; turn < TURNS && most_room < 0; turn++) {
      const int steps = turn % 2 ? (turn + 1) / 2 : -turn / 2;
      const double angle = M_PI / 4 + steps * 2 * M_PI / TURNS, reach = 12 + 9 * ring;
      const kerf_point at = {marker.x + reach * cos(angle), marker.y + reach * sin(angle)};
      const double room = clearance(self, at);
      best = room > most_room ? at : best;
      most_room = fmax(most_room, room);
    }
  return best;
}

static void draw_point(chart *self, const kerf_roofline_point *point) {
  const char *colour = kerf_canvas_colour(point->series);
  const kerf_point useful = pixel(self, point->useful, point->bytes);
  const kerf_point executed = pixel(self, point->executed, point->bytes);
  draw_line(self, useful, executed, colour);
  draw_marker(self, executed, point->series, colour, false);
  draw_marker(self, useful, point->series, colour, true);
  if (!*point->label)
    return;
  const kerf_point at = place_label(self, useful);
  const double part = 1 - LABEL_RADIUS / distance(useful, at);
  self->labels[self->label_count++] = at;
  draw_line(self, useful,
            (kerf_point){useful.x + part * (at.x - useful.x), useful.y + part * (at.y - useful.y)},
            colour);
  kerf_text_print(self->page.svg,
                  "<text class=\"label\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" fill=\"%s\" "
                  "font-size=\"11\" font-weight=\"bold\">",
                  at.x, at.y + 4, colour);
  kerf_markup_wrap(self->page.svg, "", point->label, "</text>\n");
}

static void draw_keys(const chart *self) {
  kerf_point at = {CANVAS_LEFT + 6, CANVAS_KEY_Y};
  for (int series = 0; series < self->data->series_count; series++) {
    draw_marker(self, at, series, kerf_canvas_colour(series), true);
    at.x = kerf_canvas_key(&self->page, at.x, self->data->series[series]);
  }
  at.x = CANVAS_RIGHT - 218;
  draw_marker(self, at, 0, "currentColor", true);
  at.x = kerf_canvas_key(&self->page, at.x, "useful flops");
  draw_marker(self, at, 0, "currentColor", false);
  kerf_canvas_key(&self->page, at.x, "executed flops");
}

void kerf_roofline_draw(kerf_text *svg, const kerf_roofline *roofline) {
  chart self = {.page = {.svg = svg, .standalone = roofline->standalone, .bottom = 592},
                .data = roofline,
                .labels = calloc(roofline->point_count + 1, sizeof *self.labels)};
  if (!self.labels) {
    svg->failed = true;
    return;
  }
  choose_scales(&self);
  kerf_canvas_begin(&self.page, roofline->title, &(kerf_axis){.label = "Flops a compulsory byte"},
                    &(kerf_axis){.label = "GFLOP/s"});
  draw_roofs(&self);
  for (int i = 0; i < roofline->point_count; i++)
    if (is_shown(&roofline->points[i]))
      draw_point(&self, &roofline->points[i]);
  draw_keys(&self);
  kerf_text_print(svg, "</svg>\n");
  free(self.labels);
}
