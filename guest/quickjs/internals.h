// The few things that we need from QuickJS and that its public header lacks.
#ifndef IJFW_INTERNALS_H
#define IJFW_INTERNALS_H

#include <stdbool.h>

#include "quickjs.h"

// The depth check allows 5 MiB of the stack in linear memory, and the native stack, whose overflow cannot be caught,
// may end at 50 MB. So a recursive function takes at least an eighth of its native frame from the former.
#define TAKE_STACK(size) char stack_share[size]; __asm__ volatile("" : : "r"(stack_share))
// Keeps inlining from enlarging the native frame.
#define SMALL_FRAME __attribute__((minsize))

// A string's own storage: Latin-1 bytes, or UTF-16 units when wide.
typedef struct {
    void *data;
    uint32_t length;
    bool wide;
} qjs_chars;

// Returns value as a flat string, which keeps chars valid until it is freed.
JSValue qjs_get_chars(JSContext *ctx, JSValueConst value, qjs_chars *chars);

// Fills chars only if value is a flat string already.
bool qjs_peek_chars(JSValueConst value, qjs_chars *chars);

// Gives the items of an array without holes, which stay in place while no script runs.
bool qjs_peek_items(JSValueConst array, int *count, JSValueConst **items);

// Returns a string of Latin-1 bytes.
JSValue qjs_narrow_string(JSContext *ctx, const uint8_t *bytes, size_t size);

// Returns primitive values as one string, with spaces between them and a newline at the end.
JSValue qjs_join_line(JSContext *ctx, int count, JSValueConst *values);

// Returns a string for the caller to fill through chars.
JSValue qjs_new_string(JSContext *ctx, uint64_t length, bool wide, qjs_chars *chars);

// Returns the index of a byte, or -1. It is faster than memchr.
int qjs_find_byte(const uint8_t *bytes, uint8_t wanted, int from, int size);

// Returns the bytes of an ArrayBuffer, typed array or DataView, or NULL with an exception.
uint8_t *qjs_get_bytes(JSContext *ctx, JSValueConst value, size_t *size);

// Returns the compiled module of that name, or NULL with an exception.
JSModuleDef *qjs_find_module(JSContext *ctx, const char *name);

// Loads what module imports, links and runs it. Returns a promise.
JSValue qjs_evaluate_module(JSContext *ctx, JSModuleDef *module);

// Loads what module imports. Returns "running", else "async" if it has a top-level await, else "sync".
JSValue qjs_module_state(JSContext *ctx, JSModuleDef *module);

// Returns the subject of the last match, then the start and end of each group.
JSValue qjs_last_match(JSContext *ctx);

// Calls native.hooks[name], if it is set, and frees args.
JSValue call_hook(const char *name, int count, JSValue *args);

// For callers that cannot fail: a hook that throws gives 0, and a pending exception survives.
int32_t call_quiet_hook(const char *name, int count, JSValue *args);

// Adds offset to the line numbers that stacks show for file.
void qjs_set_line_offset(JSContext *ctx, const char *file, int offset);

// The value that follows promises and jobs. A swap takes a reference and gives one.
JSValueConst qjs_async_context(void);
JSValue qjs_swap_async_context(JSValue context);

// Turns a compiled script or module into an ArrayBuffer, and forgets it.
JSValue qjs_save_code(JSContext *ctx, JSValue code);

// Returns the script or module that was saved.
JSValue qjs_load_code(JSContext *ctx, const uint8_t *bytes, size_t size);

void qjs_seed_random(JSContext *ctx, uint64_t seed);
size_t qjs_heap_size(JSContext *ctx);

// Lets go of the shapes that are kept for speed, before a collection.
void qjs_forget_shapes(JSRuntime *rt);

// Remembers RegExp.prototype, before any script can change it.
void qjs_note_regexp_prototype(JSContext *ctx);

// Makes the next small blocks come from new pages, not from the gaps in old ones.
void qjs_close_slabs(void);

#endif
