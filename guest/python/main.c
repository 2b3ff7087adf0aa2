// CPython's entry points. They only start the interpreter and hand over to
// /lib/ijfw/__init__.py, so that behaviour can change without a new build.
#include <Python.h>

#include "files.h"
#include "ijfw.h"
#include "module.h"

PyObject *PyInit__ctypes(void);

// Loads /lib/ijfw as the package _sandbox, without putting /lib on sys.path.
static const char loader[] = "import sys\n"
                             "from _frozen_importlib import _load\n"
                             "from _frozen_importlib_external import spec_from_file_location\n"
                             "spec = spec_from_file_location('_sandbox', '/lib/ijfw/__init__.py')\n"
                             "steps = _load(spec).boot()\n";

// What boot() returned: (start, finish).
static PyObject *steps;

static void check(PyStatus status) {
    if (PyStatus_Exception(status)) {
        Py_ExitStatusException(status);
    }
}

static void start_interpreter(void) {
    PyPreConfig preconfig;
    PyPreConfig_InitIsolatedConfig(&preconfig);
    preconfig.utf8_mode = 1;
    check(Py_PreInitialize(&preconfig));

    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.write_bytecode = 0;
    config.buffered_stdio = 0; // c/output.c buffers instead
    config.use_hash_seed = 1; // an image cannot have a seed per run
    config.hash_seed = 0;
    config.module_search_paths_set = 1;
    check(PyWideStringList_Append(&config.module_search_paths, L"/lib/python3.13"));
    check(PyConfig_SetString(&config, &config.home, L"/"));
    check(PyConfig_SetString(&config, &config.stdlib_dir, L"/lib/python3.13"));
    check(PyConfig_SetString(&config, &config.executable, L"/bin/python3"));
    check(Py_InitializeFromConfig(&config));
    PyConfig_Clear(&config);
}

IJFW_EXPORT("ijfw_boot") int ijfw_boot(void) {
    PyImport_AppendInittab("_ijfw", ijfw_init_module);
    PyImport_AppendInittab("_ctypes", PyInit__ctypes);
    PyImport_AppendInittab("mmap", PyInit_mmap);
    ijfw_adjust_sqlite();
    start_interpreter();
    PyObject *globals = PyDict_New();
    if (!globals || !PyRun_String(loader, Py_file_input, globals, globals)) {
        PyErr_Print();
        return 1;
    }
    steps = PyDict_GetItemString(globals, "steps");
    return 0;
}

// start() returns the script as a callable, and finish(exception or None)
// returns the exit code. The script is called from here so that, as under
// python3, no frame lies beneath its own.
IJFW_RUN int ijfw_run(void) {
    PyObject *script = PyObject_CallNoArgs(PyTuple_GET_ITEM(steps, 0));
    PyObject *outcome = script && PyObject_CallNoArgs(script) ? Py_None : PyErr_GetRaisedException();
    PyObject *code = PyObject_CallFunctionObjArgs(PyTuple_GET_ITEM(steps, 1), outcome, NULL);
    if (!code) {
        PyErr_Print();
        return 1;
    }
    return PyLong_AsLong(code);
}
