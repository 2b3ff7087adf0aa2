// Keeps the list of libraries, their patches and their profile, and names places in them.
#include "libraries.h"

#include <Python.h>

// The exit code of a run that met something unsupported: EX_SOFTWARE.
enum { UNSUPPORTED = 70 };

void _Py_DumpTraceback(int fd, PyThreadState *state);

arm_library arm_libraries[ARM_MAX_LIBRARIES];
int arm_library_count;
bool arm_profiling;

arm_library *arm_library_at(u32 address) {
    static arm_library *latest = arm_libraries;
    if (address - latest->base < latest->size) {
        return latest;
    }
    for (arm_library *library = arm_libraries; library < arm_libraries + arm_library_count; library++) {
        if (address - library->base < library->size) {
            return latest = library;
        }
    }
    return NULL;
}

void arm_use_translations(arm_library *library, bool use) {
    const arm_patch *patches = library->build->translations;
    if (use == (library->replaced != NULL)) {
        return;
    }
    size_t count = 0;
    while (patches[count].routine) {
        count++;
    }
    if (use) {
        library->replaced = arm_allocate((count + 1) * sizeof(u32));
    }
    for (size_t i = 0; i < count; i++) {
        u32 *instruction = &AT(u32, library->base + patches[i].offset);
        if (use) {
            library->replaced[i] = *instruction;
        }
        *instruction = use ? arm_patch_for(patches[i].routine, patches[i].entrance) : library->replaced[i];
    }
    if (!use) {
        free(library->replaced);
        library->replaced = NULL;
    }
}

void arm_count_arrival(u32 pc, arm_arrival how) {
    arm_library *library = arm_library_at(pc);
    if (!library) {
        return;
    }
    if (!library->arrivals) {
        library->arrivals = arm_allocate(library->size);
    }
    u32 *arrivals = &library->arrivals[(pc - library->base) / 4];
    *arrivals = __builtin_elementwise_add_sat(*arrivals, 8u) | 1 << how;
}

void *arm_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        arm_stop(0, "there is no memory for compiled code");
    }
    return memory;
}

void arm_stop(u32 pc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ijfw-wasm: science: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    const arm_library *library = arm_library_at(pc);
    if (library) {
        fprintf(stderr, " (%s+%#x)", library->name, pc - library->base);
    }
    fputc('\n', stderr);
    PyThreadState *state = PyGILState_GetThisThreadState();
    if (state) {
        _Py_DumpTraceback(STDERR_FILENO, state);
    }
    _Exit(UNSUPPORTED);
}
