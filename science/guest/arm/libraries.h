// The ARM libraries in memory. lib/loader.py reads and links them.
#ifndef IJFW_ARM_LIBRARIES_H
#define IJFW_ARM_LIBRARIES_H

#include <stddef.h>

#include "cpu.h"

enum { ARM_MAX_LIBRARIES = 256 };

typedef struct {
    u32 offset;
    arm_routine *routine;
    u8 entrance;
} arm_patch;

// What the recipe made for one build of a library. Each list ends with an empty entry.
typedef struct {
    const char *build_id;
    const arm_patch *helpers, *translations;
} arm_build;

extern const arm_build arm_builds[];

typedef struct {
    const char *name;
    const arm_build *build;
    u32 base, size;
    u32 unwind_table, unwind_entries;
    u32 storage_image, storage_image_size, storage_size; // for each thread
    u32 *replaced; // the instructions under the translations, while those are in use
    u32 *arrivals; // when profiling, for each instruction: a count times 8, plus a bit for each arm_arrival
} arm_library;

extern arm_library arm_libraries[ARM_MAX_LIBRARIES];
extern int arm_library_count;

// Returns the library that holds an address, or NULL.
arm_library *arm_library_at(u32 address);

// Puts a library's translations in place, or takes them out.
void arm_use_translations(arm_library *library, bool use);

// Returns zeroed memory, or stops the run.
void *arm_allocate(size_t size);

#endif
