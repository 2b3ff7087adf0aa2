// Declares what the recipe's linked.c may name: CPython's API, FreeType's, liblzma's and zlib's.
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
#include <lzma.h>
#include <zlib.h>

#include "calls.h"

// zlib defines this, but declares it only for glibc.
gzFile gzopen64(const char *path, const char *mode);

// PyO3 calls these, which CPython declares only for itself.
PyObject *_PyObject_MakeTpCall(PyThreadState *, PyObject *, PyObject *const *, Py_ssize_t, PyObject *);
PyObject *_Py_CheckFunctionResult(PyThreadState *, PyObject *, PyObject *, const char *);
