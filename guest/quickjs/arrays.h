// Part of internals.c: sort and join as V8 does them.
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
