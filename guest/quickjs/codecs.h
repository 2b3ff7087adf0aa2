// Conversions between strings and bytes, with the leniency of Node's Buffer.
#ifndef IJFW_CODECS_H
#define IJFW_CODECS_H

#include "internals.h"

// In the order of guest/js/lib/buffer/encodings.js.
typedef enum { UTF8, LATIN1, ASCII, UTF16LE, BASE64, BASE64URL, HEX, ENCODING_COUNT } encoding;

// Writes as many whole characters as fit in capacity, or with a NULL out only
// counts. Returns the number of bytes.
size_t encode(encoding kind, const qjs_chars *text, uint8_t *out, size_t capacity);

JSValue decode(JSContext *ctx, encoding kind, const uint8_t *data, size_t size);

// Returns the length of the ASCII prefix.
size_t ascii_prefix(const uint8_t *data, size_t size);

bool is_utf8(const uint8_t *data, size_t size);

#endif
