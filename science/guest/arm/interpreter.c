// The ARM instructions of ARMv5TE that a user's program can hold, less the saturating ones, SWP and
// MRS/MSR, which compilers do not emit. Those, Thumb and the coprocessors stop the run.
#include "cpu.h"

#define BIT(n) (word >> (n) & 1)
#define REGISTER_AT(n) (word >> (n) & 15)

enum { ALWAYS = 14, UNCONDITIONAL = 15 };
enum { LSL, LSR, ASR, ROR };
enum { AND, EOR, SUB, RSB, ADD, ADC, SBC, RSC, TST, TEQ, CMP, CMN, ORR, MOV, BIC, MVN };

// For each condition, bit n says whether it holds when the flags are n.
static const u16 conditions[16] = {
    0xf0f0, 0x0f0f, 0xcccc, 0x3333, 0xff00, 0x00ff, 0xaaaa, 0x5555, // EQ NE CS CC MI PL VS VC
    0x0c0c, 0xf3f3, 0xaa55, 0x55aa, 0x0a05, 0xf5fa, 0xffff, 0x0000, // HI LS GE LT GT LE AL
};

typedef struct {
    u32 value, carry;
} operand;

ARM_INLINE u32 carry_of(u32 flags) { return flags >> 1 & 1; }
ARM_INLINE u32 sign_and_zero(u32 value) { return value >> 31 << 3 | (value == 0) << 2; }

static _Noreturn __attribute__((noinline)) void refuse(u32 address) {
    arm_stop(address, "the ARM instruction %08x is not supported", AT(u32, address));
}

// A register, shifted by a constant or by another register.
ARM_INLINE operand shifted(const u32 *r, u32 word, u32 flags) {
    u32 value = r[REGISTER_AT(0)], kind = word >> 5 & 3;
    if (!(word & 0xff0)) {
        return (operand){value, carry_of(flags)};
    }
    u32 amount = BIT(4) ? r[REGISTER_AT(8)] & 255 : word >> 7 & 31;
    if (amount == 0) {
        if (BIT(4)) {
            return (operand){value, carry_of(flags)};
        }
        if (kind == ROR) { // which then means RRX
            return (operand){value >> 1 | carry_of(flags) << 31, value & 1};
        }
        amount = 32;
    }
    switch (kind) {
    case LSL:
        return (operand){amount > 31 ? 0 : value << amount, amount > 32 ? 0 : value >> (32 - amount) & 1};
    case LSR:
        return (operand){amount > 31 ? 0 : value >> amount, amount > 32 ? 0 : value >> (amount - 1) & 1};
    case ASR:
        return (operand){(int32_t)value >> (amount > 31 ? 31 : amount), value >> (amount > 31 ? 31 : amount - 1) & 1};
    default:
        value = __builtin_rotateright32(value, amount);
        return (operand){value, value >> 31};
    }
}

ARM_INLINE operand immediate(u32 word, u32 flags) {
    u32 value = __builtin_rotateright32(word & 255, word >> 7 & 30);
    return (operand){value, word & 0xf00 ? value >> 31 : carry_of(flags)};
}

// Does a data-processing instruction, and returns the flags after it.
ARM_INLINE u32 compute(u32 *r, u32 word, u32 opcode, bool sets_flags, operand second, u32 flags) {
    u32 a = r[REGISTER_AT(16)], b = second.value, carry = 0, result = 0;
    bool adds = false;
    switch (opcode) {
    case AND: case TST: result = a & b; break;
    case EOR: case TEQ: result = a ^ b; break;
    case ORR: result = a | b; break;
    case MOV: result = b; break;
    case BIC: result = a & ~b; break;
    case MVN: result = ~b; break;
    case ADD: case CMN: adds = true; break;
    case ADC: adds = true, carry = carry_of(flags); break;
    case SUB: case CMP: adds = true, b = ~b, carry = 1; break;
    case SBC: adds = true, b = ~b, carry = carry_of(flags); break;
    case RSB: adds = true, a = ~a, carry = 1; break;
    case RSC: adds = true, a = ~a, carry = carry_of(flags); break;
    }
    if (adds) {
        result = a + b + carry;
    }
    if (opcode < TST || opcode > CMN) {
        r[REGISTER_AT(12)] = result;
    }
    if (!sets_flags) {
        return flags;
    }
    if (!adds) {
        return sign_and_zero(result) | second.carry << 1 | (flags & FLAG_V);
    }
    return sign_and_zero(result) | (u32)(((u64)a + b + carry) >> 32) << 1 | ((a ^ result) & (b ^ result)) >> 31;
}

