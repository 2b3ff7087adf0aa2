// Enters and leaves the frames of plain Python functions without a call.
#ifndef IJFW_FAST_FRAMES_H
#define IJFW_FAST_FRAMES_H

#include "boxes.h"
#include "pycore_ceval.h"
#include "pycore_frame.h"

// Does the checks and makes the frame of the CALL_PY_EXACT_ARGS at here, or returns NULL.
// The operands are the function, self or NULL, and count arguments.
IJFW_INLINE _PyInterpreterFrame *push_frame(PyThreadState *tstate, _Py_CODEUNIT *here, PyObject **operands,
                                            int count) {
    operands = as_base(operands);
    int has_self = operands[1] != NULL;
    PyFunctionObject *function = (PyFunctionObject *)operands[0];
    _PyCallCache *cache = (_PyCallCache *)(here + 1);
    if (_PyInterpreterState_GET()->eval_frame || !PyFunction_Check(function) ||
        function->func_version != read_u32(cache->func_version)) {
        return NULL;
    }
    PyCodeObject *code = (PyCodeObject *)function->func_code;
    int locals = code->co_nlocalsplus;
    count += has_self;
    if (code->co_argcount != count || !_PyThreadState_HasStackSpace(tstate, code->co_framesize) ||
        tstate->py_recursion_remaining <= 1) {
        return NULL;
    }
    _PyInterpreterFrame *frame = (_PyInterpreterFrame *)tstate->datastack_top;
    tstate->datastack_top += code->co_framesize;
    [[clang::always_inline]] _PyFrame_Initialize(frame, function, NULL, code, INT_MAX); // no locals
    PyObject **arguments = operands + 2 - has_self;
#pragma nounroll
    for (int i = 0; i < locals; i++) {
        frame->localsplus[i] = i < count ? arguments[i] : NULL;
    }
    frame->stacktop = -1; // as for any running frame
    return frame;
}

// Does what _PyEval_FrameClearAndPop does, to a frame whose stack ends at top.
IJFW_INLINE void pop_frame(PyThreadState *tstate, _PyInterpreterFrame *frame, PyObject **top) {
    if (frame->owner != FRAME_OWNED_BY_THREAD || frame->frame_obj || frame->f_locals ||
        (PyObject **)frame == tstate->datastack_chunk->data) {
        _PyFrame_SetStackPointer(frame, top);
        _PyEval_FrameClearAndPop(tstate, frame);
        return;
    }
    frame->stacktop = 0;
    tstate->c_recursion_remaining--;
#pragma nounroll
    for (PyObject **slot = frame->localsplus; slot < top; slot++) {
        Py_XDECREF(*slot);
    }
    Py_DECREF(frame->f_funcobj);
    Py_DECREF(frame->f_executable);
    tstate->c_recursion_remaining++;
    tstate->datastack_top = (PyObject **)frame;
}

#endif
