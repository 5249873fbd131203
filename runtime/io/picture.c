/* Values on a grid of pixels, as a PNG image inside the SVG. Its data are not compressed. */
#include <kerf/plot.h>

#include "runtime/io/canvas.h"

#include <kerf/pool.h>
#include <math.h>
#include <stdlib.h>

/* The palette is a clear entry, the outlines' and then the shades. */
enum { CLEAR, OUTLINE, FIRST_SHADE, SHADES = 128 };
enum { WIDTH_LIMIT = 680, HEIGHT_LIMIT = 380, THINNEST = 40, BAR_WIDTH = 14, BAR_STEPS = 32 };

/* A few values, such as those at a point source, should not leave the rest dark. */
static const double SHOWN_SHARE = 0.998;

/* From dark to light, so that it reads without colour too. */
static void shade(double share, uint8_t rgb[3]) {
  static const double stops[][3] = {
      {8, 8, 40}, {80, 24, 120}, {184, 56, 104}, {248, 136, 56}, {252, 248, 176}};
  const double at = share * (KERF_COUNT(stops) - 1);
  const int low = (int)fmin(at, KERF_COUNT(stops) - 2);
  for (int c = 0; c < 3; c++)
    rgb[c] = (uint8_t)(stops[low][c] + (at - low) * (stops[low + 1][c] - stops[low][c]));
}

static int rising(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double find_top(const kerf_picture *picture, kerf_text *svg) {
  kerf_text sorted = {0};
  for (int p = 0; p < picture->pixels[0] * picture->pixels[1]; p++)
    if (picture->values[p] > 0 && isfinite(picture->values[p]))
      kerf_text_append(&sorted, &picture->values[p], sizeof(double));
  const size_t count = sorted.length / sizeof(double);
  double top = 1, *values = (void *)sorted.data;
  if (count > 0) {
    qsort(values, count, sizeof *values, rising);
    top = values[(size_t)(SHOWN_SHARE * (double)(count - 1))];
  }
  svg->failed |= sorted.failed;
  kerf_text_release(&sorted);
  return top;
}

static uint8_t colour_at(const kerf_picture *picture, int x, int y, double top) {
  const int width = picture->pixels[0], p = y * width + x;
  const double *region = picture->regions + p;
  if (!(picture->values[p] >= 0))
    return CLEAR;
  if ((x > 0 && region[-1] != *region) || (y > 0 && region[-width] != *region))
    return OUTLINE;
  return (uint8_t)(FIRST_SHADE + fmin(SHADES - 1, SHADES * picture->values[p] / top));
}

static void add_word(kerf_text *bytes, uint32_t word) {
  kerf_text_append(bytes, (const uint8_t[]){word >> 24, word >> 16, word >> 8, word}, 4);
}

/* Empties `data`. */
static void add_chunk(kerf_text *png, const char name[4], kerf_text *data) {
  uint32_t crc = UINT32_MAX;
  add_word(png, (uint32_t)data->length);
  const size_t start = png->length;
  kerf_text_append(png, name, 4);
  kerf_text_append(png, kerf_text_string(data), data->length);
  for (size_t i = start; i < png->length; i++) {
    crc ^= (uint8_t)png->data[i];
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
  }
  add_word(png, ~crc);
  png->failed |= data->failed;
  kerf_text_release(data);
}

/* A zlib stream with a stored block for each line, which starts with a filter of 0. */
static void add_lines(kerf_text *data, const kerf_picture *picture, double top) {
  const unsigned length = picture->pixels[0] + 1;
  uint32_t a = 1, b = 0; /* Adler's checksum */
  kerf_text_append(data, (const uint8_t[]){0x78, 1}, 2);
  for (int y = picture->pixels[1] - 1; y >= 0; y--) {
    kerf_text_append(data, (const uint8_t[]){y == 0, length, length >> 8, ~length, ~length >> 8},
                     5);
    for (int x = -1; x < picture->pixels[0]; x++) {
      const uint8_t byte = x < 0 ? 0 : colour_at(picture, x, y, top);
      kerf_text_append(data, &byte, 1);
      a = (a + byte) % 65521;
      b = (b + a) % 65521;
    }
  }
  add_word(data, b << 16 | a);
}

static void encode(kerf_text *png, const kerf_picture *picture, double top) {
  kerf_text data = {0};
  kerf_text_append(png, "\x89PNG\r\n\x1a\n", 8);
  add_word(&data, picture->pixels[0]);
  add_word(&data, picture->pixels[1]);
  kerf_text_append(&data, (const uint8_t[]){8, 3, 0, 0, 0}, 5); /* a byte a pixel, into a palette */
  add_chunk(png, "IHDR", &data);
  for (int entry = 0; entry < FIRST_SHADE + SHADES; entry++) {
    uint8_t rgb[3] = {150, 200, 210};
    if (entry >= FIRST_SHADE)
      shade((entry - FIRST_SHADE + 0.5) / SHADES, rgb);
    kerf_text_append(&data, rgb, 3);
  }
  add_chunk(png, "PLTE", &data);
  kerf_text_append(&data, (const uint8_t[]){0}, 1);
  add_chunk(png, "tRNS", &data);
  add_lines(&data, picture, top);
  add_chunk(png, "IDAT", &data);
  add_chunk(png, "IEND", &data);
}

static void add_base64(kerf_text *svg, const kerf_text *bytes) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t at = 0; at < bytes->length; at += 3) {
    uint32_t bits = 0;
    for (size_t i = at; i < at + 3; i++)
      bits = bits << 8 | (i < bytes->length ? (uint8_t)bytes->data[i] : 0);
    for (size_t i = 0; i < 4; i++)
      kerf_text_append(svg, at + i > bytes->length ? "=" : &letters[bits >> (18 - 6 * i) & 63], 1);
  }
  svg->failed |= bytes->failed;
}

