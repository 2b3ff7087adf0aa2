// Part of internals.c: V8's wording for bad values, frozen objects and bad regular expressions.

// Throws format, filled with the value as a script would print it. That runs none of the script's code.
static JSValue throw_showing(JSContext *ctx, JSValue (*thrower)(JSContext *, const char *, ...), const char *format, JSValueConst value) {
    JSValue shown = JS_IsObject(value) ? JS_NewString(ctx, "#<Object>") : js_string_constructor(ctx, JS_UNDEFINED, 1, &value);
    const char *text = JS_IsException(shown) ? NULL : JS_ToCString(ctx, shown);
    if (text) thrower(ctx, format, text);
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, shown);
    return JS_EXCEPTION;
}

// Throws format, filled with the key and V8's short description of the object.
static int throw_fixed_property(JSContext *ctx, int flags, const char *format, JSAtom key, JSValueConst object) {
    JSValueConst name = peek_property(peek_property(object, JS_ATOM_constructor), JS_ATOM_name);
    const char *class = JS_IsString(name) ? JS_ToCString(ctx, name) : NULL;
    char description[80] = "[object Array]";
    if (JS_GetClassID(object) != JS_CLASS_ARRAY) snprintf(description, sizeof description, "#<%s>", class ? class : "Object");
    JS_FreeCString(ctx, class);
    JSValueConst tag = peek_property(object, JS_ATOM_Symbol_toStringTag);
    bool own_text = peek_property(object, JS_ATOM_toString) != peek_property(ctx->class_proto[JS_CLASS_OBJECT], JS_ATOM_toString);
    if (own_text && JS_IsString(tag) && (class = JS_ToCString(ctx, tag))) {
        snprintf(description, sizeof description, "[object %s]", class);
        JS_FreeCString(ctx, class);
    }
    return JS_ThrowTypeErrorOrFalse(ctx, flags, format, ATOM_TEXT(key), description);
}

// For a private method that is called on an object of another class.
static void throw_foreign_receiver(JSContext *ctx, JSValueConst method) {
    JSValueConst home = JS_MKPTR(JS_TAG_OBJECT, JS_VALUE_GET_OBJ(method)->u.func.home_object);
    bool is_static = JS_IsFunction(ctx, home);
    JSValueConst name = peek_property(is_static ? home : peek_property(home, JS_ATOM_constructor), JS_ATOM_name);
    const char *class = JS_IsString(name) ? JS_ToCString(ctx, name) : NULL;
    JS_ThrowTypeError(ctx, "Receiver must be %sclass %s", is_static ? "" : "an instance of ", class && *class ? class : "anonymous");
    JS_FreeCString(ctx, class);
}

static const char *regexp_reason(const char *reason, bool ends_in_backslash) {
    static const char *const wordings[][2] = {
        {"expecting ')'", "Unterminated group"},
        {"extraneous characters", "Unmatched ')'"},
        {"nothing to repeat", "Nothing to repeat"},
        {"invalid group name", "Invalid capture group name"},
        {"invalid group", "Invalid group"},
        {"duplicate group name", "Duplicate capture group name"},
        {"group name not defined", "Invalid named capture referenced"},
        {"expecting group name", "Invalid named reference"},
        {"invalid class range", "Range out of order in character class"},
        {"invalid repetition count", "numbers out of order in {} quantifier"},
        {"invalid escape sequence", "Invalid escape"},
        {"back reference out of range", "Invalid escape"},
        {"unknown unicode", "Invalid property name"},
    };
    if (!strcmp(reason, "unexpected end")) return ends_in_backslash ? "\\ at end of pattern" : "Unterminated character class";
    for (size_t i = 0; i < COUNT(wordings); i++) {
        if (strstart(reason, wordings[i][0], NULL)) return wordings[i][1];
    }
    return reason;
}

static void throw_bad_regexp(JSContext *ctx, JSValueConst pattern, JSValueConst flags, const char *reason) {
    DynBuf out;
    js_dbuf_init(ctx, &out);
    dbuf_putstr(&out, "Invalid regular expression: /");
    put_text(ctx, &out, "", pattern);
    bool ends_in_backslash = out.size && out.buf[out.size - 1] == '\\';
    dbuf_putc(&out, '/');
    put_text(ctx, &out, "", flags);
    dbuf_printf(&out, ": %s", regexp_reason(reason, ends_in_backslash));
    JSValue message = take_text(ctx, &out);
    // The message is set afterwards, because a formatted one is cut at 255 bytes.
    JS_ThrowSyntaxError(ctx, "%s", reason);
    JSValue error = JS_GetException(ctx);
    if (JS_IsString(message) && JS_IsObject(error)) {
        JS_DefinePropertyValue(ctx, error, JS_ATOM_message, JS_DupValue(ctx, message), JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
        set_stack(ctx, error, ctx->rt->current_stack_frame, NULL, 0, 0);
    }
    JS_FreeValue(ctx, message);
    JS_Throw(ctx, error);
}
