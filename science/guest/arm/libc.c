// glibc, as far as the pack uses it, on top of wasi-libc.
//
// A function is listed only if its arguments and results mean the same on both sides, or after
// it has been adapted here. Any other stops the run with its name when it is called.
#define _GNU_SOURCE
#include "libc.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "calls.h"
#include "errno_module.h"
#include "linux_errors.h"

static int succeed(void) { return 0; }
static const char *no_version(void) { return "0"; }

// Errors

static int *errno_location(void) { return &arm_running->error; }

int arm_errno_for_libc(void) {
    unsigned number = arm_running->error;
    bool known = number < sizeof linux_errors / sizeof *linux_errors && linux_errors[number].in_libc;
    return known ? linux_errors[number].in_libc : number ? EIO : 0;
}

static u32 stop_at_abort(arm_cpu *cpu, u32 pc) { arm_stop(cpu->r[LR], "compiled code aborted"); }

static void stop_at_assertion(const char *claim, const char *file, int line) {
    arm_stop(0, "%s:%d: the assertion `%s' failed", file, line, claim);
}

// Jumps and unwinding. A jmp_buf holds r4 to LR.

enum { FIRST_SAVED = 4, SAVED_SIZE = (LR + 1 - FIRST_SAVED) * sizeof(u32) };

static u32 set_jump(arm_cpu *cpu, u32 pc) {
    memcpy(&AT(u32, cpu->r[0]), &cpu->r[FIRST_SAVED], SAVED_SIZE);
    cpu->r[0] = 0;
    return cpu->r[LR];
}

static u32 long_jump(arm_cpu *cpu, u32 pc) {
    memcpy(&cpu->r[FIRST_SAVED], &AT(u32, cpu->r[0]), SAVED_SIZE);
    cpu->r[0] = cpu->r[1] ? cpu->r[1] : 1;
    return cpu->r[LR];
}

// C++ exceptions need only this of us: Debian's own unwinder walks the ARM stack.
static u32 find_unwind_table(u32 pc, int *entries) {
    const arm_library *library = arm_library_at(pc);
    *entries = library ? library->unwind_entries : 0;
    return library ? library->unwind_table : 0;
}

// Threads. They take turns only where Python lets them, which is never while a library holds
// one of its own mutexes.

static void *thread_storage(const u32 library_and_offset[2]) {
    const arm_library *library = &arm_libraries[library_and_offset[0]];
    void **storage = &arm_running->storage[library_and_offset[0]];
    if (!*storage) {
        *storage = arm_allocate(library->storage_size);
        memcpy(*storage, &AT(char, library->storage_image), library->storage_image_size);
    }
    return (char *)*storage + library_and_offset[1];
}

static int run_once(int *done, void (*function)(void)) {
    if (!*done) {
        *done = 1;
        function();
    }
    return 0;
}

static int one_processor(void) { return 1; }

static int are_equal(u32 a, u32 b) { return a == b; }

// Characters and locales. There is only the C locale.

enum { FIRST_CHARACTER = -128, CHARACTERS = 384 };
static u16 classes[CHARACTERS];
static int32_t lower_case[CHARACTERS], upper_case[CHARACTERS];

// glibc's locale_t, whose tables libstdc++ reads.
static struct {
    void *categories[13];
    const u16 *classes;
    const int32_t *lower_case, *upper_case;
    const char *names[13];
} c_locale = {{0}, classes - FIRST_CHARACTER, lower_case - FIRST_CHARACTER, upper_case - FIRST_CHARACTER};

static __attribute__((constructor)) void fill_character_tables(void) {
    // In the order of glibc's bits.
    int (*const tests[16])(int) = {isblank, iscntrl, ispunct, isalnum, [8] = isupper, islower,
                                   isalpha, isdigit, isxdigit, isspace, isprint, isgraph};
    for (int i = 0; i < CHARACTERS; i++) {
        int c = i + FIRST_CHARACTER;
        bool ascii = c >= 0 && c < 128;
        lower_case[i] = ascii ? tolower(c) : c;
        upper_case[i] = ascii ? toupper(c) : c;
        for (int bit = 0; ascii && bit < 16; bit++) {
            classes[i] |= (tests[bit] && tests[bit](c)) << bit;
        }
    }
}

