/* Users' names may be in any encoding, and the files that quote them must still be UTF-8. */
#ifndef IO_UTF8_H
#define IO_UTF8_H

#include <kerf/text.h>

/* Appends the first character of a string that is not empty, or U+FFFD if its first byte starts
 * no valid character. Returns the number of bytes used. */
size_t kerf_utf8_append(kerf_text *text, const char *string);

#endif
