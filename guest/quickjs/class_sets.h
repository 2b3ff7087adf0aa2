// Part of regexp.c: the character classes of a pattern with the flag `v`. They nest, intersect and
// subtract, and may hold strings. Those that return an int give -1 after an error.

// Code points in the pool of a SetParser.
typedef struct {
    uint32_t start, length;
} Member;

typedef struct {
    CharRange characters;
    DynBuf strings;        // each a Member whose length is not 1
    bool may_have_strings; // going by the syntax alone, which decides whether it can be negated
} ClassSet;

typedef struct {
    REParseState *state;
    const uint8_t *at;
    DynBuf pool;
} SetParser;

typedef enum { UNION, INTERSECTION, SUBTRACTION } SetOperation;

static void init_set(SetParser *parser, ClassSet *set) {
    cr_init(&set->characters, parser->state->opaque, lre_realloc);
    dbuf_init2(&set->strings, parser->state->opaque, lre_realloc);
    set->may_have_strings = false;
}

static void free_set(ClassSet *set) {
    cr_free(&set->characters);
    dbuf_free(&set->strings);
}

static int checked(SetParser *parser, bool failed) { return failed ? re_parse_out_of_memory(parser->state) : 0; }
static bool is_one_of(const char *choices, uint8_t c) { return c && strchr(choices, c); }
static Member *members(ClassSet *set) { return (Member *)set->strings.buf; }
static size_t member_count(ClassSet *set) { return set->strings.size / sizeof(Member); }
static uint32_t *points(SetParser *parser, const Member *member) { return (uint32_t *)parser->pool.buf + member->start; }
static uint32_t pool_end(SetParser *parser) { return parser->pool.size / sizeof(uint32_t); }

static bool take(SetParser *parser, const char *text) { return strstart((const char *)parser->at, text, (const char **)&parser->at); }

static int compare_members(const void *left, const void *right, void *parser) {
    const Member *a = left, *b = right;
    for (uint32_t i = 0; i < a->length && i < b->length; i++) {
        int difference = points(parser, a)[i] - points(parser, b)[i];
        if (difference) return difference;
    }
    return a->length - b->length;
}

// Also drops repeats.
static void sort_strings(SetParser *parser, ClassSet *set) {
    Member *all = members(set);
    size_t kept = 0;
    rqsort(all, member_count(set), sizeof *all, compare_members, parser);
    for (size_t i = 0; i < member_count(set); i++) {
        if (!kept || compare_members(&all[kept - 1], &all[i], parser)) all[kept++] = all[i];
    }
    set->strings.size = kept * sizeof *all;
}

// Matching folds the case of the subject, so each operand is folded before anything is done with it.
static int fold(SetParser *parser, ClassSet *set) {
    return checked(parser, parser->state->ignore_case && cr_regexp_canonicalize(&set->characters, true));
}

static int add_point(SetParser *parser, uint32_t c) {
    return checked(parser, dbuf_put_u32(&parser->pool, parser->state->ignore_case ? lre_canonicalize(c, true) : c));
}

// Adds what the pool holds from start onwards.
static int add_string(SetParser *parser, ClassSet *set, uint32_t start) {
    Member member = {start, pool_end(parser) - start};
    if (member.length == 1) return checked(parser, cr_union_interval(&set->characters, *points(parser, &member), *points(parser, &member)));
    set->may_have_strings = true;
    return checked(parser, dbuf_put(&set->strings, (uint8_t *)&member, sizeof member));
}

// Leaves the result in set, and spoils other.
static int combine(SetParser *parser, ClassSet *set, ClassSet *other, SetOperation operation) {
    if (operation == SUBTRACTION && checked(parser, cr_invert(&other->characters))) return -1;
    CharRange own = set->characters, *theirs = &other->characters;
    cr_init(&set->characters, own.mem_opaque, own.realloc_func);
    bool failed = cr_op(&set->characters, own.points, own.len, theirs->points, theirs->len, operation == UNION ? CR_OP_UNION : CR_OP_INTER);
    cr_free(&own);
    if (operation == UNION) {
        set->may_have_strings |= other->may_have_strings;
        return checked(parser, failed || dbuf_put(&set->strings, other->strings.buf, other->strings.size));
    }
    if (operation == INTERSECTION) set->may_have_strings &= other->may_have_strings;
    sort_strings(parser, set);
    sort_strings(parser, other);
    size_t kept = 0, next = 0;
    for (size_t i = 0; i < member_count(set); i++) {
        int order = 1;
        while (next < member_count(other) && (order = compare_members(&members(other)[next], &members(set)[i], parser)) < 0) next++;
        if ((order == 0) == (operation == INTERSECTION)) members(set)[kept++] = members(set)[i];
    }
    set->strings.size = kept * sizeof(Member);
    return checked(parser, failed);
}

