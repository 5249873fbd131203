#include <kerf/json.h>

#include "runtime/io/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void append_quoted(kerf_text *text, const char *string) {
  static const char special[] = "\"\\\n\r\t", escaped[] = "\"\\nrt";
  kerf_text_print(text, "\"");
  while (*string) {
    const char *found = strchr(special, *string);
    if (found) {
      kerf_text_print(text, "\\%c", escaped[found - special]);
      string++;
    } else if ((unsigned char)*string < 0x20) {
      kerf_text_print(text, "\\u%04x", (unsigned)*string++);
    } else {
      string += kerf_utf8_append(text, string);
    }
  }
  kerf_text_print(text, "\"");
}

static void break_line(kerf_json *json) {
  if (json->indented)
    kerf_text_print(json->text, "\n%*s", 2 * json->depth, "");
}

/* Writes all that comes between the last value and the next. */
static void start_value(kerf_json *json, const char *key) {
  if (json->depth > 0) {
    if (json->filled)
      kerf_text_print(json->text, json->indented ? "," : ", ");
    break_line(json);
  }
  json->filled = true;
  if (key) {
    append_quoted(json->text, key);
    kerf_text_print(json->text, ": ");
  }
}

static void open_bracket(kerf_json *json, char bracket) {
  if (json->depth == KERF_JSON_DEPTH_LIMIT) {
    json->text->failed = true;
    return;
  }
  kerf_text_append(json->text, &bracket, 1);
  json->closers[json->depth++] = bracket == '{' ? '}' : ']';
  json->filled = false;
}

void kerf_json_object(kerf_json *json, const char *key) {
  start_value(json, key);
  open_bracket(json, '{');
}

void kerf_json_array(kerf_json *json, const char *key) {
  start_value(json, key);
  open_bracket(json, '[');
}

void kerf_json_end(kerf_json *json) {
  if (json->depth == 0)
    return;
  json->depth--;
  if (json->filled)
    break_line(json);
  kerf_text_append(json->text, &json->closers[json->depth], 1);
  json->filled = true;
}

void kerf_json_null(kerf_json *json, const char *key) {
  start_value(json, key);
  kerf_text_print(json->text, "null");
}

void kerf_json_string(kerf_json *json, const char *key, const char *value) {
  if (!value) {
    kerf_json_null(json, key);
    return;
  }
  start_value(json, key);
  append_quoted(json->text, value);
}

void kerf_json_number(kerf_json *json, const char *key, double value) {
  if (!isfinite(value)) {
    kerf_json_null(json, key);
    return;
  }
  start_value(json, key);
  kerf_text_number(json->text, value);
}

void kerf_json_integer(kerf_json *json, const char *key, int64_t value) {
  start_value(json, key);
  kerf_text_print(json->text, "%" PRId64, value);
}

void kerf_json_boolean(kerf_json *json, const char *key, bool value) {
  start_value(json, key);
  kerf_text_print(json->text, value ? "true" : "false");
}

/* The length of the string, number or word at the start of ready JSON. */
static size_t scalar_length(const char *ready) {
  if (*ready != '"')
    return strcspn(ready, ",:]} \t\r\n");
  size_t length = 1;
  while (ready[length] && ready[length] != '"')
    length += ready[length] == '\\' && ready[length + 1] ? 2 : 1;
  return length + (ready[length] == '"');
}

void kerf_json_splice(kerf_json *json, const char *key, const char *ready) {
  start_value(json, key);
  bool started = true; /* what precedes the next value is written */
  for (size_t length = 1; *ready; ready += length) {
    length = 1;
    if (strchr(", \t\r\n", *ready))
      continue;
    if (*ready == ':') {
      kerf_text_print(json->text, ": ");
      started = true;
    } else if (*ready == '}' || *ready == ']') {
      kerf_json_end(json);
    } else {
      if (!started)
        start_value(json, NULL);
      started = false;
      if (*ready == '{' || *ready == '[') {
        open_bracket(json, *ready);
      } else {
        length = scalar_length(ready);
        kerf_text_append(json->text, ready, length);
      }
    }
  }
}
