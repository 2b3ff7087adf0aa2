// libc's file calls. Each returns the negated WASI errno when it fails.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codecs.h"
#include "native.h"

enum {
    OPEN, CLOSE, STAT, LSTAT, FSTAT, READDIR, MKDIR, RMDIR, UNLINK, RENAME, READLINK, REALPATH, SYMLINK,
    LINK, FTRUNCATE, FSYNC, UTIMES, LUTIMES, FUTIMES, CHMOD, FCHMOD, ACCESS, CHDIR, GETCWD, READ_TEXT,
};
enum { READ, WRITE };
enum { MAX_ARGUMENTS = 3 };

static JSValue result_of(JSContext *ctx, long status) { return JS_NewInt32(ctx, status < 0 ? -errno : status); }

static JSValue text_of(JSContext *ctx, const char *text) {
    return text ? decode_utf8(ctx, (const uint8_t *)text, strlen(text)) : result_of(ctx, -1);
}

// Scripts use Linux's numbers, as fs.constants gives them.
static int open_flags(int linux_flags) {
    static const int access_modes[] = {O_RDONLY, O_WRONLY, O_RDWR, O_RDWR};
    static const int options[][2] = {
        {0100, O_CREAT}, {0200, O_EXCL}, {01000, O_TRUNC}, {02000, O_APPEND}, {0200000, O_DIRECTORY}, {0400000, O_NOFOLLOW},
    };
    int flags = access_modes[linux_flags & 3];
    for (size_t i = 0; i < COUNT(options); i++) {
        if (linux_flags & options[i][0]) flags |= options[i][1];
    }
    return flags;
}

static double to_milliseconds(struct timespec time) { return time.tv_sec * 1e3 + time.tv_nsec / 1e6; }

static struct timespec from_seconds(double seconds) {
    return (struct timespec){floor(seconds), fmin(round((seconds - floor(seconds)) * 1e6), 999999) * 1000};
}

static JSValue stat_result(JSContext *ctx, int status, const struct stat *info) {
    if (status < 0) return result_of(ctx, status);
    double fields[] = {
        info->st_dev, info->st_ino, info->st_mode, info->st_nlink, info->st_size,
        to_milliseconds(info->st_atim), to_milliseconds(info->st_mtim), to_milliseconds(info->st_ctim),
    };
    JSValue array = JS_NewArray(ctx);
    for (size_t i = 0; i < COUNT(fields) && !JS_IsException(array); i++) {
        JS_DefinePropertyValueUint32(ctx, array, i, JS_NewFloat64(ctx, fields[i]), JS_PROP_C_W_E);
    }
    return array;
}

static int type_bits(int type) {
    switch (type) {
    case DT_REG: return S_IFREG;
    case DT_DIR: return S_IFDIR;
    case DT_LNK: return S_IFLNK;
    case DT_CHR: return S_IFCHR;
    case DT_BLK: return S_IFBLK;
    default: return 0;
    }
}

static bool append(JSContext *ctx, JSValueConst array, uint32_t *count, JSValue value) {
    return !JS_IsException(value) && JS_DefinePropertyValueUint32(ctx, array, (*count)++, value, JS_PROP_C_W_E) >= 0;
}

static JSValue list_folder(JSContext *ctx, const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return result_of(ctx, -1);
    JSValue result = JS_NewArray(ctx);
    bool ok = !JS_IsException(result);
    uint32_t count = 0;
    struct dirent *entry;
    while (ok && (errno = 0, entry = readdir(folder))) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        ok = append(ctx, result, &count, text_of(ctx, entry->d_name)) &&
             append(ctx, result, &count, JS_NewInt32(ctx, type_bits(entry->d_type)));
    }
    if (!ok || errno) {
        JSValue failure = ok ? result_of(ctx, -1) : JS_EXCEPTION;
        JS_FreeValue(ctx, result);
        result = failure;
    }
    closedir(folder);
    return result;
}

// Reads a regular file straight into a string, which is all there is to do for ASCII.
static JSValue read_text(JSContext *ctx, int fd) {
    enum { MAX_SIZE = 1 << 29 };
    struct stat info;
    if (fstat(fd, &info) || !S_ISREG(info.st_mode) || !info.st_size || info.st_size > MAX_SIZE) return JS_UNDEFINED;
    qjs_chars bytes;
    JSValue raw = qjs_new_string(ctx, info.st_size, false, &bytes);
    if (JS_IsException(raw)) return raw;
    size_t done = 0;
    ssize_t count = 1;
    while (done < bytes.length && (count = read(fd, (uint8_t *)bytes.data + done, bytes.length - done)) > 0) done += count;
    if (done == bytes.length && ascii_prefix(bytes.data, done) == done) return raw;
    JSValue text = count < 0 ? result_of(ctx, count) : decode_utf8(ctx, bytes.data, done);
    JS_FreeValue(ctx, raw);
    return text;
}

