// Part of internals.c: the usual cases of building objects and arrays, and of reading them whole.

// QuickJS changes a shape in place while one object has it, so each object of a kind builds the
// same shapes again. This table keeps both ends of a step that has been taken twice.
enum { STEP_BITS = 10, MAX_STEPPED_PROPERTIES = 32 };

typedef struct {
    JSShape *from, *to;
    uint32_t missed; // the hash of the last step that was not found here
} ShapeStep;

static ShapeStep shape_steps[1 << STEP_BITS];

static void forget_step(JSRuntime *rt, ShapeStep *step) {
    JSShape *from = step->from, *to = step->to;
    step->from = step->to = NULL;
    js_free_shape_null(rt, from);
    js_free_shape_null(rt, to);
}

// A shape holds its prototype, which a collection must be free to take.
void qjs_forget_shapes(JSRuntime *rt) {
    for (size_t i = 0; i < COUNT(shape_steps); i++) forget_step(rt, &shape_steps[i]);
}

static no_inline JSProperty *take_new_step(JSContext *ctx, JSObject *object, JSAtom name, int flags, ShapeStep *step, uint32_t hash) {
    JSShape *from = object->shape;
    if (!from->is_hashed || from->prop_count >= MAX_STEPPED_PROPERTIES) return extend_shape(ctx, object, name, flags);
    if (step->missed != hash) {
        step->missed = hash;
        return extend_shape(ctx, object, name, flags);
    }
    forget_step(ctx->rt, step);
    js_dup_shape(from);
    JSProperty *property = extend_shape(ctx, object, name, flags);
    if (property) *step = (ShapeStep){from, js_dup_shape(object->shape)};
    else js_free_shape(ctx->rt, from);
    return property;
}

static JSProperty *add_property(JSContext *ctx, JSObject *object, JSAtom name, int flags) {
    JSShape *from = object->shape;
    uint32_t hash = shape_hash(shape_hash(from->hash, name), flags), count = from->prop_count;
    ShapeStep *step = &shape_steps[get_shape_hash(hash, STEP_BITS)];
    JSShape *to = step->to;
    if (unlikely(step->from != from || to->prop[count].atom != name || to->prop[count].flags != flags)) {
        return take_new_step(ctx, object, name, flags, step, hash);
    }
    if (to->prop_size != from->prop_size) {
        JSProperty *resized = js_realloc(ctx, object->prop, to->prop_size * sizeof *resized);
        if (!resized) return NULL;
        object->prop = resized;
    }
    from->header.ref_count--; // the step still holds it
    object->shape = js_dup_shape(to);
    return &object->prop[count];
}

// Takes value, if it goes into spare room at the end of an array.
static force_inline bool append_item(JSValueConst holder, int64_t index, JSValue value) {
    JSObject *array = JS_VALUE_GET_OBJ(holder);
    int length = plain_length(holder);
    if (length < 0 || !array->fast_array || !array->extensible) return false;
    uint32_t count = array->u.array.count;
    if (index != count || count >= array->u.array.u1.size) return false;
    array->u.array.u.values[count++] = value;
    array->u.array.count = count;
    if (length < count) array->prop[0].u.value = from_int(count);
    return true;
}

static force_inline bool stored_item(JSValueConst holder, int64_t index, JSValue *value) {
    JSObject *array = JS_VALUE_GET_OBJ(holder);
    if (!has_class(holder, JS_CLASS_ARRAY) || !array->fast_array || (uint64_t)index >= array->u.array.count) return false;
    *value = held(array->u.array.u.values[index]);
    return true;
}

// Returns an empty array with room for some items.
static JSValue new_roomy_array(JSContext *ctx, uint32_t room) {
    JSValue array = JS_NewArray(ctx);
    if (JS_IsException(array) || !room || !expand_fast_array(ctx, JS_VALUE_GET_OBJ(array), room)) return array;
    JS_FreeValue(ctx, array);
    return JS_EXCEPTION;
}

// Takes the values, unless it fails.
static no_inline JSValue array_of(JSContext *ctx, uint32_t count, JSValue *values) {
    JSValue array = new_roomy_array(ctx, count);
    if (JS_IsException(array)) return array;
    JSObject *object = JS_VALUE_GET_OBJ(array);
    for (uint32_t i = 0; i < count; i++) object->u.array.u.values[i] = values[i];
    object->prop[0].u.value = from_int(object->u.array.count = count);
    return array;
}

