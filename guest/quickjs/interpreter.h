// Part of internals.c: the loop that runs bytecode.
//
// It does the usual cases of the usual instructions itself, and gives all else to QuickJS's
// own code, run_instruction. It is shaped for wazero, which checks each new address,
// keeps few values in registers, and spills them where paths with and without a call meet:
//
//   - one load fetches an instruction, its operands and the start of the next;
//   - the operand stack is reached by positive offsets from one pointer, which share a check;
//   - finding an instruction's case costs more than most cases, so common pairs are run together;
//   - a value whose last reference is gone is freed in one place, after its instruction.

// The byte, or the 16 or 32 bits, at an offset from the instruction.
#define U8(offset) ((uint8_t)(code >> 8 * (offset)))
#define U16(offset) ((uint16_t)(code >> 8 * (offset)))
#define U32(offset) ((uint32_t)(code >> 8 * (offset)))

// The operand stack. Its pointer lies below these; what is beneath the stack is never touched.
#define THIRD stack[0]
#define SECOND stack[1]
#define TOP stack[2]
#define ABOVE(n) stack[2 + (n)]
#define STACK_END (stack + STACK_OFFSET)
enum { STACK_OFFSET = 3 };

// Each of these ends an instruction of some size that grows the stack by some values.
#define NEXT(size, growth) { pc += (size); stack += (growth); continue; }
#define PUSH(size, value) { ABOVE(1) = (value); NEXT(size, 1) }
#define RESULT(value) { SECOND = (value); NEXT(1, -1) }
#define NEXT_RELEASING(size, growth, value) {                                    \
    dead = (value); pc += (size); stack += (growth);                             \
    if (JS_VALUE_HAS_REF_COUNT(dead) && --*ref_count(dead) <= 0) goto free_dead; \
    continue; }
#define STORE(size, growth, place, value) { JSValue *to = (place), old = *to; *to = (value); NEXT_RELEASING(size, growth, old) }

// The result of a test is usually wanted only by a branch, which is then taken at once.
#define DECIDE(condition, growth) {                                                                        \
    bool holds = (condition);                                                                              \
    if (U8(1) == OP_if_false8) { if (holds) NEXT(3, (growth) - 1) NEXT(2 + (int8_t)U8(2), (growth) - 1) }  \
    if (U8(1) == OP_if_false) { if (holds) NEXT(6, (growth) - 1) NEXT(2 + (int32_t)U32(2), (growth) - 1) } \
    DECIDED(1, (growth) - 1, holds) }

// Ends an instruction whose result is a boolean, which is pushed only if no branch takes it.
#define DECIDED(size, growth, condition) { truth = (condition); pc += (size); stack += (growth); goto decided; }

// Pushes a variable, or the field that the next instruction would read from it.
#define PUSH_VARIABLE(size, place) {                      \
    JSValue value = (place);                              \
    if (U8(size) == OP_get_field && JS_IsObject(value)) { \
        owner = value, code >>= 8 * (size), pc += (size); \
        goto field_of_variable;                           \
    }                                                     \
    PUSH(size, held(value)) }

// Pushes an integer, or gives it straight to the operator that follows.
#define PUSH_INT(size, value) { constant = (value), code >>= 8 * (size), pc += (size); goto with_constant; }

#define OPERANDS JSValue right = TOP, left = SECOND; double x, y
#define AS_DOUBLES (to_double(left, &x) && to_double(right, &y))
#define LEFT JS_VALUE_GET_INT(left)
#define RIGHT JS_VALUE_GET_INT(right)

#define ARITHMETIC(op, is_exact) {                                     \
    OPERANDS;                                                          \
    if (are_ints(left, right)) {                                       \
        int64_t n = (int64_t)LEFT op RIGHT;                            \
        if (likely(n == (int32_t)n && (is_exact))) RESULT(from_int(n)) \
    }                                                                  \
    if (AS_DOUBLES) RESULT(from_double(x op y))                        \
    break; }

#define BITWISE(value) {                             \
    OPERANDS;                                        \
    if (likely(are_ints(left, right))) RESULT(value) \
    goto truncate_operands; }

