"""Needs sh, cat and sleep, two lines on stdin, and a writable current folder."""

import asyncio
import os
import shutil
import signal
import subprocess as sp
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor


def raises(kind, function, *args, **options):
    try:
        function(*args, **options)
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


done = sp.run("echo out; echo err >&2; exit 3", shell=True, capture_output=True, text=True)
assert (done.returncode, done.stdout, done.stderr) == (3, "out\n", "err\n")
assert sp.getstatusoutput("echo 1; echo 2 >&2; echo 3; kill -TERM $$") == (-15, "1\n2\n3")
assert os.system("exit 2") == 512 and os.popen("echo é").read() == "é\n"
assert shutil.which("cat") and not shutil.which("no-such-program")
raises(FileNotFoundError, sp.run, ["no-such-program"])
assert raises(FileNotFoundError, sp.run, ["cat"], cwd="nowhere").filename == "nowhere"
raises(ValueError, sp.run, ["cat", "a\0b"])

with tempfile.TemporaryDirectory() as folder:
    script = ["sh", "-c", 'echo "$A|$HOME|$1" >made', "sh", "two words"]
    sp.run(script, cwd=folder, env={"A": "a=b"}, check=True)
    with open(f"{folder}/made") as source, open("copy", "w") as copy:
        sp.run(["cat"], stdin=source, stdout=copy, stderr=sp.DEVNULL)
    assert open("copy").read() == "a=b||two words\n"

print("before", flush=True)
sp.run("echo inherited", shell=True)
print("after", flush=True)
# A program takes from stdin only what it reads.
assert sp.check_output("read line; echo $line", shell=True) == b"first\n"
assert sys.stdin.read() == "second\n"

large = bytes(range(256)) * 12_000
assert sp.run(["cat"], input=large, capture_output=True).stdout == large
endless = sp.Popen(["cat", "/dev/zero"], stdout=sp.PIPE)
head = sp.Popen(["sh", "-c", "head -c 5"], stdin=endless.stdout, stdout=sp.PIPE)
endless.stdout.close()
assert head.communicate()[0] == bytes(5) and endless.wait() == -signal.SIGPIPE

with sp.Popen(["cat"], stdin=sp.PIPE, stdout=sp.PIPE) as cat:
    cat.stdin.write(b"ping\n")
    cat.stdin.flush()
    assert cat.stdout.readline() == b"ping\n" and cat.poll() is None
    threading.Thread(target=lambda: (cat.stdin.write(large), cat.stdin.close())).start()
    assert cat.stdout.read() == large

raises(sp.TimeoutExpired, sp.run, ["sleep", "60"], timeout=0.05)
trap = "trap 'exit 7' TERM; echo set; while :; do sleep 0.01; done"
with sp.Popen(trap, shell=True, stdin=sp.PIPE, stdout=sp.PIPE, bufsize=0) as trapping:
    trapping.stdout.readline()
    trapping.terminate()
    assert trapping.wait() == 7
    raises(BrokenPipeError, trapping.stdin.write, b"late")
group = sp.Popen(["sleep", "60"], start_new_session=True)
os.killpg(os.getpgid(group.pid), signal.SIGKILL)
assert group.wait() == -9

with ThreadPoolExecutor() as pool:
    # The first can end only once the second has run.
    waits = pool.submit(sp.call, "until test -e flag; do sleep 0.01; done", shell=True)
    pool.submit(lambda: (time.sleep(0.05), open("flag", "w").close()))
    assert waits.result() == 0


async def main():
    pipes = {"stdin": sp.PIPE, "stdout": sp.PIPE}
    cat = await asyncio.create_subprocess_exec("cat", **pipes)
    slow = await asyncio.create_subprocess_exec("sleep", "60")
    quick = await asyncio.create_subprocess_shell("exit 4", **pipes)
    assert await asyncio.gather(cat.communicate(large), quick.wait()) == [(large, None), 4]
    try:
        await asyncio.wait_for(slow.wait(), 0.01)
    except TimeoutError:
        slow.kill()
    assert await slow.wait() == -9


asyncio.run(main())
print("ok")
