#include <kerf/plot.h>

#include "runtime/io/canvas.h"
#include "runtime/io/markup.h"

#include <math.h>

static double sum(const double *values, int count) {
  double total = 0;
  for (int i = 0; i < count; i++)
    total += values[i];
  return total;
}

static void draw_box(const kerf_canvas *page, int series, double x, double y, double width,
                     double height) {
  kerf_text_print(page->svg,
                  "<rect fill=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
                  kerf_canvas_colour(series), x, y, width, height);
}

/* Of the series [first, end), with each one's share where it fits, and the total on top. */
static void draw_stack(const kerf_canvas *page, const kerf_bars *bars, const double *values,
                       int first, int end, double x, double width) {
  const double total = sum(values + first, end - first);
  double top = page->bottom;
  for (int series = first; series < end; series++) {
    const double height = page->bottom - kerf_canvas_y(page, values[series]);
    top -= height;
    draw_box(page, series, x, top, width, height);
    if (end - first > 1 && height >= 14)
      kerf_text_print(page->svg,
                      "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" fill=\"#fff\" "
                      "font-size=\"11\">%.0f%%</text>\n",
                      x + width / 2, top + height / 2 + 4, 100 * values[series] / total);
  }
  kerf_text_print(page->svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" font-size=\"11\">",
                  x + width / 2, top - 5);
  kerf_markup_wrap(page->svg, "",
                   kerf_quantity_format(total, 3, bars->y.unit ? bars->y.unit : "").text,
                   "</text>\n");
}

void kerf_bars_draw(kerf_text *svg, const kerf_bars *bars) {
  const int last = bars->series_count - 1;
  kerf_canvas page = {.svg = svg, .standalone = bars->standalone, .bottom = 372};
  double highest = 0, key = CANVAS_LEFT + 6;
  for (int group = 0; group < bars->group_count; group++) {
    const double *values = bars->values + group * bars->series_count;
    highest = fmax(highest, fmax(sum(values, last), values[last]));
  }
  page.y = kerf_scale_make(&bars->y, 0, 1.07 * highest, 8, true);
  kerf_canvas_begin(&page, bars->title, &bars->x, &bars->y);
  const double pitch = (double)(CANVAS_RIGHT - CANVAS_LEFT) / bars->group_count;
  const double width = fmin(64, 0.4 * pitch);
  for (int group = 0; group < bars->group_count; group++) {
    const double *values = bars->values + group * bars->series_count;
    const double middle = CANVAS_LEFT + (group + 0.5) * pitch;
    draw_stack(&page, bars, values, 0, last, middle - width - 2, width);
    draw_stack(&page, bars, values, last, last + 1, middle + 2, width);
    kerf_canvas_text(&page, middle, page.bottom + 18, "middle");
    kerf_markup_wrap(svg, "", bars->groups[group], "</text>\n");
  }
  for (int series = 0; series <= last; series++) {
    draw_box(&page, series, key - 5, CANVAS_KEY_Y - 5, 10, 10);
    key = kerf_canvas_key(&page, key, bars->series[series]);
  }
  kerf_text_print(svg, "</svg>\n");
}
