// Clocks, sleep, randomness, memory and exit.
#include <math.h>
#include <time.h>
#include <unistd.h>
#include <wasi/api.h>

#include "native.h"

NATIVE_MAGIC(read_clock) {
    __wasi_timestamp_t nanoseconds;
    if (__wasi_clock_time_get(magic, 1, &nanoseconds)) return JS_ThrowInternalError(ctx, "cannot read the clock");
    return JS_NewFloat64(ctx, nanoseconds / 1e6);
}

NATIVE(sleep_for) {
    double milliseconds;
    if (JS_ToFloat64(ctx, &milliseconds, argv[0])) return JS_EXCEPTION;
    if (milliseconds > 0) {
        uint64_t nanoseconds = ceil(fmin(milliseconds, INT32_MAX) * 1e6);
        nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
    }
    return JS_UNDEFINED;
}

NATIVE(random_fill) {
    size_t size;
    uint8_t *data = qjs_get_bytes(ctx, argv[0], &size);
    if (!data) return JS_EXCEPTION;
    return __wasi_random_get(data, size) ? JS_ThrowInternalError(ctx, "cannot get random bytes") : JS_UNDEFINED;
}

NATIVE(exit_now) {
    int32_t code;
    if (JS_ToInt32(ctx, &code, argv[0])) return JS_EXCEPTION;
    _exit(code);
}

NATIVE(heap_size) { return JS_NewFloat64(ctx, qjs_heap_size(ctx)); }

NATIVE(memory_size) { return JS_NewFloat64(ctx, __builtin_wasm_memory_size(0) * 65536.0); }

NATIVE(collect_garbage) {
    qjs_forget_shapes(JS_GetRuntime(ctx));
    JS_RunGC(JS_GetRuntime(ctx));
    return JS_UNDEFINED;
}

void add_system(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("wallClock", 0, read_clock, __WASI_CLOCKID_REALTIME),
        JS_CFUNC_MAGIC_DEF("monotonicClock", 0, read_clock, __WASI_CLOCKID_MONOTONIC),
        JS_CFUNC_DEF("sleep", 1, sleep_for),
        JS_CFUNC_DEF("randomFill", 1, random_fill),
        JS_CFUNC_DEF("exit", 1, exit_now),
        JS_CFUNC_DEF("heapSize", 0, heap_size),
        JS_CFUNC_DEF("memorySize", 0, memory_size),
        JS_CFUNC_DEF("collectGarbage", 0, collect_garbage),
        JS_PROP_STRING_DEF("version", CONFIG_VERSION, JS_PROP_ENUMERABLE),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
