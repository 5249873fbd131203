#include "runtime/io/canvas.h"

#include "runtime/io/markup.h"

#include <kerf/pool.h>
#include <string.h>

/* These stay apart under the common kinds of colour blindness, on white and on black. */
static const char *const colours[] = {"#1f7fc4", "#e0701a", "#159e74",
                                      "#c765a3", "#8c8c8c", "#b89b00"};

/* A file cannot inherit the colours of the page that shows it, so it paints its own ground. */
static const char ground[] =
    "<style>svg { color: #1f2328; } .ground { fill: #fff; }\n"
    "@media (prefers-color-scheme: dark) { svg { color: #e6edf3; } .ground { fill: #0d1117; } }"
    "</style>\n<rect class=\"ground\" width=\"100%\" height=\"100%\"/>\n";

const char *kerf_canvas_colour(int index) {
  return colours[index % KERF_COUNT(colours)];
}

double kerf_canvas_x(const kerf_canvas *page, double x) {
  return CANVAS_LEFT + (CANVAS_RIGHT - CANVAS_LEFT) * kerf_scale_fraction(&page->x, x);
}

double kerf_canvas_y(const kerf_canvas *page, double y) {
  return page->bottom - (page->bottom - CANVAS_TOP) * kerf_scale_fraction(&page->y, y);
}

void kerf_canvas_text(const kerf_canvas *page, double x, double y, const char *anchor) {
  kerf_text_print(page->svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
}

void kerf_canvas_tick(const kerf_canvas *page, const kerf_tick *tick, double x, double y,
                      const char *anchor) {
  kerf_canvas_text(page, x, y, anchor);
  kerf_text_print(page->svg, "%s", tick->label);
  if (*tick->exponent)
    kerf_text_print(page->svg, "<tspan dy=\"-5\" font-size=\"10\">%s</tspan>", tick->exponent);
  kerf_text_print(page->svg, "</text>\n");
}

static void draw_grid(const kerf_canvas *page) {
  kerf_text_print(page->svg, "<path stroke=\"currentColor\" opacity=\".13\" d=\"");
  for (int t = 0; t < page->x.tick_count; t++)
    kerf_text_print(page->svg, "M%.1f %dV%d", kerf_canvas_x(page, page->x.ticks[t].value),
                    CANVAS_TOP, page->bottom);
  for (int t = 0; t < page->y.tick_count; t++)
    kerf_text_print(page->svg, "M%d %.1fH%d", CANVAS_LEFT,
                    kerf_canvas_y(page, page->y.ticks[t].value), CANVAS_RIGHT);
  kerf_text_print(page->svg,
                  "\"/>\n<path fill=\"none\" stroke=\"currentColor\" opacity=\".5\" "
                  "d=\"M%d %dH%dV%dH%dZ\"/>\n",
                  CANVAS_LEFT, CANVAS_TOP, CANVAS_RIGHT, page->bottom, CANVAS_LEFT);
  for (const kerf_tick *tick = page->x.ticks; tick < page->x.ticks + page->x.tick_count; tick++)
    kerf_canvas_tick(page, tick, kerf_canvas_x(page, tick->value), page->bottom + 18, "middle");
  for (const kerf_tick *tick = page->y.ticks; tick < page->y.ticks + page->y.tick_count; tick++)
    kerf_canvas_tick(page, tick, CANVAS_LEFT - 7, kerf_canvas_y(page, tick->value) + 4, "end");
}

void kerf_canvas_axis_title(const kerf_canvas *page, const kerf_axis *axis, const kerf_scale *scale,
                            int x, int y, int angle) {
  kerf_text_print(page->svg, "<text transform=\"translate(%d %d) rotate(%d)\"", x, y, angle);
  kerf_markup_wrap(page->svg, " text-anchor=\"middle\">", axis->label, "");
  if (*scale->unit)
    kerf_markup_wrap(page->svg, " (", scale->unit, ")");
  kerf_text_print(page->svg, "</text>\n");
}

void kerf_canvas_open(const kerf_canvas *page, const char *title, int height) {
  kerf_text *svg = page->svg;
  kerf_text_print(svg, "<svg ");
  if (page->standalone)
    kerf_text_print(svg, "xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" ",
                    CANVAS_WIDTH, height);
  kerf_text_print(svg,
                  "viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"sans-serif\" "
                  "font-size=\"12\" fill=\"currentColor\" ",
                  CANVAS_WIDTH, height);
  kerf_markup_wrap(svg, "aria-label=\"", title, "\">\n");
  kerf_text_print(svg, "%s<text x=\"%d\" y=\"18\" font-size=\"14\" font-weight=\"bold\">",
                  page->standalone ? ground : "", CANVAS_LEFT);
  kerf_markup_wrap(svg, "", title, "</text>\n");
}

void kerf_canvas_begin(const kerf_canvas *page, const char *title, const kerf_axis *x,
                       const kerf_axis *y) {
  const int height = page->bottom + CANVAS_FOOT;
  kerf_canvas_open(page, title, height);
  draw_grid(page);
  kerf_canvas_axis_title(page, x, &page->x, (CANVAS_LEFT + CANVAS_RIGHT) / 2, height - 10, 0);
  kerf_canvas_axis_title(page, y, &page->y, 14, (CANVAS_TOP + page->bottom) / 2, -90);
}

void kerf_canvas_curve_begin(const kerf_canvas *page, int colour, double width) {
  kerf_text_print(page->svg,
                  "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" "
                  "stroke-linejoin=\"round\" points=\"",
                  kerf_canvas_colour(colour), width);
}

void kerf_canvas_curve_point(const kerf_canvas *page, kerf_point at) {
  kerf_text_print(page->svg, "%.1f,%.1f ", at.x, at.y);
}

void kerf_canvas_curve_end(const kerf_canvas *page) {
  kerf_text_print(page->svg, "\"/>\n");
}

double kerf_canvas_key(const kerf_canvas *page, double x, const char *name) {
  kerf_canvas_text(page, x + 10, CANVAS_KEY_Y + 4, "start");
  kerf_markup_wrap(page->svg, "", name, "</text>\n");
  return x + 32 + CANVAS_LETTER_WIDTH * (double)strlen(name);
}

void kerf_canvas_curve_keys(const kerf_canvas *page, const char *const *names, int count) {
  double x = CANVAS_LEFT + 10;
  for (int c = 0; c < count; c++) {
    kerf_text_print(page->svg, "<path stroke=\"%s\" stroke-width=\"3\" d=\"M%.1f %dh15\"/>",
                    kerf_canvas_colour(c), x - 10, CANVAS_KEY_Y);
    x = kerf_canvas_key(page, x, names[c]);
  }
}
