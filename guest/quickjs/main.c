// The two entry points: boot the Node layer into the image, and run one script on a copy of it.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ijfw.h"
#include "native.h"

#define BOOT_FILE "/lib/ijfw/boot.js"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    STACK_LIMIT = 5 * MIB,  // of the 8 MiB that the linker gives the stack
    GC_HEADROOM = 16 * MIB, // a collection writes to every object, so it copies the whole image
    SPARE_HEAP = 512 * KIB, // lets a small run finish without growing the memory
    RESERVE_SIZE = 128 * KIB,
    EXIT_INTERNAL = 7, // Node's code for a failure of its own exception handler
};

static JSContext *ctx;
static JSValue run_script;
static void *reserves[4];

void hold_reserve(void) {
    for (size_t i = 0; i < COUNT(reserves); i++) {
        if (!reserves[i]) reserves[i] = malloc(RESERVE_SIZE);
    }
}

void release_reserve(void) {
    for (size_t i = 0; i < COUNT(reserves); i++) {
        if (!reserves[i]) continue;
        free(reserves[i]);
        reserves[i] = NULL;
        return;
    }
}

static void report_exception(void) {
    JSValue error = JS_GetException(ctx);
    JSValue stack = JS_IsObject(error) ? JS_GetPropertyStr(ctx, error, "stack") : JS_UNDEFINED;
    const char *text = JS_IsNull(error) ? NULL : JS_ToCString(ctx, JS_IsString(stack) ? stack : error);
    fprintf(stderr, "%s\n", text ? text : "RangeError: out of memory");
}

static JSValue evaluate_boot_file(void) {
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = fopen(BOOT_FILE, "r");
    if (!file) return JS_ThrowReferenceError(ctx, "cannot open " BOOT_FILE);
    ssize_t size = getdelim(&source, &capacity, '\0', file);
    fclose(file);
    JSValue result = size < 0 ? JS_ThrowReferenceError(ctx, "cannot read " BOOT_FILE)
                              : JS_Eval(ctx, source, size, BOOT_FILE, JS_EVAL_TYPE_GLOBAL);
    free(source);
    return result;
}

// Uses up the holes that booting left, so that a run allocates from a few
// adjacent pages instead of copying one page of the image for each hole.
static void seal_heap(void) {
    static void *volatile block;
    qjs_close_slabs();
    for (void *end = sbrk(0); end == sbrk(0) && (block = malloc(1));) {
    }
    block = malloc(SPARE_HEAP);
    free(block);
}

IJFW_EXPORT("ijfw_boot") int ijfw_boot(void) {
    JSRuntime *runtime = JS_NewRuntime();
    if (!runtime || !(ctx = JS_NewContext(runtime))) {
        fputs("out of memory while starting QuickJS\n", stderr);
        return 1;
    }
    JS_SetMaxStackSize(runtime, STACK_LIMIT);
    qjs_note_regexp_prototype(ctx);
    JSValue native = JS_NewObject(ctx);
    add_stacks(ctx, native);
    add_bytes(ctx, native);
    add_code(ctx, native);
    add_files(ctx, native);
    add_host(ctx, native);
    add_lines(ctx, native);
    add_reflection(ctx, native);
    add_system(ctx, native);

    JSValue boot = evaluate_boot_file();
    run_script = JS_IsException(boot) ? boot : JS_Call(ctx, boot, JS_UNDEFINED, 1, &native);
    if (JS_IsException(run_script)) {
        report_exception();
        return 1;
    }
    JS_RunGC(runtime);
    JS_SetGCThreshold(runtime, qjs_heap_size(ctx) + GC_HEADROOM);
    hold_reserve();
    seal_heap();
    return 0;
}

IJFW_RUN int ijfw_run(void) {
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) != 0) {
        perror("cannot seed Math.random");
        return EXIT_INTERNAL;
    }
    qjs_seed_random(ctx, seed);
    int32_t code;
    JSValue result = JS_Call(ctx, run_script, JS_UNDEFINED, 0, NULL);
    if (JS_IsException(result) || JS_ToInt32(ctx, &code, result)) {
        report_exception();
        return EXIT_INTERNAL;
    }
    return code;
}
