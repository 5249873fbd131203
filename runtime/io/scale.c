#include "runtime/io/scale.h"

#include <kerf/pool.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DECADE_LIMIT = 16 };

/* Keeps the arithmetic on a range finite, whatever a diverging run has left in a trace. */
static const double largest = 1e300, smallest = 1e-290;

/* The power of 1000 at or below a size. */
static int thousands(double size) {
  return size > 0 ? (int)floor(log10(size) / 3 + 1e-14) : 0;
}

/* NULL where there is none. */
static const char *prefix(int power) {
  static const char *const prefixes[] = {"y", "z", "a", "f", "p", "n", "\xc2\xb5", "m",
                                         "",  "k", "M", "G", "T", "P", "E"};
  const int index = power + 8;
  return index >= 0 && index < KERF_COUNT(prefixes) ? prefixes[index] : NULL;
}

kerf_quantity kerf_quantity_format(double value, int digits, const char *unit) {
  kerf_quantity quantity;
  /* Rounding comes first, as it may carry into the next prefix. */
  snprintf(quantity.text, sizeof quantity.text, "%.*e", digits - 1, value);
  const double rounded = strtod(quantity.text, NULL);
  const int power = isfinite(rounded) ? thousands(fabs(rounded)) : 0;
  if (prefix(power))
    snprintf(quantity.text, sizeof quantity.text, "%.*g %s%s", digits < 3 ? 3 : digits,
             rounded / pow(1000, power), prefix(power), unit);
  else
    snprintf(quantity.text, sizeof quantity.text, "%.*g %s", digits, value, unit);
  return quantity;
}

/* The least of 1, 2, 5, 10, 20, ... times a power of ten that is no less than `least`. */
static double round_step(double least) {
  const double decade = pow(10, floor(log10(least))), leading = least / decade;
  return decade * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

/* Sets each tick's value to a multiple of step, in the scale's own terms. */
static void place_ticks(kerf_scale *scale, double step, bool rounded) {
  const double slack = 1e-6; /* a range that ends on a tick, but for rounding */
  if (rounded) {
    scale->low = step * floor(scale->low / step + slack);
    scale->high = step * ceil(scale->high / step - slack);
  }
  const double first = ceil(scale->low / step - slack), last = floor(scale->high / step + slack);
  scale->tick_count = (int)fmin(KERF_TICK_LIMIT, last - first + 1);
  for (int t = 0; t < scale->tick_count; t++)
    scale->ticks[t].value = (first + t) * step;
}

static void make_logarithmic(kerf_scale *scale, const char *unit, int ticks) {
  scale->high = log10(fmax(scale->high, smallest));
  scale->low = fmax(log10(fmax(scale->low, smallest)), scale->high - DECADE_LIMIT);
  scale->high = ceil(scale->high);
  scale->low = fmin(floor(scale->low), scale->high - 1);
  place_ticks(scale, ceil((scale->high - scale->low) / (ticks + 2)), false);
  for (kerf_tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++) {
    snprintf(tick->label, sizeof tick->label, "10");
    snprintf(tick->exponent, sizeof tick->exponent, "%d", (int)tick->value);
    tick->value = pow(10, tick->value);
  }
  snprintf(scale->unit, sizeof scale->unit, "%s", unit ? unit : "");
}

/* Names the unit of the labels, and returns its size. */
static double choose_unit(kerf_scale *scale, const char *unit) {
  int power = thousands(fmax(fabs(scale->low), fabs(scale->high)));
  if (!unit && abs(power) <= 1)
    power = 0;
  if (power == 0 || (unit && prefix(power)))
    snprintf(scale->unit, sizeof scale->unit, "%s%s", prefix(power), unit ? unit : "");
  else
    snprintf(scale->unit, sizeof scale->unit, "1e%d%s%s", 3 * power, unit ? " " : "",
             unit ? unit : "");
  return pow(1000, power);
}

static void make_linear(kerf_scale *scale, const char *unit, int ticks, bool rounded) {
  const double size = fmax(fabs(scale->low), fabs(scale->high));
  if (scale->high - scale->low <= fmax(1e-6 * size, smallest)) {
    const double margin = size > smallest ? size / 10 : 1;
    scale->low -= margin;
    scale->high += margin;
  }
  const double step = round_step((scale->high - scale->low) / ticks);
  place_ticks(scale, step, rounded);
  const double factor = choose_unit(scale, unit);
  const int decimals = (int)fmax(0, ceil(-log10(step / factor) - 1e-9));
  for (kerf_tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++)
    snprintf(tick->label, sizeof tick->label, "%.*f", decimals, tick->value / factor);
}

kerf_scale kerf_scale_make(const kerf_axis *axis, double low, double high, int ticks,
                           bool rounded) {
  if (low > high)
    low = high = axis->logarithmic ? 1 : 0;
  if (axis->from_zero && !axis->logarithmic) {
    low = fmin(low, 0);
    high = fmax(high, 0);
  }
  kerf_scale scale = {.logarithmic = axis->logarithmic,
                      .low = fmin(fmax(low, -largest), largest),
                      .high = fmin(fmax(high, -largest), largest)};
  if (axis->logarithmic)
    make_logarithmic(&scale, axis->unit, ticks);
  else
    make_linear(&scale, axis->unit, ticks, rounded);
  return scale;
}

kerf_scale kerf_scale_make_tight(double low, double high) {
  static const double leads[] = {1, 2, 5};
  kerf_scale scale = {.logarithmic = true, .low = log10(low), .high = log10(high)};
  const double decades = scale.high - scale.low;
  const int lead_count = decades <= 5 ? KERF_COUNT(leads) : 1;
  const int stride = (int)(decades / (KERF_TICK_LIMIT - 1)) + 1;
  for (int power = (int)floor(scale.low); power <= scale.high; power += stride)
    for (int i = 0; i < lead_count && scale.tick_count < KERF_TICK_LIMIT; i++) {
      kerf_tick tick = {.value = leads[i] * pow(10, power)};
      snprintf(tick.label, sizeof tick.label, "%g", tick.value);
      if (tick.value >= low && tick.value <= high)
        scale.ticks[scale.tick_count++] = tick;
    }
  return scale;
}

double kerf_scale_fraction(const kerf_scale *scale, double value) {
  const double place = scale->logarithmic ? log10(fmax(value, smallest)) : value;
  return fmin(1, fmax(0, (place - scale->low) / (scale->high - scale->low)));
}
