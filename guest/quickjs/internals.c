// QuickJS, compiled in one unit with the code that needs its private types.
// The patches in guest/recipe/patches/quickjs make it call the functions declared first.
#include <malloc.h>
#include <string.h>
#include <time.h>

#include "codecs.h"
#include "native.h"

struct BCReaderState;
struct BCWriterState;
struct JSAsyncFunctionState;
struct JSFunctionBytecode;
struct JSFunctionDef;
struct JSObject;
struct JSParseState;
struct JSStackFrame;
struct JSString;
struct JSVarRef;
struct StringBuffer;
struct ValueSlot;
struct array_sort_context;
static int accept_string_name(struct JSParseState *s);
static bool is_json_number(const uint8_t *start, const uint8_t *end);
static JSValue destructured_object(JSContext *ctx, JSValueConst value, struct JSFunctionBytecode *code, const uint8_t *next);
static int parse_import_attributes(struct JSParseState *s, JSAtom *specifier);
static int parse_import_options(struct JSParseState *s);
static JSValue import_dynamically(JSContext *ctx, JSValueConst arguments);
static JSValue throw_is_not(JSContext *ctx, JSValueConst value, const char *what);
static JSValue throw_unreadable(JSContext *ctx, JSValueConst base, JSValueConst key);
static bool is_arithmetic(JSContext *ctx);
static void reword_json_error(JSContext *ctx, const char *text, size_t size);
static void remember_match(JSContext *ctx, JSValueConst subject, uint8_t **capture, int groups);
static void forget_resolutions(JSContext *ctx);
static void mark_handled(JSContext *ctx, JSValueConst promise);
static void build_backtrace(JSContext *ctx, JSValueConst error, const char *file, int line, int column, int flags);
static void sort_slots(struct ValueSlot *slots, size_t count, struct array_sort_context *sort);
static JSValue js_array_join(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int localized);
static int throw_fixed_property(JSContext *ctx, int flags, const char *format, JSAtom key, JSValueConst object);
static void throw_bad_regexp(JSContext *ctx, JSValueConst pattern, JSValueConst flags, const char *reason);
static void *heap_malloc(JSMallocState *state, size_t size);
static void *heap_realloc(JSMallocState *state, void *block, size_t size);
static void heap_free(JSMallocState *state, void *block);
static size_t heap_malloc_usable_size(const void *block);
static JSValue js_new_promise_capability(JSContext *ctx, JSValue *resolvers, JSValueConst class);
static int plain_length(JSValueConst value);
static int find_byte(const uint8_t *bytes, uint8_t wanted, int from, int size);
static void *fill_bytes(void *start, int byte, size_t size);
static JSValue throw_showing(JSContext *ctx, JSValue (*thrower)(JSContext *, const char *, ...), const char *format, JSValueConst value);
static JSValue make_unsigned(JSContext *ctx, JSValue value, uint64_t bits);
static bool is_language_file(JSRuntime *rt, JSAtom file);
static JSValue create_functions(JSContext *ctx, struct JSFunctionDef *outermost, const char *text, size_t size);
static void share_source(struct JSFunctionBytecode *code, uint32_t start, uint32_t size);
static void write_source(struct BCWriterState *writer, struct JSFunctionBytecode *code);
static int read_source(struct BCReaderState *reader, struct JSFunctionBytecode *code);
static bool is_dense(JSValueConst value, int64_t length);
static bool reclaim_front(struct JSObject *array, uint32_t length);
static int splice_dense(JSContext *ctx, JSValueConst holder, int start, int removed, int added, JSValueConst *given);
static void emit_async_close(struct JSParseState *s);
static void emit_async_break(struct JSParseState *s);
static int finish_async_loop(struct JSParseState *s, int fetch, int bind, int broken);
static JSValue wait_alone(JSContext *ctx, int64_t milliseconds);
static inline uint32_t atom_hash(JSAtom atom);
static int compare_memory(const void *left, const void *right, size_t size);
static void throw_foreign_receiver(JSContext *ctx, JSValueConst method);
static inline bool append_item(JSValueConst holder, int64_t index, JSValue value);
static inline bool stored_item(JSValueConst holder, int64_t index, JSValue *value);
static JSValue JS_ArraySpeciesCreate(JSContext *ctx, JSValueConst source, JSValueConst length);
static bool is_record(JSRuntime *rt, JSValueConst value);
static JSValue list_record(JSContext *ctx, JSValueConst record, int kind);
static int spread_record(JSContext *ctx, JSValueConst target, JSValueConst record);
static uint32_t hash_of_text(struct JSString *text);
static void note_capture(JSValue *variable, struct JSVarRef *reference);
static struct JSVarRef *find_capture(JSRuntime *rt, struct JSStackFrame *frame, JSValue *variable, bool is_argument);
static JSValue letter_text(JSContext *ctx, uint8_t letter);
static JSValue copy_text(JSContext *ctx, const uint8_t *bytes, int size);
static JSValue concat_short(JSContext *ctx, JSValueConst first, int count, JSValueConst *rest);
static JSValue split_at_byte(JSContext *ctx, JSValueConst self, JSValueConst separator, JSValueConst limit);
static JSValue change_ascii_case(JSContext *ctx, JSValueConst self, bool lower);
static size_t literal_prefix(const uint8_t *bytes, size_t size, uint8_t quote);
static int append_quoted(struct StringBuffer *out, JSValueConst value);
static const char *read_decimal(const char *at, bool whole, double *number);
static JSValue write_decimal(JSContext *ctx, double number);
static bool is_pristine_regexp(JSContext *ctx, JSValueConst value);
static JSValue pristine_flags(JSContext *ctx, JSValueConst regexp);
static JSValue test_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject);
static JSValue match_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject);
static JSValue replace_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject, JSValueConst replacement);
static JSValue split_directly(JSContext *ctx, JSValueConst regexp, JSValueConst subject, JSValueConst limit);
static bool is_fulfilled(JSValueConst promise);
static int resume_later(JSContext *ctx, struct JSAsyncFunctionState *function, JSValue promise);

