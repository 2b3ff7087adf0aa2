// The `native` object. guest/js/types/native.d.ts documents each function.
#ifndef IJFW_NATIVE_H
#define IJFW_NATIVE_H

#include "internals.h"

#define NATIVE(name) static JSValue name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
#define NATIVE_MAGIC(name) \
    static JSValue name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Each adds one file's functions to native. QuickJS pads argv with undefined
// up to the length given in the function's table entry.
void add_bytes(JSContext *ctx, JSValueConst native);
void add_code(JSContext *ctx, JSValueConst native);
void add_files(JSContext *ctx, JSValueConst native);
void add_host(JSContext *ctx, JSValueConst native);
void add_lines(JSContext *ctx, JSValueConst native);
void add_reflection(JSContext *ctx, JSValueConst native);
void add_stacks(JSContext *ctx, JSValueConst native);
void add_system(JSContext *ctx, JSValueConst native);

// Bytes borrowed from a view or an ASCII string, or encoded from any other value as UTF-8.
typedef struct {
    uint8_t *data;
    size_t size;
    JSValue string;
    bool owned;
} borrowed;

// Returns false with an exception. On success, release must follow.
bool borrow(JSContext *ctx, JSValueConst value, borrowed *bytes);
void release(JSContext *ctx, borrowed *bytes);

// Wraps memory from js_malloc in an ArrayBuffer that frees it.
JSValue adopt_buffer(JSContext *ctx, uint8_t *data, size_t size);

// Replaces what is malformed with U+FFFD, as the Encoding Standard does.
JSValue decode_utf8(JSContext *ctx, const uint8_t *data, size_t size);

// Seconds east of UTC at a time in seconds, from the localOffset hook.
int local_offset(int64_t time);

// Sets memory aside, and gives some back so that running out can be reported.
void hold_reserve(void);
void release_reserve(void);

#endif
