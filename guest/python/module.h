#ifndef IJFW_PYTHON_MODULE_H
#define IJFW_PYTHON_MODULE_H

#include <Python.h>

// Defines the built-in module _ijfw.
PyObject *ijfw_init_module(void);

#endif
