// CPython's thread layer, built on the pthreads of threads.c instead of its own
// stubs. The linker takes this object in place of the archive's thread.o.
#define Py_BUILD_CORE
#include <Python.h>

#include "pycore_ceval.h"
#include "pycore_pystate.h"
#include "pycore_pythread.h"

// The headers above have declared the API, and libc's would disagree with them.
#undef HAVE_PTHREAD_STUBS
#define _PTHREAD_H
#define _USE_PTHREADS

// Turns threading.stack_size() on. Zero leaves the default to threads.c.
#define THREAD_STACK_SIZE 0

#include "Python/thread.c"
