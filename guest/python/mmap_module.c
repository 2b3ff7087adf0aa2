// CPython's mmap module over copies: WASI cannot map a file, so a mapping is read
// whole, and a shared one writes its changes back when it is flushed or closed.
#define Py_BUILD_CORE_BUILTIN
#define _WASI_EMULATED_MMAN

#include "files.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>

typedef struct mapping {
    struct mapping *next;
    size_t size;
    off_t offset;
    int fd;      // a descriptor of its own, if saved is set
    char *saved; // what was last read or written back; NULL if changes stay private
    char data[];
} mapping;

static mapping *mappings;

static bool read_whole(mapping *map, int fd) {
    ssize_t count = 1;
    for (size_t done = 0; count > 0 && done < map->size; done += count) {
        count = pread(fd, map->data + done, map->size - done, map->offset + done);
    }
    return count >= 0;
}

static void *map_copy(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    bool from_file = !(flags & MAP_ANONYMOUS);
    bool shared = from_file && flags & MAP_SHARED && protection & PROT_WRITE;
    if (size == 0 || (shared && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR)) {
        errno = size ? EACCES : EINVAL;
        return MAP_FAILED;
    }
    mapping *map = size < SIZE_MAX / 4 ? calloc(1, sizeof *map + size * (shared ? 2 : 1)) : NULL;
    if (!map) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    *map = (mapping){.next = mappings, .size = size, .offset = offset};
    if ((from_file && !read_whole(map, fd)) || (shared && (map->fd = dup(fd)) < 0)) {
        free(map);
        return MAP_FAILED;
    }
    if (shared) {
        map->saved = memcpy(map->data + size, map->data, size);
    }
    mappings = map;
    return map->data;
}

// Writes only the bytes that changed, so that what the file got by other means stays.
static int write_back(mapping *map) {
    for (size_t start = 0, end; map->saved && start < map->size; start = end + 1) {
        for (end = start; end < map->size && map->data[end] != map->saved[end]; end++) {
        }
        for (ssize_t count; start < end; start += count) {
            count = pwrite(map->fd, map->data + start, end - start, map->offset + start);
            if (count < 0) {
                return -1;
            }
            memcpy(map->saved + start, map->data + start, count);
        }
    }
    return 0;
}

// The module passes only addresses inside a mapping, or just past one.
static mapping **link_to(const char *address) {
    mapping **link = &mappings;
    while (address < (*link)->data || address > (*link)->data + (*link)->size) {
        link = &(*link)->next;
    }
    return link;
}

static int sync_copy(void *address, size_t size, int flags) { return write_back(*link_to(address)); }

static int unmap_copy(void *address, size_t size) {
    mapping **link = link_to(address), *map = *link;
    int result = write_back(map);
    if (map->saved) {
        close(map->fd);
    }
    *link = map->next;
    free(map);
    return result;
}

void ijfw_flush_mappings(void) {
    for (mapping *map = mappings; map; map = map->next) {
        write_back(map);
    }
}

#define mmap(...) map_copy(__VA_ARGS__)
#define msync sync_copy
#define munmap unmap_copy
#define _Py_dup ijfw_dup_or_raise

#include "Modules/mmapmodule.c"
