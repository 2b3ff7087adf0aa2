// Part of internals.c: the last match of the script's regular expressions, for RegExp.$1 and its kin.

enum { KEPT_GROUPS = 32 };

static JSValue last_subject = JS_UNDEFINED;
static int last_bounds[2 * KEPT_GROUPS], last_bound_count;

static void remember_match(JSContext *ctx, JSValueConst subject, uint8_t **capture, int groups) {
    if (is_our_code_running(ctx->rt)) return;
    JSString *string = JS_VALUE_GET_STRING(subject);
    set_value(ctx, &last_subject, JS_DupValue(ctx, subject));
    last_bound_count = 2 * min_int(groups, KEPT_GROUPS);
    for (int i = 0; i < last_bound_count; i++) {
        last_bounds[i] = capture[i | 1] && capture[i & ~1] ? (capture[i] - string->u.str8) >> string->is_wide_char : 0;
    }
}

JSValue qjs_last_match(JSContext *ctx) {
    JSValue list = JS_NewArray(ctx);
    if (JS_IsException(list) || JS_IsUndefined(last_subject)) return list;
    JS_SetPropertyUint32(ctx, list, 0, JS_DupValue(ctx, last_subject));
    for (int i = 0; i < last_bound_count; i++) JS_SetPropertyUint32(ctx, list, i + 1, JS_NewInt32(ctx, last_bounds[i]));
    return list;
}
