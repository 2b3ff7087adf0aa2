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

const arm_export arm_python_api[] = {
    {"PyComplex_FromCComplex", from_c_complex},
    {"PyErr_SetFromErrno", set_from_errno},
    {"PyErr_SetFromErrnoWithFilename", set_from_errno_with_filename},
    {"PyErr_SetFromErrnoWithFilenameObject", set_from_errno_with_filename_object},
    {"PyOS_string_to_double", PyOS_string_to_double, SETS_ERRNO},
    {"PyOS_strtol", PyOS_strtol, SETS_ERRNO},
    {"PyOS_strtoul", PyOS_strtoul, SETS_ERRNO},
    {0},
};