#define ORDER(op) {                                      \
    OPERANDS;                                            \
    if (are_ints(left, right)) DECIDE(LEFT op RIGHT, -1) \
    if (AS_DOUBLES) DECIDE(x op y, -1)                   \
    break; }

#define IDENTITY(op) {                                               \
    OPERANDS;                                                        \
    if (is_plain(left) && is_plain(right)) DECIDE(left op right, -1) \
    DECIDED(1, -2, are_identical(call.ctx, left, right) op true) }

#define EQUALITY(op) {                                                                                      \
    JSValue other = TOP;                                                                                    \
    if (is_nullish(other) && !is_last_reference(SECOND)) DECIDED(1, -2, is_nullish(let_go(SECOND)) op true) \
    ORDER(op) }

// A test of the value on top, of any type.
#define TEST(condition) {                          \
    JSValue value = TOP;                           \
    if (unlikely(is_last_reference(value))) break; \
    let_go(value);                                 \
    DECIDED(1, -1, condition) }

#define BRANCH(size, offset, on) {                                     \
    JSValue value = TOP;                                               \
    if (unlikely(!is_plain(value))) goto convert_top;                  \
    if ((JS_VALUE_GET_INT(value) != 0) == (on)) NEXT(1 + (offset), -1) \
    NEXT(size, -1) }

// A variable's three instructions, given where it is.
#define VARIABLE(suffix, size, place)                 \
    case OP_get_##suffix: PUSH(size, held(*(place)))  \
    case OP_put_##suffix: STORE(size, -1, place, TOP) \
    case OP_set_##suffix: STORE(size, 0, place, held(TOP))

// The same for one whose fields are often read.
#define LOCAL(suffix, size, place)                      \
    case OP_get_##suffix: PUSH_VARIABLE(size, *(place)) \
    case OP_put_##suffix: STORE(size, -1, place, TOP)   \
    case OP_set_##suffix: STORE(size, 0, place, held(TOP))

#define CAPTURED(index) (call.var_refs[index]->pvalue)

#define STEP(by) {                                  \
    JSValue value = TOP;                            \
    if (unlikely(!can_step(value))) break;          \
    TOP = from_int(JS_VALUE_GET_INT(value) + (by)); \
    NEXT(1, 0) }

#define POST_STEP(by) {                                              \
    JSValue value = TOP;                                             \
    if (unlikely(!can_step(value))) break;                           \
    JSValue stepped = from_int(JS_VALUE_GET_INT(value) + (by));      \
    if (!STORES_AND_DROPS || !is_int(vars[U16(2)])) PUSH(1, stepped) \
    vars[U16(2)] = stepped;                                          \
    NEXT_OR_LOOP(5, -1) }

#define STEP_LOCAL(by) {                                          \
    if (unlikely(!can_step(vars[U8(1)]))) break;                  \
    vars[U8(1)] = from_int(JS_VALUE_GET_INT(vars[U8(1)]) + (by)); \
    NEXT_OR_LOOP(2, 0) }

// A step is usually followed by the jump to the head of its loop.
#define NEXT_OR_LOOP(size, growth) {                                               \
    if (U8(size) == OP_goto8) NEXT((size) + 1 + (int8_t)U8((size) + 1), growth)    \
    if (U8(size) == OP_goto16) NEXT((size) + 1 + (int16_t)U16((size) + 1), growth) \
    NEXT(size, growth) }

// Whether this one-byte instruction ends a statement that assigns to a variable of `let`.
#define STORES_AND_DROPS (U8(1) == OP_put_loc_check && U8(4) == OP_drop)

// Whether v is an integer other than the least and the greatest.
static force_inline bool can_step(JSValue v) { return is_int(v) && (uint32_t)v - INT32_MAX > 1; }

static force_inline bool is_nullish(JSValue v) { return JS_IsUndefined(v) || JS_IsNull(v); }
static force_inline bool is_last_reference(JSValue v) { return JS_VALUE_HAS_REF_COUNT(v) && *ref_count(v) == 1; }