// MUL, MLA and their long forms. Returns the flags.
ARM_INLINE u32 multiply(u32 *r, u32 word, u32 flags) {
    u32 x = r[REGISTER_AT(0)], y = r[REGISTER_AT(8)], *low = &r[REGISTER_AT(12)], *high = &r[REGISTER_AT(16)];
    u32 outcome;
    if (BIT(23)) {
        u64 product = BIT(22) ? (u64)((int64_t)(int32_t)x * (int32_t)y) : (u64)x * y;
        product += BIT(21) ? *low | (u64)*high << 32 : 0;
        *low = product;
        *high = product >> 32;
        outcome = product >> 63 << 3 | (product == 0) << 2;
    } else {
        *high = x * y + (BIT(21) ? *low : 0);
        outcome = sign_and_zero(*high);
    }
    return BIT(20) ? outcome | (flags & (FLAG_C | FLAG_V)) : flags;
}

// The multiplications of signed halfwords. Nothing can read the Q flag, so it is not kept.
ARM_INLINE void multiply_halves(u32 *r, u32 word) {
    u32 *addend = &r[REGISTER_AT(12)], *result = &r[REGISTER_AT(16)];
    int32_t whole = r[REGISTER_AT(0)];
    int32_t x = (int16_t)(whole >> 16 * BIT(5)), y = (int16_t)(r[REGISTER_AT(8)] >> 16 * BIT(6));
    switch (word >> 21 & 3) {
    case 0: // SMLAxy
        *result = x * y + *addend;
        break;
    case 1: // SMLAWy and SMULWy
        *result = (u32)((int64_t)whole * y >> 16) + (BIT(5) ? 0 : *addend);
        break;
    case 2: { // SMLALxy
        u64 sum = (*addend | (u64)*result << 32) + (int64_t)(x * y);
        *addend = sum;
        *result = sum >> 32;
        break;
    }
    default: // SMULxy
        *result = x * y;
    }
}

// Returns the address of a load or store, having written it back if the instruction says so.
ARM_INLINE u32 address_of(u32 *r, u32 word, u32 offset) {
    u32 base = r[REGISTER_AT(16)], moved = BIT(23) ? base + offset : base - offset;
    if (!BIT(24) || BIT(21)) {
        r[REGISTER_AT(16)] = moved;
    }
    return BIT(24) ? moved : base;
}

// Loads or stores a word or a byte.
ARM_INLINE void transfer(u32 *r, u32 word, u32 offset) {
    u32 *data = &r[REGISTER_AT(12)], stored = *data, address = address_of(r, word, offset);
    if (BIT(20)) {
        *data = BIT(22) ? AT(u8, address) : AT(u32, address);
    } else if (BIT(22)) {
        AT(u8, address) = stored;
    } else {
        AT(u32, address) = stored;
    }
}

// Loads or stores a halfword or a pair of words, or loads a signed byte.
ARM_INLINE void transfer_other(u32 *r, u32 word) {
    u32 offset = BIT(22) ? (word >> 4 & 0xf0) | (word & 15) : r[REGISTER_AT(0)];
    u32 *data = &r[REGISTER_AT(12)], stored = *data, address = address_of(r, word, offset);
    switch (BIT(20) << 2 | (word >> 5 & 3)) {
    case 1: AT(u16, address) = stored; break;
    case 2: AT(u64, data) = AT(u64, address); break;
    case 3: AT(u64, address) = AT(u64, data); break;
    case 5: *data = AT(u16, address); break;
    case 6: *data = AT(int8_t, address); break;
    case 7: *data = AT(int16_t, address); break;
    }
}

// LDM and STM.
ARM_INLINE void transfer_many(u32 *r, u32 word) {
    u32 list = word & 0xffff, size = 4 * __builtin_popcount(list), *base = &r[REGISTER_AT(16)];
    u32 moved = BIT(23) ? *base + size : *base - size;
    u32 address = (BIT(23) ? *base : moved) + (BIT(24) == BIT(23) ? 4 : 0);
    if (BIT(20)) {
        for (; list; list &= list - 1, address += 4) {
            r[__builtin_ctz(list)] = AT(u32, address);
        }
    } else {
        for (; list; list &= list - 1, address += 4) {
            AT(u32, address) = r[__builtin_ctz(list)];
        }
    }
    if (BIT(21)) {
        *base = moved;
    }
}

ARM_INLINE u32 arrive(u32 pc, arm_arrival how) {
    if (__builtin_expect(arm_profiling, 0)) {
        arm_count_arrival(pc, how);
    }
    return pc;
}

// The switch below is on bits 27 to 20, and has a copy of compute() for each value that needs one.
#define COMPUTE(opcode, sets_flags)                                               \
    case (opcode) << 1 | (sets_flags):                                            \
        if ((word & 0x90) == 0x90) {                                              \
            goto multiply_or_transfer;                                            \
        }                                                                         \
        flags = compute(r, word, opcode, sets_flags, shifted(r, word, flags), flags); \
        break;                                                                    \
    case 0x20 | (opcode) << 1 | (sets_flags):                                     \
        flags = compute(r, word, opcode, sets_flags, immediate(word, flags), flags);  \
        break;
