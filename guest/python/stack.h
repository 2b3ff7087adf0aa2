// The C stack, which WebAssembly keeps in linear memory and does not guard.
#ifndef IJFW_PYTHON_STACK_H
#define IJFW_PYTHON_STACK_H

#include <stddef.h>
#include <stdint.h>

__asm__(".globaltype __stack_pointer, i32");

// The part of its stack that a thread is using now.
typedef struct {
    char *floor; // the lowest address; NULL for the main stack, which comes first in memory
    int depth;   // calls of the bytecode loop on the current native stack
} ijfw_stack;

// The running thread's.
extern ijfw_stack ijfw_current_stack;

// How many units of CPython's C recursion count fit into size bytes.
int ijfw_stack_units(size_t size);

static inline __attribute__((always_inline)) char *ijfw_stack_pointer(void) {
    char *pointer;
    __asm__ volatile("global.get __stack_pointer\n local.set %0" : "=r"(pointer));
    return pointer;
}

static inline __attribute__((always_inline)) void ijfw_set_stack_pointer(char *pointer) {
    __asm__ volatile("local.get %0\n global.set __stack_pointer" : : "r"(pointer) : "memory");
}

#endif
