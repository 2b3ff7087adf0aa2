#include "codecs.h"

#include <string.h>

#include "cutils.h"
#include "native.h"

enum { REPLACEMENT = 0xFFFD, MALFORMED = -1 };

static uint32_t unit_at(const qjs_chars *text, size_t i) {
    return text->wide ? ((uint16_t *)text->data)[i] : ((uint8_t *)text->data)[i];
}

static void set_unit(qjs_chars *text, size_t i, uint32_t unit) {
    if (text->wide) {
        ((uint16_t *)text->data)[i] = unit;
    } else {
        ((uint8_t *)text->data)[i] = unit;
    }
}

size_t ascii_prefix(const uint8_t *data, size_t size) {
    size_t i = 0;
    while (i + 8 <= size && !(get_u64(data + i) & 0x8080808080808080)) i += 8;
    while (i < size && data[i] < 0x80) i++;
    return i;
}

static size_t encode_utf8(const qjs_chars *text, uint8_t *out, size_t capacity) {
    size_t size = text->wide ? 0 : ascii_prefix(text->data, text->length < capacity ? text->length : capacity);
    if (out) memcpy(out, text->data, size);
    for (size_t i = size; i < text->length; i++) {
        uint32_t c = unit_at(text, i);
        if (is_surrogate(c)) {
            bool paired = is_hi_surrogate(c) && i + 1 < text->length && is_lo_surrogate(unit_at(text, i + 1));
            c = paired ? from_surrogate(c, unit_at(text, ++i)) : REPLACEMENT;
        }
        size_t width = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
        if (width > capacity - size) break;
        if (out && width == 1) out[size] = c;
        if (out && width > 1) unicode_to_utf8(out + size, c);
        size += width;
    }
    return size;
}

static size_t encode_units(const qjs_chars *text, size_t width, uint8_t *out, size_t capacity) {
    size_t count = text->length < capacity / width ? text->length : capacity / width;
    for (size_t i = 0; out && i < count; i++) {
        out[i * width] = unit_at(text, i);
        if (width == 2) out[i * 2 + 1] = unit_at(text, i) >> 8;
    }
    return count * width;
}

static int base64_digit(uint32_t c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    if (c == '+' || c == '-') return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

// Takes both alphabets, skips other characters and stops at padding.
static size_t encode_base64(const qjs_chars *text, uint8_t *out, size_t capacity) {
    size_t size = 0;
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < text->length && size < capacity && unit_at(text, i) != '='; i++) {
        int digit = base64_digit(unit_at(text, i));
        if (digit < 0) continue;
        bits = bits << 6 | digit;
        count += 6;
        if (count < 8) continue;
        count -= 8;
        if (out) out[size] = bits >> count;
        size++;
    }
    return size;
}

// Stops at the first pair that is not hexadecimal.
static size_t encode_hex(const qjs_chars *text, uint8_t *out, size_t capacity) {
    size_t size = 0;
    for (; size < text->length / 2 && size < capacity; size++) {
        int high = from_hex(unit_at(text, size * 2)), low = from_hex(unit_at(text, size * 2 + 1));
        if (high < 0 || low < 0) break;
        if (out) out[size] = high << 4 | low;
    }
    return size;
}

size_t encode(encoding kind, const qjs_chars *text, uint8_t *out, size_t capacity) {
    switch (kind) {
    case UTF8: return encode_utf8(text, out, capacity);
    case UTF16LE: return encode_units(text, 2, out, capacity);
    case BASE64:
    case BASE64URL: return encode_base64(text, out, capacity);
    case HEX: return encode_hex(text, out, capacity);
    default: return encode_units(text, 1, out, capacity);
    }
}

// Reads the code point at *at, or the longest start of one that is malformed.
static inline int32_t next_code_point(const uint8_t *data, size_t size, size_t *at) {
    uint8_t lead = data[(*at)++];
    if (lead < 0x80) return lead;
    if (lead < 0xC2 || lead > 0xF4) return MALFORMED;
    int more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    int32_t c = lead & (0x3F >> more);
    for (; more > 0; more--, low = 0x80, high = 0xBF) {
        if (*at == size || data[*at] < low || data[*at] > high) return MALFORMED;
        c = c << 6 | (data[(*at)++] & 0x3F);
    }
    return c;
}

