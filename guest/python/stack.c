// Lets Python code recurse through C (lru_cache, generators, special methods) as
// deep as sys.setrecursionlimit allows.
//
// CPython counts C calls down from a figure that is safe for the largest frames.
// Most are far smaller, so when the count runs low on the way into Python code,
// it is topped up from the room that is really left, or from a new piece of
// stack. Recursion that stays in C is never topped up, and ends in RecursionError.
//
// The host's native stack grows with ours, by some 8 KB for each call of the
// bytecode loop, and has a fixed ceiling. So that one comes in pieces too.
#define Py_BUILD_CORE
#include <Python.h>

#include "ijfw.h"
#include "pycore_compile.h"
#include "pycore_frame.h"
#include "pycore_pystate.h"
#include "stack.h"

enum {
    BYTES_PER_UNIT = 832, // what the 8 MiB main stack has for each of CPython's 10,000
    LOW_UNITS = 600,
    PIECE_SIZE = 2 << 20,
    COMPILER_BYTES_PER_UNIT = 2560, // an elif takes about 2,100
    COMPILER_PIECE_SIZE = 4 << 20,
    NATIVE_DEPTH = 200, // calls of the bytecode loop on one native stack
};

typedef struct {
    PyThreadState *state;
    _PyInterpreterFrame *frame;
    int throwing;
    PyObject *result;
} evaluation;

// Calls ijfw_extension(call) on another native stack and returns 0, or refuses.
IJFW_IMPORT("stack_extend") int32_t host_extend(evaluation *call);

PyObject *__real__PyEval_EvalFrameDefault(PyThreadState *, _PyInterpreterFrame *, int);

ijfw_stack ijfw_current_stack;

int ijfw_stack_units(size_t size) { return Py_MIN(size / BYTES_PER_UNIT, Py_C_RECURSION_LIMIT); }

// Evaluates with the count of C calls set to units for the time being.
static void evaluate_with(int units, evaluation *call) {
    int loan = units - call->state->c_recursion_remaining;
    call->state->c_recursion_remaining += loan;
    ijfw_current_stack.depth++;
    call->result = __real__PyEval_EvalFrameDefault(call->state, call->frame, call->throwing);
    ijfw_current_stack.depth--;
    call->state->c_recursion_remaining -= loan;
}

static __attribute__((noinline)) void evaluate_with_room(evaluation *call) {
    char *outer_floor = ijfw_current_stack.floor, *outer_pointer = ijfw_stack_pointer();
    char *piece = NULL;
    int units = ijfw_stack_units(outer_pointer - outer_floor);
    if (units < 2 * LOW_UNITS && (piece = malloc(PIECE_SIZE))) {
        units = ijfw_stack_units(PIECE_SIZE);
        ijfw_current_stack.floor = piece;
        ijfw_set_stack_pointer(piece + PIECE_SIZE);
    }
    evaluate_with(units, call);
    ijfw_current_stack.floor = outer_floor;
    ijfw_set_stack_pointer(outer_pointer);
    free(piece);
}

IJFW_EXPORT("ijfw_extension") void ijfw_enter_extension(evaluation *call) {
    int outer_depth = ijfw_current_stack.depth;
    ijfw_current_stack.depth = 0;
    evaluate_with_room(call);
    ijfw_current_stack.depth = outer_depth;
}

static __attribute__((noinline)) PyObject *evaluate_deep(PyThreadState *state,
                                                         _PyInterpreterFrame *frame, int throwing) {
    evaluation call = {state, frame, throwing};
    if (ijfw_current_stack.depth < NATIVE_DEPTH) {
        evaluate_with_room(&call);
    } else if (host_extend(&call) != 0) {
        evaluate_with(0, &call); // which disposes of the frame and raises RecursionError
    }
    return call.result;
}

PyObject *__wrap__PyEval_EvalFrameDefault(PyThreadState *state, _PyInterpreterFrame *frame,
                                          int throwing) {
    if (state->c_recursion_remaining < LOW_UNITS || ijfw_current_stack.depth >= NATIVE_DEPTH) {
        return evaluate_deep(state, frame, throwing);
    }
    ijfw_current_stack.depth++;
    PyObject *result = __real__PyEval_EvalFrameDefault(state, frame, throwing);
    ijfw_current_stack.depth--;
    return result;
}

PyCodeObject *__real__PyAST_Compile(struct _mod *, PyObject *, PyCompilerFlags *, int, struct _arena *);

// The code generator's frames are larger than BYTES_PER_UNIT, so it gets a count of its own.
PyCodeObject *__wrap__PyAST_Compile(struct _mod *tree, PyObject *filename, PyCompilerFlags *flags,
                                    int optimize, struct _arena *arena) {
    PyThreadState *state = _PyThreadState_GET();
    char *outer_floor = ijfw_current_stack.floor, *outer_pointer = ijfw_stack_pointer();
    char *piece = NULL;
    int room = outer_pointer - outer_floor;
    if (room < COMPILER_PIECE_SIZE / 2 && (piece = malloc(COMPILER_PIECE_SIZE))) {
        room = COMPILER_PIECE_SIZE;
        ijfw_current_stack.floor = piece;
        ijfw_set_stack_pointer(piece + room);
    }
    int loan = room / COMPILER_BYTES_PER_UNIT - state->c_recursion_remaining;
    state->c_recursion_remaining += loan;
    PyCodeObject *code = __real__PyAST_Compile(tree, filename, flags, optimize, arena);
    state->c_recursion_remaining -= loan;
    ijfw_current_stack.floor = outer_floor;
    ijfw_set_stack_pointer(outer_pointer);
    free(piece);
    return code;
}
