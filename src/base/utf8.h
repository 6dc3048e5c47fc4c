/* Paths and names are any bytes, while JSON and XML must be UTF-8. */
#pragma once

#include <stddef.h>

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The bytes in the character that starts `text`, or 0 if it is not well formed (RFC 3629). */
static inline size_t utf8_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    const unsigned lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    const unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || bytes[1] < least || bytes[1] > most) {
        return 0;
    }
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; ++i) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
    }
    return length;
}
