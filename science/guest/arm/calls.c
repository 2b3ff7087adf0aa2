// Carries calls across the border between wasm and ARM code.
//
// Both ways, the arguments travel as ARM would have them on its stack if it used no registers:
// a row of words, with 64-bit values at even places. recipe/bridge.py adds the wasm that packs and
// unpacks such a row for each signature, once the module is linked.
#include "calls.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "errno_module.h"
#include "helpers.h"

enum {
    STACK_SIZE = 2 << 20,
    STACK_NEEDED = 768 << 10, // a call from wasm that finds less than this takes a new stack
    STACK_MARGIN = 256 << 10, // room for the frame that is made between two checks
    IN_REGISTERS = 4,
};

// Linux gives ARMv5 its atomic operations as code at fixed addresses.
#define KERNEL_PAGE 0xffff0000u
#define KERNEL_BARRIER 0xffff0fa0u
#define KERNEL_EXCHANGE 0xffff0fc0u
// Where a function that wasm called returns to.
#define BACK_TO_WASM 0xfffffff0u

// What this file shares with recipe/bridge.py, which knows the layout.
static struct {
    u32 target; // of the latest indirect call
    _Alignas(8) u32 arguments[62];
    u16 unpackers[ARM_FIRST_ADDRESS]; // for each function in the table, the unpacker of its signature
} bridge;

typedef u64 unpacker(u32 function, const u32 *arguments);

__attribute__((export_name("arm_bridge"))) void *arm_bridge(void) { return &bridge; }

static u8 traits[ARM_FIRST_ADDRESS];
static pthread_key_t thread_key;
static bool has_key;
static void *spare_stack;
arm_thread *arm_running;

u32 arm_publish(const arm_export *export) {
    u32 address = (uintptr_t)export->address;
    if (export->traits & IS_ROUTINE) {
        u32 *code = arm_allocate(sizeof *code);
        *code = arm_patch_for((arm_routine *)export->address, 0);
        return (uintptr_t)code;
    }
    if (export->traits) {
        traits[address] = export->traits;
    }
    return address;
}

u32 arm_missing(arm_cpu *cpu, u32 pc) {
    arm_stop(cpu->r[LR], "the function %s is not supported", &AT(char, pc + 4));
}

static void resume(arm_thread *thread) {
    if (arm_running) {
        arm_running->float_flags = arm_float_flags;
    }
    arm_float_flags = thread->float_flags;
    arm_running = thread;
}

static arm_thread *this_thread(void) {
    if (!has_key) {
        has_key = pthread_key_create(&thread_key, NULL) == 0;
    }
    arm_thread *thread = pthread_getspecific(thread_key);
    if (!thread) {
        thread = arm_allocate(sizeof *thread);
        pthread_setspecific(thread_key, thread);
    }
    return thread;
}

// Keys here have no destructors, so each thread's routine is wrapped in one that frees its record.

typedef struct {
    void *(*routine)(void *);
    void *argument;
} thread_start;

static void *run_thread(void *allocated) {
    thread_start start = *(thread_start *)allocated;
    free(allocated);
    void *result = start.routine(start.argument);
    arm_thread *thread = has_key ? pthread_getspecific(thread_key) : NULL;
    for (int i = 0; thread && i < arm_library_count; i++) {
        free(thread->storage[i]);
    }
    if (arm_running == thread) {
        arm_running = NULL;
    }
    free(thread);
    return result;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (!start) {
        return EAGAIN;
    }
    *start = (thread_start){routine, argument};
    int error = __real_pthread_create(id, attributes, run_thread, start);
    if (error) {
        free(start);
    }
    return error;
}

// A variadic function in wasm takes a pointer to the rest, laid out just as ARM has them.
static __attribute__((noinline)) u64 call_with_traits(arm_cpu *cpu, u32 function, const u32 *arguments) {
    u32 fixed = traits[function] & FIXED_ARGUMENTS, row[FIXED_ARGUMENTS + 1];
    if (fixed) {
        memcpy(row, arguments, fixed * sizeof *row);
        row[fixed] = (uintptr_t)(arguments + fixed);
        arguments = row;
    }
    errno = 0;
    u64 result = ((unpacker *)(uintptr_t)bridge.unpackers[function])(function, arguments);
    if (traits[function] & SETS_ERRNO && errno) {
        cpu->thread->error = ijfw_linux_errno(errno);
    }
    return result;
}

