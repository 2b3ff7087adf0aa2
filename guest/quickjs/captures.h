// Part of internals.c: finds the reference through which closures share a variable.
//
// QuickJS searches the frame's list, which is quadratic in a bundle, whose one function has thousands
// of captured variables. The last frame with a long list has an index. That goes by address alone,
// so it stays true when the frame is gone.

enum { LONG_LIST = 32 };

static struct {
    JSValue *variables;
    size_t count;
    JSVarRef **references;
} captures;

static force_inline JSVarRef **capture_slot(JSValue *variable) {
    size_t index = ((uintptr_t)variable - (uintptr_t)captures.variables) / sizeof *variable;
    return index < captures.count ? &captures.references[index] : NULL;
}

// Says which reference a variable on the stack has, if any.
static void note_capture(JSValue *variable, JSVarRef *reference) {
    JSVarRef **slot = capture_slot(variable);
    if (slot) *slot = reference;
}

static void index_captures(JSRuntime *rt, JSStackFrame *frame) {
    size_t count = frame_code(frame)->var_count;
    js_free_rt(rt, captures.references);
    captures.references = js_mallocz_rt(rt, count * sizeof *captures.references);
    captures.variables = frame->var_buf;
    captures.count = captures.references ? count : 0;
    struct list_head *link;
    list_for_each(link, &frame->var_ref_list) {
        JSVarRef *reference = list_entry(link, JSVarRef, var_ref_link);
        note_capture(reference->pvalue, reference);
    }
}

static JSVarRef *find_capture(JSRuntime *rt, JSStackFrame *frame, JSValue *variable, bool is_argument) {
    JSVarRef **slot = is_argument ? NULL : capture_slot(variable), *found = NULL;
    if (slot) return *slot;
    struct list_head *link;
    int passed = 0;
    list_for_each(link, &frame->var_ref_list) {
        JSVarRef *reference = list_entry(link, JSVarRef, var_ref_link);
        if (reference->pvalue == variable) {
            found = reference;
            break;
        }
        passed++;
    }
    if (passed > LONG_LIST && !is_argument) index_captures(rt, frame);
    return found;
}