// Drops a reference that is not the last.
static force_inline JSValue let_go(JSValue v) {
    if (JS_VALUE_HAS_REF_COUNT(v)) --*ref_count(v);
    return v;
}

_Static_assert(OP_if_true8 == OP_if_false8 + 1 && OP_if_true == OP_if_false + 1, "");

// For each comparison from OP_lt on, whether it holds if the left integer is less, equal or greater: a bit each.
static const uint32_t OUTCOMES = 01 | 03 << 3 * (OP_lte - OP_lt) | 04 << 3 * (OP_gt - OP_lt) | 06 << 3 * (OP_gte - OP_lt) |
                                 02 << 3 * (OP_eq - OP_lt) | 05 << 3 * (OP_neq - OP_lt) |
                                 02 << 3 * (OP_strict_eq - OP_lt) | 05 << 3 * (OP_strict_neq - OP_lt);

// A switch is a chain of `dup`, a constant, `strict_eq` and a branch. This follows it as far as the
// constants are small integers or names, for a value that is an integer or a flat string.
static no_inline const uint8_t *follow_cases(JSRuntime *rt, const uint8_t *pc, JSValue value) {
    for (;;) {
        uint64_t code = get_u64(pc);
        bool same;
        int size;
        if (U8(0) != OP_dup) return pc;
        if (U8(1) == OP_push_i16) size = 4, same = value == from_int((int16_t)U16(2));
        else if (U8(1) == OP_push_i8) size = 3, same = value == from_int((int8_t)U8(2));
        else if (U8(1) >= OP_push_minus1 && U8(1) <= OP_push_7) size = 2, same = value == from_int(U8(1) - OP_push_0);
        else if (U8(1) != OP_push_atom_value || __JS_AtomIsTaggedInt(U32(2))) return pc;
        else if (rt->atom_array[U32(2)]->atom_type != JS_ATOM_TYPE_STRING) return pc;
        else size = 6, same = !is_int(value) && same_text(JS_VALUE_GET_STRING(value), rt->atom_array[U32(2)]);
        code = get_u64(pc + size);
        if (U8(0) != OP_strict_eq) return pc;
        if (U8(1) == OP_if_true8 || U8(1) == OP_if_false8) pc += size + 2 + (same == (U8(1) == OP_if_true8) ? (int8_t)U8(2) : 1);
        else if (U8(1) == OP_if_true || U8(1) == OP_if_false) pc += size + 2 + (same == (U8(1) == OP_if_true) ? (int32_t)U32(2) : 4);
        else return pc;
    }
}

// Handles what was thrown into a generator. The loop below never asks whether it should stop, so
// under the timeout of the vm module this runs the whole call.
static no_inline JSValue start_slowly(Call *call, bool throwing) {
    JSValue result = run_instruction(call, js_poll_interrupts(call->ctx) || throwing);
    while (result == UNFINISHED && call->ctx->rt->interrupt_handler) result = run_instruction(call, false);
    return result;
}

