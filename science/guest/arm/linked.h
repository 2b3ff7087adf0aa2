// Declares what the recipe's linked.c may name: CPython's API, FreeType's and zlib's.
#include <Python.h>
#include <frameobject.h>
#include <marshal.h>

#include <freetype/freetype.h>
#include <freetype/ftbitmap.h>
#include <freetype/ftcolor.h>
#include <freetype/ftglyph.h>
#include <freetype/ftmm.h>
#include <freetype/ftoutln.h>
#include <freetype/ftsnames.h>
#include <freetype/ftstroke.h>
#include <freetype/t1tables.h>
#include <freetype/tttables.h>
#include <zlib.h>

#include "calls.h"
