// libgcc's arithmetic, done by wasm's own instructions.
//
// armel has no floating-point unit and no division, so its code calls a helper for each such
// operation. HELPER_name does what __aeabi_name does, on variables r0 to r3. Translated code has
// them inline. wasm keeps no floating-point flags, so they are worked out from unusual results.
#ifndef IJFW_ARM_HELPERS_H
#define IJFW_ARM_HELPERS_H

#include "cpu.h"

// As in glibc's fenv.h for ARM.
enum { FLOAT_INVALID = 1, FLOAT_DIVIDE = 2, FLOAT_OVERFLOW = 4, FLOAT_UNDERFLOW = 8 };

extern u32 arm_float_flags;

// These raise the flags for a result that is not a normal number.
void arm_note_sum(double a, double b, double result);
void arm_note_product(double a, double b, double result);
void arm_note_quotient(double a, double b, double result);
void arm_note_float_product(float a, float b, float result);
void arm_note_float_quotient(float a, float b, float result);

// C leaves a conversion that is out of range undefined. These give what x86-64 gives, which is
// what scripts and their authors expect.
int32_t arm_to_int(double value);
int64_t arm_to_long(double value);
u64 arm_to_unsigned_long(double value);
float arm_to_float(double value);

_Noreturn void arm_divided_by_zero(void);

#define LONG_01 (r0 | (u64)r1 << 32)
#define LONG_23 (r2 | (u64)r3 << 32)
#define DOUBLE_01 __builtin_bit_cast(double, LONG_01)
#define DOUBLE_23 __builtin_bit_cast(double, LONG_23)
#define FLOAT_0 __builtin_bit_cast(float, r0)
#define FLOAT_1 __builtin_bit_cast(float, r1)
#define GIVE_LONG(value) { u64 bits = (value); r0 = bits, r1 = bits >> 32; }
#define GIVE_DOUBLE(value) GIVE_LONG(__builtin_bit_cast(u64, (double)(value)))
#define GIVE_FLOAT(value) r0 = __builtin_bit_cast(u32, (float)(value));

// Tests of a result by its exponent: all ones, or either that or all zeros.
#define DOUBLE_NOT_FINITE (r1 << 1 >= 0xffe00000u)
#define DOUBLE_NOT_NORMAL ((r1 << 1) + 0x00200000u < 0x00400000u)
#define FLOAT_NOT_FINITE (r0 << 1 >= 0xff000000u)
#define FLOAT_NOT_NORMAL ((r0 << 1) + 0x01000000u < 0x02000000u)

#define ON_DOUBLES(operator, unusual, note) {                    \
        double a = DOUBLE_01, b = DOUBLE_23, c = a operator b;   \
        GIVE_DOUBLE(c)                                           \
        if (__builtin_expect(unusual, 0)) note(a, b, c);         \
    }
#define ON_FLOATS(operator, unusual, note) {                     \
        float a = FLOAT_0, b = FLOAT_1, c = a operator b;        \
        GIVE_FLOAT(c)                                            \
        if (__builtin_expect(unusual, 0)) note(a, b, c);         \
    }

#define HELPER_dadd ON_DOUBLES(+, DOUBLE_NOT_FINITE, arm_note_sum)
#define HELPER_dsub ON_DOUBLES(-, DOUBLE_NOT_FINITE, arm_note_sum)
#define HELPER_dmul ON_DOUBLES(*, DOUBLE_NOT_NORMAL, arm_note_product)
#define HELPER_ddiv ON_DOUBLES(/, DOUBLE_NOT_NORMAL, arm_note_quotient)
#define HELPER_fadd ON_FLOATS(+, FLOAT_NOT_FINITE, arm_note_sum)
#define HELPER_fsub ON_FLOATS(-, FLOAT_NOT_FINITE, arm_note_sum)
#define HELPER_fmul ON_FLOATS(*, FLOAT_NOT_NORMAL, arm_note_float_product)
#define HELPER_fdiv ON_FLOATS(/, FLOAT_NOT_NORMAL, arm_note_float_quotient)

