// Part of internals.c: errors that name the expression at fault, as V8's do.
// The name is recovered from the bytecode, and only once the error has happened.

enum { TRACKED_SLOTS = 256, MAX_NAME_PARTS = 12 };

static int operand_count(const uint8_t *pc) {
    const JSOpCode *info = &short_opcode_info(*pc);
    if (info->fmt == OP_FMT_npop || info->fmt == OP_FMT_npop_u16) return info->n_pop + get_u16(pc + 1);
    return info->n_pop + (info->fmt == OP_FMT_npopx ? *pc - OP_call0 : 0);
}

static const uint8_t *following(const uint8_t *pc) { return pc + short_opcode_info(*pc).size; }

// Returns how far an unconditional jump goes from its operand, or 0 for another instruction.
static int jump_distance(const uint8_t *pc) {
    return *pc == OP_goto8 ? get_i8(pc + 1) : *pc == OP_goto16 ? get_i16(pc + 1) : *pc == OP_goto ? get_i32(pc + 1) : 0;
}

// Returns the instruction that pushed what is depth slots down the stack when user runs.
static const uint8_t *find_producer(JSFunctionBytecode *code, const uint8_t *user, int depth) {
    const uint8_t *producers[TRACKED_SLOTS] = {0};
    unsigned top = 0;
    for (const uint8_t *pc = code->byte_code_buf; pc < user;) {
        top -= operand_count(pc);
        for (int i = short_opcode_info(*pc).n_push; i > 0; i--) producers[++top % TRACKED_SLOTS] = pc;
        // Only one arm of a conditional expression leaves a value.
        int jump = jump_distance(pc);
        pc = jump > 0 && jump < user - pc ? pc + 1 + jump : following(pc);
    }
    return depth < TRACKED_SLOTS ? producers[(top - depth) % TRACKED_SLOTS] : NULL;
}

static JSAtom variable_name(JSFunctionBytecode *code, const uint8_t *pc) {
    int op = *pc, local = -1, argument = -1, captured = -1;
    if (op == OP_get_var) return get_u32(pc + 1);
    if (op == OP_get_loc || op == OP_get_loc_check || op == OP_set_loc) local = get_u16(pc + 1);
    if (op == OP_get_loc8 || op == OP_set_loc8) local = pc[1];
    if (op >= OP_get_loc0 && op <= OP_get_loc3) local = op - OP_get_loc0;
    if (op >= OP_set_loc0 && op <= OP_set_loc3) local = op - OP_set_loc0;
    if (op == OP_get_arg) argument = get_u16(pc + 1);
    if (op >= OP_get_arg0 && op <= OP_get_arg3) argument = op - OP_get_arg0;
    if (op == OP_get_var_ref || op == OP_get_var_ref_check) captured = get_u16(pc + 1);
    if (op >= OP_get_var_ref0 && op <= OP_get_var_ref3) captured = op - OP_get_var_ref0;
    if (captured >= 0) return code->closure_var[captured].var_name;
    if (!code->vardefs || (local < 0 && argument < 0)) return JS_ATOM_NULL;
    return code->vardefs[local >= 0 ? code->arg_count + local : argument].var_name;
}

// Appends the expression whose value pc pushed, and reports whether it has a name.
static bool put_expression(JSContext *ctx, DynBuf *out, JSFunctionBytecode *code, const uint8_t *pc, int parts) {
    char text[ATOM_GET_STR_BUF_SIZE];
    int op = pc && parts < MAX_NAME_PARTS ? *pc : OP_invalid;
    JSAtom variable = op == OP_invalid ? JS_ATOM_NULL : variable_name(code, pc);
    if (variable != JS_ATOM_NULL) {
        dbuf_putstr(out, JS_AtomGetStr(ctx, text, sizeof text, variable));
    } else if (op == OP_dup) {
        return put_expression(ctx, out, code, find_producer(code, pc, 0), parts + 1);
    } else if (op == OP_push_atom_value) {
        dbuf_printf(out, "\"%s\"", JS_AtomGetStr(ctx, text, sizeof text, get_u32(pc + 1)));
    } else if (op >= OP_push_0 && op <= OP_push_7) {
        dbuf_printf(out, "%d", op - OP_push_0);
    } else if (op == OP_get_field || op == OP_get_field2 || op == OP_get_length) {
        put_expression(ctx, out, code, find_producer(code, pc, 0), parts + 1);
        dbuf_printf(out, ".%s", JS_AtomGetStr(ctx, text, sizeof text, op == OP_get_length ? JS_ATOM_length : get_u32(pc + 1)));
    } else if (op == OP_get_array_el || op == OP_get_array_el2) {
        put_expression(ctx, out, code, find_producer(code, pc, 1), parts + 1);
        dbuf_putc(out, '[');
        put_expression(ctx, out, code, find_producer(code, pc, 0), parts + 1);
        dbuf_putc(out, ']');
    } else if (op == OP_call || op == OP_call_method || (op >= OP_call0 && op <= OP_call3)) {
        put_expression(ctx, out, code, find_producer(code, pc, operand_count(pc) - 1 - (op == OP_call_method)), parts + 1);
        dbuf_putstr(out, "(...)");
    } else {
        dbuf_putstr(out, "(intermediate value)");
        return false;
    }
    return true;
}

