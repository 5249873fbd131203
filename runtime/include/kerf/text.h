/* A growing string. Running out of memory is remembered, and reported once by kerf_text_check. */
#ifndef KERF_TEXT_H
#define KERF_TEXT_H

#include <kerf/error.h>
#include <stdbool.h>
#include <stddef.h>

/* An empty text is {0}. data is NULL or ends in a NUL that length does not count. */
typedef struct {
  char *data;
  size_t length, capacity;
  bool failed;
} kerf_text;

void kerf_text_append(kerf_text *text, const void *bytes, size_t length);
void kerf_text_print(kerf_text *text, const char *format, ...) KERF_PRINTF(2);

/* Appends a finite number in 15 to 17 digits: the fewest that read back exactly. */
void kerf_text_number(kerf_text *text, double value);

/* Never NULL. Valid until the text changes. */
const char *kerf_text_string(const kerf_text *text);

kerf_status kerf_text_check(const kerf_text *text, kerf_error *error);
void kerf_text_release(kerf_text *text);

#endif
