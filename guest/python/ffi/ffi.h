// What CPython's _ctypes needs of libffi and of the dynamic loader, for a machine with no
// libraries to load. The types are complete, so data is laid out as usual. The only things
// that can be called are a callback into Python and the helpers of ctypes itself.
#ifndef IJFW_PYTHON_FFI_H
#define IJFW_PYTHON_FFI_H

#include <stddef.h>

enum {
    FFI_TYPE_VOID,
    FFI_TYPE_FLOAT,
    FFI_TYPE_DOUBLE,
    FFI_TYPE_LONGDOUBLE,
    FFI_TYPE_UINT8,
    FFI_TYPE_SINT8,
    FFI_TYPE_UINT16,
    FFI_TYPE_SINT16,
    FFI_TYPE_UINT32,
    FFI_TYPE_SINT32,
    FFI_TYPE_UINT64,
    FFI_TYPE_SINT64,
    FFI_TYPE_STRUCT,
    FFI_TYPE_POINTER,
};

typedef struct _ffi_type {
    size_t size;
    unsigned short alignment, type;
    struct _ffi_type **elements;
} ffi_type;

extern ffi_type ffi_type_void, ffi_type_float, ffi_type_double, ffi_type_longdouble, ffi_type_pointer,
    ffi_type_uint8, ffi_type_sint8, ffi_type_uint16, ffi_type_sint16, ffi_type_uint32, ffi_type_sint32,
    ffi_type_uint64, ffi_type_sint64;

#define ffi_type_uchar ffi_type_uint8
#define ffi_type_schar ffi_type_sint8
#define ffi_type_ushort ffi_type_uint16
#define ffi_type_sshort ffi_type_sint16
#define ffi_type_uint ffi_type_uint32
#define ffi_type_sint ffi_type_sint32
#define ffi_type_slong ffi_type_sint32

typedef unsigned long long ffi_arg;
typedef enum { FFI_OK } ffi_status;
typedef enum { FFI_DEFAULT_ABI } ffi_abi;

typedef struct {
    unsigned nargs;
} ffi_cif;

typedef void ffi_handler(ffi_cif *cif, void *result, void **arguments, void *data);

typedef struct {
    ffi_cif *cif;
    ffi_handler *handler;
    void *data;
} ffi_closure;

ffi_status ffi_prep_cif(ffi_cif *cif, ffi_abi abi, unsigned count, ffi_type *result, ffi_type **arguments);
void ffi_call(ffi_cif *cif, void *function, void *result, void **arguments);

void *ffi_closure_alloc(size_t size, void **address);
void ffi_closure_free(void *closure);
ffi_status ffi_prep_closure(ffi_closure *closure, ffi_cif *cif, ffi_handler *handler, void *data);

#define dlopen ijfw_dlopen
#define dlsym ijfw_dlsym
#define dlclose ijfw_dlclose
#define dlerror ijfw_dlerror
void *dlopen(const char *name, int mode);
void *dlsym(void *restrict library, const char *restrict name);
int dlclose(void *library);
char *dlerror(void);

#endif