// Appends the operand that the running instruction calls or iterates, if it is one that does.
static bool put_culprit(JSContext *ctx, DynBuf *out, bool iterated) {
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    JSFunctionBytecode *code = frame ? frame_code(frame) : NULL;
    if (!code || frame->cur_pc <= code->byte_code_buf || frame->cur_pc > code->byte_code_buf + code->byte_code_len) return false;
    const uint8_t *pc = code->byte_code_buf;
    while (following(pc) < frame->cur_pc) pc = following(pc);
    int op = *pc, depth = -1;
    if (iterated) {
        if (op == OP_for_of_start || op == OP_for_await_of_start || op == OP_append) depth = 0;
    } else if (op == OP_call || op == OP_tail_call || (op >= OP_call0 && op <= OP_call3) || op == OP_call_constructor) {
        depth = operand_count(pc) - 1;
    } else if (op == OP_call_method || op == OP_tail_call_method) {
        depth = operand_count(pc) - 2;
    }
    return depth >= 0 && put_expression(ctx, out, code, find_producer(code, pc, depth), 0);
}

// Throws "X is not " and what, which is "a function", "a constructor" or "iterable".
static JSValue throw_is_not(JSContext *ctx, JSValueConst value, const char *what) {
    DynBuf out;
    js_dbuf_init(ctx, &out);
    bool iterated = !strcmp(what, "iterable");
    bool named = put_culprit(ctx, &out, iterated);
    if (!named) {
        out.size = 0;
        const char *text = JS_IsObject(value) || JS_IsSymbol(value) ? NULL : JS_ToCString(ctx, value);
        if (iterated && !JS_IsUndefined(value)) dbuf_putstr(&out, JS_IsNumber(value) ? "number " : text ? "object " : "object");
        dbuf_putstr(&out, text ? text : iterated ? "" : "#<Object>");
        JS_FreeCString(ctx, text);
    }
    const char *reason = iterated && !named ? " (cannot read property Symbol(Symbol.iterator))" : "";
    JS_ThrowTypeError(ctx, "%.*s is not %s%s", min_int(out.size, 160), out.buf ? (char *)out.buf : "", what, reason);
    dbuf_free(&out);
    return JS_EXCEPTION;
}

// Reports whether an operator, and not a builtin function, is converting a value.
static bool is_arithmetic(JSContext *ctx) {
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    return frame && frame_code(frame);
}

static JSValue throw_unreadable(JSContext *ctx, JSValueConst base, JSValueConst key) {
    const char *kind = JS_IsNull(base) ? "null" : "undefined";
    const char *name = JS_IsObject(key) || JS_IsSymbol(key) ? NULL : JS_ToCString(ctx, key);
    if (!name) return JS_ThrowTypeError(ctx, "Cannot read properties of %s", kind);
    JS_ThrowTypeError(ctx, "Cannot read properties of %s (reading '%s')", kind, name);
    JS_FreeCString(ctx, name);
    return JS_EXCEPTION;
}

// For OP_to_object, which is followed by the read of a pattern's first property.
static JSValue destructured_object(JSContext *ctx, JSValueConst value, JSFunctionBytecode *code, const uint8_t *next) {
    if (!JS_IsUndefined(value) && !JS_IsNull(value)) return JS_ToObject(ctx, value);
    const uint8_t *read = next;
    // For a parameter or a `var`, a reference to the variable comes first.
    while (*read == OP_dup || *read == OP_rot3l || (*read >= OP_make_loc_ref && *read <= OP_make_var_ref)) read = following(read);
    if (*read != OP_get_field && *read != OP_get_field2) return JS_ToObject(ctx, value);
    char key[ATOM_GET_STR_BUF_SIZE];
    const char *kind = JS_IsNull(value) ? "null" : "undefined";
    // The value is computed after the pattern's code and jumps back to it.
    const uint8_t *jump = next, *end = code->byte_code_buf + code->byte_code_len;
    while (jump < end && jump + 1 + jump_distance(jump) != next - 1) jump = following(jump);
    DynBuf out;
    js_dbuf_init(ctx, &out);
    if (jump >= end || !put_expression(ctx, &out, code, find_producer(code, jump, 0), 0)) {
        out.size = 0;
        dbuf_putstr(&out, kind);
    }
    JS_ThrowTypeError(ctx, "Cannot destructure property '%s' of '%.*s' as it is %s.",
                      JS_AtomGetStr(ctx, key, sizeof key, get_u32(read + 1)), min_int(out.size, 100), (char *)out.buf, kind);
    dbuf_free(&out);
    return JS_EXCEPTION;
}

// Replaces the pending error of JSON.parse with one that the Node layer words.
static void reword_json_error(JSContext *ctx, const char *text, size_t size) {
    enum { MAX_SIZE = 1 << 20 }; // a second reading of a longer text would take seconds
    if (size > MAX_SIZE) return;
    JSValue error = JS_GetException(ctx), copy = JS_NewStringLen(ctx, text, size);
    JSValue message = JS_IsException(copy) ? copy : call_hook("jsonError", 2, (JSValue[]){JS_DupValue(ctx, error), copy});
    if (JS_IsString(message)) {
        JS_DefinePropertyValue(ctx, error, JS_ATOM_message, message, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
        set_stack(ctx, error, ctx->rt->current_stack_frame, NULL, 0, 0);
    }
    JS_Throw(ctx, error);
}
