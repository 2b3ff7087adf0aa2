// What the C that recipe/translate.py writes is made of. Each ARM function becomes one routine, which
// keeps registers in variables and stores them only for a call or when it leaves.
#ifndef IJFW_ARM_TRANSLATED_H
#define IJFW_ARM_TRANSLATED_H

#include "helpers.h"

// The compiler drops whatever a routine does not use. No function takes flags from its caller.
#define ENTER                                                                                   \
    u32 base, aim, a, b, t, N = 0, Z = 0, C = 0, L = 0;                                         \
    u64 wide;                                                                                   \
    u32 r0 = cpu->r[0], r1 = cpu->r[1], r2 = cpu->r[2], r3 = cpu->r[3], r4 = cpu->r[4],         \
        r5 = cpu->r[5], r6 = cpu->r[6], r7 = cpu->r[7], r8 = cpu->r[8], r9 = cpu->r[9],         \
        r10 = cpu->r[10], r11 = cpu->r[11], r12 = cpu->r[12], r13 = cpu->r[13], r14 = cpu->r[14];

#define ENTRANCE arm_entrance_of(AT(u32, pc))

// Keeps the compiler from leading jumps around a gate. recipe/loops.py says what those are for.
#define GATE __asm__ volatile("" : "+r"(aim));

#define SAVE(n) cpu->r[n] = r##n;
#define SAVE_FLAGS cpu->flags = N << 3 | Z << 2 | C << 1 | (N ^ L);

// A function that returns leaves the registers from r4 on as they were, or as nobody needs them.
#define CALL(return_offset)                          \
    if (!arm_call(cpu, t, base + (return_offset))) { \
        goto unwound;                                \
    }                                                \
    r0 = cpu->r[0], r1 = cpu->r[1], r2 = cpu->r[2], r3 = cpu->r[3];

// The flags of the result t, from the operands a and b.
#define FLAGS_OF_LOGIC L ^= N ^ t >> 31, N = t >> 31, Z = t == 0;
#define FLAGS_OF_DIFFERENCE N = t >> 31, Z = a == b, C = a >= b, L = (int32_t)a < (int32_t)b;
#define FLAGS_OF_SUM(carry) \
    N = t >> 31, Z = t == 0, L = (int64_t)(int32_t)a + (int32_t)b + carry < 0, C = ((u64)a + b + carry) >> 32;

// Shifts by 0 to 255 places, and the carries of shifts by 1 to 255.
ARM_INLINE u32 LSL(u32 value, u32 n) { return n > 31 ? 0 : value << n; }
ARM_INLINE u32 LSR(u32 value, u32 n) { return n > 31 ? 0 : value >> n; }
ARM_INLINE u32 ASR(u32 value, u32 n) { return (int32_t)value >> (n > 31 ? 31 : n); }
ARM_INLINE u32 ROR(u32 value, u32 n) { return __builtin_rotateright32(value, n); }
ARM_INLINE u32 LSL_CARRY(u32 value, u32 n) { return LSL(value, n - 1) >> 31; }
ARM_INLINE u32 LSR_CARRY(u32 value, u32 n) { return LSR(value, n - 1) & 1; }
ARM_INLINE u32 ASR_CARRY(u32 value, u32 n) { return ASR(value, n - 1) & 1; }
ARM_INLINE u32 ROR_CARRY(u32 value, u32 n) { return ROR(value, n) >> 31; }

#endif
