// The functions of CPython's API that ARM code cannot call as they are. The recipe lists the rest.
#include <Python.h>

#include "calls.h"
#include "libc.h"

// ARM passes a structure in registers, and wasm by its address.
static PyObject *from_c_complex(double real, double imaginary) { return PyComplex_FromDoubles(real, imaginary); }

static PyObject *set_from_errno(PyObject *type) {
    errno = arm_errno_for_libc();
    return PyErr_SetFromErrno(type);
}

static PyObject *set_from_errno_with_filename(PyObject *type, const char *name) {
    errno = arm_errno_for_libc();
    return PyErr_SetFromErrnoWithFilename(type, name);
}

static PyObject *set_from_errno_with_filename_object(PyObject *type, PyObject *name) {
    errno = arm_errno_for_libc();
    return PyErr_SetFromErrnoWithFilenameObject(type, name);
}

// To our CPython's arrays the format l has 8 bytes, and to ARM code 4.
static void correct_format(Py_buffer *view) {
    if (view->format && view->itemsize == sizeof(long long)) {
        view->format = !strcmp(view->format, "l") ? "q" : !strcmp(view->format, "L") ? "Q" : view->format;
    }
}

static int get_buffer(PyObject *object, Py_buffer *view, int flags) {
    int outcome = PyObject_GetBuffer(object, view, flags);
    if (outcome == 0) {
        correct_format(view);
    }
    return outcome;
}

static PyObject *memory_view_of(PyObject *object) {
    PyObject *view = PyMemoryView_FromObject(object);
    if (view) {
        correct_format(PyMemoryView_GET_BUFFER(view));
    }
    return view;
}

const arm_export arm_python_api[] = {
    {"PyObject_GetBuffer", get_buffer},
    {"PyMemoryView_FromObject", memory_view_of},
    {"PyComplex_FromCComplex", from_c_complex},
    {"PyErr_SetFromErrno", set_from_errno},
    {"PyErr_SetFromErrnoWithFilename", set_from_errno_with_filename},
    {"PyErr_SetFromErrnoWithFilenameObject", set_from_errno_with_filename_object},
    {"PyOS_string_to_double", PyOS_string_to_double, SETS_ERRNO},
    {"PyOS_strtol", PyOS_strtol, SETS_ERRNO},
    {"PyOS_strtoul", PyOS_strtoul, SETS_ERRNO},
    {0},
};