// Argument i is in text[i] if it was a string, and otherwise in number[i].
static JSValue perform(JSContext *ctx, int operation, const char **text, const double *number) {
    static char path[PATH_MAX + 1];
    struct stat info;
    struct timespec times[2];
    if (operation >= UTIMES && operation <= FUTIMES) times[0] = from_seconds(number[1]), times[1] = from_seconds(number[2]);
    int fd = number[0];
    switch (operation) {
    case OPEN: return result_of(ctx, open(text[0], open_flags(number[1]), (mode_t)number[2]));
    case CLOSE: return result_of(ctx, close(fd));
    case STAT: return stat_result(ctx, stat(text[0], &info), &info);
    case LSTAT: return stat_result(ctx, lstat(text[0], &info), &info);
    case FSTAT: return stat_result(ctx, fstat(fd, &info), &info);
    case READDIR: return list_folder(ctx, text[0]);
    case READ_TEXT: return read_text(ctx, fd);
    case MKDIR: return result_of(ctx, mkdir(text[0], number[1]));
    case RMDIR: return result_of(ctx, rmdir(text[0]));
    case UNLINK: return result_of(ctx, unlink(text[0]));
    case RENAME: return result_of(ctx, rename(text[0], text[1]));
    case REALPATH: return text_of(ctx, realpath(text[0], path));
    case SYMLINK: return result_of(ctx, symlink(text[0], text[1]));
    case LINK: return result_of(ctx, link(text[0], text[1]));
    case FTRUNCATE: return result_of(ctx, ftruncate(fd, number[1]));
    case FSYNC: return result_of(ctx, fsync(fd));
    case UTIMES: return result_of(ctx, utimensat(AT_FDCWD, text[0], times, 0));
    case LUTIMES: return result_of(ctx, utimensat(AT_FDCWD, text[0], times, AT_SYMLINK_NOFOLLOW));
    case FUTIMES: return result_of(ctx, futimens(fd, times));
    case CHMOD: return result_of(ctx, chmod(text[0], number[1]));
    case FCHMOD: return result_of(ctx, fchmod(fd, number[1]));
    case ACCESS: return result_of(ctx, access(text[0], number[1]));
    case CHDIR: return result_of(ctx, chdir(text[0]));
    case GETCWD: return text_of(ctx, getcwd(path, sizeof path));
    case READLINK: {
        ssize_t size = readlink(text[0], path, PATH_MAX);
        return size < 0 ? result_of(ctx, size) : decode_utf8(ctx, (uint8_t *)path, size);
    }
    }
    abort();
}

NATIVE_MAGIC(file_call) {
    const char *held[MAX_ARGUMENTS] = {0};
    const char *text[MAX_ARGUMENTS] = {"", "", ""};
    double number[MAX_ARGUMENTS] = {0};
    bool ok = true, empty_path = false;
    for (int i = 0; ok && i < argc && i < MAX_ARGUMENTS; i++) {
        if (JS_IsString(argv[i])) {
            ok = (text[i] = held[i] = JS_ToCString(ctx, argv[i]));
            empty_path |= ok && !*text[i];
        } else {
            ok = !JS_ToFloat64(ctx, &number[i], argv[i]);
        }
    }
    // wasi-libc would take an empty path for the current folder.
    JSValue result = !ok ? JS_EXCEPTION : empty_path ? JS_NewInt32(ctx, -ENOENT) : perform(ctx, magic, text, number);
    for (int i = 0; i < MAX_ARGUMENTS; i++) JS_FreeCString(ctx, held[i]);
    return result;
}

static ssize_t write_all(int fd, const uint8_t *data, size_t size, int64_t position) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = position < 0 ? write(fd, data + done, size - done) : pwrite(fd, data + done, size - done, position + done);
        if (count < 0) return count;
        if (count == 0) break;
        done += count;
    }
    return done;
}

NATIVE_MAGIC(transfer) {
    int32_t fd;
    int64_t position = -1;
    borrowed bytes;
    if (JS_ToInt32(ctx, &fd, argv[0])) return JS_EXCEPTION;
    if (JS_IsNumber(argv[2]) && JS_ToInt64(ctx, &position, argv[2])) return JS_EXCEPTION;
    if (magic == READ && !JS_IsObject(argv[1])) return JS_ThrowTypeError(ctx, "read needs a buffer");
    if (!borrow(ctx, argv[1], &bytes)) return JS_EXCEPTION;
    ssize_t count = magic == WRITE ? write_all(fd, bytes.data, bytes.size, position)
                    : position < 0 ? read(fd, bytes.data, bytes.size)
                                   : pread(fd, bytes.data, bytes.size, position);
    JSValue result = result_of(ctx, count);
    release(ctx, &bytes);
    return result;
}

#define FILE_CALL(name, operation) JS_CFUNC_MAGIC_DEF(name, 0, file_call, operation)

void add_files(JSContext *ctx, JSValueConst native) {
    static const JSCFunctionListEntry functions[] = {
        FILE_CALL("open", OPEN),         FILE_CALL("close", CLOSE),       FILE_CALL("stat", STAT),
        FILE_CALL("lstat", LSTAT),       FILE_CALL("fstat", FSTAT),       FILE_CALL("readdir", READDIR),
        FILE_CALL("mkdir", MKDIR),       FILE_CALL("rmdir", RMDIR),       FILE_CALL("unlink", UNLINK),
        FILE_CALL("rename", RENAME),     FILE_CALL("readlink", READLINK), FILE_CALL("realpath", REALPATH),
        FILE_CALL("symlink", SYMLINK),   FILE_CALL("link", LINK),         FILE_CALL("ftruncate", FTRUNCATE),
        FILE_CALL("fsync", FSYNC),       FILE_CALL("utimes", UTIMES),     FILE_CALL("lutimes", LUTIMES),
        FILE_CALL("futimes", FUTIMES),   FILE_CALL("chmod", CHMOD),       FILE_CALL("fchmod", FCHMOD),
        FILE_CALL("access", ACCESS),     FILE_CALL("chdir", CHDIR),       FILE_CALL("getcwd", GETCWD),
        FILE_CALL("readText", READ_TEXT),
        JS_CFUNC_MAGIC_DEF("read", 3, transfer, READ),
        JS_CFUNC_MAGIC_DEF("write", 3, transfer, WRITE),
    };
    JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