// Adds the strings of a file of locale data, in which a space ends each.
static int add_listed(SetParser *parser, ClassSet *set, const char *property) {
    char file[48];
    int size = ijfw_call((ijfw_bytes[]){{"intl.data", strlen("intl.data")}, {file, snprintf(file, sizeof file, "emoji/%s", property)}}, 2);
    if (size <= 0) return re_parse_error(parser->state, "The data of %s is missing", property);
    uint8_t *text = lre_realloc(parser->state->opaque, NULL, size);
    if (checked(parser, !text)) return -1;
    ijfw_reply(text);
    int status = 0;
    uint32_t start = pool_end(parser);
    for (const uint8_t *at = text; at < text + size && !status;) {
        int c = unicode_from_utf8(at, text + size - at, &at);
        status = c == ' ' ? add_string(parser, set, start) : add_point(parser, c);
        if (c == ' ') start = pool_end(parser);
    }
    lre_realloc(parser->state->opaque, text, 0);
    return status;
}

// Passes over `\p{NAME}` and returns the name, if that is a property of strings.
static const char *take_string_property(SetParser *parser) {
    static const char *const names[] = {
        "Basic_Emoji", "Emoji_Keycap_Sequence", "RGI_Emoji", "RGI_Emoji_Flag_Sequence",
        "RGI_Emoji_Modifier_Sequence", "RGI_Emoji_Tag_Sequence", "RGI_Emoji_ZWJ_Sequence",
    };
    const uint8_t *start = parser->at;
    for (size_t i = 0; i < countof(names); i++) {
        if (take(parser, "\\p{") && take(parser, names[i]) && take(parser, "}")) return names[i];
        parser->at = start;
    }
    return NULL;
}

static bool is_class_escape(const uint8_t *at) { return at[0] == '\\' && is_one_of("dDsSwWpP", at[1]); }

static int parse_class_escape(SetParser *parser, ClassSet *set) {
    const char *property = take_string_property(parser);
    if (property) return add_listed(parser, set, property);
    bool negated = parser->at[1] < 'a';
    CharRange range;
    if (get_class_atom(parser->state, &range, &parser->at, true) < 0) return -1;
    set->characters = range;
    if (!negated) return fold(parser, set);
    return checked(parser, cr_invert(&set->characters)) || fold(parser, set) || checked(parser, cr_invert(&set->characters)) ? -1 : 0;
}

// Returns the character.
static int parse_character(SetParser *parser) {
    const uint8_t *at = parser->at;
    if (at[0] == '\\' && is_one_of("&-!#%,:;<=>@`~", at[1])) {
        parser->at += 2;
        return at[1];
    }
    if (is_class_escape(at)) return re_parse_error(parser->state, "Invalid character class");
    if (is_one_of("()[]{}/-|", at[0])) return re_parse_error(parser->state, "Invalid character in character class");
    if (is_one_of("&!#$%*+,.:;<=>?@^`~", at[0]) && at[1] == at[0]) return re_parse_error(parser->state, "Invalid set operation in character class");
    return get_class_atom(parser->state, NULL, &parser->at, true);
}

// Reads what follows `\q{`.
static int parse_strings(SetParser *parser, ClassSet *set) {
    do {
        uint32_t start = pool_end(parser);
        while (*parser->at != '|' && *parser->at != '}') {
            int c = parse_character(parser);
            if (c < 0 || add_point(parser, c)) return -1;
        }
        if (add_string(parser, set, start)) return -1;
    } while (*parser->at++ == '|');
    return 0;
}

static int parse_class(SetParser *parser, ClassSet *set);

// Fills an empty set. A range, which only a union may have, is reported through is_range.
static int parse_operand(SetParser *parser, ClassSet *set, bool *is_range) {
    TAKE_STACK(256);
    if (take(parser, "[")) return parse_class(parser, set);
    if (take(parser, "\\q{")) return parse_strings(parser, set);
    if (is_class_escape(parser->at)) return parse_class_escape(parser, set);
    int first = parse_character(parser), last = first;
    if (first < 0) return -1;
    if (parser->at[0] == '-' && parser->at[1] != '-') {
        parser->at++;
        *is_range = true;
        if ((last = parse_character(parser)) < 0) return -1;
        if (last < first) return re_parse_error(parser->state, "invalid class range");
    }
    if (first == last && parser->state->ignore_case) first = last = lre_canonicalize(first, true);
    if (checked(parser, cr_add_interval(&set->characters, first, last + 1))) return -1;
    return first == last ? 0 : fold(parser, set);
}

// Reads what follows `[`.
static int parse_class(SetParser *parser, ClassSet *set) {
    if (lre_check_stack_overflow(parser->state->opaque, 0)) return re_parse_error(parser->state, "stack overflow");
    bool negated = take(parser, "^"), has_range = false;
    SetOperation chosen = UNION;
    for (int count = 0; !take(parser, "]"); count++) {
        if (parser->at >= parser->state->buf_end) return re_parse_error(parser->state, "unexpected end");
        SetOperation operation = count == 0 ? UNION : take(parser, "&&") ? INTERSECTION : take(parser, "--") ? SUBTRACTION : UNION;
        if (count == 1) chosen = operation;
        if (operation != chosen) return re_parse_error(parser->state, "Invalid set operation in character class");
        if (operation == INTERSECTION && *parser->at == '&') return re_parse_error(parser->state, "Invalid character in character class");
        ClassSet operand;
        init_set(parser, &operand);
        bool failed = parse_operand(parser, &operand, &has_range) || combine(parser, set, &operand, operation);
        free_set(&operand);
        if (failed) return -1;
        if (has_range && operation != UNION) return re_parse_error(parser->state, "Invalid set operation in character class");
    }
    if (negated && set->may_have_strings) return re_parse_error(parser->state, "Negated character class may contain strings");
    return checked(parser, negated && cr_invert(&set->characters));
}

