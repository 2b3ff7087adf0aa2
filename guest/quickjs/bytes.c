// The loops over bytes that would be slow in JavaScript.
#include <string.h>

#include "codecs.h"
#include "native.h"

static void free_buffer(JSRuntime *runtime, void *opaque, void *data) { js_free_rt(runtime, data); }

JSValue adopt_buffer(JSContext *ctx, uint8_t *data, size_t size) {
    JSValue buffer = JS_NewArrayBuffer(ctx, data, size, free_buffer, NULL, false);
    if (JS_IsException(buffer)) js_free(ctx, data);
    return buffer;
}

// Returns memory from js_malloc, or NULL with an exception.
static uint8_t *encode_all(JSContext *ctx, encoding kind, const qjs_chars *text, size_t *size) {
    *size = encode(kind, text, NULL, SIZE_MAX);
    uint8_t *data = js_malloc(ctx, *size + 1);
    if (data) encode(kind, text, data, *size);
    return data;
}

bool borrow(JSContext *ctx, JSValueConst value, borrowed *bytes) {
    *bytes = (borrowed){.string = JS_UNDEFINED};
    if (JS_IsObject(value)) return (bytes->data = qjs_get_bytes(ctx, value, &bytes->size));
    qjs_chars text;
    JSValue string = qjs_get_chars(ctx, value, &text);
    if (JS_IsException(string)) return false;
    if (!text.wide && ascii_prefix(text.data, text.length) == text.length) {
        *bytes = (borrowed){text.data, text.length, string, false};
        return true;
    }
    bytes->data = encode_all(ctx, UTF8, &text, &bytes->size);
    bytes->owned = true;
    JS_FreeValue(ctx, string);
    return bytes->data;
}

void release(JSContext *ctx, borrowed *bytes) {
    if (bytes->owned) js_free(ctx, bytes->data);
    JS_FreeValue(ctx, bytes->string);
}

static bool get_encoding(JSContext *ctx, JSValueConst value, encoding *kind) {
    uint32_t number;
    if (JS_ToUint32(ctx, &number, value)) return false;
    if (number >= ENCODING_COUNT) JS_ThrowRangeError(ctx, "unknown encoding %u", number);
    *kind = number;
    return number < ENCODING_COUNT;
}

enum { TO_BUFFER, INTO_VIEW, COUNT_ONLY };

NATIVE_MAGIC(encode_string) {
    encoding kind;
    qjs_chars text;
    size_t size;
    if (!get_encoding(ctx, argv[1], &kind)) return JS_EXCEPTION;
    JSValue string = qjs_get_chars(ctx, argv[0], &text);
    if (JS_IsException(string)) return string;
    JSValue result = JS_EXCEPTION;
    if (magic == COUNT_ONLY) {
        result = JS_NewUint32(ctx, encode(kind, &text, NULL, SIZE_MAX));
    } else if (magic == INTO_VIEW) {
        uint8_t *data = qjs_get_bytes(ctx, argv[2], &size);
        if (data) result = JS_NewUint32(ctx, encode(kind, &text, data, size));
    } else {
        uint8_t *data = encode_all(ctx, kind, &text, &size);
        if (data) result = adopt_buffer(ctx, data, size);
    }
    JS_FreeValue(ctx, string);
    return result;
}

NATIVE(decode_bytes) {
    encoding kind;
    uint32_t start, end = UINT32_MAX;
    size_t size;
    if (!get_encoding(ctx, argv[1], &kind) || JS_ToUint32(ctx, &start, argv[2])) return JS_EXCEPTION;
    if (!JS_IsUndefined(argv[3]) && JS_ToUint32(ctx, &end, argv[3])) return JS_EXCEPTION;
    uint8_t *data = qjs_get_bytes(ctx, argv[0], &size);
    if (!data) return JS_EXCEPTION;
    if (end > size) end = size;
    if (start > end) start = end;
    return decode(ctx, kind, data + start, end - start);
}

NATIVE_MAGIC(is_encoded) {
    size_t size;
    uint8_t *data = qjs_get_bytes(ctx, argv[0], &size);
    if (!data) return JS_EXCEPTION;
    return JS_NewBool(ctx, magic == UTF8 ? is_utf8(data, size) : ascii_prefix(data, size) == size);
}

NATIVE(compare_bytes) {
    size_t left_size, right_size;
    uint8_t *left = qjs_get_bytes(ctx, argv[0], &left_size);
    uint8_t *right = left ? qjs_get_bytes(ctx, argv[1], &right_size) : NULL;
    if (!right) return JS_EXCEPTION;
    int order = memcmp(left, right, left_size < right_size ? left_size : right_size);
    if (!order) order = (left_size > right_size) - (left_size < right_size);
    return JS_NewInt32(ctx, (order > 0) - (order < 0));
}

enum { FORWARD, BACKWARD };

NATIVE_MAGIC(find_bytes) {
    uint32_t from;
    size_t size, needle_size;
    if (JS_ToUint32(ctx, &from, argv[2])) return JS_EXCEPTION;
    uint8_t *data = qjs_get_bytes(ctx, argv[0], &size);
    uint8_t *needle = data ? qjs_get_bytes(ctx, argv[1], &needle_size) : NULL;
    if (!needle) return JS_EXCEPTION;
    if (from > size) from = size;
    if (magic == FORWARD) {
        if (needle_size == 1) return JS_NewInt32(ctx, qjs_find_byte(data, *needle, from, size));
        uint8_t *found = memmem(data + from, size - from, needle, needle_size);
        return JS_NewInt32(ctx, found ? found - data : -1);
    }
    int64_t at = (int64_t)size - needle_size;
    if (at > from) at = from;
    while (at >= 0 && memcmp(data + at, needle, needle_size)) at--;
    return JS_NewInt32(ctx, at < 0 ? -1 : at);
}

void add_bytes(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("encode", 2, encode_string, TO_BUFFER),
        JS_CFUNC_MAGIC_DEF("encodeInto", 3, encode_string, INTO_VIEW),
        JS_CFUNC_MAGIC_DEF("encodedSize", 2, encode_string, COUNT_ONLY),
        JS_CFUNC_DEF("decode", 4, decode_bytes),
        JS_CFUNC_MAGIC_DEF("isUtf8", 1, is_encoded, UTF8),
        JS_CFUNC_MAGIC_DEF("isAscii", 1, is_encoded, ASCII),
        JS_CFUNC_DEF("compare", 2, compare_bytes),
        JS_CFUNC_MAGIC_DEF("indexOf", 3, find_bytes, FORWARD),
        JS_CFUNC_MAGIC_DEF("lastIndexOf", 3, find_bytes, BACKWARD),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
