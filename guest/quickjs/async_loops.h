// Part of internals.c: the bytecode that steps and leaves a `for await` loop.
// While the body runs, the stack has the iterator, its next method and a catch offset.

// Takes the iterator from the stack, and awaits its return method if it has one.
static void emit_async_close(JSParseState *s) {
    emit_op(s, OP_get_field2);
    emit_atom(s, JS_ATOM_return);
    emit_op(s, OP_dup);
    emit_op(s, OP_is_undefined_or_null);
    int absent = emit_goto(s, OP_if_true, -1);
    emit_op(s, OP_call_method);
    emit_u16(s, 0);
    emit_op(s, OP_await);
    emit_op(s, OP_iterator_check_object);
    int closed = emit_goto(s, OP_goto, -1);
    emit_label(s, absent);
    emit_op(s, OP_drop);
    emit_label(s, closed);
    emit_op(s, OP_drop);
}

static void emit_async_break(JSParseState *s) {
    emit_op(s, OP_drop);
    emit_op(s, OP_drop);
    emit_async_close(s);
}

// Puts a catch offset beneath the value on top, in place of so many others. Returns the label of its handler.
static int emit_catch_beneath(JSParseState *s, int variable, int replaced) {
    emit_op(s, OP_put_loc);
    emit_u16(s, variable);
    while (replaced--) emit_op(s, OP_drop);
    int handler = emit_goto(s, OP_catch, -1);
    emit_op(s, OP_get_loc);
    emit_u16(s, variable);
    return handler;
}

// Emits all that follows the body. The loop is entered at fetch, and bind takes each value to the body.
static int finish_async_loop(JSParseState *s, int fetch, int bind, int broken) {
    int variable = add_var(s->ctx, s->cur_func, JS_ATOM__ret_);
    if (variable < 0) return -1;

    // An error in getting a value does not close the iterator, and nor does its end.
    emit_op(s, OP_drop);
    emit_label(s, fetch);
    emit_op(s, OP_undefined);
    emit_op(s, OP_for_await_of_next);
    emit_op(s, OP_await);
    emit_op(s, OP_iterator_get_value_done);
    int done = emit_goto(s, OP_if_true, -1);
    int thrown = emit_catch_beneath(s, variable, 1);
    emit_goto(s, OP_goto, bind);

    // The body's error goes on, whatever becomes of closing.
    emit_label(s, thrown);
    emit_op(s, OP_nip);
    emit_op(s, OP_swap);
    int thrown_again = emit_catch_beneath(s, variable, 0);
    emit_async_close(s);
    emit_op(s, OP_drop);
    emit_op(s, OP_throw);
    emit_label(s, thrown_again);
    emit_op(s, OP_drop);
    emit_op(s, OP_throw);

    emit_label(s, broken);
    emit_async_break(s);
    int end = emit_goto(s, OP_goto, -1);
    emit_label(s, done);
    for (int i = 0; i < 4; i++) emit_op(s, OP_drop);
    emit_label(s, end);
    return 0;
}