#define COMPUTE_BOTH(opcode) COMPUTE(opcode, 0) COMPUTE(opcode, 1)

u32 arm_interpret(arm_cpu *cpu, u32 pc) {
    u32 *r = cpu->r, flags = cpu->flags;
    if (pc & 3) {
        arm_stop(pc, "Thumb code is not supported");
    }
    for (;;) {
        u32 word = AT(u32, pc), condition = word >> 28, next = pc + 4;
        if (condition != ALWAYS && !(conditions[condition] >> flags & 1)) {
            if (condition == UNCONDITIONAL) {
                if (arm_is_patch(word)) {
                    goto leave;
                }
                if ((word & 0x0d70f000) != 0x0550f000) { // PLD is only a hint
                    refuse(pc);
                }
            }
            pc = (word >> 24 & 15) == 0xa ? arrive(next, BY_BRANCH) : next;
            continue;
        }
        r[PC] = pc + 8;
        switch (word >> 20 & 255) {
            COMPUTE_BOTH(AND) COMPUTE_BOTH(EOR) COMPUTE_BOTH(SUB) COMPUTE_BOTH(RSB)
            COMPUTE_BOTH(ADD) COMPUTE_BOTH(ADC) COMPUTE_BOTH(SBC) COMPUTE_BOTH(RSC)
            COMPUTE(TST, 1) COMPUTE(TEQ, 1) COMPUTE(CMP, 1) COMPUTE(CMN, 1)
            COMPUTE_BOTH(ORR) COMPUTE_BOTH(MOV) COMPUTE_BOTH(BIC) COMPUTE_BOTH(MVN)
        case 0x10: case 0x12: case 0x14: case 0x16: // where comparisons that set no flags would be
            if ((word & 0x90) == 0x90) {
                goto multiply_or_transfer;
            }
            if ((word & 0x0fffffd0) == 0x012fff10) { // BX and BLX
                pc = r[REGISTER_AT(0)];
                if (BIT(5)) {
                    r[LR] = next;
                }
                if (BIT(5) || REGISTER_AT(0) != LR) {
                    arrive(pc, BY_CALL);
                }
                goto leave;
            }
            if ((word & 0x0fff0ff0) == 0x016f0f10) { // CLZ
                r[REGISTER_AT(12)] = __builtin_clzg(r[REGISTER_AT(0)], 32);
            } else if ((word & 0x90) == 0x80) {
                multiply_halves(r, word);
            } else {
                refuse(pc);
            }
            pc = next;
            continue;
        multiply_or_transfer:
            if (word & 0x60) {
                transfer_other(r, word);
            } else if (BIT(24) || (word >> 22 & 3) == 1) {
                refuse(pc);
            } else {
                flags = multiply(r, word, flags);
            }
            pc = next;
            continue;
        case 0x59: // the commonest of all: LDR and STR at a positive offset
            r[REGISTER_AT(12)] = AT(u32, r[REGISTER_AT(16)] + (word & 0xfff));
            break;
        case 0x58:
            AT(u32, r[REGISTER_AT(16)] + (word & 0xfff)) = r[REGISTER_AT(12)];
            break;
        case 0x40 ... 0x57: case 0x5a ... 0x5f:
            transfer(r, word, word & 0xfff);
            break;
        case 0x60 ... 0x7f:
            if (BIT(4)) {
                refuse(pc);
            }
            transfer(r, word, shifted(r, word, flags).value);
            break;
        case 0x80 ... 0x9f:
            if (BIT(22)) {
                refuse(pc);
            }
            transfer_many(r, word);
            if (BIT(20) && BIT(PC)) {
                pc = r[PC];
                goto leave;
            }
            pc = next;
            continue;
        case 0xa0 ... 0xaf: // B
            pc = arrive(pc + 8 + ((int32_t)(word << 8) >> 6), BY_BRANCH);
            continue;
        case 0xb0 ... 0xbf: // BL
            r[LR] = next;
            pc += 8 + ((int32_t)(word << 8) >> 6);
            if (arm_is_helper(AT(u32, pc))) { // all arithmetic on floats comes this way
                pc = arm_routine_of(AT(u32, pc))(cpu, pc);
                continue;
            }
            arrive(pc, BY_CALL);
            goto leave;
        default:
            refuse(pc);
        }
        // A computation or a load is a jump when PC is its destination.
        if (__builtin_expect(REGISTER_AT(12) == PC, 0) && (!BIT(26) || BIT(20))) {
            pc = r[PC];
            if (REGISTER_AT(16) != SP) { // which would be a return
                arrive(pc, REGISTER_AT(16) == PC ? BY_SWITCH : BY_CALL);
            }
            goto leave;
        }
        pc = next;
    }
leave:
    cpu->flags = flags;
    return pc;
}
