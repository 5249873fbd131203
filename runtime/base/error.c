#include <kerf/error.h>

#include <stdarg.h>
#include <stdio.h>

void kerf_error_set(kerf_error *error, const char *format, ...) {
  kerf_error next; /* an argument may be the old message */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(next.message, sizeof next.message, format, arguments);
  va_end(arguments);
  *error = next;
}

void kerf_error_prefix(kerf_error *error, const char *format, ...) {
  kerf_error place;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place.message, sizeof place.message, format, arguments);
  va_end(arguments);
  kerf_error_set(error, "%s: %s", place.message, error->message);
}
