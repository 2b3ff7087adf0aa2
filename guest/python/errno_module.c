// The errno module, with Linux's numbers, and the translation from libc's, which are
// WASI's. C code keeps to libc's; a number is translated as it enters a Python object
// (see linux-errno.patch). The linker takes this in place of the archive's errnomodule.o.
#include "errno_module.h"

#include <Python.h>

#include "linux_errors.h"

enum { ERROR_COUNT = sizeof linux_errors / sizeof *linux_errors };

int ijfw_linux_errno(int in_libc) {
    if (in_libc == ENOTCAPABLE) {
        in_libc = EACCES;
    }
    for (int number = 0; number < ERROR_COUNT; number++) {
        if (linux_errors[number].in_libc == in_libc) {
            return number;
        }
    }
    return in_libc;
}

char *ijfw_linux_strerror(int number) {
    static char unknown[sizeof "Unknown error -2147483648"];
    if (number >= 0 && number < ERROR_COUNT && linux_errors[number].message) {
        return (char *)linux_errors[number].message;
    }
    snprintf(unknown, sizeof unknown, "Unknown error %d", number);
    return unknown;
}

static int add_error(PyObject *module, PyObject *names, int number) {
    PyObject *key = PyLong_FromLong(number);
    PyObject *name = key ? PyUnicode_InternFromString(linux_errors[number].name) : NULL;
    int failed = !name || PyObject_SetAttr(module, name, key) < 0 || PyDict_SetItem(names, key, name) < 0;
    Py_XDECREF(key);
    Py_XDECREF(name);
    return failed ? -1 : 0;
}

static int add_alias(PyObject *module, const char *name, int in_libc) {
    return PyModule_AddIntConstant(module, name, ijfw_linux_errno(in_libc));
}

static int fill_module(PyObject *module) {
    PyObject *names = PyDict_New();
    int failed = PyModule_AddObjectRef(module, "errorcode", names) < 0;
    for (int number = 0; number < ERROR_COUNT && !failed; number++) {
        failed = linux_errors[number].name && add_error(module, names, number) < 0;
    }
    Py_XDECREF(names);
    failed = failed || add_alias(module, "EWOULDBLOCK", EAGAIN) < 0 ||
             add_alias(module, "EDEADLK", EDEADLK) < 0 || add_alias(module, "EOPNOTSUPP", ENOTSUP) < 0;
    return failed ? -1 : 0;
}

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, fill_module},
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "errno",
    .m_doc = "Linux's error numbers by name. errorcode maps each number back to its name.",
    .m_slots = slots,
};

PyMODINIT_FUNC PyInit_errno(void) { return PyModuleDef_Init(&definition); }
