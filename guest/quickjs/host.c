// Calls to the host's services.
#include "ijfw.h"
#include "native.h"

enum { MAX_ARGUMENTS = 16 };
enum { AS_BYTES, AS_TEXT };

static JSValue take_reply(JSContext *ctx, size_t size, int form) {
    uint8_t *data = js_malloc(ctx, size + 1);
    if (!data) return JS_EXCEPTION;
    if (size) ijfw_reply(data);
    if (form == AS_BYTES) return adopt_buffer(ctx, data, size);
    JSValue text = decode_utf8(ctx, data, size);
    js_free(ctx, data);
    return text;
}

static JSValue throw_reply(JSContext *ctx, size_t size) {
    JSValue message = take_reply(ctx, size, AS_TEXT);
    if (JS_IsException(message)) return message;
    JSValue error = JS_NewError(ctx);
    if (JS_IsException(error)) {
        JS_FreeValue(ctx, message);
        return error;
    }
    JS_DefinePropertyValueStr(ctx, error, "message", message, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    return JS_Throw(ctx, error);
}

NATIVE_MAGIC(call) {
    if (argc < 1 || argc > MAX_ARGUMENTS) return JS_ThrowRangeError(ctx, "a host call takes 1 to %d arguments", MAX_ARGUMENTS);
    borrowed held[MAX_ARGUMENTS];
    ijfw_bytes args[MAX_ARGUMENTS];
    int count = 0;
    for (; count < argc && borrow(ctx, argv[count], &held[count]); count++) {
        args[count] = (ijfw_bytes){held[count].data, held[count].size};
    }
    bool complete = count == argc;
    int32_t size = complete ? ijfw_call(args, count) : 0;
    while (count > 0) release(ctx, &held[--count]);
    if (!complete) return JS_EXCEPTION;
    return size < 0 ? throw_reply(ctx, ~size) : take_reply(ctx, size, magic);
}

void add_host(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("call", 1, call, AS_BYTES),
        JS_CFUNC_MAGIC_DEF("callText", 1, call, AS_TEXT),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
