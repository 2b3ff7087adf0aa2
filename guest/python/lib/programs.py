"""Starts the host's programs for subprocess, os.system and asyncio, where the run allows them.

subprocess makes its pipes as it always does, and the host joins a program to
them. One more pipe brings the news that the program has ended.
"""

import asyncio
import errno
import functools
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any

from _ijfw import call

from . import identity, waiting
from .event_loop import EventLoop

_PIPE_ROOM = 32 * 1024  # what a pipe that polls as writable takes at once
# The host's error numbers, which are WASI's.
_ERRORS = {1: "E2BIG", 2: "EACCES", 6: "EAGAIN", 8: "EBADF", 28: "EINVAL", 33: "EMFILE"}
_ERRORS |= {44: "ENOENT", 71: "ESRCH"}

# For each program that nobody has waited for, the descriptor that tells of its end.
_children: dict[int, int] = {}
_which = shutil.which


def _allowed() -> list[str]:
    return os.fsdecode(call("program.names")).split("\0")[:-1]


def _error(reply: bytes, subject: str = "") -> OSError:
    number, _, why = os.fsdecode(reply).partition(" ")
    code = getattr(errno, _ERRORS.get(-int(number), "ENOTSUP"))
    return OSError(code, f"{subject}: {why}" if why else os.strerror(code))


def _joined(words: Iterable[Any]) -> bytes:
    encoded = [os.fsencode(word) for word in words]
    if any(b"\0" in word for word in encoded):
        raise ValueError("embedded null byte")
    return b"".join(word + b"\0" for word in encoded)


def _variables(env: Mapping[Any, Any]) -> bytes:
    if any(b"=" in os.fsencode(name) for name in env):
        raise ValueError("illegal environment variable name")
    return _joined(os.fsencode(name) + b"=" + os.fsencode(value) for name, value in env.items())


def _folder(cwd: Any) -> bytes:
    if cwd is not None and not os.path.isdir(cwd):
        os.stat(cwd)
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), cwd)
    return os.fsencode(os.path.realpath("." if cwd is None else cwd))


def _start(program: Any, args: list[Any], cwd: Any, env: Any, streams: list[int]) -> int:
    file, allowed = _joined([program])[:-1], _allowed()
    name = os.fsdecode(os.path.basename(file))
    if name not in allowed:
        # Scripts that can do without a tool, such as git, catch this class and no other.
        but = f" but those of {', '.join(allowed)}" if allowed else ""
        text = f"cannot run {args!r}: the sandbox has no processes{but}"
        missing = FileNotFoundError(errno.ENOENT, text)
        vars(missing)["_program"] = name
        call("run.lacked", "program", os.fsencode(name))
        raise missing
    request = file, _joined(args[1:]), _variables(os.environ if env is None else env), _folder(cwd)
    ended, report = os.pipe()
    reply = call("program.start", *request, *streams, report)
    os.close(report)
    if reply.startswith(b"-"):
        os.close(ended)
        raise _error(reply, f"cannot run {os.fsdecode(file)}")
    _children[int(reply)] = ended
    return int(reply)


def _execute_child(self: Any, args: Any, executable: Any, preexec_fn: Any, *more: Any) -> None:
    _, pass_fds, cwd, env, _, _, shell = more[:7]
    ends, umask = more[7:13], more[17]
    for option, given in (
        ("preexec_fn", preexec_fn),
        ("pass_fds", pass_fds),
        ("umask", umask >= 0),
    ):
        if given:
            raise OSError(errno.ENOTSUP, f"Popen's {option} cannot work in the sandbox")
    if shell and isinstance(args, os.PathLike):
        raise TypeError("path-like args is not allowed when shell is true")
    args = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
    if shell:
        args = [executable or "/bin/sh", "-c", *args]
    sys.audit("subprocess.Popen", executable or args[0], args, cwd, env)
    streams = [own if fd == -1 else fd for own, fd in enumerate((ends[0], ends[3], ends[5]))]
    self.pid = _start(executable or args[0], args, cwd, env, streams)
    self._child_created = True
    self._close_pipe_fds(*ends)
    if self.stdin:
        buffer = getattr(self.stdin, "buffer", self.stdin)
        # The host cannot make a write wait while there are other threads to run.
        vars(getattr(buffer, "raw", buffer))["write"] = functools.partial(waiting.write, ends[1])


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    """Wait for completion of a given child process."""
    awaited = list(_children) if pid in (0, -1) else [pid] if pid in _children else []
    if not awaited:
        raise ChildProcessError(errno.ECHILD, os.strerror(errno.ECHILD))
    poll = waiting.Poll()
    for child in awaited:
        poll.register(_children[child], select.POLLIN)
    events = poll.poll(0 if options & os.WNOHANG else None)
    if not events:
        return 0, 0
    fd = events[0][0]
    pid = next((child for child in awaited if _children.get(child) == fd), 0)
    if not pid:  # another thread has taken it
        raise ChildProcessError(errno.ECHILD, os.strerror(errno.ECHILD))
    del _children[pid]
    try:
        how = os.read(fd, 64).decode()
    except OSError:  # a rollback has come between
        how = ""
    os.close(fd)
    return pid, int(how) << 8 if how.isdigit() else getattr(signal, how, signal.SIGKILL)