// Calls a function, or resumes a generator or an async function, whose state is then what function points to.
static JSValue JS_CallInternal(JSContext *caller_ctx, JSValueConst function, JSValueConst self, JSValueConst new_target,
                               int argc, JSValue *argv, int flags) {
    bool resuming = flags & JS_CALL_FLAG_GENERATOR;
    if (unlikely(!has_class(function, JS_CLASS_BYTECODE_FUNCTION) && !resuming)) {
        return call_other(caller_ctx, function, self, argc, argv, flags);
    }
    if (unlikely(call_depth >= MAX_DEPTH)) return JS_ThrowStackOverflow(caller_ctx);

    JSRuntime *rt = caller_ctx->rt;
    JSStackFrame frame;
    Call call;
    call.new_target = new_target, call.this_obj = self, call.caller_ctx = caller_ctx, call.argc = argc, call.argv = argv;
    JSValue *vars, *stack, dead, result;
    const uint8_t *pc;
    JSStackFrame *sf;
    JSObject *closure;
    JSFunctionBytecode *b;

    if (likely(!resuming)) {
        closure = JS_VALUE_GET_OBJ(function);
        b = closure->u.func.function_bytecode;
        int copied = argc < b->arg_count || (flags & JS_CALL_FLAG_COPY_ARGV) ? b->arg_count : 0;
        size_t size = sizeof(JSValue) * (copied + b->var_count + b->stack_size);
        if (js_check_stack_overflow(rt, size)) return JS_ThrowStackOverflow(caller_ctx);
        JSValue *locals = call.local_buf = alloca(size);
        vars = locals + copied;
        stack = vars + b->var_count;
        pc = b->byte_code_buf;
        sf = &frame;
        frame.js_mode = b->js_mode, frame.cur_func = function, frame.cur_pc = pc;
        frame.var_buf = vars, frame.arg_buf = copied ? locals : argv, frame.arg_count = copied ? copied : argc;
        init_list_head(&frame.var_ref_list);
        for (JSValue *given = locals + min_int(argc, copied); locals < given;) *locals++ = held(*argv++);
        while (locals < stack) *locals++ = JS_UNDEFINED;
    } else {
        sf = &((JSAsyncFunctionState *)JS_VALUE_GET_PTR(function))->frame;
        closure = JS_VALUE_GET_OBJ(sf->cur_func);
        b = closure->u.func.function_bytecode;
        call.local_buf = sf->arg_buf, vars = sf->var_buf, stack = sf->cur_sp, pc = sf->cur_pc;
        sf->cur_sp = NULL; // says that it is running
    }
    stack -= STACK_OFFSET;
    call.sf = sf, call.b = b, call.ctx = b->realm, call.var_refs = closure->u.func.var_refs;
    JSValue *args = sf->arg_buf;
    sf->prev_frame = rt->current_stack_frame;
    rt->current_stack_frame = sf;
    call_depth++;

    bool thrown_into = resuming && ((JSAsyncFunctionState *)JS_VALUE_GET_PTR(function))->throw_flag;
    if (unlikely(thrown_into || rt->interrupt_handler)) {
        call.pc = pc, call.sp = STACK_END;
        if ((result = start_slowly(&call, thrown_into)) != UNFINISHED) goto left;
        pc = call.pc, stack = call.sp - STACK_OFFSET;
    }

    for (;;) {
        // This may read past the bytecode, but never past the memory: malloc keeps its last bytes.
        uint64_t code = get_u64(pc);
        bool throwing = false, truth;
        int count, callee_values, constant;
        JSValue owner;
        switch (U8(0)) { // a break leaves the instruction to run_instruction
        case OP_push_minus1 ... OP_push_7: PUSH_INT(1, U8(0) - OP_push_0)
        case OP_push_i8: PUSH_INT(2, (int8_t)U8(1))
        case OP_push_i16: PUSH_INT(3, (int16_t)U16(1))
        case OP_push_i32: PUSH_INT(5, U32(1))
        with_constant: {
            JSValue left = TOP;
            if (U8(0) < OP_add || U8(0) > OP_and || !is_int(left)) PUSH(0, from_int(constant))
            code = get_u64(pc);
            uint32_t outcomes = U8(0) >= OP_lt ? OUTCOMES >> 3 * (U8(0) - OP_lt) & 07 : 0;
            if (outcomes) DECIDE(outcomes >> ((LEFT >= constant) + (LEFT > constant)) & 1, 0)
            int64_t n = U8(0) == OP_add ? (int64_t)LEFT + constant : U8(0) == OP_sub ? (int64_t)LEFT - constant
                        : U8(0) == OP_and ? LEFT & constant : INT64_MAX;
            if (n != (int32_t)n) PUSH(0, from_int(constant))
            TOP = from_int(n);
            NEXT(1, 0)
        }
        case OP_push_const8: PUSH(2, held(call.b->cpool[U8(1)]))
        case OP_push_atom_value: {
            if (unlikely(__JS_AtomIsTaggedInt(U32(1)))) break;
            JSValue text = atom_text(rt, U32(1));
            if (unlikely(JS_VALUE_GET_STRING(text)->atom_type != JS_ATOM_TYPE_STRING)) break;
            PUSH(5, held(text))
        }
        case OP_push_empty_string: PUSH(1, held(atom_text(rt, JS_ATOM_empty_string)))
        case OP_undefined: PUSH(1, JS_UNDEFINED)
        case OP_null: PUSH(1, JS_NULL)
        case OP_push_false: PUSH(1, JS_FALSE)
        case OP_push_true: PUSH(1, JS_TRUE)
        case OP_push_this:
            if (!JS_IsObject(call.this_obj)) break;
            if (U8(1) == OP_put_loc0) STORE(2, 0, &vars[0], held(call.this_obj))
            PUSH(1, held(call.this_obj))
        case OP_catch: PUSH(5, JS_NewCatchOffset(NULL, pc + 1 + U32(1) - call.b->byte_code_buf))
        case OP_array_from: {
            JSValue array = array_of(call.ctx, U16(1), STACK_END - U16(1));
            if ((throwing = JS_IsException(array))) break;
            stack -= U16(1);
            PUSH(3, array)
        }

        case OP_drop: NEXT_RELEASING(1, -1, TOP)
        case OP_nip: STORE(1, -1, &SECOND, TOP)
        case OP_dup: {
            JSValue value = TOP;
            if (STORES_AND_DROPS && !JS_IsUninitialized(vars[U16(2)])) STORE(5, -1, &vars[U16(2)], value)
            if ((U8(1) == OP_if_true8 || U8(1) == OP_if_false8) && (is_plain(value) || JS_IsObject(value))) {
                if ((JS_VALUE_GET_INT(value) != 0) == (U8(1) == OP_if_true8)) NEXT(2 + (int8_t)U8(2), 0)
                if (U8(3) == OP_drop) NEXT_RELEASING(4, -1, value)
                NEXT(3, 0)
            }
            if (U8(1) == OP_is_undefined) DECIDED(2, 0, JS_IsUndefined(value))
            bool is_case = U8(1) == OP_push_atom_value || (U8(1) >= OP_push_minus1 && U8(1) <= OP_push_i16);
            if (!is_case || !(is_int(value) || JS_VALUE_GET_TAG(value) == JS_TAG_STRING)) PUSH(1, held(value))
            const uint8_t *next = follow_cases(rt, pc, value);
            if (next == pc) PUSH(1, held(TOP))
            NEXT(next - pc, 0)
        }
        case OP_dup2: ABOVE(2) = held(TOP), ABOVE(1) = held(SECOND); NEXT(1, 2)
        case OP_swap: { OPERANDS; TOP = left, SECOND = right; NEXT(1, 0) }
        case OP_insert2: { OPERANDS; TOP = left, SECOND = right; PUSH(1, held(right)) }
        case OP_insert3: { OPERANDS; TOP = left, SECOND = THIRD, THIRD = right; PUSH(1, held(right)) }

        LOCAL(loc0, 1, &vars[0])
        LOCAL(loc1, 1, &vars[1])
        LOCAL(loc2, 1, &vars[2])
        LOCAL(loc3, 1, &vars[3])
        LOCAL(loc8, 2, &vars[U8(1)])
        VARIABLE(loc, 3, &vars[U16(1)])
        LOCAL(arg0, 1, &args[0])
        LOCAL(arg1, 1, &args[1])
        LOCAL(arg2, 1, &args[2])
        VARIABLE(arg3, 1, &args[3])
        VARIABLE(arg, 3, &args[U16(1)])
        VARIABLE(var_ref0, 1, CAPTURED(0))
        VARIABLE(var_ref1, 1, CAPTURED(1))
        VARIABLE(var_ref2, 1, CAPTURED(2))
        VARIABLE(var_ref3, 1, CAPTURED(3))
        VARIABLE(var_ref, 3, CAPTURED(U16(1)))
        case OP_set_loc_uninitialized:
            if (U8(3) != OP_set_loc_uninitialized || JS_VALUE_HAS_REF_COUNT(vars[U16(4)])) STORE(3, 0, &vars[U16(1)], JS_UNINITIALIZED)
            vars[U16(4)] = JS_UNINITIALIZED;
            STORE(6, 0, &vars[U16(1)], JS_UNINITIALIZED)
        case OP_get_loc_check: {
            JSValue value = vars[U16(1)];
            if (unlikely(JS_IsUninitialized(value))) break;
            if (U8(3) != OP_get_loc_check) PUSH_VARIABLE(3, vars[U16(1)])
            ABOVE(1) = held(value);
            if (unlikely(JS_IsUninitialized(value = vars[U16(4)]))) NEXT(3, 1)
            ABOVE(2) = held(value);
            NEXT(6, 2)
        }
        case OP_put_loc_check:
            if (unlikely(JS_IsUninitialized(vars[U16(1)]))) break;
            STORE(3, -1, &vars[U16(1)], TOP)
        case OP_get_var_ref_check:
            if (unlikely(JS_IsUninitialized(*CAPTURED(U16(1))))) break;
            PUSH(3, held(*CAPTURED(U16(1))))
        case OP_put_var_ref_check:
            if (unlikely(JS_IsUninitialized(*CAPTURED(U16(1))))) break;
            STORE(3, -1, CAPTURED(U16(1)), TOP)
        case OP_get_var: {
            JSValue value;
            uint32_t index;
            if (find_entry(JS_VALUE_GET_OBJ(call.ctx->global_var_obj)->shape, U32(1), &index)) break;
            if (!read_property(JS_VALUE_GET_OBJ(call.ctx->global_obj), U32(1), &value)) break;
            if (JS_IsUninitialized(value)) break;
            PUSH(5, held(value))
        }

        case OP_goto8: NEXT(1 + (int8_t)U8(1), 0)
        case OP_goto16: NEXT(1 + (int16_t)U16(1), 0)
        case OP_goto: NEXT(1 + (int32_t)U32(1), 0)
        case OP_if_false8: BRANCH(2, (int8_t)U8(1), false)
        case OP_if_true8: BRANCH(2, (int8_t)U8(1), true)
        case OP_if_false: BRANCH(5, (int32_t)U32(1), false)
        case OP_if_true: BRANCH(5, (int32_t)U32(1), true)
        convert_top:
            if (JS_IsObject(TOP) && !is_last_reference(TOP)) DECIDED(0, -1, JS_IsObject(let_go(TOP)))
            DECIDED(0, -1, JS_ToBoolFree(call.ctx, TOP))
        decided: // pc is at the instruction that takes the boolean
            code = get_u64(pc);
            if (U8(0) == OP_if_false8 + truth) NEXT(1 + (int8_t)U8(1), 0)
            if (U8(0) == OP_if_true8 - truth) NEXT(2, 0)
            if (U8(0) == OP_if_false + truth) NEXT(1 + (int32_t)U32(1), 0)
            if (U8(0) == OP_if_true - truth) NEXT(5, 0)
            if (U8(0) == OP_dup && (U8(1) == OP_if_true8 || U8(1) == OP_if_false8) && U8(3) == OP_drop) { // || and &&
                if (truth != (U8(1) == OP_if_true8)) NEXT(4, 0)
                PUSH(2 + (int8_t)U8(2), JS_NewBool(NULL, truth))
            }
            PUSH(0, JS_NewBool(NULL, truth))
        case OP_for_of_next: {
            JSValue *iterator = &THIRD - U8(1);
            if (!next_item(iterator[0], iterator[1], &ABOVE(1))) break;
            if (U8(2) == OP_if_false8) NEXT(3 + (int8_t)U8(3), 1)
            if (U8(2) == OP_if_true8) NEXT(4, 1)
            ABOVE(2) = JS_FALSE;
            NEXT(2, 2)
        }

        case OP_add: ARITHMETIC(+, true)
        case OP_sub: ARITHMETIC(-, true)
        case OP_mul: ARITHMETIC(*, n != 0 || LEFT + RIGHT >= 0) // else it is -0
        case OP_div: {
            OPERANDS;
            if (are_ints(left, right)) RESULT(JS_NewFloat64(NULL, (double)LEFT / RIGHT))
            if (AS_DOUBLES) RESULT(from_double(x / y))
            break;
        }
        case OP_mod: {
            OPERANDS;
            if (are_ints(left, right) && LEFT >= 0 && RIGHT > 0) RESULT(from_int((uint32_t)LEFT % (uint32_t)RIGHT))
            if (AS_DOUBLES) RESULT(JS_NewFloat64(NULL, remainder_of(x, y)))
            break;
        }
        case OP_add_loc: {
            JSValue right = TOP, left = vars[U8(1)];
            int64_t sum = (int64_t)LEFT + RIGHT;
            if (!are_ints(left, right) || sum != (int32_t)sum) break;
            vars[U8(1)] = from_int(sum);
            NEXT(2, -1)
        }
        case OP_neg:
            if (is_float(TOP)) TOP = from_double(-JS_VALUE_GET_FLOAT64(TOP));
            else if (can_step(TOP) && TOP != from_int(0)) TOP = from_int(-JS_VALUE_GET_INT(TOP));
            else break;
            NEXT(1, 0)
        case OP_not:
            if (!is_int(TOP)) break;
            TOP = from_int(~JS_VALUE_GET_INT(TOP));
            NEXT(1, 0)
        case OP_inc: STEP(1)
        case OP_dec: STEP(-1)
        case OP_post_inc: POST_STEP(1)
        case OP_post_dec: POST_STEP(-1)
        case OP_inc_loc: STEP_LOCAL(1)
        case OP_dec_loc: STEP_LOCAL(-1)
        case OP_and: BITWISE(left & right)
        case OP_or: BITWISE(left | right)
        case OP_xor: BITWISE(left ^ right)
        case OP_shl: BITWISE(from_int((uint32_t)LEFT << (RIGHT & 31)))
        case OP_sar: BITWISE(from_int(LEFT >> (RIGHT & 31)))
        case OP_shr: BITWISE(JS_NewUint32(NULL, (uint32_t)LEFT >> (RIGHT & 31)))
        truncate_operands: {
            OPERANDS;
            if (!truncate_number(&left) || !truncate_number(&right)) break;
            TOP = right, SECOND = left;
            continue;
        }

        case OP_lt: ORDER(<)
        case OP_lte: ORDER(<=)
        case OP_gt: ORDER(>)
        case OP_gte: ORDER(>=)
        case OP_eq: EQUALITY(==)
        case OP_neq: EQUALITY(!=)
        case OP_strict_eq: IDENTITY(==)
        case OP_strict_neq: IDENTITY(!=)
        case OP_lnot:
            if (is_plain(TOP)) DECIDE(!JS_VALUE_GET_INT(TOP), 0)
            DECIDED(1, -1, !JS_ToBoolFree(call.ctx, TOP))
        case OP_is_undefined: TEST(JS_IsUndefined(value))
        case OP_is_null: TEST(JS_IsNull(value))
        case OP_is_undefined_or_null: TEST(is_nullish(value))
        case OP_typeof: {
            bool equal = U8(6) == OP_strict_eq || U8(6) == OP_eq;
            if (U8(1) != OP_push_atom_value || !(equal || U8(6) == OP_strict_neq || U8(6) == OP_neq) || is_last_reference(TOP)) break;
            DECIDED(7, -1, (js_operator_typeof(call.ctx, let_go(TOP)) == U32(2)) == equal)
        }

        field_of_variable: {
            JSValue value;
            if (unlikely(__JS_AtomIsTaggedInt(U32(1)) || !read_property(JS_VALUE_GET_OBJ(owner), U32(1), &value))) PUSH(0, held(owner))
            PUSH(5, JS_IsUninitialized(value) ? JS_UNDEFINED : held(value))
        }
        case OP_get_field:
        case OP_get_field2: {
            JSValue holder = TOP, value;
            JSAtom name = U32(1);
            if (unlikely(!JS_IsObject(holder))) {
                if (!JS_IsString(holder) || name == JS_ATOM_length) break;
                holder = call.ctx->class_proto[JS_CLASS_STRING];
            }
            if (unlikely(__JS_AtomIsTaggedInt(name) || !read_property(JS_VALUE_GET_OBJ(holder), name, &value))) break;
            value = JS_IsUninitialized(value) ? JS_UNDEFINED : held(value);
            if (U8(0) == OP_get_field2) PUSH(5, value)
            STORE(5, 0, &TOP, value)
        }
        case OP_get_length:
            if (has_class(TOP, JS_CLASS_ARRAY)) STORE(1, 0, &TOP, JS_VALUE_GET_OBJ(old)->prop[0].u.value)
            if (JS_VALUE_GET_TAG(TOP) == JS_TAG_STRING) STORE(1, 0, &TOP, from_int(JS_VALUE_GET_STRING(old)->len))
            break;
        case OP_put_field: {
            OPERANDS;
            if (!JS_IsObject(left) || *ref_count(left) == 1) break;
            JSValue *place = writable_property(JS_VALUE_GET_OBJ(left), U32(1));
            if (!place) break;
            --*ref_count(left);
            STORE(5, -2, place, right)
        }
        case OP_get_array_el: {
            OPERANDS;
            JSObject *array = indexed_array(left, right);
            if (!array || !read_item(array, RIGHT, &SECOND)) break;
            NEXT_RELEASING(1, -1, left)
        }
        case OP_put_array_el: {
            JSValue value = TOP;
            uint32_t index = SECOND;
            JSObject *array = indexed_array(THIRD, SECOND);
            if (!array || array->header.ref_count == 1) break;
            if (array->class_id == JS_CLASS_ARRAY) {
                array->header.ref_count--;
                STORE(1, -3, &array->u.array.u.values[index], value)
            }
            if (!write_typed_item(array, index, value)) break;
            array->header.ref_count--;
            NEXT(1, -3)
        }
        case OP_to_propkey2:
            if (JS_IsObject(SECOND) && (is_int(TOP) || JS_VALUE_GET_TAG(TOP) == JS_TAG_STRING)) NEXT(1, 0)
            break;

        case OP_call0 ... OP_call3:
            count = U8(0) - OP_call0, callee_values = 1, pc += 1;
            goto make_call;
        case OP_call:
        case OP_tail_call:
            count = U16(1), callee_values = 1, pc += 3;
            goto make_call;
        case OP_call_method:
        case OP_tail_call_method:
            count = U16(1), callee_values = 2, pc += 3;
        make_call: {
            JSValue *first = STACK_END - count - callee_values, *given = first + callee_values;
            JSValue callee = given[-1], receiver = callee_values == 2 ? *first : JS_UNDEFINED;
            call.sf->cur_pc = pc;
            result = has_class(callee, JS_CLASS_BYTECODE_FUNCTION)
                         ? JS_CallInternal(call.ctx, callee, receiver, JS_UNDEFINED, count, given, 0)
                         : call_other(call.ctx, callee, receiver, count, given, 0);
            if ((throwing = JS_IsException(result))) break;
            if (U8(0) == OP_tail_call || U8(0) == OP_tail_call_method) goto returned;
            for (; &TOP > first; stack--) JS_FreeValue(call.ctx, TOP);
            STORE(0, 0, &TOP, result)
        }
        case OP_return:
            result = TOP;
            stack--;
            goto returned;
        case OP_return_undef:
            result = JS_UNDEFINED;
            goto returned;
        }

        call.pc = pc, call.sp = STACK_END;
        if ((result = run_instruction(&call, throwing)) != UNFINISHED) goto left;
        pc = call.pc, stack = call.sp - STACK_OFFSET;
        continue;

    free_dead:
        __JS_FreeValue(call.ctx, dead);
    }

returned: // never reached by a generator or an async function, so the frame is our own
    if (unlikely(!list_empty(&frame.var_ref_list))) close_var_refs(call.ctx->rt, &frame);
    for (JSValue *value = call.local_buf; value < STACK_END; value++) JS_FreeValue(call.ctx, *value);
    call.ctx->rt->current_stack_frame = frame.prev_frame;
left:
    call_depth--;
    return result;
}
