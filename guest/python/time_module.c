// CPython's time module with time.tzset(), which configure leaves out of a cross
// build. The linker takes this object in place of the archive's timemodule.o.
#define Py_BUILD_CORE_BUILTIN
#define HAVE_WORKING_TZSET 1

// timezone.c reads TZ at every use, so there is nothing to refresh.
static void tzset(void) {}

#include "spaces.h"

// What an interrupted sleep asks.
#define PyErr_CheckSignals() (ijfw_check_ended() < 0 ? -1 : PyErr_CheckSignals())

// WASI's clock ids are pointers, which the module publishes as integers.
#pragma clang diagnostic ignored "-Wint-conversion"

#include "Modules/timemodule.c"
