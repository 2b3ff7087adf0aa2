// Buffers standard output and error in a place that the host can drain, so that
// printing needs no host call and a stop loses nothing. See "Output" in
// docs/contributing/guest-abi.md.
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ijfw.h"

ssize_t __real_writev(int fd, const struct iovec *parts, int count);
int __real_close(int fd);
int __real___wasilibc_fd_renumber(int from, int to);

static struct {
    volatile uint32_t fd;
    volatile uint32_t end;
    volatile uint32_t drained;
    uint8_t data[65536];
} output;

// Whether descriptors 1 and 2 have stopped being the run's streams.
static bool detached[STDERR_FILENO + 1];

// An initialiser would put the whole buffer into the module's data.
__attribute__((constructor)) static void start_with_stdout(void) { output.fd = STDOUT_FILENO; }

IJFW_EXPORT("ijfw_output") void *ijfw_output(void) { return &output; }

static bool is_stream(int fd) {
    return (fd == STDOUT_FILENO || fd == STDERR_FILENO) && !detached[fd];
}

static void detach(int fd) {
    if (is_stream(fd)) {
        detached[fd] = true;
    }
}

static bool fits(const struct iovec *parts, int count) {
    size_t room = sizeof output.data - output.end;
    for (int i = 0; i < count; i++) {
        if (parts[i].iov_len > room) {
            return false;
        }
        room -= parts[i].iov_len;
    }
    return true;
}

static size_t append(const struct iovec *parts, int count) {
    uint32_t start = output.end;
    uint32_t end = start;
    for (int i = 0; i < count; i++) {
        memcpy(output.data + end, parts[i].iov_base, parts[i].iov_len);
        end += parts[i].iov_len;
    }
    // The host may drain at any refill: the bytes must be there before end says so.
    atomic_signal_fence(memory_order_release);
    output.end = end;
    return end - start;
}

ssize_t __wrap_writev(int fd, const struct iovec *parts, int count) {
    if (!is_stream(fd) || count < 0) {
        return __real_writev(fd, parts, count);
    }
    if (output.fd == (uint32_t)fd && fits(parts, count)) {
        return append(parts, count);
    }
    ssize_t written = __real_writev(fd, parts, count);
    output.end = 0;
    output.drained = 0;
    output.fd = fd;
    return written;
}

// Buffers data and returns true if that is all that writing it would do. Our patch to CPython calls this.
bool ijfw_print(int fd, const void *data, size_t size) {
    struct iovec part = {(void *)data, size};
    if (!is_stream(fd) || output.fd != (uint32_t)fd || !fits(&part, 1)) {
        return false;
    }
    append(&part, 1);
    return true;
}

ssize_t __wrap_write(int fd, const void *data, size_t size) {
    struct iovec part = {(void *)data, size};
    return __wrap_writev(fd, &part, 1);
}

int __wrap_close(int fd) {
    detach(fd);
    return __real_close(fd);
}

int __wrap___wasilibc_fd_renumber(int from, int to) {
    int result = __real___wasilibc_fd_renumber(from, to);
    if (result == 0) {
        detach(from);
        detach(to);
    }
    return result;
}