// What a shortcut returns when it leaves the work to QuickJS, and run_instruction when the call is not over.
#define UNFINISHED JS_UNINITIALIZED

// What a job or a promise's reaction takes with it from where it was registered.
static JSValue async_context = JS_UNDEFINED;

// A little more than fits on Node's stack.
enum { MAX_ARGUMENTS = 1 << 17 };

#define ATOM_TEXT(atom) JS_AtomGetStr(ctx, (char[ATOM_GET_STR_BUF_SIZE]){0}, ATOM_GET_STR_BUF_SIZE, atom)

// Date reads only tm_gmtoff.
#define localtime_r(time, tm) ((tm)->tm_gmtoff = local_offset(*(time)))

// The compiler turns a fill of a small constant size into stores.
#define memset(start, byte, size) (__builtin_constant_p(size) && (size) <= 64 ? memset : fill_bytes)(start, byte, size)

// libc compares a byte at a time.
#define memcmp compare_memory

#include "quickjs.c"

#include "builtins.h"
#include "reflection.h"
#include "stacks.h"

#include "arrays.h"
#include "async_loops.h"
#include "bytecode.h"
#include "heap.h"
#include "matches.h"
#include "messages.h"
#include "shortcuts.h"
#include "wording.h"

#include "captures.h"
#include "objects.h"
#include "texts.h"

#include "callees.h"
#include "interpreter.h"
#include "patterns.h"
#include "promises.h"

// Whether the key that ends a specifier's attributes is among the earlier ones.
static bool repeats_last_key(JSString *specifier) {
    int start = specifier->len;
    while (string_get(specifier, --start) != 1) {
    }
    int size = specifier->len - start;
    bool is_key = false;
    for (int at = 0; at + size <= start; at++) {
        if (string_get(specifier, at) != 1 || !(is_key = !is_key)) continue;
        if (string_get(specifier, at + size) == 1 && !string_cmp(specifier, specifier, at, start, size)) return true;
    }
    return false;
}

// Parses `with { type: "json" }`, and appends each key and value to the specifier after a \1.
static int parse_import_attributes(JSParseState *s, JSAtom *specifier) {
    bool legacy = s->token.val == TOK_IDENT && !s->got_lf && peek_token(s, true) == '{';
    if (s->token.val != TOK_WITH && !legacy) return 0;
    if (next_token(s) || js_parse_expect(s, '{')) return -1;
    for (bool key = true; !key || s->token.val != '}'; key = !key) {
        bool quoted = s->token.val == TOK_STRING;
        if (!quoted && !(key && token_is_ident(s->token.val))) return js_parse_error(s, "import attribute expected");
        JSValue word = quoted ? JS_DupValue(s->ctx, s->token.u.str.str) : JS_AtomToString(s->ctx, s->token.u.ident.atom);
        JSValue joined = JS_ConcatString(s->ctx, JS_AtomToString(s->ctx, *specifier), JS_ConcatString3(s->ctx, "\1", word, ""));
        JSAtom longer = JS_IsException(joined) ? JS_ATOM_NULL : JS_ValueToAtom(s->ctx, joined);
        JS_FreeValue(s->ctx, joined);
        if (longer == JS_ATOM_NULL) return -1;
        JS_FreeAtom(s->ctx, *specifier);
        *specifier = longer;
        if (key && repeats_last_key(s->ctx->rt->atom_array[longer])) return js_parse_error(s, "duplicate import attribute");
        if (next_token(s)) return -1;
        if ((key || s->token.val != '}') && js_parse_expect(s, key ? ':' : ',')) return -1;
    }
    return next_token(s);
}

