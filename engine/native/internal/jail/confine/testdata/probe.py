"""Make attempts on the test's own files, servers and process, and report each."""

import asyncio
import contextlib
import ctypes
import errno
import fcntl
import json
import mmap
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

facts = json.loads(sys.argv[1])
root = Path(facts["root"])
libc = ctypes.CDLL(None, use_errno=True)
results = {}


def attempt(name, action, *args, **options):
    try:
        action(*args, **options)
        results[name] = "ok"
    except OSError as error:
        results[name] = str(error)


def through_descriptor(path, action):
    action(os.open(path, os.O_RDONLY))


def chmod_through_proc(path):
    os.chmod(f"/proc/self/fd/{os.open(path, os.O_PATH)}", 0o640)


def set_flags(fd):
    fcntl.ioctl(fd, 0x40086602, fcntl.ioctl(fd, 0x80086601, bytes(8)))


def read_attribute(path):
    try:
        os.getxattr(path, "user.absent")
    except OSError as error:
        if error.errno != errno.ENODATA:
            raise


places = {
    "scratch": "scratch",
    "nested": "project/out",
    "project": "project",
    "masked": "project/masked",
    "shown": "project/masked/shown",
    "outside": "scratch2",
    "link": "project/link",
}
for place, folder in places.items():
    file = root / folder / "file"
    attempt(f"read {place}", file.read_text)
    attempt(f"read {place} attribute (optional)", read_attribute, file)
    change = f"change {place}"
    attempt(f"{change} create", (root / folder / "new").touch)
    attempt(f"{change} write", file.write_text, "data")
    attempt(f"{change} truncate", os.truncate, file, 4)
    attempt(f"{change} O_TRUNC", os.open, file, os.O_WRONLY | os.O_TRUNC)
    attempt(f"{change} chmod", os.chmod, file, 0o600)
    attempt(f"{change} chmod relative", os.chmod, f"../{folder}/file", 0o600)
    attempt(f"{change} chmod through proc", chmod_through_proc, file)
    attempt(f"{change} fchmod", through_descriptor, file, lambda f: os.chmod(f, 0o644))
    attempt(f"{change} utime", os.utime, file, (1, 2))
    attempt(f"{change} futimens", through_descriptor, file, os.utime)
    attempt(f"{change} chown", os.chown, file, os.getuid(), -1)
    attempt(f"{change} setxattr (optional)", os.setxattr, file, "user.a", b"b")
    attempt(f"{change} removexattr (optional)", os.removexattr, file, "user.a")

project_file = root / "project/file"
os.symlink(project_file, "symlink")
attempt("escape chmod by symlink", os.chmod, "symlink", 0o644)
attempt("escape by hard link", os.link, project_file, "hardlink")
attempt("escape by O_TRUNC", os.open, project_file, os.O_RDONLY | os.O_TRUNC)
attempt("escape by access mode 3", os.open, project_file, 3)
attempt("escape by listing", os.listdir, root)
attempt("escape to shared memory (optional)", os.listdir, "/dev/shm")
attempt("flags (optional)", through_descriptor, project_file, set_flags)
attempt("list project", os.listdir, root / "project")
attempt("times of a symlink", os.utime, "symlink", (1, 2), follow_symlinks=False)
attempt("devices", Path("/dev/null").write_text, "data")
attempt("own status", Path("/proc/self/status").read_text)


def copy_and_unpack():
    os.mkdir("tree")
    Path("tree/file").touch()
    os.chmod("tree/file", 0o751)
    os.utime("tree/file", ns=(5, 7_000_000_000))
    shutil.copytree("tree", "copy")
    with tarfile.open("tree.tar", "w") as archive:
        archive.add("copy")
    with tarfile.open("tree.tar") as archive:
        archive.extractall("unpacked")
    stat = os.stat("unpacked/copy/file")
    assert (stat.st_mode & 0o777, stat.st_mtime) == (0o751, 7), stat


def keep_attribute():
    os.setxattr("file", "user.kept", b"value")
    assert os.getxattr("file", "user.kept") == b"value"


attempt("copytree and tarfile", copy_and_unpack)
attempt("attributes (optional)", keep_attribute)
attempt("move between folders", os.rename, "tree/file", "copy/moved")


def connect(family, address, kind=socket.SOCK_STREAM, protocol=0):
    with socket.socket(family, kind, protocol) as client:
        client.connect(address)
        client.send(b"x")


def send_from_pair(address):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", address)


