// The runtime of a build with -fprofile-generate, which Debian does not have for WebAssembly.
// It is linked only for training (recipe/profile.sh). When a run ends, it leaves two
// files in /scratch for recipe/merge_counts.py:
//
//   profile-names   clang's section of names, as it is
//   profile-counts  "function NAME HASH ADDRESS SITES COUNT..." for each function, and
//                   "call NAME SITE ADDRESS COUNT" for each target of an indirect call
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ijfw.h"

// As in clang's profile/InstrProfData.inc.
typedef struct {
    uint64_t name; // the first half of its MD5 sum
    uint64_t hash;
    intptr_t counters; // relative to this record
    intptr_t bitmap;
    uintptr_t address;
    void *values;
    uint32_t counter_count;
    uint16_t call_sites, other_sites[2];
    uint32_t bitmap_size;
} function;

typedef struct {
    const function *caller;
    uint32_t site, target;
    uint64_t count;
} call;

enum { CALL_BITS = 17 };

extern const function __start___llvm_prf_data[], __stop___llvm_prf_data[];
extern char __start___llvm_prf_cnts[], __stop___llvm_prf_cnts[];
extern const char __start___llvm_prf_names[], __stop___llvm_prf_names[];

int __llvm_profile_runtime;
static call calls[1 << CALL_BITS];

void __llvm_profile_instrument_target(uint64_t target, const function *caller, uint32_t site) {
    uint32_t slot = ((uintptr_t)caller + site * 8191 + (uint32_t)target * 524287) * 2654435761u;
    for (;; slot += 1u << (32 - CALL_BITS)) {
        call *c = &calls[slot >> (32 - CALL_BITS)];
        if (!c->caller) {
            *c = (call){caller, site, target};
        }
        if (c->caller == caller && c->site == site && c->target == target) {
            c->count++;
            return;
        }
    }
}

static void write_counts(FILE *out) {
    for (const function *f = __start___llvm_prf_data; f < __stop___llvm_prf_data; f++) {
        const uint64_t *counters = (const uint64_t *)((uintptr_t)f + f->counters);
        fprintf(out, "function %" PRIu64 " %" PRIu64 " %" PRIuPTR " %d", f->name, f->hash, f->address, f->call_sites);
        for (uint32_t i = 0; i < f->counter_count; i++) {
            counters[i] ? fprintf(out, " %" PRIu64, counters[i]) : fputs(" 0", out);
        }
        fputc('\n', out);
    }
    for (const call *c = calls; c < calls + (1 << CALL_BITS); c++) {
        if (c->caller) {
            fprintf(out, "call %" PRIu64 " %" PRIu32 " %" PRIu32 " %" PRIu64 "\n", c->caller->name, c->site, c->target, c->count);
        }
    }
}

// A clean instance has no /scratch, and saves nothing.
static void save(void) {
    FILE *out = fopen("/scratch/profile-names", "w");
    if (out) {
        fwrite(__start___llvm_prf_names, 1, __stop___llvm_prf_names - __start___llvm_prf_names, out);
        fclose(out);
    }
    if ((out = fopen("/scratch/profile-counts", "w"))) {
        write_counts(out);
        fclose(out);
    }
}

int ijfw_run(void);

IJFW_EXPORT("ijfw_run") int ijfw_run_counted(void) {
    // The image holds the counts of the boot.
    memset(__start___llvm_prf_cnts, 0, __stop___llvm_prf_cnts - __start___llvm_prf_cnts);
    memset(calls, 0, sizeof calls);
    int code = ijfw_run();
    save();
    return code;
}

_Noreturn void __real___wasi_proc_exit(uint32_t code);

_Noreturn void __wrap___wasi_proc_exit(uint32_t code) {
    save();
    __real___wasi_proc_exit(code);
}
