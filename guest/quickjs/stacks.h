// Part of internals.c: error.stack in V8's layout, without our own frames.

static JSValue error_constructor; // holds stackTraceLimit
static JSValue line_offsets;      // file name to offset
static JSValue position_tables;   // file name to an Int32Array of Mapping
static JSValue native_object;     // holds the hooks
static JSValue stack_setter;      // shared by all deferred stacks

// Reads a data property along the prototype chain. It runs no script code,
// because stacks are built while an exception is in flight.
static JSValueConst peek_property(JSValueConst value, JSAtom name) {
    if (!JS_IsObject(value)) return JS_UNDEFINED;
    for (JSObject *object = JS_VALUE_GET_OBJ(value); object; object = object->shape->proto) {
        JSProperty *slot;
        JSShapeProperty *found = find_own_property(&slot, object, name);
        if (found) return (found->flags & JS_PROP_TMASK) == JS_PROP_NORMAL ? slot->u.value : JS_UNDEFINED;
    }
    return JS_UNDEFINED;
}

static JSValueConst peek_named(JSContext *ctx, JSValueConst value, const char *name) {
    JSAtom atom = JS_NewAtom(ctx, name);
    JSValueConst found = peek_property(value, atom);
    JS_FreeAtom(ctx, atom);
    return found;
}

void qjs_set_line_offset(JSContext *ctx, const char *file, int offset) {
    JS_SetPropertyStr(ctx, line_offsets, file, JS_NewInt32(ctx, offset));
}

