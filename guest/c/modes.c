// Gives libc's stat and chmod families the permission bits that WASI lacks. See
// "Files" in docs/contributing/guest-abi.md.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <wasi/api.h>
#include <wasi/libc-find-relpath.h>

#include "ijfw.h"

enum { MODE_OFFSET = 20, PERMISSION_BITS = 07777 };

__wasi_errno_t __real___wasi_fd_filestat_get(__wasi_fd_t fd, __wasi_filestat_t *out);
__wasi_errno_t __real___wasi_path_filestat_get(__wasi_fd_t fd, __wasi_lookupflags_t flags,
                                               const char *path, __wasi_filestat_t *out);
int __real_fstat(int fd, struct stat *out);
int __real___wasilibc_nocwd_fstatat(int fd, const char *path, struct stat *out, int flags);

// The bits of the latest filestat. libc drops them while it converts the rest.
static uint32_t latest_mode;

static __wasi_errno_t keep_mode(__wasi_errno_t error, const __wasi_filestat_t *filestat) {
    memcpy(&latest_mode, (const char *)filestat + MODE_OFFSET, sizeof latest_mode);
    return error;
}

static int add_mode(int result, struct stat *out) {
    if (result == 0) {
        out->st_mode |= latest_mode & PERMISSION_BITS;
    }
    return result;
}

__wasi_errno_t __wrap___wasi_fd_filestat_get(__wasi_fd_t fd, __wasi_filestat_t *out) {
    return keep_mode(__real___wasi_fd_filestat_get(fd, out), out);
}

__wasi_errno_t __wrap___wasi_path_filestat_get(__wasi_fd_t fd, __wasi_lookupflags_t flags,
                                               const char *path, __wasi_filestat_t *out) {
    return keep_mode(__real___wasi_path_filestat_get(fd, flags, path, out), out);
}

int __wrap_fstat(int fd, struct stat *out) { return add_mode(__real_fstat(fd, out), out); }

// stat, lstat and fstatat all end here.
int __wrap___wasilibc_nocwd_fstatat(int fd, const char *path, struct stat *out, int flags) {
    return add_mode(__real___wasilibc_nocwd_fstatat(fd, path, out, flags), out);
}

static int report(int error) {
    if (error == 0) {
        return 0;
    }
    errno = error;
    return -1;
}

int __wrap_fchmod(int fd, mode_t mode) {
    return report(ijfw_chmod(fd, "", 0, mode & PERMISSION_BITS));
}

int __wrap_fchmodat(int fd, const char *path, mode_t mode, int flags) {
    if (path[0] == '\0') {
        return report(ENOENT);
    }
    if (flags & AT_SYMLINK_NOFOLLOW) {
        // As on Linux, a link has no mode of its own to change.
        struct stat status;
        if (fstatat(fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            return -1;
        }
        if (S_ISLNK(status.st_mode)) {
            return report(ENOTSUP);
        }
    }
    char buffer[PATH_MAX];
    if (fd == AT_FDCWD || path[0] == '/') {
        const char *preopen;
        char *relative = buffer;
        fd = __wasilibc_find_relpath(path, &preopen, &relative, sizeof buffer);
        if (fd < 0) {
            return report(errno == ERANGE ? ENAMETOOLONG : ENOENT);
        }
        path = relative;
    }
    return report(ijfw_chmod(fd, path, strlen(path), mode & PERMISSION_BITS));
}

int __wrap_chmod(const char *path, mode_t mode) { return __wrap_fchmodat(AT_FDCWD, path, mode, 0); }
