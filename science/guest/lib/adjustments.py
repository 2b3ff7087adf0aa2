"""What has to change in the packages as they are imported. Their files stay as Debian made them."""

import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from .loader import PACK

_ZONES = "/lib/zoneinfo"
# It has matplotlib's settings, and the list of fonts, which takes seconds to make.
_MATPLOTLIB = f"{os.path.dirname(__file__)}/matplotlib"

_WIDE_TYPE = "t._type_.replace('l', 'q').replace('L', 'Q')"
_WIDE_INT = "'int64' if dtype is int or isinstance(dtype, str) and dtype == 'int' else dtype"
_AS_INDEX = f"__import__({__name__!r}, fromlist='.').as_index"

# No edit adds or removes a line.
EDITS = {
    # To our ctypes a long has 8 bytes, and to numpy 4.
    "numpy._core._dtype_ctypes": {
        "+ t._type_)": f"+ {_WIDE_TYPE})",
        "np.dtype(t._type_)": f"np.dtype({_WIDE_TYPE})",
    },
    # These refuse indices and counts of 64 bits, which is what pandas has.
    "numpy._core.fromnumeric": {
        "(a, 'choose', choices": f"({_AS_INDEX}(a), 'choose', choices",
        "'repeat', repeats": f"'repeat', {_AS_INDEX}(repeats)",
        "return put(ind,": f"return put({_AS_INDEX}(ind),",
        "side=side, sorter=sorter": f"side=side, sorter={_AS_INDEX}(sorter)",
    },
    # astype(int) would cut pandas's integers of 64 bits down to numpy's 32, in silence.
    "pandas.core.dtypes.common": {"npdtype = np.dtype(dtype)": f"npdtype = np.dtype({_WIDE_INT})"},
    # Compiled code cannot start threads.
    "scipy.fft._pocketfft.helper": {"    return workers\n": "    return 1\n"},
    # Debian names a file for the platform.
    "scipy": {"_sysconfig.get_config_var('SOABI')": "'cpython-313-arm-linux-gnueabi'"},
    # Debian writes the places of data into the source.
    "pytz": {"/usr/share/zoneinfo": _ZONES, "'/usr','share',": "'/lib',"},
    "dateutil.tz.tz": {'["/usr/share/zoneinfo",': f'["{_ZONES}",'},
    "matplotlib": {
        "'/usr/share/matplotlib/": f"'{PACK}/usr/share/matplotlib/",
        "_get_config_or_cache_dir(_get_xdg_config_dir)": repr(_MATPLOTLIB),
        "_get_config_or_cache_dir(_get_xdg_cache_dir)": repr(_MATPLOTLIB),
    },
}

# Extension modules that are nothing without a library that the pack lacks.
UNUSABLE = {"PIL._webp", "PIL._imagingcms", "matplotlib.backends._tkagg"}

# Pillow goes by these names to tell what it can do. The pack lacks the libraries behind them.
_ABSENT_FROM_PILLOW = ("libtiff_", "jpeg2k_", "jp2klib_", "grabscreen_")


def as_index(values: Any) -> Any:
    """Gives integers of 64 bits numpy's type for indices, if that changes none of them."""
    numpy = sys.modules["numpy"]
    kind = getattr(values, "dtype", None)
    if isinstance(kind, numpy.dtype) and kind == numpy.int64:
        narrow = values.astype(numpy.intp)
        if numpy.array_equal(narrow, values):
            return narrow
    return values


class EditingLoader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        data = super().get_data(path)
        for old, new in EDITS[self.name].items() if path == self.path else ():
            if old.encode() not in data:
                raise ImportError(f"{path} is not the version that the science pack pins")
            data = data.replace(old.encode(), new.encode())
        return data


def adjust_extension(module: ModuleType) -> None:
    if module.__name__ == "PIL._imaging":
        for name in [name for name in vars(module) if name.startswith(_ABSENT_FROM_PILLOW)]:
            delattr(module, name)
        vars(module).update(HAVE_LIBIMAGEQUANT=False, HAVE_XCB=False)
    elif module.__name__ == "PIL._imagingft":
        vars(module).update(HAVE_RAQM=False, HAVE_FRIBIDI=False, HAVE_HARFBUZZ=False)
