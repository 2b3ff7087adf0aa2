// libbz2 without stdio leaves the report of a failed assertion to its user.
#include <stdio.h>
#include <stdlib.h>

void bz_internal_error(int code) {
    fprintf(stderr, "bzip2: internal error %d\n", code);
    abort();
}
