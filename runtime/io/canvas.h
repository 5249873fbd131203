/* What all plots share: the picture, with its title, frame, grid and axes. */
#ifndef IO_CANVAS_H
#define IO_CANVAS_H

#include "runtime/io/scale.h"

/* The picture's width, the edges of the data's frame, and the room under that, in pixels. */
enum {
  CANVAS_WIDTH = 900,
  CANVAS_LEFT = 76,
  CANVAS_RIGHT = 880,
  CANVAS_TOP = 48,
  CANVAS_FOOT = 48
};

/* A generous mean width of a letter, and the middle of a line of keys under the title. */
enum { CANVAS_LETTER_WIDTH = 7, CANVAS_KEY_Y = 35 };

typedef struct {
  kerf_text *svg;
  bool standalone;
  int bottom; /* of the frame */
  kerf_scale x, y;
} kerf_canvas;

/* Opens the <svg> element, which the caller closes. */
void kerf_canvas_begin(const kerf_canvas *page, const char *title, const kerf_axis *x,
                       const kerf_axis *y);

/* Its parts, for a picture that has no such frame. */
void kerf_canvas_open(const kerf_canvas *page, const char *title, int height);
void kerf_canvas_tick(const kerf_canvas *page, const kerf_tick *tick, double x, double y,
                      const char *anchor);
void kerf_canvas_axis_title(const kerf_canvas *page, const kerf_axis *axis, const kerf_scale *scale,
                            int x, int y, int angle);

/* From values to pixels. */
double kerf_canvas_x(const kerf_canvas *page, double x);
double kerf_canvas_y(const kerf_canvas *page, double y);

const char *kerf_canvas_colour(int index);

/* Opens a <text> element, which the caller closes. */
void kerf_canvas_text(const kerf_canvas *page, double x, double y, const char *anchor);

/* A curve: begin, its points in pixels, end. */
void kerf_canvas_curve_begin(const kerf_canvas *page, int colour, double width);
void kerf_canvas_curve_point(const kerf_canvas *page, kerf_point at);
void kerf_canvas_curve_end(const kerf_canvas *page);

/* Names the key that is drawn about x, and returns the place for the next. */
double kerf_canvas_key(const kerf_canvas *page, double x, const char *name);

/* A line of keys, with a stroke in the colour of each curve. */
void kerf_canvas_curve_keys(const kerf_canvas *page, const char *const *names, int count);

#endif
