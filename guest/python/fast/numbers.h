// Arithmetic on ints and floats that are not objects. A function that returns false has
// changed nothing, and leaves the case to CPython: all that are unusual or could raise.
#ifndef IJFW_FAST_NUMBERS_H
#define IJFW_FAST_NUMBERS_H

#include <stdbool.h>

#include "boxes.h"
#include "opcode.h"

// An unboxed int has at most this many bits and a sign, so that sums cannot overflow.
enum { WHOLE_BITS = 62 };

IJFW_INLINE bool is_small(int64_t value) {
    return (uint64_t)value + _PY_NSMALLNEGINTS < _PY_NSMALLNEGINTS + _PY_NSMALLPOSINTS;
}

IJFW_INLINE bool is_digit(int64_t value) { return (uint64_t)value + PyLong_MASK <= 2 * PyLong_MASK; }

// Accepts ints of up to two digits.
IJFW_INLINE bool unbox_whole(PyObject *object, int64_t *out) {
    if (!PyLong_CheckExact(object)) {
        return false;
    }
    _PyLongValue *value = &((PyLongObject *)object)->long_value;
    if (LIKELY(value->lv_tag == TAG_FROM_SIGN_AND_SIZE(1, 1))) {
        *out = value->ob_digit[0];
        return true;
    }
    uintptr_t digits = opaque(value->lv_tag) >> NON_SIZE_BITS;
    int64_t magnitude = value->ob_digit[0];
    if (digits > 1) {
        if (opaque(digits) > 2) {
            return false;
        }
        magnitude |= (int64_t)value->ob_digit[1] << PyLong_SHIFT;
    }
    *out = magnitude * (1 - (int64_t)(value->lv_tag & SIGN_MASK));
    return true;
}

// Accepts floats, and ints of one digit, which convert exactly.
IJFW_INLINE bool unbox_real(PyObject *object, double *out) {
    if (LIKELY(PyFloat_CheckExact(object))) {
        *out = PyFloat_AS_DOUBLE(object);
        return true;
    }
    if (!PyLong_CheckExact(object) || !_PyLong_IsCompact((PyLongObject *)object)) {
        return false;
    }
    *out = _PyLong_CompactValue((PyLongObject *)object);
    return true;
}

IJFW_INLINE PyObject *box_whole(int64_t value) {
    if (is_small(value)) {
        return (PyObject *)&_PyLong_SMALL_INTS[_PY_NSMALLNEGINTS + (int)value];
    }
    return LIKELY(is_digit(value)) ? box_digit(value) : PyLong_FromLongLong(value);
}

// Drops a reference to an object that has been unboxed.
IJFW_INLINE void release_number(PyObject *object) {
    Py_ssize_t references = object->ob_refcnt;
    if (references == 1) {
        free_box(object);
    } else if (opaque(references) != _Py_IMMORTAL_REFCNT) {
        object->ob_refcnt = references - 1;
    }
}

// Whether nobody would notice a change to the object in a variable, which may be NULL.
IJFW_INLINE bool is_reusable(PyObject *object, PyTypeObject *type) {
    return object && object->ob_refcnt == 1 && Py_IS_TYPE(object, type);
}

IJFW_INLINE bool overwrite_whole(PyObject *object, int64_t value) {
    if (is_small(value) || !is_reusable(object, &PyLong_Type) || !is_digit(value) ||
        !_PyLong_IsCompact((PyLongObject *)object)) {
        return false;
    }
    set_digit(object, value);
    return true;
}

IJFW_INLINE bool overwrite_real(PyObject *object, double value) {
    if (!is_reusable(object, &PyFloat_Type)) {
        return false;
    }
    ((PyFloatObject *)object)->ob_fval = value;
    return true;
}

// The divisor must be positive.
IJFW_INLINE int64_t floor_divide(int64_t a, int64_t b) {
    int64_t sign = a >> 63;
    return (uint64_t)(a ^ sign) / (uint64_t)b ^ sign;
}

IJFW_INLINE int magnitude_bits(int64_t value) { return 64 - __builtin_clzll((value < 0 ? -value : value) | 1); }

#define EITHER_FORM(name) NB_##name : case NB_INPLACE_##name

// Does BINARY_OP with the given argument.
IJFW_INLINE bool calculate_whole(int operation, int64_t a, int64_t b, int64_t *out) {
    switch (operation) {
    case EITHER_FORM(SUBTRACT):
        b = -b;
        __attribute__((fallthrough));
    case EITHER_FORM(ADD):
        if ((uint64_t)a + b + (1ULL << WHOLE_BITS) >= 2ULL << WHOLE_BITS) {
            return false;
        }
        *out = a + b;
        return true;
    case EITHER_FORM(MULTIPLY):
        if (!LIKELY((uint64_t)(a | b) < 1ULL << WHOLE_BITS / 2) && magnitude_bits(a) + magnitude_bits(b) > WHOLE_BITS) {
            return false;
        }
        *out = a * b;
        return true;
    case EITHER_FORM(FLOOR_DIVIDE):
        if (b <= 0) {
            return false;
        }
        *out = floor_divide(a, b);
        return true;
    case EITHER_FORM(REMAINDER):
        if (b <= 0) {
            return false;
        }
        *out = a - floor_divide(a, b) * b;
        return true;
    case EITHER_FORM(AND):
        *out = a & b;
        return true;
    case EITHER_FORM(OR):
        *out = a | b;
        return true;
    case EITHER_FORM(XOR):
        *out = a ^ b;
        return true;
    case EITHER_FORM(LSHIFT):
        if (b < 0 || magnitude_bits(a) + b > WHOLE_BITS) {
            return false;
        }
        *out = (uint64_t)a << b;
        return true;
    case EITHER_FORM(RSHIFT):
        if ((uint64_t)b >= 64) {
            return false;
        }
        *out = a >> b;
        return true;
    }
    return false;
}

IJFW_INLINE bool calculate_real(int operation, double a, double b, double *out) {
    switch (operation) {
    case EITHER_FORM(ADD):
        *out = a + b;
        return true;
    case EITHER_FORM(SUBTRACT):
        *out = a - b;
        return true;
    case EITHER_FORM(MULTIPLY):
        *out = a * b;
        return true;
    case EITHER_FORM(TRUE_DIVIDE):
        if (b == 0) {
            return false;
        }
        *out = a / b;
        return true;
    }
    return false;
}

#endif