/* The ticks and the name of an axis that lies under the picture, or upright at x. Labels of an
 * upright one are on the side of `anchor`. */
static void draw_axis(const kerf_canvas *page, const kerf_axis *axis, const double range[2], int x,
                      int length, const char *anchor) {
  const bool upright = *anchor != 'm';
  const int side = *anchor == 'e' ? -1 : 1;
  const kerf_scale scale = kerf_scale_make(axis, range[0], range[1], 2 + length / 90, false);
  for (const kerf_tick *tick = scale.ticks; tick < scale.ticks + scale.tick_count; tick++) {
    const double along = length * (tick->value - range[0]) / (range[1] - range[0]);
    if (along < -0.5 || along > length + 0.5)
      continue;
    const kerf_point at = {upright ? x : x + along, upright ? page->bottom - along : page->bottom};
    kerf_text_print(page->svg, "<path stroke=\"currentColor\" d=\"M%.1f %.1f%c%d\"/>", at.x, at.y,
                    upright ? 'h' : 'v', 4 * side);
    kerf_canvas_tick(page, tick, upright ? at.x + 7 * side : at.x, at.y + (upright ? 4 : 18),
                     anchor);
  }
  if (upright)
    kerf_canvas_axis_title(page, axis, &scale, x + 62 * side, page->bottom - length / 2, -90);
  else
    kerf_canvas_axis_title(page, axis, &scale, x + length / 2, page->bottom + CANVAS_FOOT - 10, 0);
}

void kerf_picture_draw(kerf_text *svg, const kerf_picture *picture) {
  const double aspect = (picture->high[0] - picture->low[0]) / (picture->high[1] - picture->low[1]);
  const int width = (int)fmax(THINNEST, fmin(WIDTH_LIMIT, HEIGHT_LIMIT * aspect));
  const int height = (int)fmax(THINNEST, fmin(HEIGHT_LIMIT, width / aspect)),
            bar = CANVAS_LEFT + width + 20;
  const kerf_canvas page = {.svg = svg, .bottom = CANVAS_TOP + height};
  const double top = find_top(picture, svg);
  kerf_text png = {0};
  kerf_canvas_open(&page, picture->title, page.bottom + CANVAS_FOOT);
  encode(&png, picture, top);
  kerf_text_print(svg,
                  "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" "
                  "preserveAspectRatio=\"none\" href=\"data:image/png;base64,",
                  CANVAS_LEFT, CANVAS_TOP, width, height);
  add_base64(svg, &png);
  kerf_text_release(&png);
  kerf_text_print(svg, "\"/>\n");
  for (int step = 0; step < BAR_STEPS; step++) { /* each covers the start of the one before */
    const double rest = height * (1 - (double)step / BAR_STEPS);
    uint8_t rgb[3];
    shade((step + 0.5) / BAR_STEPS, rgb);
    kerf_text_print(svg, "<path fill=\"#%02x%02x%02x\" d=\"M%d %dh%dv%.1fH%dZ\"/>\n", rgb[0],
                    rgb[1], rgb[2], bar, CANVAS_TOP, BAR_WIDTH, rest, bar);
  }
  draw_axis(&page, &picture->axes[0], (const double[]){picture->low[0], picture->high[0]},
            CANVAS_LEFT, width, "middle");
  draw_axis(&page, &picture->axes[1], (const double[]){picture->low[1], picture->high[1]},
            CANVAS_LEFT, height, "end");
  draw_axis(&page, &picture->value, (const double[]){0, top}, bar + BAR_WIDTH, height, "start");
  kerf_text_print(svg, "</svg>\n");
}
