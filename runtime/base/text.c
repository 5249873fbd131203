#include <kerf/text.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `more` bytes and the final NUL. */
static bool reserve(kerf_text *text, size_t more) {
  if (text->failed)
    return false;
  if (text->data && more < text->capacity - text->length)
    return true;
  const size_t capacity = 2 * text->length + more + 64;
  char *data = realloc(text->data, capacity);
  text->failed = !data;
  if (data) {
    text->data = data;
    text->capacity = capacity;
  }
  return !text->failed;
}

void kerf_text_append(kerf_text *text, const void *bytes, size_t length) {
  if (!reserve(text, length))
    return;
  if (length > 0)
    memcpy(text->data + text->length, bytes, length);
  text->length += length;
  text->data[text->length] = '\0';
}

void kerf_text_print(kerf_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (!reserve(text, length))
    return;
  va_start(arguments, format);
  vsnprintf(text->data + text->length, length + 1, format, arguments);
  va_end(arguments);
  text->length += length;
}

void kerf_text_number(kerf_text *text, double value) {
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (precision == 17 || strtod(digits, NULL) == value)
      break;
  }
  kerf_text_append(text, digits, strlen(digits));
}

const char *kerf_text_string(const kerf_text *text) {
  return text->data ? text->data : "";
}

kerf_status kerf_text_check(const kerf_text *text, kerf_error *error) {
  if (text->failed)
    return KERF_FAIL(error, "out of memory after %zu bytes of text", text->length);
  return KERF_OK;
}

void kerf_text_release(kerf_text *text) {
  free(text->data);
  *text = (kerf_text){0};
}
