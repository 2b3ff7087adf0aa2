// Cases that take the place of CPython's own in the bytecode loop, and jump to those for
// anything unusual. Under wazero each dispatch, push and allocation is dear, so these run
// several instructions at a time: operands stay in variables, and numbers stay unboxed.
//
// Tracing replaces opcodes in the bytecode, which then match nothing here. The first
// instruction may be such a one, so it is known only by opcode and oparg.
{
    // Borrowed operands. When both are set, the first `stacked` of them are on the stack.
    PyObject *first, *second;
    int stacked;
    int64_t whole;
    double real;
    bool outcome;

case LOAD_NAME: {
    PyObject **variable = find_variable(frame, oparg);
    if (!variable) {
        goto TARGET_LOAD_NAME;
    }
    first = *variable;
    goto one_operand;
}
case LOAD_CONST:
    first = constant_at(frame, oparg);
    goto one_operand;
case LOAD_FAST:
    first = GETLOCAL(oparg);
one_operand:
    frame->instr_ptr = next_instr;
    ADVANCE(1);
    if (IS(LOAD_CONST)) {
        second = constant_at(frame, oparg);
        goto two_operands;
    }
    if (IS(LOAD_FAST)) {
        second = GETLOCAL(oparg);
        goto two_operands;
    }
    if (IS(LOAD_ATTR_INSTANCE_VALUE) && (second = attribute_of(first, next_instr))) {
        ADVANCE(SIZE_OF(LOAD_ATTR));
    } else {
        second = first;
    }
    goto last_operand;

case LOAD_FAST_LOAD_FAST:
    frame->instr_ptr = next_instr;
    first = GETLOCAL(oparg >> 4);
    second = GETLOCAL(oparg & 15);
two_operands:
    ADVANCE(1);
    if (IS(BINARY_OP) || IS(COMPARE_OP)) {
        stacked = 0;
        goto operate;
    }
    if (IS(BINARY_SUBSCR_LIST_INT)) {
        PyObject *item = item_of(first, second);
        if (item) {
            second = item;
            ADVANCE(SIZE_OF(BINARY_SUBSCR));
            goto last_operand;
        }
    }
    stack_pointer[1] = Py_NewRef(second);
    stack_pointer[0] = Py_NewRef(first);
    STACK_GROW(2);
    DISPATCH_GOTO();

last_operand:
    if (IS(BINARY_OP) || IS(COMPARE_OP)) {
        first = TOP();
        stacked = 1;
        goto operate;
    }
    PUSH(Py_NewRef(second));
    DISPATCH_GOTO();

case BINARY_OP:
case COMPARE_OP: {
    frame->instr_ptr = next_instr;
    PyObject **operands = as_base(stack_pointer - 2);
    second = operands[1];
    first = operands[0];
    stacked = 2;
}
operate:
    START_WITH(whole, int64_t);
    // Of two ints that get here, only true division is done with floats.
    START_WITH(real, double);
    if (stacked < 1) {
        PUSH(Py_NewRef(first));
    }
    if (stacked < 2) {
        PUSH(Py_NewRef(second));
    }
    if (IS(COMPARE_OP)) {
        goto TARGET_COMPARE_OP;
    }
    goto TARGET_BINARY_OP;

calculated_real:
    CARRY_ON_WITH(real, double);
    FINISH_WITH(real);

calculated_whole:
    CARRY_ON_WITH(whole, int64_t);
finish_whole:
    FINISH_WITH(whole);

compared:
    ADVANCE(SIZE_OF(COMPARE_OP));
    if (IS(POP_JUMP_IF_FALSE)) {
        outcome = !outcome;
    } else if (!IS(POP_JUMP_IF_TRUE)) {
        PUSH(outcome ? Py_True : Py_False);
        DISPATCH_GOTO();
    }
    next_instr += 2; // both have one cache entry
    if (outcome) {
        JUMPBY(opaque(oparg)); // by a branch, which is predicted, not by a conditional move
    }
    DISPATCH();

case FOR_ITER_RANGE: {
    _PyRangeIterObject *range = (_PyRangeIterObject *)TOP();
    if (!Py_IS_TYPE(range, &PyRangeIter_Type) || range->len <= 0) {
        goto TARGET_FOR_ITER_RANGE;
    }
    frame->instr_ptr = next_instr;
    whole = range->start;
    range->start += range->step;
    range->len--;
    ADVANCE(SIZE_OF(FOR_ITER));
    goto finish_whole;
}

case STORE_NAME: {
    PyObject **variable = find_variable(frame, oparg);
    // A dict that the collector does not track yet may have to be.
    if (!variable || !_PyObject_GC_IS_TRACKED(frame->f_locals)) {
        goto TARGET_STORE_NAME;
    }
    frame->instr_ptr = next_instr++;
    first = *variable;
    *variable = POP();
    Py_DECREF(first);
    DISPATCH();
}

case RETURN_CONST:
    first = Py_NewRef(constant_at(frame, oparg));
    goto returning;
case RETURN_VALUE:
    first = POP();
returning: {
    _PyInterpreterFrame *dying = frame;
    dying->instr_ptr = next_instr;
    _Py_LeaveRecursiveCallPy(tstate);
    frame = tstate->current_frame = dying->previous;
    pop_frame(tstate, dying, stack_pointer);
    stack_pointer = _PyFrame_GetStackPointer(frame);
    PUSH(first);
    LOAD_IP(frame->return_offset);
    DISPATCH();
}

case CALL_PY_EXACT_ARGS: {
    _PyInterpreterFrame *callee = push_frame(tstate, next_instr, stack_pointer - oparg - 2, oparg);
    if (!callee) {
        goto TARGET_CALL_PY_EXACT_ARGS;
    }
    frame->instr_ptr = next_instr;
    frame->return_offset = SIZE_OF(CALL);
    _PyFrame_SetStackPointer(frame, stack_pointer - oparg - 2);
    callee->previous = frame;
    frame = tstate->current_frame = callee;
    tstate->py_recursion_remaining--;
    PyCodeObject *code = _PyFrame_GetCode(frame);
    stack_pointer = frame->localsplus + code->co_nlocalsplus;
    next_instr = _PyCode_CODE(code);
    if (next_instr->op.code == RESUME_CHECK && tstate->eval_breaker == code->_co_instrumentation_version) {
        next_instr++;
    }
    DISPATCH();
}
}
