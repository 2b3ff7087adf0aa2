// What cases.h is written with. The macros use the variables of the bytecode loop.
#include "frames.h"
#include "numbers.h"
#include "operands.h"

#define HAS_FAST_CASE(op)                                                                                 \
    (op == LOAD_FAST || op == LOAD_CONST || op == LOAD_NAME || op == LOAD_FAST_LOAD_FAST ||               \
     op == STORE_NAME || op == BINARY_OP || op == COMPARE_OP || op == FOR_ITER_RANGE ||                   \
     op == CALL_PY_EXACT_ARGS || op == RETURN_VALUE || op == RETURN_CONST)

// CPython's case for such an opcode keeps its label, but gets a number that no opcode has.
#undef TARGET
#define TARGET(op) case op + 256 * HAS_FAST_CASE(op): TARGET_##op:
#pragma clang diagnostic ignored "-Wswitch"

#define IS(op) (opaque(opcode) == op)
#define SIZE_OF(family) (1 + INLINE_CACHE_ENTRIES_##family)

// Moves on by count code units, and reads the instruction there.
#define ADVANCE(count)         \
    do {                       \
        next_instr += (count); \
        NEXTOPARG();           \
    } while (0)

// Drops those of first and second that are on the stack.
#define RELEASE_OPERANDS()              \
    do {                                \
        if (stacked) {                  \
            release_number(first);      \
            if (stacked > 1) {          \
                release_number(second); \
            }                           \
            STACK_SHRINK(stacked);      \
        }                               \
    } while (0)

// Does the BINARY_OP or COMPARE_OP at next_instr, if first and second unbox as this kind.
#define START_WITH(kind, type)                                              \
    do {                                                                    \
        type a, b;                                                          \
        if (unbox_##kind(first, &a) && unbox_##kind(second, &b)) {          \
            if (IS(COMPARE_OP)) {                                           \
                outcome = COMPARISON_BIT(a, b) & oparg;                     \
                RELEASE_OPERANDS();                                         \
                goto compared;                                              \
            }                                                               \
            if (calculate_##kind(oparg, a, b, &kind)) {                     \
                RELEASE_OPERANDS();                                         \
                goto calculated_##kind;                                     \
            }                                                               \
        }                                                                   \
    } while (0)

// Follows the BINARY_OP at next_instr for as long as its result can stay unboxed, in the
// variable that is named after its kind.
#define CARRY_ON_WITH(kind, type)                                                              \
    for (;;) {                                                                                 \
        type a, b;                                                                             \
        ADVANCE(SIZE_OF(BINARY_OP));                                                           \
        if (IS(LOAD_FAST)) {                                                                   \
            second = GETLOCAL(oparg);                                                          \
        } else if (IS(LOAD_CONST)) {                                                           \
            second = constant_at(frame, oparg);                                                \
        } else if (IS(BINARY_OP)) {                                                            \
            first = TOP();                                                                     \
            if (!unbox_##kind(first, &a) || !calculate_##kind(oparg, a, kind, &kind)) {        \
                break;                                                                         \
            }                                                                                  \
            release_number(first);                                                             \
            STACK_SHRINK(1);                                                                   \
            continue;                                                                          \
        } else {                                                                               \
            break;                                                                             \
        }                                                                                      \
        _Py_CODEUNIT after = next_instr[1];                                                    \
        if (opaque(after.op.code) == BINARY_OP) {                                              \
            if (unbox_##kind(second, &b) && calculate_##kind(after.op.arg, kind, b, &kind)) {  \
                next_instr++;                                                                  \
                continue;                                                                      \
            }                                                                                  \
        } else if (after.op.code == COMPARE_OP && unbox_##kind(second, &b)) {                  \
            outcome = COMPARISON_BIT(kind, b) & after.op.arg;                                  \
            next_instr++;                                                                      \
            goto compared;                                                                     \
        }                                                                                      \
        break;                                                                                 \
    }

// Hands that variable's value to the instruction that has been read.
#define FINISH_WITH(kind)                                                \
    do {                                                                 \
        if (IS(STORE_FAST) && overwrite_##kind(GETLOCAL(oparg), kind)) { \
            next_instr++;                                                \
            DISPATCH();                                                  \
        }                                                                \
        if (!LIKELY(first = box_##kind(kind))) {                         \
            goto error;                                                  \
        }                                                                \
        PUSH(first);                                                     \
        DISPATCH_GOTO();                                                 \
    } while (0)
