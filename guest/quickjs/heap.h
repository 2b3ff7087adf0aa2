// Part of internals.c: QuickJS's allocator. Small blocks come from slabs, each a page
// of blocks of one size; larger ones, and the slabs, come from malloc.

enum { SLAB_SIZE = 4096, SIZE_STEP = 16, MAX_SMALL = 256, MALLOC_HEADER = 8 };

typedef struct Block {
    struct Block *next;
} Block;

typedef struct Slab {
    Block *free;
    uint32_t used, block_size;
    struct Slab *next, **link; // in the list for its size; link is NULL when it is in none
    _Alignas(8) char blocks[];
} Slab;

// malloc aligns to 16 bytes, so the address alone tells whose block it is.
_Static_assert(offsetof(Slab, blocks) % SIZE_STEP == 8 && _Alignof(max_align_t) == SIZE_STEP, "");
static inline bool is_small(const void *block) { return (uintptr_t)block & 8; }
static inline Slab *slab_of(const void *block) { return (Slab *)((uintptr_t)block & -SLAB_SIZE); }

// The slabs that may have room, by size.
static Slab *open_slabs[MAX_SMALL / SIZE_STEP];

static inline Slab **slabs_for(size_t size) { return &open_slabs[(size - 1) / SIZE_STEP]; }

static void open_slab(Slab *slab) {
    slab->link = slabs_for(slab->block_size);
    if ((slab->next = *slab->link)) slab->next->link = &slab->next;
    *slab->link = slab;
}

static void close_slab(Slab *slab) {
    if ((*slab->link = slab->next)) slab->next->link = slab->link;
    slab->link = NULL;
}

static bool add_slab(size_t size) {
    // What is left of the page holds malloc's header for the next, so slabs can be adjacent.
    const size_t usable = SLAB_SIZE - MALLOC_HEADER;
    void *page;
    if (posix_memalign(&page, SLAB_SIZE, usable) != 0) return false;
    Slab *slab = page;
    size = (size + SIZE_STEP - 1) & -SIZE_STEP;
    *slab = (Slab){.free = (Block *)slab->blocks, .block_size = size};
    char *block = slab->blocks, *last = (char *)page + usable - size;
    for (; block + size <= last; block += size) ((Block *)block)->next = (Block *)(block + size);
    ((Block *)block)->next = NULL;
    open_slab(slab);
    return true;
}

static inline void *take_block(JSMallocState *state, Slab *slab) {
    Block *block = slab->free;
    slab->free = block->next;
    slab->used++;
    state->malloc_size += slab->block_size;
    return block;
}

static no_inline void *allocate_slowly(JSMallocState *state, size_t size) {
    if (size - 1 < MAX_SMALL) {
        Slab **first = slabs_for(size);
        while (*first && !(*first)->free) close_slab(*first);
        if (*first || add_slab(size)) return take_block(state, *first);
    }
    return js_def_malloc(state, size);
}

static no_inline void *heap_malloc(JSMallocState *state, size_t size) {
    Slab *slab = likely(size - 1 < MAX_SMALL) ? *slabs_for(size) : NULL;
    return likely(slab && slab->free) ? take_block(state, slab) : allocate_slowly(state, size);
}

// An empty slab goes back to malloc, unless no other of its size is open.
static no_inline void refile_slab(Slab *slab) {
    if (!slab->link) open_slab(slab);
    if (slab->used || (*slabs_for(slab->block_size) == slab && !slab->next)) return;
    close_slab(slab);
    (free)(slab);
}

static no_inline void heap_free(JSMallocState *state, void *pointer) {
    if (unlikely(!is_small(pointer))) return js_def_free(state, pointer);
    Slab *slab = slab_of(pointer);
    Block *block = pointer;
    block->next = slab->free;
    slab->free = block;
    state->malloc_size -= slab->block_size;
    if (unlikely(--slab->used == 0 || !slab->link)) refile_slab(slab);
}

static size_t heap_malloc_usable_size(const void *block) {
    return is_small(block) ? slab_of(block)->block_size : js_def_malloc_usable_size(block);
}

static void *heap_realloc(JSMallocState *state, void *block, size_t size) {
    if (!block) return size ? heap_malloc(state, size) : NULL;
    if (!is_small(block)) return js_def_realloc(state, block, size);
    size_t capacity = slab_of(block)->block_size;
    if (size - 1 < capacity) return block;
    void *larger = size ? heap_malloc(state, size) : NULL;
    if (larger) memcpy(larger, block, capacity);
    if (larger || !size) heap_free(state, block);
    return larger;
}

void qjs_close_slabs(void) {
    for (size_t i = 0; i < COUNT(open_slabs); i++) {
        while (open_slabs[i]) close_slab(open_slabs[i]);
    }
}