// Lets a string stand for a name in an import or export, by turning the token into one.
static int accept_string_name(JSParseState *s) {
    if (s->token.val != TOK_STRING) return 0;
    if (js_string_find_invalid_codepoint(JS_VALUE_GET_STRING(s->token.u.str.str)) >= 0) return -1;
    JSAtom name = JS_ValueToAtom(s->ctx, s->token.u.str.str);
    if (name == JS_ATOM_NULL) return -1;
    free_token(s, &s->token);
    s->token.val = TOK_IDENT;
    s->token.u.ident.atom = name;
    s->token.u.ident.has_escape = s->token.u.ident.is_reserved = false;
    return 0;
}

// QuickJS reads the numbers of JSON as JavaScript's, which allow `-01` and `1.`.
static bool is_json_number(const uint8_t *start, const uint8_t *end) {
    const uint8_t *point = memchr(start, '.', end - start);
    return !(start[0] == '-' && start[1] == '0' && is_digit(start[2])) && !(point && !is_digit(point[1]));
}

// Atomics.wait, once the value has been compared.
static JSValue wait_alone(JSContext *ctx, int64_t milliseconds) {
    return call_hook("waitAlone", 1, (JSValue[]){JS_NewFloat64(ctx, milliseconds == INT64_MAX ? INFINITY : milliseconds)});
}

// Adds two to the power of bits to a negative BigInt.
static JSValue make_unsigned(JSContext *ctx, JSValue value, uint64_t bits) {
    bool is_short = JS_VALUE_GET_TAG(value) == JS_TAG_SHORT_BIG_INT;
    if (is_short ? JS_VALUE_GET_SHORT_BIG_INT(value) >= 0 : !js_bigint_sign(JS_VALUE_GET_PTR(value))) return value;
    JSValue stack[] = {value, JS_NewBigInt64(ctx, 1), JS_NewBigInt64(ctx, min_int64(bits, INT32_MAX))};
    if (!js_binary_logic_slow(ctx, stack + 3, OP_shl) && !js_add_slow(ctx, stack + 2)) return stack[0];
    JS_FreeValue(ctx, stack[0]);
    return JS_EXCEPTION;
}

// Parses the second argument of import(), if any, and gathers the arguments in an array.
static int parse_import_options(JSParseState *s) {
    int count = 1;
    if (s->token.val == ',') {
        if (next_token(s)) return -1;
        if (s->token.val != ')') {
            count++;
            if (js_parse_assign_expr(s) || (s->token.val == ',' && next_token(s))) return -1;
        }
    }
    emit_op(s, OP_array_from);
    emit_u16(s, count);
    return 0;
}

static JSValue import_dynamically(JSContext *ctx, JSValueConst arguments) {
    JSAtom name = JS_GetScriptOrModuleName(ctx, 0);
    JSValue parent = name == JS_ATOM_NULL ? JS_UNDEFINED : JS_AtomToString(ctx, name);
    JS_FreeAtom(ctx, name);
    return call_hook("importModule", 2, (JSValue[]){JS_DupValue(ctx, arguments), parent});
}

// After a failed import, makes the next one resolve the same modules afresh.
// Freeing them, as QuickJS would, leaves dangling pointers in an import cycle.
static void forget_resolutions(JSContext *ctx) {
    struct list_head *link;
    list_for_each(link, &ctx->loaded_modules) {
        JSModuleDef *module = list_entry(link, JSModuleDef, link);
        if (module->status == JS_MODULE_STATUS_UNLINKED) module->resolved = false;
    }
}

// A module's body runs behind a private promise, whose rejection is passed on, not unhandled.
static void mark_handled(JSContext *ctx, JSValueConst promise) {
    JSRuntime *rt = ctx->rt;
    rt->host_promise_rejection_tracker(ctx, promise, JS_UNDEFINED, true, rt->host_promise_rejection_tracker_opaque);
}

