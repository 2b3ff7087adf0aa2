// Calls between wasm and ARM code, and what each thread keeps for them.
#ifndef IJFW_ARM_CALLS_H
#define IJFW_ARM_CALLS_H

#include "cpu.h"
#include "libraries.h"

typedef struct arm_thread {
    arm_cpu *innermost;
    u32 float_flags; // while another thread runs
    int error;       // errno, in Linux's numbers
    void *storage[ARM_MAX_LIBRARIES];
} arm_thread;

// The thread that last ran ARM code.
extern arm_thread *arm_running;

// A function or a variable of ours that ARM code may import.
typedef struct {
    const char *name;
    const void *address;
    u8 traits;
} arm_export;

enum {
    FIXED_ARGUMENTS = 0x0f, // of a variadic function: how many words come before the "..."
    SETS_ERRNO = 0x10,
    IS_ROUTINE = 0x20, // an arm_routine, which sees the registers
};

// Each list ends with an empty entry.
extern const arm_export arm_libc[], arm_libm[], arm_blas[], arm_python_api[], arm_linked[];

// Returns the address by which ARM code knows an export.
u32 arm_publish(const arm_export *export);

// Tells of a library's definition that one of ours stands in front of, and may still need.
void arm_note_replaced(const char *name, u32 address);

// The routine of an import that nothing defines. Its name follows the patch.
arm_routine arm_missing;

#endif
