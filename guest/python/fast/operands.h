// Finds operands without taking a reference to them, which is safe for as long as no
// other code runs. Each function returns NULL for a case that it leaves to CPython.
#ifndef IJFW_FAST_OPERANDS_H
#define IJFW_FAST_OPERANDS_H

#include "access.h"
#include "pycore_code.h"
#include "pycore_dict.h"
#include "pycore_frame.h"
#include "pycore_long.h"
#include "pycore_object.h"

IJFW_INLINE PyObject *constant_at(_PyInterpreterFrame *frame, int index) {
    return PyTuple_GET_ITEM(_PyFrame_GetCode(frame)->co_consts, index);
}

// The result of the LOAD_ATTR_INSTANCE_VALUE at here.
IJFW_INLINE PyObject *attribute_of(PyObject *owner, _Py_CODEUNIT *here) {
    _PyAttrCache *cache = (_PyAttrCache *)(here + 1);
    PyDictValues *values = _PyObject_InlineValues(owner);
    bool for_call = here->op.arg & 1;
    if (for_call || Py_TYPE(owner)->tp_version_tag != read_u32(cache->version) || !values->valid) {
        return NULL;
    }
    return values->values[cache->index];
}

IJFW_INLINE PyObject *item_of(PyObject *list, PyObject *index) {
    if (!PyList_CheckExact(list) || !PyLong_CheckExact(index) || !_PyLong_IsNonNegativeCompact((PyLongObject *)index)) {
        return NULL;
    }
    Py_ssize_t position = ((PyLongObject *)index)->long_value.ob_digit[0];
    return position < PyList_GET_SIZE(list) ? PyList_GET_ITEM(list, position) : NULL;
}

// Where a frame without fast locals, such as a module's, keeps its index-th name's value.
IJFW_INLINE PyObject **find_variable(_PyInterpreterFrame *frame, int index) {
    PyObject *name = PyTuple_GET_ITEM(_PyFrame_GetCode(frame)->co_names, index);
    PyDictObject *namespace = (PyDictObject *)frame->f_locals;
    if (!namespace || !PyDict_CheckExact(namespace) || namespace->ma_version_tag & DICT_WATCHER_MASK) {
        return NULL;
    }
    PyDictKeysObject *keys = namespace->ma_keys;
    if (keys->dk_kind != DICT_KEYS_UNICODE || DK_LOG_SIZE(keys) >= 16) {
        return NULL;
    }
    // The order of the probes is dictobject.c's.
    size_t mask = ((size_t)1 << DK_LOG_SIZE(keys)) - 1, perturb = _PyASCIIObject_CAST(name)->hash;
    for (size_t i = perturb & mask;; perturb >>= 5, i = (i * 5 + perturb + 1) & mask) {
        int position = DK_LOG_SIZE(keys) < 8 ? ((int8_t *)keys->dk_indices)[i] : ((int16_t *)keys->dk_indices)[i];
        if (position == DKIX_EMPTY) {
            return NULL;
        }
        if (position >= 0 && DK_UNICODE_ENTRIES(keys)[position].me_key == name) {
            return &DK_UNICODE_ENTRIES(keys)[position].me_value;
        }
    }
}

#endif
