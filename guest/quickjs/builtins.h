// Part of internals.c: tells the Node layer's code from the script's, so that what is
// built in behaves as built in, whether it is written in C or in JavaScript.

static bool is_under(JSRuntime *rt, JSAtom file, const char *folder) {
    JSString *name = __JS_AtomIsTaggedInt(file) ? NULL : rt->atom_array[file];
    size_t size = strlen(folder);
    return name && !name->is_wide_char && name->len >= size && !memcmp(name->u.str8, folder, size);
}

// The Node layer and the packages that it bundles.
static bool is_our_file(JSRuntime *rt, JSAtom file) { return is_under(rt, file, "/lib/ijfw/") || is_under(rt, file, "/lib/node/"); }

// The part of the layer that V8 has in C++. Its functions show as native code, and only those that are
// classes or read new.target can be constructed. The rest is plain JavaScript in Node too.
static bool is_language_file(JSRuntime *rt, JSAtom file) {
    return is_under(rt, file, "/lib/ijfw/language/") || is_under(rt, file, "/lib/ijfw/intl/");
}

// Returns NULL for a function in C.
static JSFunctionBytecode *frame_code(JSStackFrame *frame) {
    if (!JS_IsObject(frame->cur_func)) return NULL;
    JSObject *function = JS_VALUE_GET_OBJ(frame->cur_func);
    return js_class_has_bytecode(function->class_id) ? function->u.func.function_bytecode : NULL;
}

// Whether the innermost function in JavaScript is one of ours.
static bool is_our_code_running(JSRuntime *rt) {
    for (JSStackFrame *frame = rt->current_stack_frame; frame; frame = frame->prev_frame) {
        JSFunctionBytecode *code = frame_code(frame);
        if (code) return code->has_debug && is_our_file(rt, code->debug.filename);
    }
    return false;
}