static void *class_table(void) { return &c_locale.classes; }
static void *lower_case_table(void) { return &c_locale.lower_case; }
static void *upper_case_table(void) { return &c_locale.upper_case; }
static void *the_locale(void) { return &c_locale; }
static int longest_character(void) { return 1; }
static bool is_c_locale(const char *name) { return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX"); }
static void *new_locale(int mask, const char *name) { return is_c_locale(name) ? &c_locale : NULL; }
static const char *set_locale(int category, const char *name) { return is_c_locale(name) ? "C" : NULL; }
static const char *untranslated(const char *text) { return text; }

// Formats. ARM's long double is a double, so the modifier L is dropped.

enum { LONGEST_FORMAT = 256 };

static const char *without_long_double(const char *format, char copy[LONGEST_FORMAT]) {
    if (!strchr(format, 'L') || strlen(format) >= LONGEST_FORMAT) {
        return format;
    }
    bool converting = false;
    for (char *out = copy; (*out = *format); format++) {
        out += !(converting && *format == 'L');
        converting = converting ? strchr("0123456789.*+-# L", *format) != NULL : *format == '%';
    }
    return copy;
}

#define FORMAT without_long_double(format, (char[LONGEST_FORMAT]){0})

// The last parameter gets the "..." of a function whose traits say so.
static int print_bounded(char *out, size_t size, const char *format, va_list rest) {
    return vsnprintf(out, size, FORMAT, rest);
}

static int print_bounded_checked(char *out, size_t size, int flag, size_t room, const char *format, va_list rest) {
    return vsnprintf(out, size, FORMAT, rest);
}

static int print_unbounded(char *out, const char *format, va_list rest) { return vsprintf(out, FORMAT, rest); }

static int print_unbounded_checked(char *out, int flag, size_t room, const char *format, va_list rest) {
    return vsprintf(out, FORMAT, rest);
}

static int print_to(FILE *file, const char *format, va_list rest) { return vfprintf(file, FORMAT, rest); }

static int print_to_checked(FILE *file, int flag, const char *format, va_list rest) {
    return vfprintf(file, FORMAT, rest);
}

static int print_checked(int flag, const char *format, va_list rest) { return vprintf(FORMAT, rest); }

// Traits go by a function's address, so those that take a va_list need addresses of their own.

static int print_list_bounded(char *out, size_t size, const char *format, va_list list) {
    return print_bounded(out, size, format, list);
}

static int print_list_bounded_checked(char *out, size_t size, int flag, size_t room, const char *format, va_list list) {
    return print_bounded(out, size, format, list);
}

static int print_list_to_checked(FILE *file, int flag, const char *format, va_list list) {
    return print_to(file, format, list);
}

// Files

static int open_file(const char *path, int linux_flags, int mode) {
    static const int access[] = {O_RDONLY, O_WRONLY, O_RDWR, O_RDWR};
    static const struct {
        int in_linux, in_libc;
    } flags[] = {{0100, O_CREAT},     {0200, O_EXCL},        {01000, O_TRUNC},     {02000, O_APPEND},
                 {04000, O_NONBLOCK}, {040000, O_DIRECTORY}, {0100000, O_NOFOLLOW}};
    int converted = access[linux_flags & 3];
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        converted |= linux_flags & flags[i].in_linux ? flags[i].in_libc : 0;
    }
    return open(path, converted, mode);
}

// glibc's struct stat where time_t has 64 bits.
typedef struct {
    u64 device, inode;
    u32 mode, links, user, group;
    u64 special_device, size;
    u32 block_size;
    u64 blocks;
    struct timespec accessed, modified, changed;
} linux_stat;

static int convert_stat(int outcome, const struct stat *in, linux_stat *out) {
    if (outcome == 0) {
        *out = (linux_stat){in->st_dev,  in->st_ino,  in->st_mode,    in->st_nlink,  in->st_uid,
                            in->st_gid,  in->st_rdev, in->st_size,    in->st_blksize, in->st_blocks,
                            in->st_atim, in->st_mtim, in->st_ctim};
    }
    return outcome;
}

static int stat_path(const char *path, linux_stat *out) {
    struct stat found;
    return convert_stat(stat(path, &found), &found, out);
}

static int stat_descriptor(int fd, linux_stat *out) {
    struct stat found;
    return convert_stat(fstat(fd, &found), &found, out);
}

static int refuse_operation(void) {
    errno = ENOTSUP;
    return -1;
}

// Time

static int read_clock(int linux_clock, struct timespec *out) {
    return clock_gettime(linux_clock == 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, out);
}

// wasi-libc's struct tm has one more field at its end.
enum { LINUX_TM_SIZE = offsetof(struct tm, tm_zone) + sizeof(char *) };

