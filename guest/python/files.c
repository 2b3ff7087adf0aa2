// Copies of descriptors, pipes, creation modes, access checks and free space. See
// "Files" in docs/contributing/guest-abi.md.
#include "files.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "ijfw.h"

IJFW_IMPORT("dup") int32_t host_dup(int32_t fd, int32_t target, int *result);
IJFW_IMPORT("pipe") int32_t host_pipe(int ends[2]);
IJFW_IMPORT("writable") int32_t host_writable(int32_t fd, const char *path, uint32_t size);
IJFW_IMPORT("disk_usage") int32_t host_disk_usage(uint64_t limit_and_used[2]);

ssize_t __real_read(int fd, void *data, size_t size);
int __real_open(const char *path, int flags, ...);
int __real_mkdir(const char *path, mode_t mode);
int __real_openat(int folder, const char *path, int flags, ...);
int __real_mkdirat(int folder, const char *path, mode_t mode);

enum { ANY_NUMBER = -1, BLOCK_SIZE = 512, USUAL_FILE = 0644, USUAL_FOLDER = 0755 };

static mode_t creation_mask = 022;

static int report(int error) {
    if (error == 0) {
        return 0;
    }
    errno = error;
    return -1;
}

int dup(int fd) {
    int copy;
    return report(host_dup(fd, ANY_NUMBER, &copy)) ? -1 : copy;
}

int dup2(int fd, int target) {
    if (target < 0 || fcntl(fd, F_GETFL) < 0) {
        return report(EBADF);
    }
    if (fd == target) {
        return target;
    }
    close(target); // which also tells c/output.c to stop buffering for it
    return report(host_dup(fd, target, &target)) ? -1 : target;
}

int dup3(int fd, int target, int flags) { return dup2(fd, target); }

int ijfw_dup_or_raise(int fd) {
    int copy = dup(fd);
    if (copy < 0) {
        PyErr_SetFromErrno(PyExc_OSError);
    }
    return copy;
}

int pipe(int ends[2]) { return report(host_pipe(ends)); }

// The host never blocks on an empty pipe. Sleeping lets the writing thread run.
ssize_t __wrap_read(int fd, void *data, size_t size) {
    const struct timespec pause = {.tv_nsec = 200000};
    for (;;) {
        ssize_t count = __real_read(fd, data, size);
        if (count >= 0 || errno != EAGAIN || fcntl(fd, F_GETFL) & O_NONBLOCK) {
            return count;
        }
        if (report(clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, NULL))) {
            return -1;
        }
    }
}

mode_t umask(mode_t mask) {
    mode_t previous = creation_mask;
    creation_mask = mask & 0777;
    return previous;
}

// For such a path libc's openat and mkdirat call open and mkdir, which lead back here.
static bool ignores(int folder, const char *path) { return folder == AT_FDCWD || path[0] == '/'; }

// WASI creates without a mode, so one that is not the usual is set afterwards.
static int open_with_mode(int folder, const char *path, int flags, va_list rest) {
    if (!(flags & O_ACCMODE)) {
        flags |= O_RDONLY; // which is 0 on Linux, but not here
    }
    mode_t mode = flags & O_CREAT ? va_arg(rest, int) & ~creation_mask : USUAL_FILE;
    bool needs_mode = mode != USUAL_FILE && (flags & O_EXCL || faccessat(folder, path, F_OK, 0) != 0);
    int fd = ignores(folder, path) ? __real_open(path, flags) : __real_openat(folder, path, flags);
    if (fd >= 0 && needs_mode) {
        fchmod(fd, mode);
    }
    return fd;
}

int __wrap_openat(int folder, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int fd = open_with_mode(folder, path, flags, rest);
    va_end(rest);
    return fd;
}

int __wrap_open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int fd = open_with_mode(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int __wrap_mkdirat(int folder, const char *path, mode_t mode) {
    int result = ignores(folder, path) ? __real_mkdir(path, mode) : __real_mkdirat(folder, path, mode);
    mode &= ~creation_mask;
    if (result == 0 && mode != USUAL_FOLDER) {
        fchmodat(folder, path, mode, 0);
    }
    return result;
}

int __wrap_mkdir(const char *path, mode_t mode) { return __wrap_mkdirat(AT_FDCWD, path, mode); }

int __wasilibc_nocwd_fstatat(int folder, const char *path, struct stat *out, int flags);

// access and faccessat end here. libc's answer is yes for anything that exists.
int __wrap___wasilibc_nocwd_faccessat(int folder, const char *path, int wanted, int flags) {
    struct stat status;
    if (__wasilibc_nocwd_fstatat(folder, path, &status, flags & AT_SYMLINK_NOFOLLOW) != 0) {
        return -1;
    }
    if ((wanted & X_OK && !(status.st_mode & 0111)) || (wanted & W_OK && !(status.st_mode & 0222))) {
        return report(EACCES);
    }
    return wanted & W_OK ? report(host_writable(folder, path, strlen(path))) : 0;
}

// Every path lies on one disk, whose size is the run's limit.
static int describe_disk(struct statvfs *out) {
    uint64_t usage[2];
    if (report(host_disk_usage(usage))) {
        return -1;
    }
    fsblkcnt_t left = (usage[0] - usage[1]) / BLOCK_SIZE;
    *out = (struct statvfs){
        .f_bsize = BLOCK_SIZE,
        .f_frsize = BLOCK_SIZE,
        .f_blocks = usage[0] / BLOCK_SIZE,
        .f_bfree = left,
        .f_bavail = left,
        .f_namemax = 255,
    };
    return 0;
}

int __wrap_statvfs(const char *path, struct statvfs *out) {
    return access(path, F_OK) ? -1 : describe_disk(out);
}

int __wrap_fstatvfs(int fd, struct statvfs *out) {
    return fcntl(fd, F_GETFL) < 0 ? -1 : describe_disk(out);
}
