// The error numbers and messages that scripts see.
#ifndef IJFW_PYTHON_ERRNO_MODULE_H
#define IJFW_PYTHON_ERRNO_MODULE_H

// Linux's number for one of libc's. Zero, and what libc does not define, stay as they are.
int ijfw_linux_errno(int in_libc);

// glibc's message for one of Linux's numbers. It is valid until the next call.
char *ijfw_linux_strerror(int number);

#endif