// Makes the jump whose operand is at an offset lead to the end of the code, and returns the operand that it had.
static uint32_t land(REParseState *s, uint32_t operand) {
    if (dbuf_error(&s->byte_code)) return 0;
    uint32_t old = get_u32(s->byte_code.buf + operand);
    put_u32(s->byte_code.buf + operand, s->byte_code.size - (operand + 4));
    return old;
}

static int emit_characters(REParseState *s, const CharRange *characters, bool backward) {
    if (backward) re_emit_op(s, REOP_prev);
    if (re_emit_range(s, characters)) return -1;
    if (backward) re_emit_op(s, REOP_prev);
    return 0;
}

// Emits sorted strings that agree up to depth as a tree of choices, which tries the longer ones first.
static int emit_strings(SetParser *parser, const Member *first, const Member *end, uint32_t depth, bool backward) {
    TAKE_STACK(256);
    REParseState *s = parser->state;
    if (lre_check_stack_overflow(s->opaque, 0)) return re_parse_error(s, "stack overflow");
    bool may_stop = first->length == depth;
    uint32_t exits = 0; // a list, linked through the operands of the jumps
    for (const Member *next = first += may_stop; first < end; first = next) {
        uint32_t c = points(parser, first)[depth];
        while (next < end && points(parser, next)[depth] == c) next++;
        uint32_t otherwise = next < end || may_stop ? re_emit_op_u32(s, REOP_split_next_first, 0) : 0;
        if (backward) re_emit_op(s, REOP_prev);
        re_emit_op_u32(s, REOP_char32, c);
        if (backward) re_emit_op(s, REOP_prev);
        if (emit_strings(parser, first, next, depth + 1, backward)) return -1;
        if (!otherwise) break;
        exits = re_emit_op_u32(s, REOP_goto, exits);
        land(s, otherwise);
    }
    while (exits) exits = land(s, exits);
    return 0;
}

// Emits a test that the next character starts one of the strings, which spares most text the tree.
static int emit_guard(SetParser *parser, const Member *first, const Member *end, bool backward) {
    REParseState *s = parser->state;
    CharRange starts;
    cr_init(&starts, s->opaque, lre_realloc);
    int status = 0;
    for (; first < end && !status; first++) {
        uint32_t c = *points(parser, first);
        if (starts.len && starts.points[starts.len - 1] >= c) starts.points[starts.len - 1] = c + 1;
        else status = checked(parser, cr_add_interval(&starts, c, c + 1));
    }
    uint32_t after = re_emit_op_u32(s, REOP_lookahead, 0);
    if (!status) status = emit_characters(s, &starts, backward);
    re_emit_op(s, REOP_match);
    land(s, after);
    cr_free(&starts);
    return status;
}

// Tries the strings, then the single characters, then the empty string.
static int emit_set(SetParser *parser, ClassSet *set, bool backward) {
    REParseState *s = parser->state;
    for (size_t i = 0; backward && i < member_count(set); i++) {
        uint32_t *low = points(parser, &members(set)[i]), *high = low + members(set)[i].length;
        for (; low < high && low < --high; low++) {
            uint32_t c = *low;
            *low = *high;
            *high = c;
        }
    }
    sort_strings(parser, set);
    const Member *first = members(set), *end = first + member_count(set);
    uint32_t exit = 0, nothing = 0;
    if (first < end && first->length == 0) {
        nothing = re_emit_op_u32(s, REOP_split_next_first, 0);
        first++;
    }
    if (first < end) {
        uint32_t otherwise = re_emit_op_u32(s, REOP_split_next_first, 0);
        if (emit_guard(parser, first, end, backward) || emit_strings(parser, first, end, 0, backward)) return -1;
        exit = re_emit_op_u32(s, REOP_goto, 0);
        land(s, otherwise);
    }
    if (emit_characters(s, &set->characters, backward)) return -1;
    if (exit) land(s, exit);
    if (nothing) land(s, nothing);
    return checked(parser, dbuf_error(&s->byte_code));
}

static bool starts_class_set(REParseState *s, const uint8_t *at) {
    return s->re_flags & LRE_FLAG_UNICODE_SETS && (*at == '[' || is_class_escape(at));
}

// Compiles the class or class escape at *at, and moves that past it.
static no_inline int compile_class_set(REParseState *s, const uint8_t **at, bool backward) {
    SetParser parser = {s, *at};
    ClassSet set;
    dbuf_init2(&parser.pool, s->opaque, lre_realloc);
    init_set(&parser, &set);
    bool is_range, failed = parse_operand(&parser, &set, &is_range) || emit_set(&parser, &set, backward);
    free_set(&set);
    dbuf_free(&parser.pool);
    *at = parser.at;
    return failed ? -1 : 0;
}
