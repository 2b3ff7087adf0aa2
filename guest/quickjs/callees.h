// Part of internals.c: calls of what is not bytecode, and a limit on nested calls.

// QuickJS's own check sees only the stack in linear memory. A call takes far more of
// wazero's native stack, whose overflow cannot be caught.
enum { MAX_DEPTH = 10100 };

// A builtin counts twice: if it calls back, as Array.prototype.map does, it has frames of its own.
static int call_depth;

static JSValue js_call_c_function(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                                  JSValueConst *argv, int flags) {
    call_depth++;
    JSValue result = run_c_function(ctx, function, self, argc, argv, flags);
    call_depth--;
    return result;
}

static no_inline JSValue call_by_class(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                                       JSValue *argv, int flags) {
    if (call_depth >= MAX_DEPTH) return JS_ThrowStackOverflow(ctx);
    if (js_poll_interrupts(ctx)) return JS_EXCEPTION;
    JSClassCall *call = ctx->rt->class_array[JS_GetClassID(function)].call;
    if (!call) return throw_is_not(ctx, function, "a function");
    call_depth++;
    JSValue result = call(ctx, function, self, argc, argv, flags);
    call_depth--;
    return result;
}

// Calls anything but bytecode. It takes the short way for the usual kinds of builtin.
static no_inline JSValue call_other(JSContext *ctx, JSValueConst function, JSValueConst self, int argc, JSValue *argv,
                                    int flags) {
    JSObject *builtin = JS_VALUE_GET_OBJ(function);
    JSRuntime *rt = ctx->rt;
    if (unlikely(!has_class(function, JS_CLASS_C_FUNCTION) || rt->interrupt_handler)) goto by_class;
    JSCFunctionType code = builtin->u.cfunc.c_function;
    JSCFunctionEnum kind = builtin->u.cfunc.cproto;
    double number;
    if (kind == JS_CFUNC_f_f && argc > 0 && to_double(argv[0], &number)) return JS_NewFloat64(ctx, code.f_f(number));
    if (argc == 1 && (code.generic == js_string_charCodeAt || code.generic == js_string_codePointAt)) {
        JSString *text = JS_VALUE_GET_STRING(self);
        if (JS_VALUE_GET_TAG(self) == JS_TAG_STRING && argv[0] < text->len && !is_surrogate(string_get(text, argv[0]))) {
            return from_int(string_get(text, argv[0]));
        }
    }
    if (argc == 1 && code.generic_magic == js_array_push && !builtin->u.cfunc.magic) {
        int length = plain_length(self);
        if (length >= 0 && is_dense(self, length) && append_item(self, length, argv[0])) {
            held(argv[0]);
            return from_int(length + 1);
        }
    }
    if (kind == JS_CFUNC_constructor_or_func && !(flags & JS_CALL_FLAG_CONSTRUCTOR)) kind = JS_CFUNC_generic, self = JS_UNDEFINED;
    if (unlikely(kind != JS_CFUNC_generic && kind != JS_CFUNC_generic_magic)) goto by_class;
    if (unlikely(call_depth >= MAX_DEPTH || js_check_stack_overflow(rt, 0))) goto by_class;

    // A builtin may read as many arguments as it declares.
    JSValue padded[2];
    int readable = max_int(argc, builtin->u.cfunc.length);
    if (argc < readable) {
        if (readable > (int)COUNT(padded)) goto by_class;
        padded[0] = argc ? argv[0] : JS_UNDEFINED;
        padded[1] = JS_UNDEFINED;
        argv = padded;
    }
    JSStackFrame frame;
    frame.js_mode = 0, frame.cur_func = function, frame.arg_buf = argv, frame.arg_count = readable;
    frame.prev_frame = rt->current_stack_frame;
    rt->current_stack_frame = &frame;
    JSContext *realm = builtin->u.cfunc.realm;
    call_depth += 2;
    JSValue result = kind == JS_CFUNC_generic ? code.generic(realm, self, argc, argv)
                                              : code.generic_magic(realm, self, argc, argv, builtin->u.cfunc.magic);
    call_depth -= 2;
    rt->current_stack_frame = frame.prev_frame;
    return result;

by_class:
    return call_by_class(ctx, function, self, argc, argv, flags);
}