ARM_INLINE void call_wasm(arm_cpu *cpu, u32 function) {
    unpacker *unpack = (unpacker *)(uintptr_t)bridge.unpackers[function];
    if (!unpack) {
        arm_stop(cpu->r[LR], "a call to %#x, where there is no function", function);
    }
    // The registers go just under the arguments that are on the stack.
    u32 *arguments = &AT(u32, cpu->r[SP]) - IN_REGISTERS;
    AT(u64, arguments) = AT(u64, &cpu->r[0]);
    AT(u64, arguments + 2) = AT(u64, &cpu->r[2]);
    AT(u64, cpu->r) = traits[function] ? call_with_traits(cpu, function, arguments) : unpack(function, arguments);
    if (cpu->thread != arm_running) {
        resume(cpu->thread);
    }
}

// Threads take turns only inside calls to wasm, so these need no care.
static __attribute__((noinline)) void call_kernel(arm_cpu *cpu, u32 pc) {
    if (pc == KERNEL_EXCHANGE) {
        bool equal = AT(u32, cpu->r[2]) == cpu->r[0];
        if (equal) {
            AT(u32, cpu->r[2]) = cpu->r[1];
        }
        cpu->r[0] = !equal;
        cpu->flags = equal ? FLAG_Z | FLAG_C : 0;
    } else if (pc != KERNEL_BARRIER) {
        arm_stop(cpu->r[LR], "the kernel's helper at %#x is not supported", pc);
    }
}

bool arm_call(arm_cpu *cpu, u32 pc, u32 link) {
    u32 frame = cpu->r[SP];
    cpu->r[LR] = link;
    for (u32 sp = frame;;) {
        if (sp < cpu->floor) {
            arm_stop(pc, "the stack of compiled code is used up");
        }
        if (pc < ARM_FIRST_ADDRESS) {
            call_wasm(cpu, pc);
            pc = cpu->r[LR];
        } else if (pc >= KERNEL_PAGE) {
            call_kernel(cpu, pc);
            pc = cpu->r[LR];
        } else if (arm_is_patch(AT(u32, pc))) {
            pc = arm_routine_of(AT(u32, pc))(cpu, pc);
        } else {
            pc = arm_interpret(cpu, pc);
        }
        sp = cpu->r[SP];
        if (sp == frame && pc == link) {
            return true;
        }
        // With the caller's frame on top, only a tail call still belongs to this call.
        if (sp > frame || (sp == frame && cpu->r[LR] != link && link != BACK_TO_WASM)) {
            cpu->r[PC] = pc;
            return false;
        }
    }
}

// Calls bridge.target with the first count words of bridge.arguments.
// An indirect call in wasm comes here when its target is an address.
__attribute__((export_name("arm_enter"))) u64 arm_enter(u32 count) {
    u32 function = bridge.target;
    arm_cpu cpu;
    cpu.flags = 0;
    cpu.thread = this_thread();
    if (cpu.thread != arm_running) {
        resume(cpu.thread);
    }

    arm_cpu *outer = cpu.thread->innermost;
    void *stack = NULL;
    u32 top;
    if (outer && outer->r[SP] - outer->floor >= STACK_NEEDED) {
        top = outer->r[SP] - IN_REGISTERS * sizeof(u32);
        cpu.floor = outer->floor;
    } else {
        stack = spare_stack ? spare_stack : malloc(STACK_SIZE);
        if (!stack) {
            arm_stop(function, "there is no memory for the stack of compiled code");
        }
        spare_stack = NULL;
        top = (uintptr_t)stack + STACK_SIZE;
        cpu.floor = (uintptr_t)stack + STACK_MARGIN;
    }
    cpu.r[SP] = (top - count * sizeof(u32)) & ~7u;
    AT(u64, &cpu.r[0]) = AT(u64, &bridge.arguments[0]);
    AT(u64, &cpu.r[2]) = AT(u64, &bridge.arguments[2]);
    for (u32 i = IN_REGISTERS; i < count; i++) {
        (&AT(volatile u32, cpu.r[SP]))[i - IN_REGISTERS] = bridge.arguments[i];
    }

    if (arm_profiling) {
        arm_count_arrival(function, BY_CALL);
    }
    cpu.thread->innermost = &cpu;
    if (!arm_call(&cpu, function, BACK_TO_WASM)) {
        arm_stop(cpu.r[PC], "a longjmp out of a callback is not supported");
    }
    cpu.thread->innermost = outer;
    if (stack && spare_stack) {
        free(stack);
    } else if (stack) {
        spare_stack = stack;
    }
    return AT(u64, cpu.r);
}
