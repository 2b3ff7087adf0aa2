#include "ffi.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFINE_TYPE(name, kind, in_c) \
    ffi_type ffi_type_##name = {sizeof(in_c), _Alignof(in_c), FFI_TYPE_##kind, NULL}

DEFINE_TYPE(void, VOID, char);
DEFINE_TYPE(float, FLOAT, float);
DEFINE_TYPE(double, DOUBLE, double);
DEFINE_TYPE(longdouble, LONGDOUBLE, long double);
DEFINE_TYPE(pointer, POINTER, void *);
DEFINE_TYPE(uint8, UINT8, uint8_t);
DEFINE_TYPE(sint8, SINT8, int8_t);
DEFINE_TYPE(uint16, UINT16, uint16_t);
DEFINE_TYPE(sint16, SINT16, int16_t);
DEFINE_TYPE(uint32, UINT32, uint32_t);
DEFINE_TYPE(sint32, SINT32, int32_t);
DEFINE_TYPE(uint64, UINT64, uint64_t);
DEFINE_TYPE(sint64, SINT64, int64_t);

ffi_status ffi_prep_cif(ffi_cif *cif, ffi_abi abi, unsigned count, ffi_type *result, ffi_type **arguments) {
    cif->nargs = count;
    return FFI_OK;
}

void *ffi_closure_alloc(size_t size, void **address) { return *address = malloc(size); }

void ffi_closure_free(void *closure) { free(closure); }

ffi_status ffi_prep_closure(ffi_closure *closure, ffi_cif *cif, ffi_handler *handler, void *data) {
    *closure = (ffi_closure){cif, handler, data};
    return FFI_OK;
}

extern char __heap_base;

// A C function's address is a small index into the table, and a closure's lies in the heap.
// The helpers (memmove, memset, cast, string_at, wstring_at) take two or three words and
// return one. An address that a script made up traps, where python3 would fault.
void ffi_call(ffi_cif *cif, void *function, void *result, void **arguments) {
    typedef uintptr_t word;
    word **words = (word **)arguments;
    if ((word)function >= (word)&__heap_base) {
        ffi_closure *closure = function;
        closure->handler(closure->cif, result, arguments, closure->data);
    } else if (cif->nargs == 2) {
        *(word *)result = ((word (*)(word, word))function)(*words[0], *words[1]);
    } else if (cif->nargs == 3) {
        *(word *)result = ((word (*)(word, word, word))function)(*words[0], *words[1], *words[2]);
    } else {
        __builtin_trap();
    }
}

static char message[320];
static bool failed;

static void *refuse(const char *format, const char *name) {
    snprintf(message, sizeof message, format, name);
    failed = true;
    return NULL;
}

// Importing ctypes opens the program itself, as ctypes.pythonapi.
void *dlopen(const char *name, int mode) {
    return name ? refuse("%.200s: cannot open shared object file: the sandbox has no shared libraries", name)
                : message;
}

void *dlsym(void *restrict library, const char *restrict name) {
    return refuse("undefined symbol: %.200s: the sandbox has no shared libraries", name);
}

int dlclose(void *library) { return 0; }

char *dlerror(void) {
    char *reason = failed ? message : NULL;
    failed = false;
    return reason;
}
