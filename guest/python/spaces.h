// A space is what a group of threads has to itself, so that it can pass for a process: an id,
// and its own contents for some dictionaries, lists, sets and random generators. The contents
// change places whenever a thread of another space begins to run. A thread starts in its
// creator's space.
#ifndef IJFW_PYTHON_SPACES_H
#define IJFW_PYTHON_SPACES_H

#include <Python.h>

// Makes a space, or NULL for the main thread's, the one in force.
void ijfw_use_space(PyObject *space);

// Stands in for getpid.
pid_t ijfw_space_id(void);

// Raises the exception that end_space left for this thread, if there is one, and returns -1.
int ijfw_check_ended(void);

// Functions of the module _ijfw.
PyObject *ijfw_enter_space(PyObject *module, PyObject *arguments);
PyObject *ijfw_end_space(PyObject *module, PyObject *id);

#endif
