// Part of internals.c: RegExp's methods for an expression that no script has tampered with.
// They skip the getters of the flags, and the arrays that exec would make for each match.

// The main realm's RegExp.prototype, as it was made.
static struct {
    JSObject *object;
    int count;
    JSShapeProperty entries[24];
    JSProperty values[24];
} pristine;

void qjs_note_regexp_prototype(JSContext *ctx) {
    JSObject *object = pristine.object = JS_VALUE_GET_OBJ(ctx->class_proto[JS_CLASS_REGEXP]);
    if ((pristine.count = object->shape->prop_count) > COUNT(pristine.entries)) abort();
    for (int i = 0; i < pristine.count; i++) {
        // This makes a method that is not made yet. The reference stays, so that no other function gets its address.
        JSPropertyDescriptor kept;
        JS_GetOwnPropertyInternal(ctx, &kept, object, object->shape->prop[i].atom);
    }
    memcpy(pristine.entries, object->shape->prop, pristine.count * sizeof *pristine.entries);
    memcpy(pristine.values, object->prop, pristine.count * sizeof *pristine.values);
}

static bool is_pristine_regexp(JSContext *ctx, JSValueConst value) {
    JSObject *object = JS_VALUE_GET_OBJ(value), *parent = pristine.object;
    return has_class(value, JS_CLASS_REGEXP) && object->shape->proto == parent && object->shape->prop_count == 1 &&
           object->shape->prop[0].flags & JS_PROP_WRITABLE && is_int(object->prop[0].u.value) &&
           parent == JS_VALUE_GET_OBJ(ctx->class_proto[JS_CLASS_REGEXP]) && parent->shape->prop_count >= pristine.count &&
           !compare_memory(pristine.entries, parent->shape->prop, pristine.count * sizeof *pristine.entries) &&
           !compare_memory(pristine.values, parent->prop, pristine.count * sizeof *pristine.values);
}

static int regexp_flags(JSValueConst regexp) { return lre_get_flags(JS_VALUE_GET_OBJ(regexp)->u.regexp.bytecode->u.str8); }

static JSValue pristine_flags(JSContext *ctx, JSValueConst regexp) {
    static const int bits[] = {LRE_FLAG_INDICES, LRE_FLAG_GLOBAL, LRE_FLAG_IGNORECASE, LRE_FLAG_MULTILINE,
                               LRE_FLAG_DOTALL, LRE_FLAG_UNICODE, LRE_FLAG_UNICODE_SETS, LRE_FLAG_STICKY};
    int flags = regexp_flags(regexp), size = 0;
    if (flags & LRE_FLAG_UNICODE_SETS) flags &= ~LRE_FLAG_UNICODE;
    uint8_t letters[16];
    for (size_t i = 0; i < COUNT(bits); i++) {
        if (flags & bits[i]) letters[size++] = "dgimsuvy"[i];
    }
    return copy_text(ctx, letters, size);
}

enum { MAX_SEARCH_GROUPS = 16 };

// A search through a subject, which moves no lastIndex.
typedef struct {
    JSContext *ctx;
    JSValueConst subject;
    JSString *text;
    uint8_t *code, *bounds[2 * MAX_SEARCH_GROUPS];
    int flags, groups;
} Search;

static bool begin_search(Search *search, JSContext *ctx, JSValueConst regexp, JSValueConst subject) {
    if (JS_VALUE_GET_TAG(subject) != JS_TAG_STRING || !is_pristine_regexp(ctx, regexp)) return false;
    search->ctx = ctx, search->subject = subject, search->text = JS_VALUE_GET_STRING(subject);
    search->code = JS_VALUE_GET_OBJ(regexp)->u.regexp.bytecode->u.str8;
    search->flags = lre_get_flags(search->code), search->groups = lre_get_capture_count(search->code);
    return search->groups <= MAX_SEARCH_GROUPS && !(search->flags & LRE_FLAG_STICKY);
}

// The start of a group, or for an odd number its end.
static int bound(Search *search, int number) { return (search->bounds[number] - search->text->u.str8) >> search->text->is_wide_char; }

static JSValue group_text(Search *search, int group) {
    if (!search->bounds[2 * group] || !search->bounds[2 * group + 1]) return JS_UNDEFINED;
    return js_sub_string(search->ctx, search->text, bound(search, 2 * group), bound(search, 2 * group + 1));
}

