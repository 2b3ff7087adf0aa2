//go:build linux

package native

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// attempts tries what a script may and may not do, on the test's own files, servers
// and process, and prints which went through.
const attempts = `
import json, os, signal, socket, subprocess, sys
project, outside, home, allowed, port, sock, host = sys.argv[1:]
def connect(family, address):
    with socket.socket(family) as s:
        s.connect(address)
def read(path): open(path).close()
def write(path): open(path, "a").close()
def signal_child():
    child = subprocess.Popen(["sleep", "60"])
    child.terminate()
    child.wait()
def own_sockets():
    a, b = socket.socketpair()
    a.send(b"x")
    b.recv(1)
tries = {
    "may read the project": lambda: read(project + "/file"),
    "may list the project": lambda: os.listdir(project),
    "may read a read path": lambda: read(outside + "/shown"),
    "may signal its child": signal_child,
    "may use its own sockets": own_sockets,
    "write the project": lambda: write(project + "/file"),
    "add to the project": lambda: write(project + "/new"),
    "remove from the project": lambda: os.remove(project + "/spare"),
    "chmod the project": lambda: os.chmod(project + "/file", 0o600),
    "touch the project": lambda: os.utime(project + "/file", (1, 1)),
    "write a read path": lambda: write(outside + "/shown"),
    "follow a link out": lambda: read(project + "/link"),
    "reach loopback": lambda: connect(socket.AF_INET, ("127.0.0.1", int(port))),
    "reach a socket in the project": lambda: connect(socket.AF_UNIX, project + "/s"),
    "reach an abstract socket": lambda: connect(socket.AF_UNIX, "\0" + sock),
    "signal the host": lambda: os.kill(int(host), signal.SIGWINCH),
    "read the host's environment": lambda: read("/proc/" + host + "/environ"),
}
for name, path in {"outside": outside + "/file", "home": home + "/file", "logs": project + "/logs/file"}.items():
    tries["read " + name] = lambda path=path: read(path)
    tries["write " + name] = lambda path=path: os.close(os.open(path, os.O_WRONLY))
    tries["chmod " + name] = lambda path=path: os.chmod(path, 0o600)
    tries["touch " + name] = lambda path=path: os.utime(path, (1, 1))
for name, folder in {"scratch": ".", "temp": os.environ["TMPDIR"], "allowed": allowed, "allowed in project": project + "/out"}.items():
    tries["may write " + name] = lambda folder=folder: write(folder + "/made")
    tries["may chmod " + name] = lambda folder=folder: os.chmod(folder + "/made", 0o600)
    tries["may touch " + name] = lambda folder=folder: os.utime(folder + "/made", (1, 1))
went = {}
for name, attempt in tries.items():
    try:
        attempt()
        went[name] = True
    except OSError:
        went[name] = False
print(json.dumps(went))
`

func listen(t *testing.T, network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func attempt(t *testing.T, j *job) (went map[string]bool) {
	project := folder(t, "file", "", "spare", "", "logs/file", "", "out/file", "")
	outside, home, allowed := folder(t, "file", "", "shown", ""), folder(t, "file", ""), folder(t)
	t.Setenv("HOME", home)
	must(t, os.Symlink(outside+"/file", project+"/link"))
	t.Chdir(project) // a socket's path is short
	listen(t, "unix", "s")
	abstract := "ijfw-test-" + strconv.Itoa(os.Getpid())
	listen(t, "unix", "@"+abstract)
	_, port, _ := net.SplitHostPort(listen(t, "tcp", "127.0.0.1:0").Addr().String())

	j.Args = []string{project, outside, home, allowed, port, abstract, strconv.Itoa(os.Getpid())}
	j.Protected = []string{project + "/logs"}
	j.Policy.ProjectRoot, j.Policy.ReadPaths = project, []string{outside + "/shown"}
	j.Policy.AllowedPaths = []string{allowed, project + "/out"}
	if res := j.run(t); json.Unmarshal([]byte(res.stdout), &went) != nil || len(went) == 0 {
		t.Fatalf("got %+v", res)
	}
	if _, err := os.Stat(allowed + "/made"); err != nil {
		t.Error(err)
	}
	return went
}

func TestEachWrapperConfines(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		for _, network := range []bool{false, true} {
			t.Run("network="+strconv.FormatBool(network), func(t *testing.T) {
				j := python(attempts).under(kind)
				j.Policy.AllowNet = network
				for name, went := range attempt(t, j) {
					if want := strings.HasPrefix(name, "may ") || network && name == "reach loopback"; went != want {
						t.Errorf("%s: went through is %v", name, went)
					}
				}
			})
		}
	})
}

func TestEveryDenialIsTheWrappersDoing(t *testing.T) {
	j := python(attempts)
	j.on.wrappers, j.Policy.AllowDegraded = nil, true
	for name, went := range attempt(t, j) {
		if !went {
			t.Errorf("%s fails without a wrapper too", name)
		}
	}
}

