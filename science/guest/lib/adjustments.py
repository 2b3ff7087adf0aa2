"""What has to change in the packages as they are imported. Their files stay as Debian made them."""

import os
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from . import integers
from .loader import PACK

_ZONES = "/lib/zoneinfo"
# It has matplotlib's settings, and the list of fonts, which takes seconds to make.
_MATPLOTLIB = f"{os.path.dirname(__file__)}/matplotlib"

_WIDE_TYPE = "t._type_.replace('l', 'q').replace('L', 'Q')"
_FIGURES = f"__import__('{__package__}.figures', fromlist='.')"
_AGG_MANAGER = f"_api.classproperty(lambda _: {_FIGURES}.AggManager)"

# No edit adds or removes a line.
EDITS = {
    **integers.EDITS,
    # To our ctypes a long has 8 bytes, and to numpy 4.
    "numpy._core._dtype_ctypes": {
        "+ t._type_)": f"+ {_WIDE_TYPE})",
        "np.dtype(t._type_)": f"np.dtype({_WIDE_TYPE})",
    },
    # Compiled code cannot start threads.
    "scipy.fft._pocketfft.helper": {"    return workers\n": "    return 1\n"},
    # Scripts choose Agg because there is no screen, and still call show().
    "matplotlib.backends.backend_agg": {
        "_lastKey = None": f"manager_class = {_AGG_MANAGER}; _lastKey = None"
    },
    # Pillow knows of no folder of fonts on this platform.
    "PIL.ImageFont": {"dirs = []": f"dirs = ['{PACK}/usr/share/matplotlib/mpl-data/fonts/ttf']"},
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


class EditingLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        if spec.name in integers.EDITS:
            vars(module)["_integers"] = integers
        return module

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
