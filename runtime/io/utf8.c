#include "runtime/io/utf8.h"

#include <stdint.h>

/* 0 for a stray byte, a cut or overlong sequence, a surrogate, or a code past U+10FFFF. */
static size_t character_length(const unsigned char *bytes) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (bytes[0] < 0x80)
    return 1;
  if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
    return 0;
  const size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
  uint32_t code = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (bytes[i] & 0x3fU);
  }
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

size_t kerf_utf8_append(kerf_text *text, const char *string) {
  const size_t length = character_length((const unsigned char *)string);
  if (length == 0) {
    kerf_text_print(text, "\xef\xbf\xbd");
    return 1;
  }
  kerf_text_append(text, string, length);
  return length;
}