NATIVE(set_positions) {
    if (JS_GetClassID(argv[1]) != JS_CLASS_INT32_ARRAY) return JS_ThrowTypeError(ctx, "not an Int32Array");
    int status = JS_SetPropertyValue(ctx, position_tables, JS_DupValue(ctx, argv[0]), JS_DupValue(ctx, argv[1]), JS_PROP_THROW);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

typedef struct {
    int32_t line, column, source_line, source_column;
} Mapping;

// Turns a position in what was compiled into one in the file as its author wrote it.
static void find_in_source(JSAtom file, int *line, int *column) {
    JSValueConst offset = peek_property(line_offsets, file), table = peek_property(position_tables, file);
    if (JS_VALUE_GET_TAG(offset) == JS_TAG_INT) *line += JS_VALUE_GET_INT(offset);
    uint32_t count = JS_IsObject(table) ? JS_VALUE_GET_OBJ(table)->u.array.count / 4 : 0;
    if (!count) return;
    const Mapping *found = JS_VALUE_GET_OBJ(table)->u.array.u.ptr;
    while (count > 1) {
        uint32_t half = count / 2;
        bool later = found[half].line > *line || (found[half].line == *line && found[half].column > *column);
        if (later) count = half;
        else found += half, count -= half;
    }
    *line = found->source_line;
    *column = found->source_column;
}

static double stack_trace_limit(JSContext *ctx) {
    JSValueConst value = peek_named(ctx, error_constructor, "stackTraceLimit");
    double limit = 10;
    if (JS_IsNumber(value)) JS_ToFloat64(ctx, &limit, value);
    return limit;
}

// Appends prefix and value if value is a string that is not empty.
static bool put_text(JSContext *ctx, DynBuf *out, const char *prefix, JSValueConst value) {
    size_t size = 0;
    const char *text = JS_IsString(value) ? JS_ToCStringLen(ctx, &size, value) : NULL;
    if (text && size) {
        dbuf_putstr(out, prefix);
        dbuf_put(out, (const uint8_t *)text, size);
    }
    JS_FreeCString(ctx, text);
    return size > 0;
}

// Appends a line for a frame of the script's code, and reports whether it was one.
static bool put_frame(JSContext *ctx, DynBuf *out, JSStackFrame *frame) {
    JSFunctionBytecode *code = frame_code(frame);
    if (!code || !code->has_debug || is_our_file(ctx->rt, code->debug.filename)) return false;
    const char *file = JS_AtomToCString(ctx, code->debug.filename);
    if (file) {
        int column;
        int line = find_line_num(ctx, code, frame->cur_pc - code->byte_code_buf - 1, &column);
        dbuf_putstr(out, "\n    at ");
        bool named = put_text(ctx, out, "", peek_property(frame->cur_func, JS_ATOM_name));
        dbuf_putstr(out, named ? " (" : "");
        dbuf_putstr(out, file);
        if (line) {
            find_in_source(code->debug.filename, &line, &column);
            dbuf_printf(out, ":%d:%d", max_int(line, 1), column);
        }
        dbuf_putstr(out, named ? ")" : "");
    }
    JS_FreeCString(ctx, file);
    return file != NULL;
}

// Appends the lines from frame outwards, after the place of a syntax error if file is given.
static void put_frames(JSContext *ctx, DynBuf *out, JSStackFrame *frame, const char *file, int line, int column) {
    if (file) {
        JSAtom name = JS_NewAtom(ctx, file);
        find_in_source(name, &line, &column);
        dbuf_printf(out, "\n    at %s:%d:%d", file, line, column);
        JS_FreeAtom(ctx, name);
    }
    for (double left = stack_trace_limit(ctx); frame && left >= 1; frame = frame->prev_frame) {
        left -= put_frame(ctx, out, frame);
    }
}

// Frees out and returns its text, or undefined if memory ran out.
static JSValue take_text(JSContext *ctx, DynBuf *out) {
    JSValue text = dbuf_error(out) ? JS_UNDEFINED : JS_NewStringLen(ctx, out->buf ? (char *)out->buf : "", out->size);
    dbuf_free(out);
    return JS_IsException(text) ? JS_UNDEFINED : text;
}

// Sets error.stack at once, and runs no script code.
static void set_stack(JSContext *ctx, JSValueConst error, JSStackFrame *frame, const char *file, int line, int column) {
    JSValue pending = JS_GetException(ctx);
    DynBuf out;
    js_dbuf_init(ctx, &out);
    if (!put_text(ctx, &out, "", peek_property(error, JS_ATOM_name))) dbuf_putstr(&out, "Error");
    put_text(ctx, &out, ": ", peek_property(error, JS_ATOM_message));
    put_frames(ctx, &out, frame, file, line, column);
    JS_DefinePropertyValue(ctx, error, JS_ATOM_stack, take_text(ctx, &out), JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_Throw(ctx, pending);
}

// The getter of a deferred stack. data holds the frames, and the whole stack once it has been read.
static JSValue read_stack(JSContext *ctx, JSValueConst error, int argc, JSValueConst *argv, int magic, JSValue *data) {
    if (JS_IsUndefined(data[1])) {
        JSValue heading = js_error_toString(ctx, error, 0, NULL);
        if (JS_IsException(heading)) return heading;
        JSValue stack = JS_ConcatString(ctx, heading, JS_DupValue(ctx, data[0]));
        if (JS_IsException(stack)) return stack;
        set_value(ctx, &data[1], stack);
    }
    return JS_DupValue(ctx, data[1]);
}

static JSValue write_stack(JSContext *ctx, JSValueConst error, int argc, JSValueConst *argv) {
    int status = JS_DefinePropertyValue(ctx, error, JS_ATOM_stack, JS_DupValue(ctx, argv[0]), JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

// V8 words a stack when it is first read, so it shows a name or message that was set after construction.
static void defer_stack(JSContext *ctx, JSValueConst error, JSStackFrame *frame) {
    const int flags = JS_PROP_HAS_GET | JS_PROP_HAS_SET | JS_PROP_HAS_ENUMERABLE | JS_PROP_HAS_CONFIGURABLE | JS_PROP_CONFIGURABLE;
    JSValue pending = JS_GetException(ctx);
    DynBuf out;
    js_dbuf_init(ctx, &out);
    put_frames(ctx, &out, frame, NULL, 0, 0);
    JSValue frames = take_text(ctx, &out);
    JSValue getter = JS_IsString(frames) ? JS_NewCFunctionData(ctx, read_stack, 0, 0, 2, (JSValueConst[]){frames, JS_UNDEFINED}) : JS_UNDEFINED;
    if (JS_IsObject(getter)) JS_DefineProperty(ctx, error, JS_ATOM_stack, JS_UNDEFINED, getter, stack_setter, flags);
    JS_FreeValue(ctx, getter);
    JS_FreeValue(ctx, frames);
    JS_Throw(ctx, pending);
}

// Sets error.stack as Error.prepareStackTrace wants it. Only for callers that may run script code.
static void prepare_stack(JSContext *ctx, JSValueConst error, JSStackFrame *frame) {
    JSValueConst formatter = peek_named(ctx, error_constructor, "prepareStackTrace");
    JSValueConst initial = peek_named(ctx, peek_named(ctx, native_object, "hooks"), "formatStack");
    if (!JS_IsFunction(ctx, formatter) || js_same_value(ctx, formatter, initial)) {
        defer_stack(ctx, error, frame);
        return;
    }
    set_stack(ctx, error, frame, NULL, 0, 0);
    call_quiet_hook("prepareStack", 1, (JSValue[]){JS_DupValue(ctx, error)});
}

static void build_backtrace(JSContext *ctx, JSValueConst error, const char *file, int line, int column, int flags) {
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    if (frame && (flags & JS_BACKTRACE_FLAG_SKIP_FIRST_LEVEL)) {
        // The stack starts at `new`, not in the constructors of the error's own class.
        frame = frame->prev_frame;
        JSValueConst class = peek_property(error, JS_ATOM_constructor);
        for (JSStackFrame *f = frame; f && frame_code(f) && frame_code(f)->is_derived_class_constructor; f = f->prev_frame) {
            if (!js_same_value(ctx, f->cur_func, class)) continue;
            frame = f->prev_frame;
            break;
        }
    }
    if (flags & JS_BACKTRACE_FLAG_SKIP_FIRST_LEVEL) prepare_stack(ctx, error, frame);
    else set_stack(ctx, error, frame, file, line, column);
}

NATIVE(capture_stack_trace) {
    if (!JS_IsObject(argv[0])) return JS_ThrowTypeError(ctx, "Invalid argument");
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    if (JS_IsFunction(ctx, argv[1])) {
        while (frame && !js_same_value(ctx, frame->cur_func, argv[1])) frame = frame->prev_frame;
        if (frame) frame = frame->prev_frame;
    }
    prepare_stack(ctx, argv[0], frame);
    return JS_UNDEFINED;
}

void add_stacks(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("captureStackTrace", 2, capture_stack_trace),
        JS_CFUNC_DEF("setPositions", 2, set_positions),
    };
    error_constructor = JS_GetPropertyStr(ctx, ctx->global_obj, "Error");
    native_object = JS_DupValue(ctx, native);
    stack_setter = JS_NewCFunction(ctx, write_stack, "", 1);
    line_offsets = JS_NewObjectProto(ctx, JS_NULL);
    position_tables = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