#define HELPER_dcmpeq r0 = DOUBLE_01 == DOUBLE_23;
#define HELPER_dcmplt r0 = DOUBLE_01 < DOUBLE_23;
#define HELPER_dcmple r0 = DOUBLE_01 <= DOUBLE_23;
#define HELPER_dcmpgt r0 = DOUBLE_01 > DOUBLE_23;
#define HELPER_dcmpge r0 = DOUBLE_01 >= DOUBLE_23;
#define HELPER_dcmpun r0 = __builtin_isunordered(DOUBLE_01, DOUBLE_23);
#define HELPER_fcmpeq r0 = FLOAT_0 == FLOAT_1;
#define HELPER_fcmplt r0 = FLOAT_0 < FLOAT_1;
#define HELPER_fcmple r0 = FLOAT_0 <= FLOAT_1;
#define HELPER_fcmpgt r0 = FLOAT_0 > FLOAT_1;
#define HELPER_fcmpge r0 = FLOAT_0 >= FLOAT_1;
#define HELPER_fcmpun r0 = __builtin_isunordered(FLOAT_0, FLOAT_1);

#define HELPER_i2d GIVE_DOUBLE((int32_t)r0)
#define HELPER_ui2d GIVE_DOUBLE(r0)
#define HELPER_l2d GIVE_DOUBLE((int64_t)LONG_01)
#define HELPER_ul2d GIVE_DOUBLE(LONG_01)
#define HELPER_f2d GIVE_DOUBLE(FLOAT_0)
#define HELPER_i2f GIVE_FLOAT((int32_t)r0)
#define HELPER_ui2f GIVE_FLOAT(r0)
#define HELPER_l2f GIVE_FLOAT((int64_t)LONG_01)
#define HELPER_ul2f GIVE_FLOAT(LONG_01)
#define HELPER_d2f GIVE_FLOAT(arm_to_float(DOUBLE_01))
#define HELPER_d2iz r0 = arm_to_int(DOUBLE_01);
#define HELPER_d2uiz r0 = arm_to_long(DOUBLE_01);
#define HELPER_d2lz GIVE_LONG(arm_to_long(DOUBLE_01))
#define HELPER_d2ulz GIVE_LONG(arm_to_unsigned_long(DOUBLE_01))
#define HELPER_f2iz r0 = arm_to_int(FLOAT_0);
#define HELPER_f2uiz r0 = arm_to_long(FLOAT_0);
#define HELPER_f2lz GIVE_LONG(arm_to_long(FLOAT_0))
#define HELPER_f2ulz GIVE_LONG(arm_to_unsigned_long(FLOAT_0))

// Dividing the least number by -1 wraps on ARM, and would trap in wasm.
#define DIVISOR(value) ((value) ? (value) : (arm_divided_by_zero(), 1))
#define SIGNED_QUOTIENT(type, a, b) ((type)(b) == -1 ? -(a) : (type)(a) / (type)DIVISOR(b))
#define DIVIDE_WORDS(quotient) { u32 q = (quotient); r1 = r0 - q * r1, r0 = q; }
#define DIVIDE_LONGS(quotient) {                            \
        u64 q = (quotient), rest = LONG_01 - q * LONG_23;   \
        r0 = q, r1 = q >> 32, r2 = rest, r3 = rest >> 32;   \
    }

#define HELPER_idiv r0 = SIGNED_QUOTIENT(int32_t, r0, r1);
#define HELPER_uidiv r0 /= DIVISOR(r1);
#define HELPER_idivmod DIVIDE_WORDS(SIGNED_QUOTIENT(int32_t, r0, r1))
#define HELPER_uidivmod DIVIDE_WORDS(r0 / DIVISOR(r1))
#define HELPER_ldivmod DIVIDE_LONGS(SIGNED_QUOTIENT(int64_t, LONG_01, LONG_23))
#define HELPER_uldivmod DIVIDE_LONGS(LONG_01 / DIVISOR(LONG_23))

// A routine that does one helper's work, for the interpreter's calls.
#define HELPER_ROUTINE(name)                                                   \
    static u32 helper_##name(arm_cpu *cpu, u32 pc) {                           \
        u32 r0 = cpu->r[0], r1 = cpu->r[1], r2 = cpu->r[2], r3 = cpu->r[3];    \
        HELPER_##name                                                          \
        cpu->r[0] = r0, cpu->r[1] = r1, cpu->r[2] = r2, cpu->r[3] = r3;        \
        return cpu->r[LR];                                                     \
    }

#endif
