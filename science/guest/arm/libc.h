#ifndef IJFW_ARM_LIBC_H
#define IJFW_ARM_LIBC_H

// The errno of ARM code, in wasi-libc's numbers.
int arm_errno_for_libc(void);

#endif
