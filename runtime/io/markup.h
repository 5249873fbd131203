/* Users' text inside XML and HTML. */
#ifndef IO_MARKUP_H
#define IO_MARKUP_H

#include <kerf/text.h>

/* Appends opening, string and closing. The string is escaped so that it is plain text, both between
 * tags and in a quoted attribute. */
void kerf_markup_wrap(kerf_text *text, const char *opening, const char *string,
                      const char *closing);

#endif
