// What both interpreters share with the host. docs/contributing/guest-abi.md is the reference.
#ifndef IJFW_H
#define IJFW_H

#include <stddef.h>
#include <stdint.h>

#define IJFW_IMPORT(name) __attribute__((import_module("ijfw"), import_name(name)))
#define IJFW_EXPORT(name) __attribute__((export_name(name)))

// Marks the function ijfw_run. For training, profile.c exports its own in front of it.
#ifdef IJFW_TRAINING
#define IJFW_RUN
#else
#define IJFW_RUN IJFW_EXPORT("ijfw_run")
#endif

typedef struct {
    const void *data;
    uint32_t size;
} ijfw_bytes;

// Calls the host service named by args[0] with the other arguments. Returns the
// size of its reply, or the complement (~size) of the size of its error message.
IJFW_IMPORT("call") int32_t ijfw_call(const ijfw_bytes *args, uint32_t count);

// Copies the last call's reply or message to dest.
IJFW_IMPORT("reply") void ijfw_reply(void *dest);

// Sets the permission bits of path, taken relative to the folder fd, or of fd
// itself when size is 0. Returns a WASI errno.
IJFW_IMPORT("chmod") int32_t ijfw_chmod(int32_t fd, const char *path, uint32_t size, uint32_t mode);

#endif
