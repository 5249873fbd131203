/* Users' text inside XML and HTML. */
#ifndef IO_MARKUP_H
#define IO_MARKUP_H

#include <kerf/text.h>

/* Appends string so that it is plain text, both between tags and in a quoted attribute. */
void kerf_markup_escape(kerf_text *text, const char *string);

/* Appends opening, the escaped string, and closing. */
void kerf_markup_wrap(kerf_text *text, const char *opening, const char *string,
                      const char *closing);

#endif
