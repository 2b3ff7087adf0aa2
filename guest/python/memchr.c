// libc's memchr goes a byte at a time up to a boundary and near the end, and else four at a time.
#include <stdint.h>
#include <string.h>

typedef uint64_t __attribute__((aligned(1), may_alias)) word;

// Like memcmp.c, it may read seven bytes too many.
void *memchr(const void *bytes, int wanted, size_t size) {
    const uint64_t ones = 0x0101010101010101, pattern = ones * (unsigned char)wanted;
    for (const char *at = bytes; size > 0; at += sizeof(word), size -= sizeof(word)) {
        uint64_t x = *(const word *)at ^ pattern;
        uint64_t zeros = (x - ones) & ~x & ones << 7; // its lowest bit is in the first byte that is zero
        if (zeros) {
            size_t offset = __builtin_ctzll(zeros) / 8;
            return offset < size ? (void *)(at + offset) : NULL;
        }
        if (size < sizeof(word)) {
            break;
        }
    }
    return NULL;
}
