// Part of internals.c: the usual cases of operations on values, mostly for interpreter.h.
// Those that return a bool or a pointer change nothing when they fail.

static force_inline bool is_int(JSValue v) { return JS_VALUE_GET_TAG(v) == JS_TAG_INT; }
static force_inline bool are_ints(JSValue a, JSValue b) { return (a | b) >> 32 == 0; }
static force_inline bool is_float(JSValue v) { return JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(v)); }
static force_inline int *ref_count(JSValue v) { return &((JSRefCountHeader *)JS_VALUE_GET_PTR(v))->ref_count; }
static force_inline JSValue held(JSValue v) { return JS_DupValue(NULL, v); }
static force_inline JSValue from_int(int32_t n) { return JS_NewInt32(NULL, n); }

static force_inline JSValue from_double(double d) {
    return likely(d == d) ? float64_as_uint64(d) - ((uint64_t)JS_FLOAT64_TAG_ADDEND << 32) : JS_NAN;
}

static force_inline bool has_class(JSValue v, JSClassID class) {
    return JS_IsObject(v) && JS_VALUE_GET_OBJ(v)->class_id == class;
}

static force_inline bool to_double(JSValue v, double *d) {
    if (is_float(v)) *d = JS_VALUE_GET_FLOAT64(v);
    else if (is_int(v)) *d = JS_VALUE_GET_INT(v);
    else return false;
    return true;
}

// Turns a number into the integer that a bitwise operator would see.
static force_inline bool truncate_number(JSValue *v) {
    if (is_int(*v)) return true;
    if (!is_float(*v) || !(fabs(JS_VALUE_GET_FLOAT64(*v)) < 0x1p63)) return false;
    *v = from_int((int64_t)JS_VALUE_GET_FLOAT64(*v));
    return true;
}

// libc's fmod takes a round for each bit of the quotient.
static double remainder_of(double a, double b) {
    bool whole = a > 0 && a < 0x1p63 && b > 0 && b < 0x1p63 && a == trunc(a) && b == trunc(b);
    return whole ? (int64_t)a % (int64_t)b : fmod(a, b);
}

// Integers, booleans, null and undefined: their truth is their payload, and they are equal only if identical.
static force_inline bool is_plain(JSValue v) { return (uint32_t)JS_VALUE_GET_TAG(v) <= JS_TAG_UNDEFINED; }

// Names are numbered in turn, which spreads them well. So does this for indexes, and keeps neighbours together.
static force_inline uint32_t atom_hash(JSAtom atom) {
    return likely(!__JS_AtomIsTaggedInt(atom)) ? atom : atom + (uint32_t)((atom >> 4) * 0x9e3779b97f4a7c15 >> 32);
}

// The string of a name that is neither an index nor a symbol, without a new reference.
static force_inline JSValueConst atom_text(JSRuntime *rt, JSAtom atom) { return JS_MKPTR(JS_TAG_STRING, rt->atom_array[atom]); }

// Returns the entry of an own property, or NULL.
static force_inline JSShapeProperty *find_entry(JSShape *shape, JSAtom name, uint32_t *index) {
    int bucket = atom_hash(name) & shape->prop_hash_mask; // the table lies below the shape
    for (uint32_t number = prop_hash_end(shape)[-1 - bucket]; number;) {
        JSShapeProperty *entry = &shape->prop[*index = number - 1];
        if (likely(entry->atom == name)) return entry;
        number = entry->hash_next;
    }
    return NULL;
}

// Reads a property that is not an index, if that runs no code. An absent one is UNINITIALIZED.
static force_inline bool read_property(JSObject *object, JSAtom name, JSValue *value) {
    do {
        uint32_t index;
        JSShape *shape = object->shape;
        JSShapeProperty *entry = find_entry(shape, name, &index);
        if (entry) {
            *value = object->prop[index].u.value;
            return !(entry->flags & JS_PROP_TMASK);
        }
        if (object->is_exotic && object->class_id != JS_CLASS_ARRAY && object->class_id != JS_CLASS_STRING) return false;
        object = shape->proto;
    } while (object);
    *value = JS_UNINITIALIZED;
    return true;
}

// Returns the place of an own property that may simply be overwritten.
static force_inline JSValue *writable_property(JSObject *object, JSAtom name) {
    uint32_t index;
    JSShapeProperty *entry = find_entry(object->shape, name, &index);
    if (!entry || (entry->flags & (JS_PROP_TMASK | JS_PROP_WRITABLE | JS_PROP_LENGTH)) != JS_PROP_WRITABLE) return NULL;
    return &object->prop[index].u.value;
}

// Returns the array or typed array in which key is the index of a stored item.
static force_inline JSObject *indexed_array(JSValue array, JSValue key) {
    if (!JS_IsObject(array) || !is_int(key)) return NULL;
    JSObject *object = JS_VALUE_GET_OBJ(array);
    return object->fast_array && (uint32_t)key < object->u.array.count ? object : NULL;
}

static force_inline bool read_item(JSObject *array, uint32_t i, JSValue *value) {
    if (likely(array->class_id == JS_CLASS_ARRAY)) *value = held(array->u.array.u.values[i]);
    else if (array->class_id == JS_CLASS_UINT8_ARRAY) *value = from_int(array->u.array.u.uint8_ptr[i]);
    else if (array->class_id == JS_CLASS_INT32_ARRAY) *value = from_int(array->u.array.u.int32_ptr[i]);
    else if (array->class_id == JS_CLASS_FLOAT64_ARRAY) *value = from_double(array->u.array.u.double_ptr[i]);
    else return false;
    return true;
}

