// An ARMv5TE processor that shares CPython's linear memory.
//
// Debian's armel lays out data exactly as wasm32 does, so a pointer means the same on both sides.
// Only pointers to functions differ: below ARM_FIRST_ADDRESS one is an index into wasm's table,
// and from there on the address of ARM code.
#ifndef IJFW_ARM_CPU_H
#define IJFW_ARM_CPU_H

#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

// recipe/bridge.py has the same number.
#define ARM_FIRST_ADDRESS 0x10000u

#define ARM_INLINE static inline __attribute__((always_inline))

// The value of a type at an address.
#define AT(type, address) (*(type *)(uintptr_t)(address))

enum { SP = 13, LR = 14, PC = 15 };
enum { FLAG_V = 1, FLAG_C = 2, FLAG_Z = 4, FLAG_N = 8 };

// One call from wasm into ARM code.
typedef struct {
    u32 r[16];
    u32 flags;
    u32 floor; // the stack pointer must stay above this
    struct arm_thread *thread;
} arm_cpu;

// A routine is wasm that stands in for the ARM code at pc, and returns where to go on.
// It is put there by overwriting one instruction with a word that ARM leaves undefined. Its low
// half is the routine. The next byte marks a helper, or says which of the routine's entrances this is.
typedef u32 arm_routine(arm_cpu *cpu, u32 pc);

enum { ARM_HELPER = 0x80 };

ARM_INLINE u32 arm_patch_for(arm_routine *routine, u8 entrance) {
    return 0xff000000u | entrance << 16 | (uintptr_t)routine;
}
ARM_INLINE u8 arm_entrance_of(u32 patch) { return patch >> 16; }
ARM_INLINE bool arm_is_helper(u32 word) { return word >> 16 == (0xff00 | ARM_HELPER); }
ARM_INLINE bool arm_is_patch(u32 word) { return word >> 24 == 0xff; }
ARM_INLINE arm_routine *arm_routine_of(u32 patch) { return (arm_routine *)(uintptr_t)(patch & 0xffff); }

// Interprets from pc up to a call, a return or a patch, and returns where to go on.
u32 arm_interpret(arm_cpu *cpu, u32 pc);

// Runs the function at pc, of either kind, and reports whether it returned to the address in LR.
// If it did not, as after a throw or a longjmp, the work goes on at r[PC].
bool arm_call(arm_cpu *cpu, u32 pc, u32 link);

// Says what is not supported, and where, and ends the run.
_Noreturn void arm_stop(u32 pc, const char *format, ...) __attribute__((format(printf, 2, 3)));

// How the interpreter came to an address. recipe/choose.py has the same numbers.
typedef enum { BY_BRANCH, BY_CALL, BY_SWITCH } arm_arrival;

extern bool arm_profiling;
void arm_count_arrival(u32 pc, arm_arrival how);

#endif
