"""Edits where numpy's default integer of 32 bits would spoil what has 64, as pandas's integers do.

Each gives the result and the type that a 64-bit machine gives.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

_HERE = f"__import__({__name__!r}, fromlist='.')"

EDITS = {
    "numpy._core.fromnumeric": {
        "(a, 'choose', choices": f"({_HERE}.as_index(a), 'choose', choices",
        "'repeat', repeats": f"'repeat', {_HERE}.as_index(repeats)",
        "return put(ind,": f"return put({_HERE}.as_index(ind),",
        "side=side, sorter=sorter": f"side=side, sorter={_HERE}.as_index(sorter)",
    },
    "numpy._core.multiarray": {
        "(_multiarray_umath.where)": f"({_HERE}.keeping_large(_multiarray_umath.where))"
    },
    "numpy.lib._function_base_impl": {
        "np.result_type(*choicelist)": f"np.result_type(*{_HERE}.with_large(choicelist))"
    },
    "pandas.core.dtypes.common": {
        "npdtype = np.dtype(dtype)": f"npdtype = np.dtype({_HERE}.wide_type(dtype))"
    },
    "pandas.core.dtypes.cast": {"arr.astype(int) == arr": "arr.astype(np.int64) == arr"},
    "pandas.core.base": {
        "np.asarray(values, dtype=dtype)": f"np.asarray(values, dtype={_HERE}.wide_type(dtype))"
    },
    "pandas.core.frame": {"dtype = np.dtype(dtype)": f"dtype = np.dtype({_HERE}.wide_type(dtype))"},
    "pandas.core.nanops": {
        "accum_func(values, axis=0)": f"accum_func({_HERE}.fit_for(accum_func, values), axis=0)",
        "values.prod(axis)": f"{_HERE}.wide(values).prod(axis)",
    },
    "pandas.core.array_algos.masked_reductions": {
        "return func(values,": f"return func({_HERE}.fit_for(func, values),"
    },
    "pandas.core.array_algos.masked_accumulations": {
        "values = func(values)": f"values = func({_HERE}.fit_for(func, values))"
    },
    "pandas.core.ops.array_ops": {
        "res_values = _na_arithmetic_op(left, right, op)": "res_values = _na_arithmetic_op("
        "left.astype(np.int64) if left.dtype == bool and type(right) is int else left, right, op)"
    },
    # numpy has two types of 32 bits here, and pandas takes the second for one of 64.
    "pandas.core.reshape.merge": {
        "[np.intc] = libhashtable.Int64Factorizer": "[np.intc] = libhashtable.Int32Factorizer"
    },
    # The foot of a bar, to which its height is added.
    "matplotlib.axes._axes": {
        f"{axis} = np.asarray(self.convert_{axis}units({axis}))": (
            f"{axis} = {_HERE}.wide(np.asarray(self.convert_{axis}units({axis})))"
        )
        for axis in "xy"
    },
}


def wide_type(dtype: object) -> object:
    return "int64" if dtype is int or (isinstance(dtype, str) and dtype == "int") else dtype


def wide(values: Any) -> Any:
    """Gives an array of booleans or integers 64 bits."""
    kind = {"b": "int64", "i": "int64", "u": "uint64"}.get(values.dtype.kind)
    return values.astype(kind, copy=False) if kind else values


def fit_for(function: Callable[..., object], values: Any) -> Any:
    """Widens the values of a function whose result can outgrow them."""
    return wide(values) if function.__name__ in ("sum", "prod", "cumsum", "cumprod") else values


def as_index(values: Any) -> Any:
    """Gives integers of 64 bits numpy's type for indices, if that changes none of them."""
    numpy = sys.modules["numpy"]
    kind = getattr(values, "dtype", None)
    if isinstance(kind, numpy.dtype) and kind == numpy.int64:
        narrow = values.astype(numpy.intp)
        if numpy.array_equal(narrow, values):
            return narrow
    return values


def _is_large(value: object) -> bool:
    return type(value) is int and not -(2**31) <= value < 2**31


def with_large(choices: Sequence[Any]) -> Sequence[Any]:
    """Gives a type to Python's large integers among others, which numpy would cut down."""
    numpy = sys.modules["numpy"]
    if any(map(_is_large, choices)) and all(numpy.asarray(c).dtype.kind in "bi" for c in choices):
        return [numpy.int64(c) if _is_large(c) else c for c in choices]
    return choices


def keeping_large(where: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(where)
    def choose(condition: object, /, *choices: object) -> object:
        return where(condition, *with_large(choices))

    return choose