static void *local_time(const time_t *moment, void *out) {
    struct tm parts;
    return localtime_r(moment, &parts) ? memcpy(out, &parts, LINUX_TM_SIZE) : NULL;
}

static void *universal_time(const time_t *moment, void *out) {
    struct tm parts;
    return gmtime_r(moment, &parts) ? memcpy(out, &parts, LINUX_TM_SIZE) : NULL;
}

static int32_t processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

// The system

static int random_bytes(void *out, size_t size) {
    enum { MOST = 256 }; // a caller asks again for the rest
    size = size < MOST ? size : MOST;
    return getentropy(out, size) == 0 ? size : -1;
}

static int system_call(int number, void *address, u32 argument) {
    enum { FUTEX = 240, GETRANDOM = 384, COMMAND = 127, WAKE = 1 };
    if (number == GETRANDOM) {
        return random_bytes(address, argument);
    }
    // There is nobody to wake, since to wait stops the run.
    if (number != FUTEX || (argument & COMMAND) != WAKE) {
        arm_stop(0, "the system call %d is not supported", number);
    }
    return 0;
}

static u32 stack_guard = 0x5a5a5a00;
static char single_threaded = 1;
static char *no_environment[1], **environment = no_environment;

#define SAME(name) {#name, name}
#define FALLIBLE(name) {#name, name, SETS_ERRNO}
// The _chk forms take the size of their target as one more argument, which is ignored.
#define CHECKED(name) SAME(name), {"__" #name "_chk", name}
#define ISO(name) FALLIBLE(name), {"__isoc23_" #name, name, SETS_ERRNO}

