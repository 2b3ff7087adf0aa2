// Scripts, ES modules, jobs, and the hooks through which QuickJS calls the Node layer.
#include <time.h>

#include "native.h"

static JSContext *context;
static JSValue hooks;

JSValue call_hook(const char *name, int count, JSValue *args) {
    JSValue hook = JS_GetPropertyStr(context, hooks, name);
    JSValue result = JS_IsFunction(context, hook) ? JS_Call(context, hook, JS_UNDEFINED, count, args) : JS_UNDEFINED;
    JS_FreeValue(context, hook);
    for (int i = 0; i < count; i++) JS_FreeValue(context, args[i]);
    return result;
}

int32_t call_quiet_hook(const char *name, int count, JSValue *args) {
    JSValue pending = JS_GetException(context);
    JSValue result = call_hook(name, count, args);
    int32_t number = 0;
    if (JS_IsNumber(result)) JS_ToInt32(context, &number, result);
    JS_FreeValue(context, result);
    JS_Throw(context, pending);
    return number;
}

int local_offset(int64_t time) {
    return call_quiet_hook("localOffset", 1, (JSValue[]){JS_NewFloat64(context, time * 1000.0)});
}

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, JS_BOOL handled, void *opaque) {
    call_quiet_hook("rejection", 3, (JSValue[]){JS_DupValue(ctx, promise), JS_DupValue(ctx, reason), JS_NewBool(ctx, handled)});
}

static char *resolve_module(JSContext *ctx, const char *parent, const char *specifier, void *opaque) {
    JSValue result = call_hook("resolveModule", 2, (JSValue[]){JS_NewString(ctx, specifier), JS_NewString(ctx, parent)});
    if (JS_IsException(result)) return NULL;
    const char *text = JS_ToCString(ctx, result);
    char *name = text ? js_strdup(ctx, text) : NULL;
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, result);
    return name;
}

static JSModuleDef *load_module(JSContext *ctx, const char *name, void *opaque) {
    JSValue result = call_hook("loadModule", 1, (JSValue[]){JS_NewString(ctx, name)});
    if (JS_IsException(result)) return NULL;
    JS_FreeValue(ctx, result);
    return qjs_find_module(ctx, name);
}

// Takes the source, the file name and a line offset from argv.
static JSValue evaluate(JSContext *ctx, JSValueConst *argv, int flags) {
    int32_t offset;
    size_t size;
    if (JS_ToInt32(ctx, &offset, argv[2])) return JS_EXCEPTION;
    const char *source = JS_ToCStringLen(ctx, &size, argv[0]);
    const char *file = source ? JS_ToCString(ctx, argv[1]) : NULL;
    JSValue result = JS_EXCEPTION;
    if (file) {
        qjs_set_line_offset(ctx, file, offset);
        result = JS_Eval(ctx, source, size, file, flags);
    }
    JS_FreeCString(ctx, file);
    JS_FreeCString(ctx, source);
    return result;
}

NATIVE(eval_script) { return evaluate(ctx, argv, JS_EVAL_TYPE_GLOBAL); }

