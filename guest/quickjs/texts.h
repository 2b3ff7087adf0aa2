// Part of internals.c: the usual cases of making, joining, splitting and converting strings.
// A narrow string is one of Latin-1 bytes. Those that return UNFINISHED leave the work to QuickJS.

static force_inline JSString *narrow_text(JSValueConst value) {
    return JS_VALUE_GET_TAG(value) == JS_TAG_STRING && !JS_VALUE_GET_STRING(value)->is_wide_char ? JS_VALUE_GET_STRING(value) : NULL;
}

// Each string of one byte is made once.
static JSValue letter_text(JSContext *ctx, uint8_t letter) {
    static JSValue letters[256];
    if (unlikely(!letters[letter])) {
        JSValue text = js_new_string8_len(ctx, (char *)&letter, 1);
        if (JS_IsException(text)) return text;
        letters[letter] = text;
    }
    return held(letters[letter]);
}

// A short text is copied as two words, which may read past it but never past the memory.
static JSValue copy_text(JSContext *ctx, const uint8_t *bytes, int size) {
    enum { SHORT = 15 };
    if (size == 1) return letter_text(ctx, *bytes);
    if (size <= 0 || size > SHORT) return js_new_string8_len(ctx, (const char *)bytes, size);
    JSString *text = js_alloc_string(ctx, SHORT, false);
    if (!text) return JS_EXCEPTION;
    put_u64(text->u.str8, get_u64(bytes));
    put_u64(text->u.str8 + 8, get_u64(bytes + 8));
    text->u.str8[text->len = size] = 0;
    return JS_MKPTR(JS_TAG_STRING, text);
}

// String.prototype.concat, which is also what a template calls.
static JSValue concat_short(JSContext *ctx, JSValueConst first, int count, JSValueConst *rest) {
    enum { MOST = 240, INT_SIZE = 11 };
    uint8_t joined[MOST + INT_SIZE + 8];
    uint32_t size = 0;
    for (int i = -1; i < count; i++) {
        JSValueConst part = i < 0 ? first : rest[i];
        JSString *text = narrow_text(part);
        if (!(text || is_int(part)) || size + (text ? text->len : 0) > MOST) return UNFINISHED;
        for (uint32_t at = 0; text && at < text->len; at += 8) put_u64(joined + size + at, get_u64(text->u.str8 + at));
        size += text ? text->len : i32toa((char *)joined + size, JS_VALUE_GET_INT(part));
    }
    return copy_text(ctx, joined, size);
}

static JSValue split_at_byte(JSContext *ctx, JSValueConst self, JSValueConst separator, JSValueConst limit) {
    JSString *text = narrow_text(self), *mark = narrow_text(separator);
    JSValue splitter;
    if (!text || !mark || mark->len != 1 || !(is_int(limit) || JS_IsUndefined(limit))) return UNFINISHED;
    if (!read_property(JS_VALUE_GET_OBJ(ctx->class_proto[JS_CLASS_STRING]), JS_ATOM_Symbol_split, &splitter)) return UNFINISHED;
    if (!JS_IsUninitialized(splitter)) return UNFINISHED;
    uint32_t most = is_int(limit) ? JS_VALUE_GET_INT(limit) : UINT32_MAX;
    int size = text->len;
    JSValue parts = JS_NewArray(ctx);
    for (int start = 0, count = 0; start <= size && count < most && !JS_IsException(parts); count++) {
        int end = find_byte(text->u.str8, mark->u.str8[0], start, size);
        if (end < 0) end = size;
        JSValue part = end - start == size ? held(self) : copy_text(ctx, text->u.str8 + start, end - start);
        if (JS_IsException(part) || (!append_item(parts, count, part) && add_fast_array_element(ctx, JS_VALUE_GET_OBJ(parts), part, 0) < 0)) {
            set_value(ctx, &parts, JS_EXCEPTION);
        }
        start = end + 1;
    }
    return parts;
}

static JSValue change_ascii_case(JSContext *ctx, JSValueConst self, bool lower) {
    JSString *text = narrow_text(self);
    if (!text || !text->len || ascii_prefix(text->u.str8, text->len) != text->len) return UNFINISHED;
    JSString *changed = js_alloc_string(ctx, text->len, false);
    if (!changed) return JS_EXCEPTION;
    uint32_t first = lower ? 'A' : 'a', size = text->len;
    for (uint32_t i = 0; i <= size; i++) changed->u.str8[i] = text->u.str8[i] ^ (text->u.str8[i] - first < 26) << 5;
    return JS_MKPTR(JS_TAG_STRING, changed);
}

// Returns how many bytes at the start are ASCII that stands for itself between quotes.
static size_t literal_prefix(const uint8_t *bytes, size_t size, uint8_t quote) {
    const uint64_t ones = 0x0101010101010101;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = get_u64(bytes + at), quotes = word ^ ones * quote, escapes = word ^ ones * '\\';
        uint64_t stops = (word | (word - ones * ' ') | (quotes - ones) | (escapes - ones)) & ones << 7;
        if (stops) return min_uint32(at + __builtin_ctzll(stops) / 8, size);
    }
    return size;
}

// Appends a string as JSON.
static int append_quoted(StringBuffer *out, JSValueConst value) {
    JSString *text = narrow_text(value);
    if (!text || literal_prefix(text->u.str8, text->len, '"') != text->len) {
        return string_buffer_concat_value_free(out, JS_ToQuotedString(out->ctx, value));
    }
    return string_buffer_putc8(out, '"') || string_buffer_write8(out, text->u.str8, text->len) || string_buffer_putc8(out, '"') ? -1 : 0;
}

// Up to 15 digits and a power of ten up to 10^15 are exact, so their quotient is rounded correctly.
enum { EXACT_DIGITS = 15 };

// Reads a short decimal number without an exponent, and returns its end, or else NULL.
static const char *read_decimal(const char *at, bool whole, double *number) {
    bool negative = *at == '-';
    const char *start = at += negative;
    int64_t digits = 0, scale = 1;
    if (!is_digit(*at) || (*at == '0' && is_digit(at[1]))) return NULL;
    for (; is_digit(*at) && at - start < EXACT_DIGITS; at++) digits = digits * 10 + (*at - '0');
    if (*at == '.' && !whole && is_digit(at[1])) {
        for (at++; is_digit(*at) && at - start <= EXACT_DIGITS; at++, scale *= 10) digits = digits * 10 + (*at - '0');
    }
    if (*at == '.' || *at == '_' || to_digit((uint8_t)*at) < 36) return NULL;
    *number = (negative ? -1.0 : 1.0) * ((double)digits / scale);
    return at;
}

// Only one decimal of up to 15 digits reads as a given number, so that one is its shortest.
static JSValue write_decimal(JSContext *ctx, double number) {
    enum { PLACES = 6, SCALE = 1000000 };
    double size = fabs(number), scaled = rint(size * SCALE);
    if (!(size > 0 && size < 1e9 && scaled / SCALE == size)) return UNFINISHED;
    char text[32], *end = text;
    if (number < 0) *end++ = '-';
    end += u32toa(end, (uint64_t)scaled / SCALE);
    char *point = end;
    end += u32toa(end, SCALE + (uint64_t)scaled % SCALE);
    *point = '.';
    while (end[-1] == '0') end--;
    return copy_text(ctx, (uint8_t *)text, end - text - (end == point + 1));
}
