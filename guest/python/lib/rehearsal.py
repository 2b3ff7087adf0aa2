"""Goes through a few runs at boot, so that real ones find the interpreter's caches
filled and our code specialized, and need not write to either."""

import gc
import linecache
import os
import sys

from . import script, shutdown

_ROUNDS = 8
_REQUEST = {
    "run.source": b"print(f'{__name__!r}'[:0], end='')",
    "run.args": b"argument\0",
    "run.env": b"NAME=value\0",
    "run.imports": b"/project\0",
    "run.data": b"",
    "run.cwd": b"/",
}


def perform() -> None:
    """Runs an idle script inline and as a file, and leaves no trace of it."""
    # Otherwise the first exit would finalize the interpreter's own objects.
    gc.collect()
    gc.freeze()
    for path in (b"", b"/lib/ijfw/idle.py") * _ROUNDS:
        _run({**_REQUEST, "run.file": path})


def _run(request: dict[str, bytes]) -> None:
    namespace = sys.modules["__main__"].__dict__
    names, path = dict(namespace), list(sys.path)
    script.start(request.__getitem__)()
    shutdown.finish(None)
    namespace.clear()
    namespace.update(names)
    sys.path[:] = path
    os.environ.clear()
    linecache._interactive_cache.clear()  # type: ignore[attr-defined]
