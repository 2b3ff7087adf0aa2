// Ways to steer the compiler towards code that runs well under wazero.
#ifndef IJFW_FAST_ACCESS_H
#define IJFW_FAST_ACCESS_H

#define IJFW_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// Returns pointer, but makes the compiler use it as the base of the accesses that follow.
// Those at positive offsets from one base share a bounds check.
IJFW_INLINE void *as_base(void *pointer) {
    __asm__("" : "+r"(pointer));
    return pointer;
}

// Returns value, but keeps the compiler from turning comparisons with it into a jump
// table, which costs several times as much as a branch.
IJFW_INLINE int opaque(int value) {
    __asm__ volatile("" : "+r"(value));
    return value;
}

#endif
