// The POSIX file calls that files.c adds to wasi-libc, and what is built on them.
#ifndef IJFW_PYTHON_FILES_H
#define IJFW_PYTHON_FILES_H

#include <Python.h>
#include <sys/types.h>

// The one user and group, who own every file.
enum { IJFW_USER = 1000 };

int dup(int fd);
int dup2(int fd, int target);
int dup3(int fd, int target, int flags);
int pipe(int ends[2]);
mode_t umask(mode_t mask);

// Stands in for _Py_dup, which refuses on WASI.
int ijfw_dup_or_raise(int fd);

// The module mmap, and what writes back its shared mappings that are still open.
PyObject *PyInit_mmap(void);
void ijfw_flush_mappings(void);

// Installs the way of opening files that sqlite_files.c describes.
void ijfw_adjust_sqlite(void);

#endif
