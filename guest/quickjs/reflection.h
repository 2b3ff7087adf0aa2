// Part of internals.c: what util.inspect and util.types cannot learn from JavaScript.

static JSValue new_pair(JSContext *ctx, JSValueConst first, JSValueConst second) {
    return js_create_array(ctx, 2, (JSValueConst[]){first, second});
}

NATIVE(class_of) {
    JSClassID class = JS_GetClassID(argv[0]);
    if (class == JS_INVALID_CLASS_ID) return JS_UNDEFINED;
    if (class == JS_CLASS_PROXY) return JS_AtomToString(ctx, JS_ATOM_Proxy);
    if (class == JS_CLASS_MODULE_NS) return JS_AtomToString(ctx, JS_ATOM_Module);
    return JS_AtomToString(ctx, ctx->rt->class_array[class].class_name);
}

NATIVE(promise_details) {
    JSPromiseData *promise = JS_GetOpaque2(ctx, argv[0], JS_CLASS_PROMISE);
    if (!promise) return JS_EXCEPTION;
    return new_pair(ctx, JS_NewInt32(ctx, promise->promise_state), promise->promise_result);
}

NATIVE(proxy_details) {
    JSProxyData *proxy = JS_GetOpaque(argv[0], JS_CLASS_PROXY);
    if (!proxy) return JS_UNDEFINED;
    return proxy->is_revoked ? new_pair(ctx, JS_NULL, JS_NULL) : new_pair(ctx, proxy->target, proxy->handler);
}

NATIVE(preview_entries) {
    JSClassID class = JS_GetClassID(argv[0]);
    if (class != JS_CLASS_MAP_ITERATOR && class != JS_CLASS_SET_ITERATOR) {
        return JS_ThrowTypeError(ctx, "not an iterator of a Map or Set");
    }
    JSMapIteratorData *iterator = JS_GetOpaque(argv[0], class);
    JSValue entries = JS_NewArray(ctx);
    if (JS_IsException(entries)) return entries;
    if (JS_IsObject(iterator->obj)) {
        JSMapState *map = JS_GetOpaque(iterator->obj, JS_GetClassID(iterator->obj));
        struct list_head *link = iterator->cur_record ? iterator->cur_record->link.next : map->records.next;
        for (uint32_t count = 0; link != &map->records; link = link->next) {
            JSMapRecord *record = list_entry(link, JSMapRecord, link);
            if (record->empty) continue;
            JSValueConst value = class == JS_CLASS_SET_ITERATOR ? record->key : record->value;
            if (iterator->kind != JS_ITERATOR_KIND_VALUE) {
                JS_DefinePropertyValueUint32(ctx, entries, count++, JS_DupValue(ctx, record->key), JS_PROP_C_W_E);
            }
            if (iterator->kind != JS_ITERATOR_KIND_KEY) {
                JS_DefinePropertyValueUint32(ctx, entries, count++, JS_DupValue(ctx, value), JS_PROP_C_W_E);
            }
        }
    }
    JSValue result = new_pair(ctx, entries, JS_NewBool(ctx, iterator->kind == JS_ITERATOR_KIND_KEY_AND_VALUE));
    JS_FreeValue(ctx, entries);
    return result;
}

// Reads the shape, so that the cost does not grow with a dense array's length.
NATIVE(non_index_keys) {
    if (!JS_IsObject(argv[0])) return JS_ThrowTypeErrorNotAnObject(ctx);
    bool only_enumerable = JS_ToBool(ctx, argv[1]);
    JSValue keys = JS_NewArray(ctx);
    if (JS_IsException(keys)) return keys;
    JSShape *shape = JS_VALUE_GET_OBJ(argv[0])->shape;
    uint32_t count = 0, index;
    for (JSAtomKindEnum kind = JS_ATOM_KIND_STRING; kind <= JS_ATOM_KIND_SYMBOL; kind++) {
        for (int i = 0; i < shape->prop_count; i++) {
            JSShapeProperty *property = &get_shape_prop(shape)[i];
            if (property->atom == JS_ATOM_NULL || JS_AtomGetKind(ctx, property->atom) != kind) continue;
            if (JS_AtomIsArrayIndex(ctx, &index, property->atom)) continue;
            if (only_enumerable && !(property->flags & JS_PROP_ENUMERABLE)) continue;
            JS_DefinePropertyValueUint32(ctx, keys, count++, JS_AtomToValue(ctx, property->atom), JS_PROP_C_W_E);
        }
    }
    return keys;
}

NATIVE(detach) {
    JS_DetachArrayBuffer(ctx, argv[0]);
    return JS_UNDEFINED;
}

void add_reflection(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("classOf", 1, class_of),
        JS_CFUNC_DEF("promiseDetails", 1, promise_details),
        JS_CFUNC_DEF("proxyDetails", 1, proxy_details),
        JS_CFUNC_DEF("previewEntries", 1, preview_entries),
        JS_CFUNC_DEF("nonIndexKeys", 2, non_index_keys),
        JS_CFUNC_DEF("detach", 1, detach),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
