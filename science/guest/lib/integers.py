"""Edits where numpy's default integer of 32 bits would spoil what has 64, as pandas's integers do.

Each gives the result and the type that a 64-bit machine gives.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

# The loader gives each of these modules this one, as _integers.
EDITS = {
    "numpy._core.fromnumeric": {
        "(a, 'choose', choices": "(_integers.as_index(a), 'choose', choices",
        "'repeat', repeats": "'repeat', _integers.as_index(repeats)",
        "return put(ind,": "return put(_integers.as_index(ind),",
        "side=side, sorter=sorter": "side=side, sorter=_integers.as_index(sorter)",
    },
    "numpy._core.multiarray": {
        "(_multiarray_umath.where)": "(_integers.keeping_large(_multiarray_umath.where))"
    },
    "numpy.lib._function_base_impl": {
        "np.result_type(*choicelist)": "np.result_type(*_integers.with_large(choicelist))"
    },
    "pandas.core.dtypes.common": {
        "npdtype = np.dtype(dtype)": "npdtype = np.dtype(_integers.wide_type(dtype))"
    },
    "pandas.core.dtypes.cast": {"arr.astype(int) == arr": "arr.astype(np.int64) == arr"},
    "pandas.core.base": {
        "np.asarray(values, dtype=dtype)": "np.asarray(values, dtype=_integers.wide_type(dtype))"
    },
    "pandas.core.frame": {
        "dtype = np.dtype(dtype)": "dtype = np.dtype(_integers.wide_type(dtype))"
    },
    "pandas.core.nanops": {
        "accum_func(values, axis=0)": "accum_func(_integers.fit_for(accum_func, values), axis=0)",
        "values.prod(axis)": "_integers.wide(values).prod(axis)",
    },
    "pandas.core.array_algos.masked_reductions": {
        "return func(values,": "return func(_integers.fit_for(func, values),"
    },
    "pandas.core.array_algos.masked_accumulations": {
        "values = func(values)": "values = func(_integers.fit_for(func, values))"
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
            f"{axis} = _integers.wide(np.asarray(self.convert_{axis}units({axis})))"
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