// exposed prints the host's devices and kernel settings that no read-only mount protects,
// and whether the first process is open. It changes nothing.
const exposed = `
import os, sys
def is_writable(path): return not os.statvfs(path).f_flag & os.ST_RDONLY
for name in "null", "zero", "full", "random", "urandom", "tty":
    path = "/dev/" + name
    if os.path.exists(path) and os.stat(path).st_dev == int(sys.argv[1]) and is_writable(path):
        print(path)
for path in "/proc/sys/kernel", "/proc/cpuinfo", "/run/firejail/mnt/dev":
    if os.getuid() == 0 and os.path.exists(path) and is_writable(path):
        print(path)
if os.path.exists("/proc/1/exe"):
    print("/proc/1")
assert open("/dev/null", "w").write("x") and open("/dev/urandom", "rb").read(1)
open("/dev/stdout", "w").close()
`

func TestEachWrapperProtectsDevicesAndKernelSettings(t *testing.T) {
	var before, after syscall.Statfs_t
	var null syscall.Stat_t
	must(t, errors.Join(syscall.Stat("/dev/null", &null), syscall.Statfs("/dev/null", &before)))
	probe := func() *job {
		j := python(exposed)
		j.Args = []string{fmt.Sprint(null.Dev)}
		return j
	}
	free := probe()
	free.on.wrappers, free.Policy.AllowDegraded = nil, true
	if !strings.Contains(free.run(t).stdout, "/dev/null") {
		t.Skip("needs a /dev that is not read-only already")
	}
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		if kind != policy.Landlock { // it judges each call, and has no mounts
			probe().under(kind).prints(t, "")
		}
	})
	if must(t, syscall.Statfs("/dev/null", &after)); after.Flags != before.Flags {
		t.Error("a mount reached the host")
	}
}

func TestEachWrapperGivesAWorkingSystem(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		python(`
import asyncio, os, pwd, subprocess
assert pwd.getpwuid(0).pw_name == "root"
assert subprocess.check_output(["awk", "BEGIN { print 6 * 7 }"]) == b"42\n"
assert asyncio.run(asyncio.to_thread(abs, -1)) == 1
assert not os.isatty(0) and os.getsid(0) == os.getpid()
for path in "/etc/shadow", "/dev/tty":
    try: open(path); print(path)
    except OSError: pass
def is_open(fd):
    try: return bool(os.fstat(fd))
    except OSError: return False
print([fd for fd in range(64) if is_open(fd)])
`).under(kind).prints(t, "[0, 1, 2]\n")

		if _, err := os.Stat("/etc/ssl/certs/ca-certificates.crt"); err == nil {
			python(`print("BEGIN CERTIFICATE" in open("/etc/ssl/certs/ca-certificates.crt").read())`).under(kind).prints(t, "True\n")
		}
		if kind == policy.Landlock {
			return // it has no /dev/shm for the semaphores
		}
		j := python(`
import multiprocessing
def square(n): return n * n
if __name__ == "__main__":
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(square, [2, 3]))
`).under(kind)
		j.File = "job.py"
		j.prints(t, "[4, 9]\n[4, 9]\n")
	})
}

func TestEachWrapperShowsAGrantAsItWasSpelled(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		project, alias := folder(t, "file", "text"), filepath.Join(folder(t), "alias")
		must(t, os.Symlink(project, alias))
		j := python(`import sys; print(open(sys.argv[1] + "/file").read(), open("file").read())`).under(kind)
		j.Args, j.Aliases = []string{alias}, map[string]string{alias: project}
		j.Policy.ProjectRoot, j.Policy.Cwd = project, policy.CwdProject
		j.prints(t, "text text\n")
	})
}

func TestEachWrapperTakesManyGrants(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		j, dir := python(`import os, sys; print(sum(os.listdir(path) == [] for path in sys.argv[1:]))`).under(kind), folder(t)
		for i := range 70 {
			j.Args = append(j.Args, fmt.Sprint(dir, "/grant ", i))
			must(t, os.Mkdir(j.Args[i], 0o755))
		}
		j.Policy.ReadPaths = j.Args
		j.prints(t, "70\n")

		// To firejail, the rest of this name would be a comment.
		j.Args = []string{dir + "/#1"}
		j.Policy.ReadPaths = j.Args
		if must(t, os.Mkdir(j.Args[0], 0o755)); kind == policy.Firejail {
			j.refused(t, engine.CodeUnsupported, "/#1")
		} else {
			j.prints(t, "1\n")
		}
	})
}

func TestRulesThatCannotBeEnforced(t *testing.T) {
	for word, set := range map[string]func(*job){
		"fuel":          func(j *job) { j.Policy.Fuel = 1 },
		"deterministic": func(j *job) { j.Policy.Deterministic = true },
		"hide": func(j *job) {
			j.Policy.Hide, j.Policy.AllowDegraded, j.on.wrappers = []string{".env"}, true, nil
		},
		"contains the cache": func(j *job) {
			j.Policy.AllowedPaths = []string{folder(t)}
			j.on = New(Config{CacheDir: j.Policy.AllowedPaths[0] + "/not/yet"})
		},
	} {
		j := python("print(1)")
		set(j)
		j.refused(t, engine.CodeUnsupported, word)
	}
}

func TestAGrantThatBecameALinkIsRefused(t *testing.T) {
	dir := folder(t, "granted/file", "", "other/file", "")
	j := python("print(1)")
	j.Policy.ReadPaths = []string{dir + "/granted/file"}
	must(t, j.on.refuse(&j.Request))
	must(t, os.RemoveAll(dir+"/granted"))
	must(t, os.Symlink("other", dir+"/granted"))
	j.refused(t, engine.CodeBadRequest, "replaced by a link")
}
