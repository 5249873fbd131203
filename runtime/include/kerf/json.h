/* Writes JSON onto a text:
 *
 *   kerf_json json = {.text = &text, .indented = true};
 *   kerf_json_object(&json, NULL);
 *   kerf_json_number(&json, "seconds", 1.5);
 *   kerf_json_end(&json);
 *
 * Every value takes a key, which is NULL in an array and at the top. No newline follows the
 * outermost value. Nesting deeper than KERF_JSON_DEPTH_LIMIT marks the text as failed. */
#ifndef KERF_JSON_H
#define KERF_JSON_H

#include <kerf/text.h>
#include <stdint.h>

enum { KERF_JSON_DEPTH_LIMIT = 256 };

typedef struct {
  kerf_text *text; /* borrowed */
  bool indented;   /* a value a line; otherwise all on one line */

  /* The writer's own; they start as zeros. */
  int depth;
  bool filled; /* the innermost open object or array has a value */
  char closers[KERF_JSON_DEPTH_LIMIT];
} kerf_json;

void kerf_json_object(kerf_json *json, const char *key);
void kerf_json_array(kerf_json *json, const char *key);

/* Closes the innermost object or array. */
void kerf_json_end(kerf_json *json);

/* NULL gives null. Each byte that is not valid UTF-8 becomes U+FFFD. */
void kerf_json_string(kerf_json *json, const char *key, const char *value);

/* Reads back exactly. Infinities and NaN give null. */
void kerf_json_number(kerf_json *json, const char *key, double value);

void kerf_json_integer(kerf_json *json, const char *key, int64_t value);
void kerf_json_boolean(kerf_json *json, const char *key, bool value);
void kerf_json_null(kerf_json *json, const char *key);

/* Adds a value that is valid JSON already, laid out afresh to match the rest. */
void kerf_json_splice(kerf_json *json, const char *key, const char *ready);

#endif
