// The built-in module _arm, which gives lib/loader.py what Python cannot do. ../_arm.pyi describes it.
#include <Python.h>

#include "calls.h"

enum { LIBRARY_ALIGNMENT = 64 };

static bool translating = true;

static PyObject *exports(PyObject *module, PyObject *unused) {
    // An earlier list wins, so that a function of ours can stand in front of a linked one.
    const arm_export *lists[] = {arm_libc, arm_libm, arm_blas, arm_python_api, arm_linked};
    PyObject *table = PyDict_New();
    for (size_t i = 0; table && i < Py_ARRAY_LENGTH(lists); i++) {
        for (const arm_export *export = lists[i]; table && export->name; export++) {
            if (PyDict_GetItemString(table, export->name)) {
                continue;
            }
            PyObject *address = PyLong_FromUnsignedLong(arm_publish(export));
            if (!address || PyDict_SetItemString(table, export->name, address) < 0) {
                Py_CLEAR(table);
            }
            Py_XDECREF(address);
        }
    }
    return table;
}

static PyObject *missing(PyObject *module, PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name)) {
        return NULL;
    }
    u32 *code = arm_allocate(sizeof *code + strlen(name) + 1);
    *code = arm_patch_for(arm_missing, 0);
    strcpy((char *)(code + 1), name);
    return PyLong_FromVoidPtr(code);
}

static PyObject *note_replaced(PyObject *module, PyObject *args) {
    const char *name;
    u32 address;
    if (!PyArg_ParseTuple(args, "sI", &name, &address)) {
        return NULL;
    }
    arm_note_replaced(name, address);
    Py_RETURN_NONE;
}

static PyObject *allocate(PyObject *module, PyObject *args) {
    int size;
    if (!PyArg_ParseTuple(args, "i", &size)) {
        return NULL;
    }
    char *memory = size < 0 ? NULL : calloc(1, (size_t)size + LIBRARY_ALIGNMENT);
    if (!memory) {
        return PyErr_NoMemory();
    }
    memory = __builtin_align_up(memory, LIBRARY_ALIGNMENT);
    return Py_BuildValue("NN", PyLong_FromVoidPtr(memory), PyMemoryView_FromMemory(memory, size, PyBUF_WRITE));
}

static PyObject *add_library(PyObject *module, PyObject *args) {
    arm_library library = {.build = arm_builds};
    const char *name, *build_id;
    if (!PyArg_ParseTuple(args, "ss(II)(II)(III)", &name, &build_id, &library.base, &library.size,
                          &library.unwind_table, &library.unwind_entries, &library.storage_image,
                          &library.storage_image_size, &library.storage_size)) {
        return NULL;
    }
    while (library.build->build_id && strcmp(library.build->build_id, build_id) != 0) {
        library.build++;
    }
    if (!library.build->build_id) {
        return PyErr_Format(PyExc_ImportError, "%s is not one of the science pack's libraries", name);
    }
    if (arm_library_count == ARM_MAX_LIBRARIES) {
        return PyErr_Format(PyExc_ImportError, "%s: at most %d libraries can be loaded", name, ARM_MAX_LIBRARIES);
    }
    library.name = strcpy(arm_allocate(strlen(name) + 1), name);
    for (const arm_patch *patch = library.build->helpers; patch->routine; patch++) {
        AT(u32, library.base + patch->offset) = arm_patch_for(patch->routine, ARM_HELPER);
    }
    arm_use_translations(&library, translating);
    arm_libraries[arm_library_count] = library;
    return PyLong_FromLong(arm_library_count++);
}

static PyObject *call(PyObject *module, PyObject *args) {
    u32 function, argument = 0;
    if (!PyArg_ParseTuple(args, "I|I", &function, &argument)) {
        return NULL;
    }
    return PyLong_FromUnsignedLong(((u32 (*)(u32, u32, u32))(uintptr_t)function)(argument, 0, 0));
}

static PyObject *create_module(PyObject *module, PyObject *args) {
    u32 initializer;
    PyObject *spec;
    if (!PyArg_ParseTuple(args, "IO", &initializer, &spec)) {
        return NULL;
    }
    PyObject *made = ((PyObject *(*)(void))(uintptr_t)initializer)();
    if (!made) {
        return NULL;
    }
    if (Py_IS_TYPE(made, &PyModuleDef_Type)) {
        return PyModule_FromDefAndSpec((PyModuleDef *)made, spec);
    }
    PyModuleDef *definition = PyModule_GetDef(made);
    if (!definition || (PyState_FindModule(definition) != made && PyState_AddModule(made, definition) < 0)) {
        Py_CLEAR(made);
    }
    return made;
}

static PyObject *translate(PyObject *module, PyObject *use) {
    translating = use == Py_True;
    for (int i = 0; i < arm_library_count; i++) {
        arm_use_translations(&arm_libraries[i], translating);
    }
    Py_RETURN_NONE;
}

static PyObject *start_profile(PyObject *module, PyObject *unused) {
    arm_profiling = true;
    Py_RETURN_NONE;
}

static PyObject *profile(PyObject *module, PyObject *unused) {
    PyObject *counts = PyDict_New();
    for (arm_library *library = arm_libraries; counts && library < arm_libraries + arm_library_count; library++) {
        if (!library->arrivals) {
            continue;
        }
        PyObject *view = PyMemoryView_FromMemory((char *)library->arrivals, library->size & ~3u, PyBUF_READ);
        if (!view || PyDict_SetItemString(counts, library->build->build_id, view) < 0) {
            Py_CLEAR(counts);
        }
        Py_XDECREF(view);
    }
    return counts;
}

static PyMethodDef methods[] = {
    {"exports", exports, METH_NOARGS},
    {"missing", missing, METH_VARARGS},
    {"note_replaced", note_replaced, METH_VARARGS},
    {"allocate", allocate, METH_VARARGS},
    {"add_library", add_library, METH_VARARGS},
    {"call", call, METH_VARARGS},
    {"create_module", create_module, METH_VARARGS},
    {"translate", translate, METH_O},
    {"start_profile", start_profile, METH_NOARGS},
    {"profile", profile, METH_NOARGS},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_arm", .m_methods = methods};

static PyObject *initialize(void) { return PyModuleDef_Init(&definition); }

// The second name tells the plain start-up code to load /lib/ijfw-extension.
static __attribute__((constructor)) void add_module(void) {
    PyImport_AppendInittab("_arm", initialize);
    PyImport_AppendInittab("_ijfw_extension", initialize);
}
