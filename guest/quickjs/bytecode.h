// Part of internals.c: the source that a script's functions share, and compiled code as bytes.

// The UTF-8 of the script that is being compiled, written or read, held as a narrow string.
static JSValue script_text = JS_UNDEFINED;

static void share_source(JSFunctionBytecode *code, uint32_t start, uint32_t size) {
    if (!JS_IsString(script_text)) return;
    code->debug.text = JS_DupValue(NULL, script_text);
    code->debug.source = (char *)JS_VALUE_GET_STRING(script_text)->u.str8 + start;
    code->debug.source_len = size;
}

static JSValue create_functions(JSContext *ctx, JSFunctionDef *outermost, const char *text, size_t size) {
    if (!list_empty(&outermost->child_list) && !is_language_file(ctx->rt, outermost->filename)) {
        script_text = js_new_string8_len(ctx, text, size);
    }
    JSValue code = JS_EXCEPTION;
    if (JS_IsException(script_text)) js_free_function_def(ctx, outermost);
    else code = js_create_function(ctx, outermost);
    set_value(ctx, &script_text, JS_UNDEFINED);
    return code;
}

// The whole text goes with the first function, and each says where it starts.
static void write_source(BCWriterState *writer, JSFunctionBytecode *code) {
    JSString *text = JS_VALUE_GET_STRING(code->debug.text);
    if (JS_IsUndefined(script_text)) {
        script_text = JS_DupValue(NULL, code->debug.text);
        bc_put_leb128(writer, text->len);
        dbuf_put(&writer->dbuf, text->u.str8, text->len);
    }
    bc_put_leb128(writer, (uint8_t *)code->debug.source - text->u.str8);
}

static int read_source(BCReaderState *reader, JSFunctionBytecode *code) {
    uint32_t size, start;
    if (JS_IsUndefined(script_text)) {
        if (bc_get_leb128(reader, &size)) return -1;
        if (size > reader->buf_end - reader->ptr) return bc_read_error_end(reader);
        script_text = js_new_string8_len(reader->ctx, (const char *)reader->ptr, size);
        reader->ptr += size;
    }
    if (JS_IsException(script_text) || bc_get_leb128(reader, &start)) return -1;
    share_source(code, start, code->debug.source_len);
    return 0;
}

JSValue qjs_save_code(JSContext *ctx, JSValue code) {
    size_t size;
    uint8_t *bytes = JS_WriteObject(ctx, &size, code, JS_WRITE_OBJ_BYTECODE);
    set_value(ctx, &script_text, JS_UNDEFINED);
    JS_FreeValue(ctx, code);
    if (JS_VALUE_GET_TAG(code) == JS_TAG_MODULE) js_free_module_def(ctx, JS_VALUE_GET_PTR(code));
    return bytes ? adopt_buffer(ctx, bytes, size) : JS_EXCEPTION;
}

JSValue qjs_load_code(JSContext *ctx, const uint8_t *bytes, size_t size) {
    JSValue code = JS_ReadObject(ctx, bytes, size, JS_READ_OBJ_BYTECODE);
    set_value(ctx, &script_text, JS_UNDEFINED);
    return code;
}
