"""Makes subprocess fail by name."""

import errno
import functools
import subprocess
from typing import NoReturn


def install() -> None:
    """Adjusts subprocess."""
    subprocess.Popen.__init__ = _find_no_program  # type: ignore[assignment, method-assign]


@functools.wraps(subprocess.Popen.__init__)
def _find_no_program(_self: object, args: object, *_more: object, **_options: object) -> NoReturn:
    # Scripts that can do without a tool, such as git, catch this class and no other.
    raise FileNotFoundError(errno.ENOENT, f"cannot run {args!r}: the sandbox has no processes")