NATIVE(check_script) {
    JSValue code = evaluate(ctx, argv, JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
    if (JS_IsException(code)) return code;
    JS_FreeValue(ctx, code);
    return JS_UNDEFINED;
}

// Returns the evalScript of a new set of globals, which lives as long as that function.
NATIVE(new_realm) {
    JSContext *realm = JS_NewContext(JS_GetRuntime(ctx));
    if (!realm) return JS_ThrowOutOfMemory(ctx);
    JSValue function = JS_NewCFunction(realm, eval_script, "evalScript", 3);
    JS_FreeContext(realm);
    JSValue equipped = JS_IsException(function) ? function : call_hook("equipRealm", 1, (JSValue[]){JS_DupValue(ctx, function)});
    if (!JS_IsException(equipped)) return function;
    JS_FreeValue(ctx, function);
    return equipped;
}

typedef struct {
    double at;
    bool passed;
} Deadline;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static int has_passed(JSRuntime *runtime, void *opaque) {
    Deadline *deadline = opaque;
    return deadline->passed = now() >= deadline->at;
}

// Calls argv[1], and returns false if it had to be stopped after argv[0] milliseconds.
NATIVE(run_within) {
    static Deadline *current;
    Deadline own = {0}, *outer = current;
    if (JS_ToFloat64(ctx, &own.at, argv[0])) return JS_EXCEPTION;
    own.at += now();
    current = outer && outer->at < own.at ? outer : &own;
    JS_SetInterruptHandler(JS_GetRuntime(ctx), has_passed, current);
    JSValue result = JS_Call(ctx, argv[1], JS_UNDEFINED, 0, NULL);
    current = outer;
    JS_SetInterruptHandler(JS_GetRuntime(ctx), outer ? has_passed : NULL, outer);
    if (JS_IsException(result) && !own.passed) return result;
    JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
    return JS_NewBool(ctx, !own.passed);
}

NATIVE(last_match) { return qjs_last_match(ctx); }

// Frees module.
static JSValue import_meta_of(JSContext *ctx, JSValue module) {
    if (JS_IsException(module)) return module;
    JSValue meta = JS_GetImportMeta(ctx, JS_VALUE_GET_PTR(module));
    JS_FreeValue(ctx, module);
    return meta;
}

NATIVE(compile_module) { return import_meta_of(ctx, evaluate(ctx, argv, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY)); }

NATIVE(compile_bytecode) {
    int type = JS_ToBool(ctx, argv[2]) ? JS_EVAL_TYPE_MODULE : JS_EVAL_TYPE_GLOBAL;
    JSValue code = evaluate(ctx, (JSValueConst[]){argv[0], argv[1], JS_UNDEFINED}, type | JS_EVAL_FLAG_COMPILE_ONLY);
    return JS_IsException(code) ? code : qjs_save_code(ctx, code);
}

NATIVE(load_bytecode) {
    int32_t offset;
    if (JS_ToInt32(ctx, &offset, argv[2])) return JS_EXCEPTION;
    size_t size;
    const char *file = JS_ToCString(ctx, argv[1]);
    const uint8_t *bytes = file ? qjs_get_bytes(ctx, argv[0], &size) : NULL;
    if (bytes) qjs_set_line_offset(ctx, file, offset);
    JSValue code = bytes ? qjs_load_code(ctx, bytes, size) : JS_EXCEPTION;
    JS_FreeCString(ctx, file);
    if (JS_IsException(code)) return code;
    return JS_VALUE_GET_TAG(code) == JS_TAG_MODULE ? import_meta_of(ctx, code) : JS_EvalFunction(ctx, code);
}

enum { EVALUATE, NAMESPACE, STATE };

NATIVE_MAGIC(use_module) {
    const char *name = JS_ToCString(ctx, argv[0]);
    JSModuleDef *module = name ? qjs_find_module(ctx, name) : NULL;
    JS_FreeCString(ctx, name);
    if (!module) return JS_EXCEPTION;
    if (magic == STATE) return qjs_module_state(ctx, module);
    return magic == EVALUATE ? qjs_evaluate_module(ctx, module) : JS_GetModuleNamespace(ctx, module);
}

static JSValue call_job(JSContext *ctx, int argc, JSValueConst *argv) {
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

NATIVE(enqueue_job) { return JS_EnqueueJob(ctx, call_job, 1, argv) ? JS_EXCEPTION : JS_UNDEFINED; }

NATIVE(get_async_context) { return JS_DupValue(ctx, qjs_async_context()); }

NATIVE(set_async_context) { return qjs_swap_async_context(JS_DupValue(ctx, argv[0])); }

NATIVE(run_jobs) {
    JSContext *job_context;
    int status;
    do {
        status = JS_ExecutePendingJob(JS_GetRuntime(ctx), &job_context);
    } while (status > 0);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

void add_code(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("evalScript", 3, eval_script),
        JS_CFUNC_DEF("compileModule", 3, compile_module),
        JS_CFUNC_MAGIC_DEF("evaluateModule", 1, use_module, EVALUATE),
        JS_CFUNC_MAGIC_DEF("moduleNamespace", 1, use_module, NAMESPACE),
        JS_CFUNC_MAGIC_DEF("moduleState", 1, use_module, STATE),
        JS_CFUNC_DEF("checkScript", 3, check_script),
        JS_CFUNC_DEF("compileBytecode", 3, compile_bytecode),
        JS_CFUNC_DEF("evalBytecode", 3, load_bytecode),
        JS_CFUNC_DEF("loadModuleBytecode", 3, load_bytecode),
        JS_CFUNC_DEF("newRealm", 0, new_realm),
        JS_CFUNC_DEF("runWithin", 2, run_within),
        JS_CFUNC_DEF("lastMatch", 0, last_match),
        JS_CFUNC_DEF("enqueueJob", 1, enqueue_job),
        JS_CFUNC_DEF("runJobs", 0, run_jobs),
        JS_CFUNC_DEF("getAsyncContext", 0, get_async_context),
        JS_CFUNC_DEF("setAsyncContext", 1, set_async_context),
    };
    context = ctx;
    hooks = JS_NewObjectProto(ctx, JS_NULL);
    JS_SetPropertyStr(ctx, native, "hooks", JS_DupValue(ctx, hooks));
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
    JS_SetModuleLoaderFunc(JS_GetRuntime(ctx), resolve_module, load_module, NULL);
    JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), track_rejection, NULL);
}
