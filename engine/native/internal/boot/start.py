"""Runs a script as python3 would, from a copy of its source. Needs Python 3.7.

usage: start.py SOURCE NAME COUNT FOLDER... ARG...

NAME is the script's path, "-" for stdin, or empty for inline code. COUNT folders
go on sys.path after the standard library.
"""

from __future__ import annotations

import _thread
import os
import sys

# A thread's whole stack counts against the memory limit, used or not.
THREAD_STACK = 2 << 20
UTF8_MARK = b"\xef\xbb\xbf"


def enter(path: str, namespace: dict[str, object]) -> str:
    """Makes the script's neighbours importable, and returns its name in tracebacks."""
    if not path:
        return "<string>"
    if path == "-":
        namespace.update(__file__="<stdin>", __cached__=None)
        return "<stdin>"
    sys.path.insert(0, os.path.dirname(path))
    loader = type(globals()["__loader__"])("__main__", path)
    namespace.update(__file__=path, __cached__=None, __loader__=loader)
    return path


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def remember(source: bytes, filename: str) -> None:
    """Lets tracebacks quote a source that is not in the file of that name."""
    import linecache

    text = source.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    lines = [f"{line}\n" for line in text.split("\n")]
    linecache.cache[filename] = (len(source), None, lines, filename)


def report(error: BaseException, source: bytes, filename: str) -> None:
    """Prints an uncaught exception, without this file's frame."""
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    error.__traceback__ = frames
    hook = sys.excepthook
    if hook is sys.__excepthook__ and not isinstance(error, MemoryError):
        try:
            if read(filename) != source:
                import linecache
                import traceback

                remember(source, filename)
                if isinstance(error, SyntaxError) and error.filename == filename:
                    error.text = linecache.getline(filename, error.lineno or 0)
                hook = traceback.print_exception  # the built-in one reads files only
        except Exception:  # the script may have left imports broken
            pass
    hook(type(error), error, frames)


def main() -> None:
    copy, path, count, *rest = sys.argv[1:]
    with open(copy, "rb") as file:
        source = file.read()
    if path in ("", "-"):
        # After the standard library, so that a file in the current folder cannot break it.
        sys.path.append("")
    sys.path += rest[: int(count)]
    sys.argv = [path or "-c", *rest[int(count) :]]
    _thread.stack_size(THREAD_STACK)
    if source.startswith(UTF8_MARK) and path not in ("", "-"):
        remember(source, path)  # the file itself may be UTF-16

    script = type(sys)("__main__")
    script.__dict__.update(__builtins__=sys.modules["builtins"], __annotations__={})
    filename = enter(path, script.__dict__)
    sys.modules["__main__"] = script
    if os.name == "posix":
        os.write(3, b"S")
        os.close(3)
    try:
        exec(compile(source, filename, "exec", dont_inherit=True), script.__dict__)
    except SystemExit:
        raise
    except BaseException as error:
        report(error, source, filename)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)


main()
