#include <kerf/plot.h>

#include <math.h>
#include <string.h>

static void widen(kerf_point bucket[2], kerf_point point) {
  if (point.y < bucket[0].y)
    bucket[0] = point;
  if (point.y > bucket[1].y)
    bucket[1] = point;
}

static void halve(kerf_trace *trace) {
  for (int b = 0; b < KERF_TRACE_BUCKETS / 2; b++) {
    memmove(trace->buckets[b], trace->buckets[2 * b], sizeof trace->buckets[b]);
    widen(trace->buckets[b], trace->buckets[2 * b + 1][0]);
    widen(trace->buckets[b], trace->buckets[2 * b + 1][1]);
  }
  trace->doublings++;
}

void kerf_trace_add(kerf_trace *trace, double x, double y) {
  if (!isfinite(x) || !isfinite(y))
    return;
  if (trace->added >> trace->doublings == KERF_TRACE_BUCKETS)
    halve(trace);
  const int64_t index = trace->added >> trace->doublings;
  kerf_point *bucket = trace->buckets[index];
  if (index << trace->doublings == trace->added)
    bucket[0] = bucket[1] = (kerf_point){x, y};
  else
    widen(bucket, (kerf_point){x, y});
  trace->last = (kerf_point){x, y};
  if (trace->added++ == 0)
    trace->first = trace->last;
}

/* Appends a point that is not the one before it again. */
static void append(kerf_point *points, int *count, kerf_point point) {
  if (*count == 0 || point.x > points[*count - 1].x)
    points[(*count)++] = point;
}

int kerf_trace_points(const kerf_trace *trace, kerf_point points[KERF_TRACE_POINT_LIMIT]) {
  if (trace->added == 0)
    return 0;
  int count = 0;
  append(points, &count, trace->first);
  for (int64_t b = 0; b << trace->doublings < trace->added; b++) {
    const kerf_point *bucket = trace->buckets[b];
    const bool falls = bucket[1].x < bucket[0].x;
    append(points, &count, bucket[falls]);
    append(points, &count, bucket[!falls]);
  }
  append(points, &count, trace->last);
  return count;
}
