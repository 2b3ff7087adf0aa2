// wasm has no longjmp. FreeType jumps only out of a damaged character map, and when a glyph
// overflows its pool of cells, which options.h makes large.
#ifndef IJFW_FREETYPE_SETJMP_H
#define IJFW_FREETYPE_SETJMP_H

#include "../arm/cpu.h"

typedef int jmp_buf[1];

#define setjmp(buffer) 0
#define longjmp(buffer, value) arm_stop(0, "a damaged font, or so large a glyph, is not supported")

#endif
