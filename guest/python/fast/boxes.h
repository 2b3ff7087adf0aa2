// Makes and frees floats and one-digit ints without a call. They have the same size,
// so ints share the free list that CPython keeps for floats. That list is off while
// tracemalloc runs.
#ifndef IJFW_FAST_BOXES_H
#define IJFW_FAST_BOXES_H

#include "access.h"
#include "pycore_interp.h"
#include "pycore_long.h"
#include "pycore_pystate.h"

enum { BOX_SIZE = sizeof(PyFloatObject) };
static_assert(sizeof(PyLongObject) == BOX_SIZE, "ints and floats must be interchangeable");

IJFW_INLINE struct _Py_float_freelist *spare_boxes(void) {
    return &_PyInterpreterState_GET()->object_state.freelists.floats;
}

// Returns a new reference whose value is yet to be set, or raises MemoryError.
IJFW_INLINE PyObject *new_box(PyTypeObject *type) {
    struct _Py_float_freelist *spare = spare_boxes();
    PyObject *box = (PyObject *)spare->items;
    if (LIKELY(box)) {
        spare->items = (PyFloatObject *)box->ob_type;
        spare->numfree--;
    } else if (!(box = PyObject_Malloc(BOX_SIZE))) {
        PyErr_NoMemory();
        return NULL;
    }
    box->ob_type = type;
    box->ob_refcnt = 1;
    return box;
}

// Frees an exact float or int.
IJFW_INLINE void free_box(PyObject *box) {
    struct _Py_float_freelist *spare = spare_boxes();
    if (LIKELY((unsigned)spare->numfree < PyFloat_MAXFREELIST)) {
        box->ob_type = (PyTypeObject *)spare->items;
        spare->items = (PyFloatObject *)box;
        spare->numfree++;
    } else {
        PyObject_Free(box);
    }
}

// The value must not be zero.
IJFW_INLINE void set_digit(PyObject *box, sdigit value) {
    _PyLongValue *to = &((PyLongObject *)box)->long_value;
    to->ob_digit[0] = value < 0 ? -value : value;
    to->lv_tag = TAG_FROM_SIGN_AND_SIZE(value < 0 ? -1 : 1, 1);
}

// The value must fit in one digit, and not be among the preallocated small ints.
IJFW_INLINE PyObject *box_digit(sdigit value) {
    PyObject *box = new_box(&PyLong_Type);
    if (box) {
        set_digit(box, value);
    }
    return box;
}

IJFW_INLINE PyObject *box_real(double value) {
    PyObject *box = new_box(&PyFloat_Type);
    if (box) {
        ((PyFloatObject *)box)->ob_fval = value;
    }
    return box;
}

// Frees an object without references and returns 1, if it is a number or a string that
// is nothing but a block of memory.
IJFW_INLINE int free_plain(PyObject *object) {
    if (PyUnicode_CheckExact(object)) {
        PyASCIIObject *text = (PyASCIIObject *)object;
        if (!text->state.compact || !text->state.ascii || text->state.interned || text->state.statically_allocated) {
            return 0;
        }
    } else if (PyFloat_CheckExact(object) ||
               (PyLong_CheckExact(object) && _PyLong_IsCompact((PyLongObject *)object))) {
        free_box(object);
        return 1;
    } else if (!PyLong_CheckExact(object)) {
        return 0;
    }
    PyObject_Free(object);
    return 1;
}

#endif
