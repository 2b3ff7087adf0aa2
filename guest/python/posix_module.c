// CPython's posix module with the calls that files.c adds, and those that configure
// leaves out for other WASI hosts. The linker takes this object in place of the
// archive's posixmodule.o.
#define Py_BUILD_CORE_BUILTIN
#define HAVE_DUP3 1
#define HAVE_FDOPENDIR 1
#define HAVE_FSTATVFS 1
#define HAVE_PIPE 1
#define HAVE_PREADV 1
#define HAVE_PWRITEV 1
#define HAVE_READV 1
#define HAVE_STATVFS 1
#define HAVE_UMASK 1
#define HAVE_WRITEV 1

#include "files.h"

#include "errno_module.h"
#include "spaces.h"

#include <string.h>
#include <sys/stat.h>

// WASI has no owners, and libc's zero would say that root owns everything.
static int owned(int result, struct stat *status) {
    status->st_uid = status->st_gid = IJFW_USER;
    return result;
}

#define stat(path, out) owned(stat(path, out), out)
#define lstat(path, out) owned(lstat(path, out), out)
#define fstat(fd, out) owned(fstat(fd, out), out)
#define fstatat(folder, path, out, flags) owned(fstatat(folder, path, out, flags), out)
#define getpid ijfw_space_id
#define _Py_dup ijfw_dup_or_raise
#define strerror(number) ijfw_linux_strerror(number)

#pragma clang diagnostic ignored "-Wunused-function"

#include "Modules/posixmodule.c"