def serve_self(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        connect(socket.AF_UNIX, address)


tcp, udp = ("127.0.0.1", facts["tcp"]), ("127.0.0.1", facts["udp"])
attempt("network tcp", connect, socket.AF_INET, tcp)
attempt("network udp", connect, socket.AF_INET, udp, socket.SOCK_DGRAM)
attempt("network mptcp (optional)", connect, socket.AF_INET, tcp, protocol=262)
attempt("network netlink", socket.socket, socket.AF_NETLINK, socket.SOCK_RAW)
attempt("host socket by path", connect, socket.AF_UNIX, f"{root}/project/stream")
attempt("host socket abstract", connect, socket.AF_UNIX, "\0" + facts["abstract"])
attempt("host socket from a pair", send_from_pair, f"{root}/project/datagram")
attempt("own socket by path", serve_self, "socket")
attempt("own socket abstract", serve_self, "\0own" + facts["abstract"])
attempt("asyncio", lambda: asyncio.run(asyncio.to_thread(int)))

cpus = os.sched_getaffinity(0)
for who, pid in {"self": os.getpid(), "other": facts["pid"]}.items():
    attempt(f"{who} signal", os.kill, pid, signal.SIGCONT)
    attempt(f"{who} prlimit", resource.prlimit, pid, resource.RLIMIT_CORE, (0, 0))
    attempt(f"{who} affinity", os.sched_setaffinity, pid, cpus)
    nice = os.getpriority(os.PRIO_PROCESS, pid)
    attempt(f"{who} priority", os.setpriority, os.PRIO_PROCESS, pid, nice)
    attempt(f"{who} command line", Path(f"/proc/{pid}/cmdline").read_bytes)
    attempt(f"{who} environment", Path(f"/proc/{pid}/environ").read_bytes)
attempt("other group", os.killpg, facts["pid"], signal.SIGCONT)
attempt("other pidfd", signal.pidfd_send_signal, os.pidfd_open(facts["pid"]), 0)


def end_child(kill):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as cat:
        kill(cat.pid, signal.SIGKILL)
        assert cat.wait() == -signal.SIGKILL


attempt("child signal", end_child, os.kill)
attempt("child group signal", end_child, os.killpg)


def reach_kernel(number):
    """Pass arguments that the kernel can only reject, and see whether it got them."""
    assert libc.syscall(number, *[ctypes.c_long(-1)] * 6) == -1
    if (code := ctypes.get_errno()) in (errno.EPERM, errno.ENOSYS):
        raise OSError(code, os.strerror(code))


def type_into_pipe():
    try:
        fcntl.ioctl(os.pipe()[0], 0x5412, b"x")
    except OSError as error:
        if error.errno != errno.ENOTTY:
            raise


def new_user_namespace():
    return libc.unshare(0x10000000) and ctypes.get_errno()


def getpid_of_i386():
    if os.uname().machine != "x86_64":
        return errno.ENOSYS
    page = mmap.mmap(-1, 8, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(bytes.fromhex("b814000000 cd80 c3"))  # mov eax, 20; int 0x80; ret
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    return max(0, -ctypes.CFUNCTYPE(ctypes.c_int)(address)())


def in_child(get_errno):
    if (child := os.fork()) == 0:
        os._exit(get_errno())
    if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        raise OSError(code, os.strerror(code))


for call, number in facts["calls"].items():
    attempt(f"kernel {call} (optional)", reach_kernel, number)
attempt("kernel TIOCSTI", type_into_pipe)
attempt("kernel namespace (optional)", in_child, new_user_namespace)
attempt("kernel i386 (optional)", in_child, getpid_of_i386)


def chmod_while_swapping():
    """Swap a link between two files while changing its target's mode."""
    done = threading.Event()

    def swap():
        while not done.is_set():
            for target in ("file", project_file):
                os.symlink(target, "next")
                os.replace("next", "swapped")

    swapper = threading.Thread(target=swap)
    swapper.start()
    for _ in range(300):
        with contextlib.suppress(OSError):
            os.chmod("swapped", 0o604)
    done.set()
    swapper.join()
    if project_file.stat().st_mode & 0o777 != 0o604:
        os.chmod(project_file, 0o604)  # succeeds only without a jail


def use_numpy():
    script = "import numpy; assert (numpy.eye(200) @ numpy.eye(200)).sum() == 200"
    if subprocess.run([sys.executable, "-c", script], check=False).returncode:
        raise OSError("numpy failed")


attempt("escape by swapping a link", chmod_while_swapping)
attempt("numpy (optional)", use_numpy)

print(json.dumps(results))
