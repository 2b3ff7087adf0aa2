// Lets SQLite read a WAL-mode database in a read-only folder. It wants a log even
// when the last writer has removed it, so an empty one stands in.
#include <fcntl.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "files.h"

static const char log_suffix[] = "-wal";

// Beside a file that was granted alone, a log would not show. The folder of such a
// file is synthetic, and so on another device.
static bool log_would_show(const char *log, int database_length) {
    char database[PATH_MAX], folder[PATH_MAX];
    const char *slash = strrchr(log, '/');
    if (!slash) {
        return false;
    }
    snprintf(database, sizeof database, "%.*s", database_length, log);
    snprintf(folder, sizeof folder, "%.*s/", (int)(slash - log), log);
    struct stat inner, outer;
    return stat(database, &inner) == 0 && stat(folder, &outer) == 0 && inner.st_dev == outer.st_dev;
}

// SQLite opens a log read-only once it has failed to create it.
static int open_for_sqlite(const char *path, int flags, int mode) {
    int fd = open(path, flags, mode);
    int stem = (int)strlen(path) - (int)strlen(log_suffix);
    if (fd < 0 && errno == ENOENT && (flags & O_ACCMODE) == O_RDONLY && stem > 0 &&
        strcmp(path + stem, log_suffix) == 0 && log_would_show(path, stem)) {
        return open("/dev/null", O_RDONLY);
    }
    return fd;
}

void ijfw_adjust_sqlite(void) {
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    vfs->xSetSystemCall(vfs, "open", (sqlite3_syscall_ptr)open_for_sqlite);
    // SQLite leaves this null on WASI, yet calls it to give a journal its database's mode.
    vfs->xSetSystemCall(vfs, "fchmod", (sqlite3_syscall_ptr)fchmod);
}
