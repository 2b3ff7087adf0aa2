// Part of internals.c: sort and join as V8 does them, and splice in one move.
//
// V8's sort only ever asks whether a later item is less than an earlier one, which fixes the order
// of ties even for a comparator that never returns 0, such as `a > b ? 1 : -1`. Up to MIN_RUN - 1
// items this makes the very calls that V8 makes, so a seeded shuffle agrees too.

enum { MIN_RUN = 64 };

typedef struct array_sort_context Sort;

// After an exception every answer is no, so the sort runs out and loses no item.
static bool is_less(Sort *sort, JSValueConst later, JSValueConst earlier) {
    if (sort->exception) return false;
    JSValue result = JS_Call(sort->ctx, sort->method, JS_UNDEFINED, 2, (JSValueConst[]){later, earlier});
    if (JS_VALUE_GET_TAG(result) == JS_TAG_INT) return JS_VALUE_GET_INT(result) < 0;
    double order = 0;
    sort->exception = JS_IsException(result) || JS_ToFloat64Free(sort->ctx, &order, result) < 0;
    return order < 0;
}

// Puts the ordered or reversed stretch at the start in order, and returns its length.
static size_t take_run(Sort *sort, JSValue *items, size_t count) {
    if (count < 2) return count;
    bool descending = is_less(sort, items[1], items[0]);
    size_t end = 2;
    while (end < count && is_less(sort, items[end], items[end - 1]) == descending) end++;
    for (size_t low = 0, high = end - 1; descending && low < high; low++, high--) {
        JSValue item = items[low];
        items[low] = items[high];
        items[high] = item;
    }
    return end;
}

// Moves items[count] to its place among the ordered items before it.
static void insert_item(Sort *sort, JSValue *items, size_t count) {
    JSValue item = items[count];
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_less(sort, item, items[middle])) high = middle;
        else low = middle + 1;
    }
    for (size_t i = count; i > low; i--) items[i] = items[i - 1];
    items[low] = item;
}

// Merges the runs that meet at middle.
static void merge_runs(Sort *sort, JSValue *items, size_t middle, size_t count, JSValue *spare) {
    memcpy(spare, items, middle * sizeof *items);
    size_t earlier = 0, later = middle, out = 0;
    while (earlier < middle && later < count) {
        items[out++] = is_less(sort, items[later], spare[earlier]) ? items[later++] : spare[earlier++];
    }
    memcpy(items + out, spare + earlier, (middle - earlier) * sizeof *items);
}

static void merge_sort(Sort *sort, JSValue *items, size_t count, JSValue *spare) {
    size_t starts[8 * sizeof(size_t)], pending = 0;
    for (size_t end = 0, runs = 1; end < count; runs++) {
        size_t start = starts[pending++] = end;
        end += take_run(sort, items + start, count - start);
        for (; end < count && end - start < MIN_RUN; end++) insert_item(sort, items + start, end - start);
        // Runs merge as the digits of a binary counter carry, and all of them at the end.
        for (size_t carry = runs; pending > 1 && (carry % 2 == 0 || end == count); carry /= 2) {
            size_t middle = starts[--pending], first = starts[pending - 1];
            merge_runs(sort, items + first, middle - first, end - first, spare);
        }
    }
}

static void sort_slots(ValueSlot *slots, size_t count, Sort *sort) {
    if (!sort->has_method || count < 2) {
        rqsort(slots, count, sizeof *slots, js_array_cmp_generic, sort);
        return;
    }
    JSValue *items = js_malloc(sort->ctx, 2 * count * sizeof *items);
    if (!items) {
        sort->exception = true;
        return;
    }
    for (size_t i = 0; i < count; i++) items[i] = slots[i].val;
    merge_sort(sort, items, count, items + count);
    // QuickJS stores only the slots whose pos says that they have moved.
    for (size_t i = 0; i < count; i++) slots[i] = (ValueSlot){.val = items[i], .pos = -1};
    js_free(sort->ctx, items);
}

// An array met again while it is being joined gives the empty string.
static JSValue js_array_join(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int localized) {
    static struct Joining {
        JSValueConst array;
        struct Joining *outer;
    } *innermost;
    for (struct Joining *join = innermost; join && JS_IsObject(self); join = join->outer) {
        if (js_same_value(ctx, join->array, self)) return JS_AtomToString(ctx, JS_ATOM_empty_string);
    }
    struct Joining join = {self, innermost};
    innermost = &join;
    JSValue text = join_items(ctx, self, argc, argv, localized);
    innermost = join.outer;
    return text;
}

// Whether this is an array of that length, without holes, whose items can move with no script noticing.
static bool is_dense(JSValueConst value, int64_t length) {
    JSObject *array = JS_VALUE_GET_OBJ(value);
    if (plain_length(value) != length || !array->fast_array || array->u.array.count != length || !array->extensible) return false;
    for (JSObject *parent = array->shape->proto; parent; parent = parent->shape->proto) {
        bool plain = parent->class_id == JS_CLASS_OBJECT || (parent->class_id == JS_CLASS_ARRAY && parent->fast_array);
        if (!plain || parent->shape->has_small_array_index) return false;
    }
    return true;
}

// Gives the free slots in front to the back, and reports whether there is then ample room for length items.
static bool reclaim_front(JSObject *array, uint32_t length) {
    JSValue *items = array->u.array.u.values;
    array->u.array.u.values = memmove(items - array->u.array.front, items, array->u.array.count * sizeof *items);
    array->u.array.u1.size += array->u.array.front;
    array->u.array.front = 0;
    return array->u.array.u1.size >= length + length / 2;
}

// Makes more than the wanted number of free slots in front, so that this is seldom needed.
static int widen_front(JSContext *ctx, JSObject *array, uint32_t wanted) {
    uint32_t count = array->u.array.count, old = array->u.array.front;
    uint32_t front = wanted + count / 2, size = min_uint32(array->u.array.u1.size, count + count / 2);
    uint64_t bytes = ((uint64_t)front + size) * sizeof(JSValue);
    JSValue *block = js_realloc(ctx, array->u.array.u.values - old, min_int64(bytes, SIZE_MAX));
    if (!block) return -1;
    array->u.array.u.values = memmove(block + front, block + old, count * sizeof *block);
    array->u.array.front = front;
    array->u.array.u1.size = size;
    return 0;
}

// Replaces some items of a dense array, and moves whichever side of them is shorter.
static int splice_dense(JSContext *ctx, JSValueConst holder, int start, int removed, int added, JSValueConst *given) {
    JSObject *array = JS_VALUE_GET_OBJ(holder);
    int growth = added - removed, length = array->u.array.count + growth, after = array->u.array.count - start - removed;
    if (start < after && growth > (int)array->u.array.front && widen_front(ctx, array, growth)) return -1;
    if (start >= after && length > (int)array->u.array.u1.size && expand_fast_array(ctx, array, length)) return -1;
    JSValue *items = array->u.array.u.values;
    for (int i = 0; i < removed; i++) JS_FreeValue(ctx, items[start + i]);
    if (growth && start < after) {
        array->u.array.u.values = items = memmove(items - growth, items, start * sizeof *items);
        array->u.array.front -= growth;
        array->u.array.u1.size += growth;
    } else if (growth) {
        memmove(items + start + added, items + start + removed, after * sizeof *items);
    }
    for (int i = 0; i < added; i++) items[start + i] = JS_DupValue(ctx, given[i]);
    array->u.array.count = length;
    array->prop[0].u.value = JS_NewInt32(ctx, length);
    return 0;
}
