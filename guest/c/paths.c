// Makes the current folder that wasi-libc emulates behave as POSIX says.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

int __real_chdir(const char *path);
int __real___wasilibc_find_relpath_alloc(const char *path, const char **preopen, char **relative,
                                         size_t *capacity, int can_grow);

// libc would keep ".." and links in the name that getcwd reports.
int __wrap_chdir(const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? __real_chdir(resolved) : -1;
}

// libc would take the empty path for the current folder.
int __wrap___wasilibc_find_relpath_alloc(const char *path, const char **preopen, char **relative,
                                         size_t *capacity, int can_grow) {
    if (path[0] == '\0') {
        errno = ENOENT;
        return -1;
    }
    return __real___wasilibc_find_relpath_alloc(path, preopen, relative, capacity, can_grow);
}