// Returns 1 for a match that starts between two positions, 0 for none, and -1 with an exception.
static int find_match(Search *search, int first, int last) {
    JSString *text = search->text;
    int status = first > last ? 0 : lre_exec(search->bounds, search->code, text->u.str8, first, text->len, text->is_wide_char, search->ctx);
    if (status == LRE_RET_TIMEOUT) JS_ThrowInterrupted(search->ctx);
    else if (status < 0) JS_ThrowInternalError(search->ctx, "out of memory in regexp execution");
    if (status != 1 || bound(search, 0) > last) return -(status < 0);
    remember_match(search->ctx, search->subject, search->bounds, search->groups);
    return 1;
}

static int position_after(Search *search, int at) { return string_advance_index(search->text, at, search->flags & LRE_FLAG_UNICODE); }

// Where a global search goes on.
static int next_position(Search *search) {
    int end = bound(search, 1);
    return end > bound(search, 0) ? end : position_after(search, end);
}

static JSValue test_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject) {
    Search search;
    if (!begin_search(&search, ctx, regexp, subject) || search.flags & LRE_FLAG_GLOBAL) return UNFINISHED;
    int status = find_match(&search, 0, search.text->len);
    return status < 0 ? JS_EXCEPTION : JS_NewBool(ctx, status);
}

// Takes item, and replaces the list by an exception if either is one.
static void collect(JSContext *ctx, JSValue *list, JSValue item) {
    if (JS_IsException(*list)) JS_FreeValue(ctx, item);
    else if (JS_IsException(item) || add_fast_array_element(ctx, JS_VALUE_GET_OBJ(*list), item, 0) < 0) set_value(ctx, list, JS_EXCEPTION);
}

static JSValue match_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject) {
    Search search;
    if (!begin_search(&search, ctx, regexp, subject)) return UNFINISHED;
    if (!(search.flags & LRE_FLAG_GLOBAL)) return js_regexp_exec(ctx, regexp, 1, &subject);
    JS_VALUE_GET_OBJ(regexp)->prop[0].u.value = from_int(0);
    JSValue list = JS_NULL;
    for (int at = 0, status; !JS_IsException(list) && (status = find_match(&search, at, search.text->len)); at = next_position(&search)) {
        if (status < 0) {
            JS_FreeValue(ctx, list);
            return JS_EXCEPTION;
        }
        if (JS_IsNull(list)) list = JS_NewArray(ctx);
        collect(ctx, &list, group_text(&search, 0));
    }
    return list;
}

// For a replacement that is a string without patterns.
static JSValue replace_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject, JSValueConst replacement) {
    Search search;
    JSString *put = JS_VALUE_GET_STRING(replacement);
    if (JS_VALUE_GET_TAG(replacement) != JS_TAG_STRING || string_indexof_char(put, '$', 0) >= 0) return UNFINISHED;
    if (!begin_search(&search, ctx, regexp, subject)) return UNFINISHED;
    bool global = search.flags & LRE_FLAG_GLOBAL;
    if (global) JS_VALUE_GET_OBJ(regexp)->prop[0].u.value = from_int(0);
    int size = search.text->len, copied = 0, status = find_match(&search, 0, size);
    if (!status) return held(subject);
    StringBuffer out;
    string_buffer_init(ctx, &out, 0);
    for (; status > 0 && !out.error_status; status = global ? find_match(&search, next_position(&search), size) : 0) {
        string_buffer_concat(&out, search.text, copied, bound(&search, 0));
        string_buffer_concat(&out, put, 0, put->len);
        copied = bound(&search, 1);
    }
    if (status < 0) {
        string_buffer_free(&out);
        return JS_EXCEPTION;
    }
    string_buffer_concat(&out, search.text, copied, size);
    return string_buffer_end(&out);
}

// The standard compiles a sticky copy and tries it at each position, which finds the same matches.
static JSValue split_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject, JSValueConst limit) {
    Search search;
    if (!JS_IsUndefined(limit) || !begin_search(&search, ctx, regexp, subject)) return UNFINISHED;
    if (!search.text->len || !has_species(regexp, ctx->regexp_ctor)) return UNFINISHED;
    int size = search.text->len, start = 0;
    JSValue parts = JS_NewArray(ctx);
    for (int at = 0, status; !JS_IsException(parts) && (status = find_match(&search, at, size - 1));) {
        if (status < 0) {
            collect(ctx, &parts, JS_EXCEPTION);
        } else if (bound(&search, 1) == start) {
            at = position_after(&search, at);
        } else {
            collect(ctx, &parts, js_sub_string(ctx, search.text, start, bound(&search, 0)));
            for (int group = 1; group < search.groups; group++) collect(ctx, &parts, group_text(&search, group));
            at = start = bound(&search, 1);
        }
    }
    collect(ctx, &parts, js_sub_string(ctx, search.text, start, size));
    return parts;
}
