// The few things that we need from QuickJS and that its public header lacks.
#ifndef IJFW_INTERNALS_H
#define IJFW_INTERNALS_H

#include <stdbool.h>

#include "quickjs.h"

// A string's own storage: Latin-1 bytes, or UTF-16 units when wide.
typedef struct {
    void *data;
    uint32_t length;
    bool wide;
} qjs_chars;

// Returns value as a flat string, which keeps chars valid until it is freed.
JSValue qjs_get_chars(JSContext *ctx, JSValueConst value, qjs_chars *chars);

// Returns a string for the caller to fill through chars.
JSValue qjs_new_string(JSContext *ctx, uint64_t length, bool wide, qjs_chars *chars);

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

// Makes the next small blocks come from new pages, not from the gaps in old ones.
void qjs_close_slabs(void);

#endif