const arm_export arm_libc[] = {
    // Memory and strings
    FALLIBLE(malloc), FALLIBLE(calloc), FALLIBLE(realloc), SAME(free), SAME(posix_memalign),
    CHECKED(memcpy), CHECKED(memmove), CHECKED(memset), SAME(memchr), SAME(memcmp), SAME(memmem),
    CHECKED(strcpy), CHECKED(strncpy), CHECKED(stpcpy), CHECKED(strcat), CHECKED(strncat),
    SAME(strlen), SAME(strnlen), SAME(strcmp), SAME(strncmp), SAME(strcasecmp), SAME(strncasecmp),
    SAME(strchr), SAME(strrchr), SAME(strstr), SAME(strpbrk), SAME(strspn), SAME(strcspn),
    SAME(strdup), SAME(strndup), SAME(qsort), SAME(bsearch), SAME(rand), SAME(rand_r), SAME(srand),
    SAME(wcslen), SAME(wcscmp), SAME(wmemchr), SAME(wmemcmp), SAME(wmemcpy), SAME(wmemmove), SAME(wmemset),
    {"bcmp", memcmp}, SAME(strtok), {"madvise", succeed},

    // Numbers and formats
    ISO(strtol), ISO(strtoul), ISO(strtoll), ISO(strtoull), FALLIBLE(strtod), FALLIBLE(strtof),
    {"strtold_l", strtod, SETS_ERRNO}, {"__strtod_l", strtod, SETS_ERRNO}, {"__strtof_l", strtof, SETS_ERRNO},
    {"snprintf", print_bounded, 3}, {"vsnprintf", print_list_bounded},
    {"__snprintf_chk", print_bounded_checked, 5}, {"__vsnprintf_chk", print_list_bounded_checked},
    {"sprintf", print_unbounded, 2}, {"__sprintf_chk", print_unbounded_checked, 4},
    {"fprintf", print_to, 2}, {"__fprintf_chk", print_to_checked, 3}, {"__vfprintf_chk", print_list_to_checked},
    {"__printf_chk", print_checked, 2},
    {"__isoc23_sscanf", sscanf, 2}, {"__isoc99_sscanf", sscanf, 2}, {"__isoc23_fscanf", fscanf, 2},

    // Characters and locales
    {"__ctype_b_loc", class_table}, {"__ctype_tolower_loc", lower_case_table},
    {"__ctype_toupper_loc", upper_case_table}, {"__ctype_get_mb_cur_max", longest_character},
    {"newlocale", new_locale}, {"__newlocale", new_locale}, {"freelocale", succeed}, {"__freelocale", succeed},
    {"uselocale", the_locale}, {"__uselocale", the_locale}, {"__duplocale", the_locale},
    {"setlocale", set_locale}, SAME(localeconv), {"strxfrm_l", strxfrm}, {"gettext", untranslated},
    SAME(isspace), SAME(isblank), SAME(tolower), SAME(btowc), SAME(wctob), {"__wctype_l", wctype}, {"__iswctype_l", iswctype},
    FALLIBLE(iconv_open), FALLIBLE(iconv), SAME(iconv_close),

    // Files
    {"stdin", &stdin}, {"stdout", &stdout}, {"stderr", &stderr},
    {"fopen64", fopen, SETS_ERRNO}, FALLIBLE(fdopen), FALLIBLE(fclose), FALLIBLE(fflush), SAME(fileno),
    FALLIBLE(fread), FALLIBLE(fwrite), FALLIBLE(fgetc), FALLIBLE(getc), SAME(ungetc), FALLIBLE(fgets),
    FALLIBLE(fputc), FALLIBLE(putc), FALLIBLE(fputs), FALLIBLE(puts), SAME(feof), SAME(ferror),
    {"fseeko64", fseeko, SETS_ERRNO}, {"ftello64", ftello, SETS_ERRNO},
    FALLIBLE(ftell), SAME(rewind), {"freopen64", freopen, SETS_ERRNO}, FALLIBLE(open_memstream),
    {"ftruncate64", ftruncate, SETS_ERRNO}, FALLIBLE(unlink), FALLIBLE(access),
    {"open64", open_file, SETS_ERRNO}, FALLIBLE(close), FALLIBLE(read), FALLIBLE(write),
    {"lseek64", lseek, SETS_ERRNO}, FALLIBLE(getcwd), FALLIBLE(mkdir), FALLIBLE(isatty),
    {"__stat64_time64", stat_path, SETS_ERRNO}, {"__fstat64_time64", stat_descriptor, SETS_ERRNO},
    {"fallocate64", refuse_operation, SETS_ERRNO},

    // Time
    {"__time64", time}, {"__clock_gettime64", read_clock}, {"clock", processor_time},
    {"__localtime64_r", local_time}, {"__gmtime64_r", universal_time}, {"__localtime64", localtime},
    {"__gettimeofday64", gettimeofday}, SAME(strftime),

    // Threads
    {"__tls_get_addr", thread_storage}, {"__libc_single_threaded", &single_threaded},
    {"pthread_once", run_once}, SAME(pthread_self), {"pthread_equal", are_equal},
    SAME(pthread_key_create), SAME(pthread_key_delete), SAME(pthread_getspecific), SAME(pthread_setspecific),
    {"pthread_mutex_init", succeed}, {"pthread_mutex_destroy", succeed}, {"pthread_mutex_lock", succeed},
    {"pthread_mutex_trylock", succeed}, {"pthread_mutex_unlock", succeed},
    {"pthread_rwlock_rdlock", succeed}, {"pthread_rwlock_wrlock", succeed}, {"pthread_rwlock_unlock", succeed},
    {"pthread_cond_init", succeed}, {"pthread_cond_destroy", succeed}, {"pthread_cond_signal", succeed},
    {"pthread_cond_broadcast", succeed}, {"sched_yield", succeed}, {"get_nprocs", one_processor},
    {"__register_atfork", succeed}, {"syscall", system_call},

    // The process. Nothing is unloaded, so nothing has to run at exit.
    {"__errno_location", errno_location}, {"strerror", ijfw_linux_strerror},
    SAME(getenv), {"secure_getenv", getenv}, {"environ", &environment}, {"__environ", &environment},
    SAME(exit), {"abort", stop_at_abort, IS_ROUTINE}, {"__assert_fail", stop_at_assertion},
    {"__stack_chk_guard", &stack_guard}, {"__stack_chk_fail", stop_at_abort, IS_ROUTINE},
    {"_setjmp", set_jump, IS_ROUTINE}, {"__longjmp_chk", long_jump, IS_ROUTINE},
    {"__gnu_Unwind_Find_exidx", find_unwind_table},
    {"__cxa_atexit", succeed}, {"__cxa_thread_atexit_impl", succeed},
    SAME(getentropy), SAME(arc4random), {"getrandom", random_bytes},
    // These find nothing: no hardware features, no frames, no other libraries.
    {"getauxval", succeed}, {"backtrace", succeed}, {"dladdr", succeed}, {"dlopen", succeed},
    {"dlerror", succeed},

    // Pillow asks for the versions of libraries that the pack lacks. lib/adjustments.py hides them.
    {"opj_version", no_version}, {"TIFFGetVersion", no_version}, {"liq_version", succeed}, {"raqm_version_string", no_version},
    {0},
};
