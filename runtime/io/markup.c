#include "runtime/io/markup.h"

#include "runtime/io/utf8.h"

#include <string.h>

static void escape(kerf_text *text, const char *string) {
  static const char special[] = "&<>\"'";
  static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  while (*string) {
    const char *found = strchr(special, *string);
    const bool forbidden = (unsigned char)*string < 0x20 && *string != '\n' && *string != '\t';
    if (found || forbidden) {
      kerf_text_print(text, "%s", found ? entities[found - special] : "&#xfffd;");
      string++;
    } else {
      string += kerf_utf8_append(text, string);
    }
  }
}

void kerf_markup_wrap(kerf_text *text, const char *opening, const char *string,
                      const char *closing) {
  kerf_text_print(text, "%s", opening);
  escape(text, string);
  kerf_text_print(text, "%s", closing);
}
