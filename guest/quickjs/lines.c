// The text that the Node layer makes most often: a normalised path, and a line for the console.
#include <math.h>
#include <string.h>

#include "native.h"

enum { MAX_PATH_UNITS = 4096 };

// Appends the segments of a narrow path to out, after its root if it has one. Returns the new size.
static size_t add_segments(uint8_t *out, size_t size, size_t root, const uint8_t *at, const uint8_t *end) {
    for (; at < end; at++) {
        const uint8_t *segment = at;
        size_t before = size;
        if (size > root) out[size++] = '/';
        while (at < end && *at != '/') out[size++] = *at++;
        size_t length = at - segment;
        if (length > 2 || (length > 0 && (segment[0] != '.' || at[-1] != '.'))) continue;
        if (length == 2) {
            size_t last = before;
            while (last > root && out[last - 1] != '/') last--;
            bool nothing_to_leave = before == root || (before - last == 2 && out[last] == '.' && out[last + 1] == '.');
            if (nothing_to_leave && !root) continue;
            before = last > root ? last - 1 : root;
        }
        size = before;
    }
    return size;
}

NATIVE(join_path) {
    if (!qjs_peek_items(argv[0], &argc, &argv)) return JS_UNDEFINED;
    uint8_t out[MAX_PATH_UNITS + 2];
    size_t size = 0, root = 0;
    bool begun = false, is_folder = false;
    for (int i = 0; i < argc; i++) {
        qjs_chars part;
        if (!qjs_peek_chars(argv[i], &part) || part.wide || size + part.length >= MAX_PATH_UNITS) return JS_UNDEFINED;
        const uint8_t *bytes = part.data;
        if (!part.length) continue;
        if (!begun && *bytes == '/') out[size++] = '/', root = 1;
        begun = true, is_folder = bytes[part.length - 1] == '/';
        size = add_segments(out, size, root, bytes, bytes + part.length);
    }
    if (!size) out[size++] = '.';
    if (is_folder && size > root) out[size++] = '/';
    return qjs_narrow_string(ctx, out, size);
}

static bool prints_plainly(JSValueConst value) {
    if (JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(value))) return JS_VALUE_GET_FLOAT64(value) != 0 || !signbit(JS_VALUE_GET_FLOAT64(value));
    return JS_IsString(value) || JS_IsNumber(value) || JS_IsBool(value) || JS_IsNull(value) || JS_IsUndefined(value);
}

NATIVE(plain_line) {
    if (!qjs_peek_items(argv[0], &argc, &argv)) return JS_UNDEFINED;
    qjs_chars first;
    for (int i = 0; i < argc; i++) {
        if (!prints_plainly(argv[i])) return JS_UNDEFINED;
    }
    // Looking at the bytes of a wide string may find a sign that is not there, which only costs time.
    if (argc > 1 && JS_IsString(argv[0]) && (!qjs_peek_chars(argv[0], &first) || memchr(first.data, '%', first.length << first.wide))) {
        return JS_UNDEFINED;
    }
    return qjs_join_line(ctx, argc, argv);
}

void add_lines(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("joinPath", 1, join_path),
        JS_CFUNC_DEF("plainLine", 1, plain_line),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
