// The built-in module _ijfw: Python's way to the host's services.
#include <Python.h>

#include <fcntl.h>

#include "files.h"
#include "ijfw.h"
#include "module.h"
#include "scheduler.h"
#include "spaces.h"

enum { MAX_ARGUMENTS = 16, WASM_PAGE_SIZE = 65536 };

IJFW_IMPORT("flock") int32_t host_flock(int32_t fd, int32_t kind);

// Points view at the bytes of an argument: a buffer's own, or the UTF-8 of a
// string or of an integer's digits.
static int view_argument(PyObject *argument, Py_buffer *view) {
    if (!PyUnicode_Check(argument) && !PyLong_Check(argument)) {
        return PyObject_GetBuffer(argument, view, PyBUF_SIMPLE);
    }
    PyObject *text = PyLong_Check(argument) ? PyNumber_ToBase(argument, 10) : Py_NewRef(argument);
    if (!text) {
        return -1;
    }
    Py_ssize_t size;
    const char *data = PyUnicode_AsUTF8AndSize(text, &size);
    int result = data ? PyBuffer_FillInfo(view, text, (void *)data, size, 1, PyBUF_SIMPLE) : -1;
    Py_DECREF(text);
    return result;
}

static PyObject *take_reply(PyObject *module, int32_t status) {
    PyObject *reply = PyBytes_FromStringAndSize(NULL, status < 0 ? ~status : status);
    if (!reply) {
        return NULL;
    }
    ijfw_reply(PyBytes_AS_STRING(reply));
    if (status >= 0) {
        return reply;
    }
    PyObject *type = PyObject_GetAttrString(module, "HostError");
    if (type) {
        PyErr_Format(type, "%s", PyBytes_AS_STRING(reply));
        Py_DECREF(type);
    }
    Py_DECREF(reply);
    return NULL;
}

static PyObject *call(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (count < 1 || count > MAX_ARGUMENTS) {
        return PyErr_Format(PyExc_TypeError, "call() takes 1 to %d arguments (%zd given)",
                            MAX_ARGUMENTS, count);
    }
    Py_buffer views[MAX_ARGUMENTS];
    ijfw_bytes parts[MAX_ARGUMENTS];
    Py_ssize_t ready = 0;
    while (ready < count && view_argument(arguments[ready], &views[ready]) == 0) {
        parts[ready] = (ijfw_bytes){views[ready].buf, views[ready].len};
        ready++;
    }
    PyObject *reply = ready == count ? take_reply(module, ijfw_call(parts, count)) : NULL;
    while (ready > 0) {
        PyBuffer_Release(&views[--ready]);
    }
    return reply;
}

// An immortal object's reference count is never written, so using it does not
// copy its page of the image.
static PyObject *immortalize(PyObject *module, PyObject *object) {
    object->ob_refcnt = _Py_IMMORTAL_REFCNT;
    Py_RETURN_NONE;
}

static PyObject *drop_threads(PyObject *module, PyObject *unused) {
    ijfw_drop_threads();
    Py_RETURN_NONE;
}

static PyObject *wake_main(PyObject *module, PyObject *unused) {
    ijfw_wake_main();
    Py_RETURN_NONE;
}

static PyObject *flush_mappings(PyObject *module, PyObject *unused) {
    ijfw_flush_mappings();
    Py_RETURN_NONE;
}

static PyObject *memory_size(PyObject *module, PyObject *unused) {
    return PyLong_FromLongLong((long long)__builtin_wasm_memory_size(0) * WASM_PAGE_SIZE);
}

static PyObject *descriptor_flags(PyObject *module, PyObject *file) {
    int fd = PyObject_AsFileDescriptor(file);
    if (fd < 0) {
        return NULL;
    }
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(flags);
}

static PyObject *try_lock(PyObject *module, PyObject *arguments) {
    int fd, kind;
    if (!PyArg_ParseTuple(arguments, "ii", &fd, &kind)) {
        return NULL;
    }
    errno = host_flock(fd, kind);
    return errno && errno != EAGAIN ? PyErr_SetFromErrno(PyExc_OSError) : PyBool_FromLong(!errno);
}

static int add_error_type(PyObject *module) {
    return PyModule_Add(module, "HostError",
                        PyErr_NewException("_ijfw.HostError", PyExc_RuntimeError, NULL));
}

static PyMethodDef methods[] = {
    {"call", _PyCFunction_CAST(call), METH_FASTCALL,
     "call(name, *args) -> bytes\n\nCall a host service with str, int or buffer arguments."},
    {"immortalize", immortalize, METH_O, "immortalize(object)\n\nKeep an object for ever."},
    {"drop_threads", drop_threads, METH_NOARGS, "drop_threads()\n\nNever run another thread again."},
    {"wake_main", wake_main, METH_NOARGS, "wake_main()\n\nEnd the main thread's wait, as a signal would."},
    {"enter_space", ijfw_enter_space, METH_VARARGS, "enter_space(id, pairs)\n\nMove this thread to a new space."},
    {"end_space", ijfw_end_space, METH_O, "end_space(id)\n\nRaise SystemExit in a space's other threads."},
    {"flush_mappings", flush_mappings, METH_NOARGS, "flush_mappings()\n\nWrite back each open mmap."},
    {"memory_size", memory_size, METH_NOARGS, "memory_size() -> int\n\nThe bytes of memory held."},
    {"descriptor_flags", descriptor_flags, METH_O, "descriptor_flags(fd) -> int\n\nAs F_GETFL."},
    {"try_lock", try_lock, METH_VARARGS, "try_lock(fd, kind) -> bool\n\nAs flock, without waiting."},
    {NULL},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, add_error_type}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_ijfw",
    .m_methods = methods,
    .m_slots = slots,
};

PyObject *ijfw_init_module(void) { return PyModuleDef_Init(&definition); }
