// Part of internals.c: a limit on nested calls.
//
// QuickJS's own check sees only the stack in linear memory. A JavaScript call
// takes far more of wazero's native stack, which holds about 11,000 of them and
// whose overflow cannot be caught.

enum { MAX_DEPTH = 10100 };

static int call_depth;

static JSValue JS_CallInternal(JSContext *ctx, JSValueConst function, JSValueConst self, JSValueConst new_target,
                               int argc, JSValue *argv, int flags) {
    if (unlikely(call_depth >= MAX_DEPTH)) return JS_ThrowStackOverflow(ctx);
    call_depth++;
    JSValue result = run_bytecode(ctx, function, self, new_target, argc, argv, flags);
    call_depth--;
    return result;
}

// A builtin that calls back, such as Array.prototype.map, has frames of its own.
static JSValue js_call_c_function(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                                  JSValueConst *argv, int flags) {
    call_depth++;
    JSValue result = run_c_function(ctx, function, self, argc, argv, flags);
    call_depth--;
    return result;
}