JSModuleDef *qjs_find_module(JSContext *ctx, const char *name) {
    JSAtom atom = JS_NewAtom(ctx, name);
    JSModuleDef *module = js_find_loaded_module(ctx, atom);
    JS_FreeAtom(ctx, atom);
    if (!module) JS_ThrowReferenceError(ctx, "module '%s' has not been compiled", name);
    return module;
}

JSValue qjs_evaluate_module(JSContext *ctx, JSModuleDef *module) {
    if (js_resolve_module(ctx, module) < 0) {
        forget_resolutions(ctx);
        return JS_EXCEPTION;
    }
    return JS_EvalFunction(ctx, JS_NewModuleValue(ctx, module));
}

JSValue qjs_module_state(JSContext *ctx, JSModuleDef *module) {
    if (js_resolve_module(ctx, module) < 0) {
        forget_resolutions(ctx);
        return JS_EXCEPTION;
    }
    const char *state = module->status == JS_MODULE_STATUS_EVALUATING ? "running" : module->has_tla ? "async" : "sync";
    return JS_NewString(ctx, state);
}

JSValue qjs_get_chars(JSContext *ctx, JSValueConst value, qjs_chars *chars) {
    JSValue flat = JS_ToString(ctx, value);
    if (JS_IsException(flat)) return flat;
    JSString *string = JS_VALUE_GET_STRING(flat);
    *chars = (qjs_chars){string->u.str8, string->len, string->is_wide_char};
    return flat;
}

bool qjs_peek_chars(JSValueConst value, qjs_chars *chars) {
    JSString *string = JS_VALUE_GET_STRING(value);
    if (JS_VALUE_GET_TAG(value) != JS_TAG_STRING) return false;
    *chars = (qjs_chars){string->u.str8, string->len, string->is_wide_char};
    return true;
}

bool qjs_peek_items(JSValueConst array, int *count, JSValueConst **items) {
    JSObject *object = JS_VALUE_GET_OBJ(array);
    if ((*count = plain_length(array)) < 0 || !object->fast_array) return false;
    *items = object->u.array.u.values;
    return *count == object->u.array.count;
}

JSValue qjs_narrow_string(JSContext *ctx, const uint8_t *bytes, size_t size) { return copy_text(ctx, bytes, size); }

JSValue qjs_join_line(JSContext *ctx, int count, JSValueConst *values) {
    StringBuffer line;
    string_buffer_init(ctx, &line, 63);
    for (int i = 0; i < count; i++) {
        if (i) string_buffer_putc8(&line, ' ');
        string_buffer_concat_value(&line, values[i]);
    }
    string_buffer_putc8(&line, '\n');
    return string_buffer_end(&line);
}

JSValue qjs_new_string(JSContext *ctx, uint64_t length, bool wide, qjs_chars *chars) {
    if (length > JS_STRING_LEN_MAX) return JS_ThrowRangeError(ctx, "Invalid string length");
    JSString *string = js_alloc_string(ctx, length, wide);
    if (!string) return JS_EXCEPTION;
    if (!wide) string->u.str8[length] = 0;
    *chars = (qjs_chars){string->u.str8, length, wide};
    return JS_MKPTR(JS_TAG_STRING, string);
}

int qjs_find_byte(const uint8_t *bytes, uint8_t wanted, int from, int size) { return find_byte(bytes, wanted, from, size); }

uint8_t *qjs_get_bytes(JSContext *ctx, JSValueConst value, size_t *size) {
    JSClassID class = JS_GetClassID(value);
    if (class < JS_CLASS_UINT8C_ARRAY || class > JS_CLASS_DATAVIEW) return JS_GetArrayBuffer(ctx, size, value);
    JSTypedArray *view = JS_VALUE_GET_OBJ(value)->u.typed_array;
    JSArrayBuffer *buffer = view->buffer->u.array_buffer;
    if (buffer->detached) {
        JS_ThrowTypeErrorDetachedArrayBuffer(ctx);
        return NULL;
    }
    *size = view->length;
    return buffer->data + view->offset;
}

JSValue qjs_swap_async_context(JSValue context) {
    JSValue old = async_context;
    async_context = context;
    return old;
}

JSValueConst qjs_async_context(void) { return async_context; }

void qjs_seed_random(JSContext *ctx, uint64_t seed) { ctx->random_state = seed ? seed : 1; }

size_t qjs_heap_size(JSContext *ctx) { return ctx->rt->malloc_state.malloc_size; }
