// QuickJS's regular expressions, with three shortcuts that a patch calls. They apply where
// one instruction tests one code unit, and case does not have to be folded.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ijfw.h"
#include "internals.h"

static const uint8_t *take_repeats(int width, const uint8_t *test, const uint8_t *at, const uint8_t *end, uint32_t most);
static const uint8_t *give_back(int width, const uint8_t *next, const uint8_t *start, const uint8_t *at, const uint8_t *end);
static const uint8_t *next_candidate(int width, bool multiline, const uint8_t *next, const uint8_t *at, const uint8_t *end);

// The bytes in a code unit of the subject, or 0 when the shortcuts do not apply.
#define UNIT_WIDTH(s) ((s)->ignore_case || (s)->cbuf_type > 1 ? 0 : (s)->cbuf_type + 1)

#include "libregexp.c"

enum { GOTO_SIZE = 5, SAVE_SIZE = 2, QUANTIFIER_SIZE = 17, QUANTIFIER_LEAST = 5 };

// Returns the size of an instruction that tests one code unit, and 0 for any other.
static size_t test_size(const uint8_t *test) {
    switch (*test) {
    case REOP_any:
    case REOP_dot: return 1;
    case REOP_char: return 3;
    case REOP_range: return 3 + 4 * get_u16(test + 1);
    default: return 0;
    }
}

static force_inline bool passes(const uint8_t *test, uint32_t unit) {
    if (*test == REOP_char) return unit == get_u16(test + 1);
    if (*test != REOP_range) return *test == REOP_any || !is_line_terminator(unit);
    // Finds the first range that does not end below the unit.
    const uint8_t *range = test + 3;
    for (uint32_t left = get_u16(test + 1); left > 1;) {
        uint32_t half = left / 2;
        if (get_u16(range + 4 * half - 2) < unit) range += 4 * half, left -= half;
        else left = half;
    }
    return get_u16(range) <= unit && unit <= get_u16(range + 2);
}

// Goes on for as long as the test gives this answer.
static force_inline const uint8_t *skip(int width, const uint8_t *test, bool answer, const uint8_t *at, const uint8_t *end) {
    if (width == 1 && *test == REOP_range && get_u16(test + 1) == 1) {
        uint32_t low = get_u16(test + 3), span = get_u16(test + 5) - low;
        while (at < end && (*at - low <= span) == answer) at++;
        return at;
    }
    while (at < end && passes(test, width == 1 ? *at : get_u16(at)) == answer) at += width;
    return at;
}

// Returns the end of as many repeats of a greedy quantifier's body as there are, or NULL if that is not one test.
static no_inline const uint8_t *take_repeats(int width, const uint8_t *test, const uint8_t *at, const uint8_t *end,
                                             uint32_t most) {
    size_t size = test_size(test);
    if (!width || !size || test[size] != REOP_match) return NULL;
    if (most < (size_t)(end - at) >> (width - 1)) end = at + most * width;
    return skip(width, test, true, at, end);
}

// Shortens the repeats from start to at, for as long as the test that follows them would fail.
static no_inline const uint8_t *give_back(int width, const uint8_t *next, const uint8_t *start, const uint8_t *at, const uint8_t *end) {
    while (*next == REOP_save_start || *next == REOP_save_end) next += SAVE_SIZE;
    if (!test_size(next)) return at;
    while (at > start && (at == end || !passes(next, width == 1 ? *at : get_u16(at)))) at -= width;
    return at;
}

// A pattern that is not sticky opens with a loop that tries each position. If next is
// the end of that loop, this passes over those at which the first test would fail.
static no_inline const uint8_t *next_candidate(int width, bool multiline, const uint8_t *next, const uint8_t *at,
                                               const uint8_t *end) {
    if (*next != REOP_goto) return at;
    const uint8_t *test = next + GOTO_SIZE;
    if (test[0] != REOP_save_start || test[1] != 0) return at;
    while (*test == REOP_save_start || *test == REOP_word_boundary) test += *test == REOP_save_start ? SAVE_SIZE : 1;
    if (*test == REOP_line_start && !multiline) return end;
    if (*test == REOP_simple_greedy_quant && get_u32(test + QUANTIFIER_LEAST) > 0) test += QUANTIFIER_SIZE;
    return width && test_size(test) ? skip(width, test, false, at, end) : at;
}