// Whether looking for the species of value would run no script and find this built-in class.
static bool has_species(JSValueConst value, JSValueConst class) {
    JSValue constructor;
    uint32_t index;
    if (!read_property(JS_VALUE_GET_OBJ(value), JS_ATOM_constructor, &constructor) || constructor != class) return false;
    JSObject *object = JS_VALUE_GET_OBJ(class);
    JSShapeProperty *entry = find_entry(object->shape, JS_ATOM_Symbol_species, &index);
    if (!entry || (entry->flags & JS_PROP_TMASK) != JS_PROP_GETSET) return false;
    JSObject *getter = object->prop[index].u.getset.getter;
    return getter && getter->class_id == JS_CLASS_C_FUNCTION && getter->u.cfunc.c_function.getter == js_get_this;
}

static JSValue JS_ArraySpeciesCreate(JSContext *ctx, JSValueConst source, JSValueConst length) {
    if (!has_class(source, JS_CLASS_ARRAY) || !is_int(length) || !has_species(source, ctx->array_ctor)) {
        return create_any_species(ctx, source, length);
    }
    JSObject *object = JS_VALUE_GET_OBJ(source);
    JSValue array = new_roomy_array(ctx, object->fast_array ? min_uint32(length, object->u.array.count) : 0);
    if (!JS_IsException(array)) JS_VALUE_GET_OBJ(array)->prop[0].u.value = length;
    return array;
}

// Whether an object has only values, under strings that come in the order of its shape.
static bool is_record(JSRuntime *rt, JSValueConst value) {
    if (!has_class(value, JS_CLASS_OBJECT)) return false;
    JSShape *shape = JS_VALUE_GET_OBJ(value)->shape;
    for (int i = 0; i < shape->prop_count; i++) {
        JSAtom name = shape->prop[i].atom;
        if (name == JS_ATOM_NULL) continue;
        if (__JS_AtomIsTaggedInt(name) || shape->prop[i].flags & JS_PROP_TMASK) return false;
        JSString *text = rt->atom_array[name];
        if (text->atom_type != JS_ATOM_TYPE_STRING || (text->len && is_digit(string_get(text, 0)))) return false;
    }
    return true;
}

// Object.keys, values or entries.
static JSValue list_record(JSContext *ctx, JSValueConst record, int kind) {
    JSObject *object = JS_VALUE_GET_OBJ(record);
    JSValue list = new_roomy_array(ctx, object->shape->prop_count - object->shape->deleted_prop_count);
    for (int i = 0, count = 0; i < object->shape->prop_count && !JS_IsException(list); i++) {
        JSShapeProperty *entry = &object->shape->prop[i];
        if (entry->atom == JS_ATOM_NULL || !(entry->flags & JS_PROP_ENUMERABLE)) continue;
        JSValue pair[] = {atom_text(ctx->rt, entry->atom), object->prop[i].u.value};
        JSValue item = kind == JS_ITERATOR_KIND_KEY_AND_VALUE ? js_create_array(ctx, 2, pair) : held(pair[kind == JS_ITERATOR_KIND_VALUE]);
        if (JS_IsException(item)) set_value(ctx, &list, item);
        else append_item(list, count++, item);
    }
    return list;
}

// Spreads a record into the object that a literal is making.
static int spread_record(JSContext *ctx, JSValueConst target, JSValueConst record) {
    JSObject *object = JS_VALUE_GET_OBJ(record);
    for (int i = 0; i < object->shape->prop_count; i++) {
        JSShapeProperty *entry = &object->shape->prop[i];
        if (entry->atom == JS_ATOM_NULL || !(entry->flags & JS_PROP_ENUMERABLE)) continue;
        if (JS_DefinePropertyValue(ctx, target, entry->atom, held(object->prop[i].u.value), JS_PROP_C_W_E) < 0) return -1;
    }
    return 0;
}

// An interned string has its hash with it.
static uint32_t hash_of_text(JSString *text) {
    return text->atom_type == JS_ATOM_TYPE_STRING ? text->hash : hash_string(text, JS_ATOM_TYPE_STRING) & JS_ATOM_HASH_MASK;
}
