// Part of internals.c: makes promises of the built-in class without the executor that
// nothing could observe, and without resolving functions where the value is at hand.

static JSValue new_pending_promise(JSContext *ctx) {
    JSValue promise = JS_NewObjectClass(ctx, JS_CLASS_PROMISE);
    JSPromiseData *state = JS_IsException(promise) ? NULL : js_malloc(ctx, sizeof *state);
    if (!state) {
        JS_FreeValue(ctx, promise);
        return JS_EXCEPTION;
    }
    *state = (JSPromiseData){.promise_state = JS_PROMISE_PENDING, .promise_result = JS_UNDEFINED};
    init_list_head(&state->promise_reactions[0]);
    init_list_head(&state->promise_reactions[1]);
    JS_SetOpaque(promise, state);
    return promise;
}

static JSValue js_new_promise_capability(JSContext *ctx, JSValue *resolvers, JSValueConst class) {
    if (class != JS_UNDEFINED && class != ctx->promise_ctor) return construct_promise(ctx, resolvers, class);
    JSValue promise = new_pending_promise(ctx);
    if (JS_IsException(promise) || js_create_resolving_functions(ctx, resolvers, promise) == 0) return promise;
    JS_FreeValue(ctx, promise);
    return JS_EXCEPTION;
}

// Whether a value surely has no `then`.
static bool is_final(JSValueConst value) {
    JSValue then;
    return !JS_IsObject(value) || (read_property(JS_VALUE_GET_OBJ(value), JS_ATOM_then, &then) && JS_IsUninitialized(then));
}

static JSValue js_promise_resolve(JSContext *ctx, JSValueConst class, int argc, JSValueConst *argv, int reject) {
    if (reject || class != ctx->promise_ctor || JS_GetClassID(argv[0]) == JS_CLASS_PROMISE || !is_final(argv[0])) {
        return resolve_any_value(ctx, class, argc, argv, reject);
    }
    JSValue promise = new_pending_promise(ctx);
    if (!JS_IsException(promise)) fulfill_or_reject_promise(ctx, promise, argv[0], false);
    return promise;
}

static bool is_fulfilled(JSValueConst promise) {
    return JS_VALUE_GET_OBJ(promise)->u.promise_data->promise_state == JS_PROMISE_FULFILLED;
}

static JSValue resume_job(JSContext *ctx, int argc, JSValueConst *argv) {
    return js_async_function_resolve_call(ctx, argv[0], JS_UNDEFINED, 1, argv + 1, 0);
}

// Takes a fulfilled promise, and queues the job that gives its value to the function that awaits it.
static int resume_later(JSContext *ctx, JSAsyncFunctionState *function, JSValue promise) {
    JSValue resumer = JS_NewObjectProtoClass(ctx, ctx->function_proto, JS_CLASS_ASYNC_FUNCTION_RESOLVE);
    int status = -1;
    if (!JS_IsException(resumer)) {
        function->header.ref_count++;
        JS_VALUE_GET_OBJ(resumer)->u.async_function_data = function;
        status = JS_EnqueueJob(ctx, resume_job, 2, (JSValueConst[]){resumer, JS_VALUE_GET_OBJ(promise)->u.promise_data->promise_result});
    }
    JS_FreeValue(ctx, resumer);
    JS_FreeValue(ctx, promise);
    return status;
}