static force_inline bool write_typed_item(JSObject *array, uint32_t i, JSValue value) {
    if (array->class_id == JS_CLASS_FLOAT64_ARRAY) return to_double(value, &array->u.array.u.double_ptr[i]);
    if (!is_int(value)) return false;
    if (array->class_id == JS_CLASS_UINT8_ARRAY) array->u.array.u.uint8_ptr[i] = value;
    else if (array->class_id == JS_CLASS_INT32_ARRAY) array->u.array.u.int32_ptr[i] = value;
    else return false;
    return true;
}

// Takes the next value of a for-of loop over an array.
static force_inline bool next_item(JSValue iterator, JSValue next, JSValue *value) {
    if (!has_class(iterator, JS_CLASS_ARRAY_ITERATOR) || !has_class(next, JS_CLASS_C_FUNCTION)) return false;
    if (JS_VALUE_GET_OBJ(next)->u.cfunc.c_function.iterator_next != js_array_iterator_next) return false;
    JSArrayIteratorData *state = JS_VALUE_GET_OBJ(iterator)->u.array_iterator_data;
    JSObject *array = indexed_array(state->obj, from_int(state->idx));
    if (!array || array->class_id != JS_CLASS_ARRAY || state->kind != JS_ITERATOR_KIND_VALUE) return false;
    *value = held(array->u.array.u.values[state->idx++]);
    return true;
}

// Most definitions add an ordinary property to a plain object, or an item to the end of an array.
int JS_DefinePropertyValue(JSContext *ctx, JSValueConst holder, JSAtom name, JSValue value, int flags) {
    JSObject *object = JS_VALUE_GET_OBJ(holder);
    uint32_t index;
    if (JS_IsObject(holder) && object->extensible && (flags & ~JS_PROP_THROW) == JS_PROP_C_W_E) {
        bool dense = object->class_id == JS_CLASS_ARRAY && object->fast_array;
        if (dense && name == __JS_AtomFromUInt32(object->u.array.count)) {
            return add_fast_array_element(ctx, object, value, flags);
        }
        bool ordinary = !object->is_exotic || (dense && name < JS_ATOM_END); // none of those names is an index
        if (ordinary && !find_entry(object->shape, name, &index)) {
            JSProperty *property = add_property(ctx, object, name, JS_PROP_C_W_E);
            if (property) property->u.value = value;
            else JS_FreeValue(ctx, value);
            return property ? true : -1;
        }
    }
    return define_any_value(ctx, holder, name, value, flags);
}

// Returns the length of an array, if that is a small integer that can change, and else -1.
static int plain_length(JSValueConst value) {
    JSObject *array = JS_VALUE_GET_OBJ(value);
    if (!has_class(value, JS_CLASS_ARRAY) || !(array->shape->prop[0].flags & JS_PROP_WRITABLE)) return -1;
    return is_int(array->prop[0].u.value) ? JS_VALUE_GET_INT(array->prop[0].u.value) : -1;
}

// This may read up to seven bytes too many, but never past the memory.
static int compare_memory(const void *left, const void *right, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t a = get_u64((const uint8_t *)left + at), b = get_u64((const uint8_t *)right + at);
        if (a == b) continue;
        int shift = __builtin_ctzll(a ^ b) & -8;
        return at + shift / 8 < size ? (uint8_t)(a >> shift) - (uint8_t)(b >> shift) : 0;
    }
    return 0;
}

static force_inline bool same_text(JSString *a, JSString *b) {
    if (a == b) return true;
    if (a->len != b->len || (a->atom_type == JS_ATOM_TYPE_STRING && b->atom_type == JS_ATOM_TYPE_STRING)) return false;
    return !js_string_memcmp(a, 0, b, 0, a->len);
}

// The operator ===, which takes both values.
static no_inline bool are_identical(JSContext *ctx, JSValue a, JSValue b) {
    bool same;
    if (JS_VALUE_GET_TAG(a) == JS_TAG_STRING && JS_VALUE_GET_TAG(b) == JS_TAG_STRING) {
        same = same_text(JS_VALUE_GET_STRING(a), JS_VALUE_GET_STRING(b));
    } else if (JS_IsObject(a) || JS_IsObject(b) || JS_IsUndefined(a) || JS_IsUndefined(b)) {
        same = a == b;
    } else {
        return js_strict_eq2(ctx, a, b, JS_EQ_STRICT);
    }
    JS_FreeValue(ctx, a);
    JS_FreeValue(ctx, b);
    return same;
}

// Looks for a byte in a narrow string, eight at a time. Returns its index or -1.
static int find_byte(const uint8_t *bytes, uint8_t wanted, int from, int size) {
    const uint64_t ones = 0x0101010101010101, pattern = ones * wanted;
    for (; from + 8 <= size; from += 8) {
        uint64_t differences = get_u64(bytes + from) ^ pattern;
        uint64_t zeros = (differences - ones) & ~differences & ones << 7;
        if (zeros) return from + __builtin_ctzll(zeros) / 8;
    }
    for (; from < size; from++) {
        if (bytes[from] == wanted) return from;
    }
    return -1;
}

// wazero fills by calling memmove once for each doubling of the size.
static no_inline __attribute__((no_builtin)) void *fill_bytes(void *start, int byte, size_t size) {
    enum { SHORT = 256 };
    if (size < 8 || size > SHORT) return __builtin_memset(start, byte, size);
    uint64_t word = (uint8_t)byte * 0x0101010101010101;
    uint8_t *last = (uint8_t *)start + size - 8;
    for (uint8_t *at = start; at < last; at += 8) put_u64(at, word);
    put_u64(last, word);
    return start;
}