bool is_utf8(const uint8_t *data, size_t size) {
    for (size_t at = ascii_prefix(data, size); at < size; at += ascii_prefix(data + at, size - at)) {
        if (next_code_point(data, size, &at) == MALFORMED) return false;
    }
    return true;
}

static JSValue decode_latin1(JSContext *ctx, const uint8_t *data, size_t size, bool seven_bits) {
    qjs_chars text;
    JSValue string = qjs_new_string(ctx, size, false, &text);
    if (JS_IsException(string)) return string;
    memcpy(text.data, data, size);
    for (size_t i = 0; seven_bits && i < size; i++) set_unit(&text, i, data[i] & 0x7F);
    return string;
}

JSValue decode_utf8(JSContext *ctx, const uint8_t *data, size_t size) {
    size_t at = ascii_prefix(data, size), length = at;
    if (at == size) return decode_latin1(ctx, data, size, false);
    bool wide = false;
    while (at < size) {
        int32_t c = next_code_point(data, size, &at);
        size_t run = ascii_prefix(data + at, size - at);
        wide |= c == MALFORMED || c > 0xFF;
        length += (c > 0xFFFF ? 2 : 1) + run;
        at += run;
    }
    qjs_chars text;
    JSValue string = qjs_new_string(ctx, length, wide, &text);
    if (JS_IsException(string)) return string;
    for (at = 0, length = 0; at < size;) {
        int32_t c = next_code_point(data, size, &at);
        if (c > 0xFFFF) {
            set_unit(&text, length++, get_hi_surrogate(c));
            c = get_lo_surrogate(c);
        }
        set_unit(&text, length++, c == MALFORMED ? REPLACEMENT : c);
    }
    return string;
}

static JSValue decode_utf16(JSContext *ctx, const uint8_t *data, size_t length) {
    bool wide = false;
    for (size_t i = 0; i < length && !wide; i++) wide = data[i * 2 + 1];
    qjs_chars text;
    JSValue string = qjs_new_string(ctx, length, wide, &text);
    if (JS_IsException(string)) return string;
    for (size_t i = 0; i < length; i++) set_unit(&text, i, get_u16(data + i * 2));
    return string;
}

static JSValue decode_base64(JSContext *ctx, const uint8_t *data, size_t size, bool url) {
    const char *digits = url ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                             : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    qjs_chars text;
    JSValue string = qjs_new_string(ctx, url ? (size * 4ULL + 2) / 3 : (size + 2ULL) / 3 * 4, false, &text);
    if (JS_IsException(string)) return string;
    uint8_t *out = text.data, *end = out + text.length;
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | data[i];
        for (count += 8; count >= 6; count -= 6) *out++ = digits[bits >> (count - 6) & 63];
    }
    if (count) *out++ = digits[bits << (6 - count) & 63];
    memset(out, '=', end - out);
    return string;
}

static JSValue decode_hex(JSContext *ctx, const uint8_t *data, size_t size) {
    static const char digits[] = "0123456789abcdef";
    qjs_chars text;
    JSValue string = qjs_new_string(ctx, size * 2ULL, false, &text);
    if (JS_IsException(string)) return string;
    for (size_t i = 0; i < size; i++) {
        set_unit(&text, i * 2, digits[data[i] >> 4]);
        set_unit(&text, i * 2 + 1, digits[data[i] & 15]);
    }
    return string;
}

JSValue decode(JSContext *ctx, encoding kind, const uint8_t *data, size_t size) {
    switch (kind) {
    case UTF8: return decode_utf8(ctx, data, size);
    case UTF16LE: return decode_utf16(ctx, data, size / 2);
    case BASE64:
    case BASE64URL: return decode_base64(ctx, data, size, kind == BASE64URL);
    case HEX: return decode_hex(ctx, data, size);
    default: return decode_latin1(ctx, data, size, kind == ASCII);
    }
}
