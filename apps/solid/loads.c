/* Numbers, vectors and functions of x, y, z and t. A function of the time alone stays plain Lua,
 * and so may branch; it shows itself by working with no numbers for the position. */
#include "apps/solid/case.h"

#include "apps/case/function.h"

#include <string.h>

enum { TIME_SAMPLES = 4096, TICKS = 16 /* in a step */ };

static kerf_status call(const solid_load *load, const double *position, double time,
                        double values[3], kerf_error *error) {
  const case_signature signature = {position ? "xyzt" : "___t", load->count,
                                    .wanted =
                                        load->count == 1 ? "one number" : "a list of 3 numbers"};
  double arguments[4] = {[3] = time};
  if (position)
    memcpy(arguments, position, 3 * sizeof *position);
  return case_call(load->value->file, load->function, &signature, arguments, values, error);
}

/* What follows the position in a call's message. */
static const char *reason_of(const kerf_error *error) {
  const char *time = strstr(error->message, " t = ");
  return time ? time : error->message;
}

/* Tries the ends of steps, and times between them if they are few. A fault that is the same with a
 * position is the function's own, but between the ends only a cut step would meet it. */
static kerf_status find_uniform(const solid_analysis *analysis, solid_load *load,
                                kerf_error *error) {
  const int64_t ticks = TICKS * analysis->steps;
  const int64_t stride = analysis->type == SOLID_STATIC ? TICKS
                         : ticks <= TIME_SAMPLES        ? 1
                                                 : TICKS * (1 + analysis->steps / TIME_SAMPLES);
  kerf_error placed;
  double values[3];
  for (int64_t i = analysis->type == SOLID_DYNAMIC ? 0 : stride; i <= ticks && load->uniform;
       i += stride) {
    const double time = analysis->stop * ((double)i / (double)ticks);
    if (call(load, NULL, time, values, error) == KERF_OK)
      continue;
    load->uniform = call(load, (const double[3]){0}, time, values, &placed) != KERF_OK &&
                    strcmp(reason_of(&placed), reason_of(error)) == 0;
    if (load->uniform && i % TICKS == 0)
      return KERF_BAD_INPUT;
  }
  return KERF_OK;
}

static kerf_status trace(solid_load *load, kerf_error *error) {
  case_field fields[3];
  KERF_TRY(load->count == 1 ? case_field_of(load->value, CASE_ANY, fields, error)
                            : case_fields_of(load->value, fields, error));
  for (int i = 0; i < load->count; i++) {
    load->texts[i] = fields[i].text;
    load->numbers[i] = fields[i].text ? 0 : fields[i].number;
  }
  load->function = 0;
  return KERF_OK;
}

kerf_status solid_load_read(const solid_case *spec, const case_value *table, const char *key,
                            int count, solid_varying varying, solid_load *load, kerf_error *error) {
  const case_value *value = case_find(table, key);
  *load = (solid_load){value, count, .uniform = true};
  if (!value)
    return KERF_OK;
  if (value->type != CASE_FUNCTION && value->type != (count == 1 ? CASE_NUMBER : CASE_TABLE))
    return CASE_REFUSE(value, NULL, error,
                       "is %s, but must be %s, or a function(x, y, z, t) that returns one",
                       case_describe(value).text, count == 1 ? "a number" : "a list of 3 numbers");
  if (value->type != CASE_FUNCTION)
    return count == 1
               ? case_number(value->parent, key, CASE_ANY, CASE_REQUIRED, load->numbers, error)
               : case_numbers(value->parent, key, 3, CASE_ANY, NULL, load->numbers, error);
  load->function = value->function;
  for (const char *const *name = (const char *const[]){"t", "time", NULL}; *name; name++)
    if (case_parameter_place(value->file, value->function, *name) % 4 != 0)
      return CASE_REFUSE(value, NULL, error,
                         "has %s where it is given a coordinate; write function(x, y, z, %s)",
                         *name, *name);
  if (varying != SOLID_AT_START)
    KERF_TRY(find_uniform(&spec->analysis, load, error));
  load->uniform &= varying > SOLID_CALLED; /* the others may compare a position with == */
  if (load->uniform || varying <= SOLID_CALLED)
    return KERF_OK;
  return varying == SOLID_TRACED
             ? trace(load, error)
             : CASE_REFUSE(value, NULL, error,
                           "uses x, y or z, but must be the same everywhere; write "
                           "function(x, y, z, t) and use t alone");
}

kerf_status solid_load_at(const solid_load *load, const double *position, double time,
                          double values[3], kerf_error *error) {
  memcpy(values, load->numbers, sizeof load->numbers);
  return load->function ? call(load, load->uniform ? NULL : position, time, values, error)
                        : KERF_OK;
}

kerf_status solid_load_check(const solid_case *spec, const solid_load *load,
                             const double position[3], kerf_error *error) {
  for (int i = 1; load->function && load->uniform && i <= 3; i++) {
    const int64_t step = (spec->analysis.steps * i + 2) / 3;
    const double time = spec->analysis.stop * ((double)step / (double)spec->analysis.steps);
    double anywhere[3] = {0}, here[3] = {0};
    KERF_TRY(call(load, NULL, time, anywhere, error));
    KERF_TRY(call(load, position, time, here, error));
    if (here[0] != anywhere[0] || here[1] != anywhere[1] || here[2] != anywhere[2])
      return CASE_REFUSE(load->value, NULL, error,
                         "gives another value at %s than elsewhere; a position cannot be compared "
                         "with == or ~=, and the function may keep no state",
                         case_point(position).text);
  }
  return KERF_OK;
}

kerf_status solid_direction_read(case_value *table, const char *key, double direction[3],
                                 kerf_error *error) {
  KERF_TRY(case_numbers(table, key, 3, CASE_ANY, NULL, direction, error));
  const double length = hypot(direction[0], hypot(direction[1], direction[2]));
  if (!(length > 0) || !isfinite(length))
    return CASE_REFUSE(table, key, error, "has no direction; give one, such as { 0, 0, 1 }");
  for (int d = 0; d < 3; d++)
    direction[d] /= length;
  return KERF_OK;
}
