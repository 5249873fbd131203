#include <kerf/progress.h>

#include <kerf/system.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* In seconds. Lines in a log grow rarer as the work goes on, up to the longest gap. */
static const double redraw_gap = 0.2, shortest_line_gap = 5, longest_line_gap = 300;

enum { BAR_WIDTH_LIMIT = 30, BAR_WIDTH_LEAST = 5 };

kerf_progress kerf_progress_start(const char *item, int64_t total, double work,
                                  const char *rate_unit) {
  const char *kind = getenv("TERM");
  kerf_progress progress = {.item = item, .total = total, .work = work, .rate_unit = rate_unit};
  progress.terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
  progress.started = kerf_clock_seconds();
  progress.due = progress.started + (progress.terminal ? redraw_gap : shortest_line_gap);
  return progress;
}

static void print_duration(kerf_text *text, double seconds) {
  seconds = ceil(seconds);
  if (seconds < 60)
    kerf_text_print(text, "%.0f s", seconds);
  else if (seconds < 3600)
    kerf_text_print(text, "%.0f min %02.0f s", floor(seconds / 60), fmod(seconds, 60));
  else
    kerf_text_print(text, "%.0f h %02.0f min", floor(seconds / 3600),
                    floor(fmod(seconds, 3600) / 60));
}

static int terminal_width(void) {
  struct winsize size = {0};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/* A line that wrapped could not be drawn over, so the bar and then the words give way. */
static void draw_bar(const char *words, double fraction) {
  const int room = terminal_width() - 1;
  char bar[BAR_WIDTH_LIMIT + 1] = "";
  /* Leaving room for the longest words keeps the bar's width still. */
  const int width = (int)fmin(BAR_WIDTH_LIMIT, room - 3 - fmax(60, (double)strlen(words)));
  if (width < BAR_WIDTH_LEAST) {
    fprintf(stderr, "\r%.*s\033[K", room, words);
    return;
  }
  for (int i = 0; i < width; i++)
    bar[i] = i + 0.5 < fraction * width ? '#' : '.';
  fprintf(stderr, "\r[%s] %s\033[K", bar, words);
}

void kerf_progress_update(kerf_progress *progress, int64_t done) {
  const double now = kerf_clock_seconds();
  if (now < progress->due || done <= progress->first)
    return;
  const double elapsed = now - progress->started;
  const double fraction = fmin(1, (double)done / (double)progress->total);
  const double pace = (double)(done - progress->first) / elapsed;
  kerf_text words = {0};
  kerf_text_print(&words, "%3.0f%%  %s %" PRId64 " of %" PRId64 ", %.3g %s, ",
                  floor(100 * fraction), progress->item, done, progress->total,
                  progress->work * pace, progress->rate_unit);
  print_duration(&words, fmax(0, (double)(progress->total - done)) / pace);
  kerf_text_print(&words, " left");
  if (progress->terminal) {
    draw_bar(kerf_text_string(&words), fraction);
    progress->drawn = true;
    progress->due = now + redraw_gap;
  } else {
    fprintf(stderr, "%s\n", kerf_text_string(&words));
    progress->due = now + fmin(longest_line_gap, fmax(shortest_line_gap, elapsed / 2));
  }
  kerf_text_release(&words);
}

void kerf_progress_clear(kerf_progress *progress) {
  if (progress->drawn)
    fputs("\r\033[K", stderr);
  progress->drawn = false;
}