def wait() -> tuple[int, int]:
    """Wait for completion of a child process."""
    return waitpid(-1, 0)


def _signal(pid: int, number: int, *, group: bool) -> None:
    try:
        name = signal.Signals(number).name if number else ""
    except ValueError:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL)) from None
    reply = call("program.signal", pid, name, int(group))
    # As on Linux, one that has ended still takes signals until it is waited for.
    if reply != b"0" and not isinstance(error := _error(reply), ProcessLookupError):
        raise error


def kill(pid: int, number: int, /) -> None:
    """Send a signal to the script, or to a program that it started."""
    if abs(pid) in _children:
        return _signal(abs(pid), number, group=pid < 0)
    return identity.kill(pid, number)


def killpg(group: int, number: int, /) -> None:
    """Send a signal to a process group. Each program has one of its own."""
    kill(-group if group in _children else group, number)


def getpgid(pid: int) -> int:
    """Return the process group of a process."""
    return pid if pid in _children else os.getpgrp()


def system(command: str | bytes) -> int:
    """Execute the command in a subshell."""
    sys.audit("os.system", command)
    return waitpid(_start("/bin/sh", ["sh", "-c", command], None, None, [0, 1, 2]), 0)[1]


@functools.wraps(_which)
def which(cmd: Any, mode: int = os.F_OK | os.X_OK, path: Any = None) -> Any:
    if path is None and os.fsdecode(cmd) in _allowed():
        return os.path.join(b"/usr/bin" if isinstance(cmd, bytes) else "/usr/bin", cmd)
    return _which(cmd, mode, path)


async def _make_subprocess_transport(
    loop: Any, protocol: Any, args: Any, shell: bool, *streams: Any, **options: Any
) -> Any:
    connected = loop.create_future()
    make = vars(asyncio.unix_events)["_UnixSubprocessTransport"]
    try:
        transport = make(loop, protocol, args, shell, *streams, waiter=connected, **options)
    except FileNotFoundError as error:
        if not _allowed():
            name = "subprocess_shell" if shell else "subprocess_exec"
            error.strerror = f"asyncio's {name}() cannot work: the sandbox has no processes"
        raise
    process = transport.get_extra_info("subprocess")
    ended = os.dup(_children[process.pid])  # a poll() of the process may close the first

    def report() -> None:
        loop.remove_reader(ended)
        os.close(ended)
        transport._process_exited(process.wait())

    loop.add_reader(ended, report)
    try:
        await connected
    except asyncio.CancelledError:
        transport.close()
        await transport._wait()
        raise
    return transport


def end() -> None:
    """Kills the programs that are still running, and lets threads that read from them see it."""
    if _children:
        call("program.end")
        time.sleep(0.025)  # longer than a waiting thread's longest pause


def install() -> None:
    """Puts all this in place. It fails by name until a run allows a program."""
    added = {each.__name__: each for each in (getpgid, kill, killpg, system, wait, waitpid)}
    for module in (os, sys.modules["posix"]):
        vars(module).update(added)
    os.__all__.extend(sorted(added.keys() - set(os.__all__)))
    for name in ("waitpid", "waitstatus_to_exitcode", "WIFSTOPPED", "WNOHANG"):
        setattr(vars(subprocess)["_del_safe"], name, getattr(os, name))
    vars(subprocess).update(_can_fork_exec=True, _PIPE_BUF=_PIPE_ROOM)
    subprocess.Popen._execute_child = _execute_child  # type: ignore[attr-defined]
    EventLoop._make_subprocess_transport = _make_subprocess_transport  # type: ignore[attr-defined]
    vars(shutil)["which"] = which
