// C's long as 64-bit Linux has it, for wide-long.patch. Here a long has 32 bits.
#ifndef IJFW_PYTHON_WIDE_LONG_H
#define IJFW_PYTHON_WIDE_LONG_H

#include <Python.h>

// PyLong_AsLong, with the range and the message that it has there.
static inline long long ijfw_as_wide_long(PyObject *number) {
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow) {
        PyErr_SetString(PyExc_OverflowError, "Python int too large to convert to C long");
    }
    return value;
}

// The same for PyLong_AsUnsignedLong, which takes nothing but an int.
static inline unsigned long long ijfw_as_wide_unsigned_long(PyObject *number) {
    unsigned long long value = PyLong_AsUnsignedLongLong(number);
    if (value == (unsigned long long)-1 && PyErr_Occurred()) {
        PyErr_Clear();
        PyLong_AsUnsignedLong(number); // which fails too, in the right words
    }
    return value;
}

#endif
