//go:build linux

package native

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// leaveChild leaves an orphan in a session of its own, which holds a lock for as long as it lives.
const leaveChild = `
import fcntl, os, sys, time
lock = open(sys.argv[1] + "/lock")
fcntl.flock(lock, fcntl.LOCK_EX)
r, w = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.write(w, b"x")
        time.sleep(120)
    os._exit(0)
os.read(r, 1)
lock.close()
os.makedirs("shut/in")
os.chmod("shut", 0)
print("ready")
`

func withChild(dir string, kind policy.Sandbox, then string) *job {
	j := python(leaveChild + then).under(kind)
	j.Args, j.Policy.ProjectRoot = []string{dir}, dir
	return j
}

func isLocked(dir string) bool {
	file, _ := os.Open(dir + "/lock")
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil
}

func TestEachWrapperEndsTheTree(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		dir := folder(t, "lock", "")
		gone := func(after string) {
			if isLocked(dir) {
				t.Errorf("a child outlived %s", after)
			}
		}
		withChild(dir, kind, "").ends(t, engine.ReasonExited, 0, "")
		gone("the script")
		withChild(dir, kind, "os.kill(os.getppid(), 9)").run(t)
		gone("the waiter")

		j := withChild(dir, kind, "time.sleep(120)")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		j.ctx, j.onOutput = ctx, func() {
			if ctx.Err() == nil && !isLocked(dir) {
				t.Error("the child holds no lock")
			}
			cancel()
		}
		j.ends(t, engine.ReasonCanceled, engine.Stopped, "")
		gone("a cancellation")

		j = withChild(dir, kind, "time.sleep(120)")
		for j.Policy.Timeout = 300 * time.Millisecond; !t.Failed(); j.Policy.Timeout *= 2 {
			if j.ends(t, engine.ReasonTimeout, engine.Stopped, "").stdout == "ready\n" {
				break
			}
		}
		gone("the timeout")
	})
}

// TestHost is the host that the next test kills.
func TestHost(t *testing.T) {
	kind, dir, ok := strings.Cut(os.Getenv("IJFW_TEST_HOST"), ":")
	if !ok {
		t.Skip("runs only as a child process")
	}
	j := withChild(dir, policy.Sandbox(kind), "time.sleep(120)")
	must(t, withRequest(nil, func(req *engine.Request) error {
		j.Folders, j.Output = req.Folders, &recorder{then: func() { fmt.Println("ready") }}
		_, err := j.on.Run(t.Context(), &j.Request)
		return err
	}))
}

func TestEachWrapperDiesWithTheHost(t *testing.T) {
	needsPython(t)
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		dir, temp := folder(t, "lock", ""), folder(t)
		self, err := os.Executable()
		must(t, err)
		host := exec.Command(self, "-test.run", "^TestHost$")
		host.Env = append(os.Environ(), "IJFW_TEST_HOST="+string(kind)+":"+dir, "TMPDIR="+temp)
		out, err := host.StdoutPipe()
		must(t, err)
		must(t, host.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		isEmpty := func() bool { entries, _ := os.ReadDir(temp); return len(entries) == 0 }
		if line != "ready\n" || !isLocked(dir) || isEmpty() {
			t.Errorf("the script is not running: %q", line)
		}
		_, _ = host.Process.Kill(), host.Wait()
		eventually(t, "the child has ended", func() bool { return !isLocked(dir) })
		eventually(t, "the run's folders are gone", isEmpty)
	})
}

func TestEachWrapperDiesWithTheSupervisor(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		dir := folder(t, "lock", "")
		j := withChild(dir, kind, "time.sleep(120)")
		j.onOutput = sync.OnceFunc(func() {
			if !isLocked(dir) {
				t.Error("the child holds no lock")
			}
			lists, _ := filepath.Glob("/proc/self/task/*/children")
			for _, list := range lists {
				children, _ := os.ReadFile(list)
				for child := range strings.FieldsSeq(string(children)) {
					if name, _ := os.ReadFile("/proc/" + child + "/cmdline"); strings.HasPrefix(string(name), "ijfw-wasm-supervisor") {
						pid, _ := strconv.Atoi(child)
						_ = syscall.Kill(pid, syscall.SIGKILL)
					}
				}
			}
		})
		j.ends(t, engine.ReasonCrashed, engine.Stopped, "")
		eventually(t, "the child has ended", func() bool { return !isLocked(dir) })
	})
}

func TestEachWrapperReapsOrphans(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		python(`
import os, subprocess, time
orphan = int(subprocess.check_output("(exit 7) & echo $!", shell=True))
try:
    while True:
        os.kill(orphan, 0)
        time.sleep(0.005)
except ProcessLookupError:
    print("reaped")
`).under(kind).prints(t, "reaped\n")
	})
}

func TestEachWrapperReportsHowAScriptEnded(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		res := python("raise SystemExit(137)").under(kind).ends(t, engine.ReasonExited, 137, "")
		if want := (engine.Sandbox{Kind: string(kind), Available: true}); res.Sandbox != want || res.PeakMemory <= 0 || res.FuelUsed != engine.Unknown {
			t.Errorf("got %+v", res)
		}
		python("import os; os.kill(os.getpid(), 9)").under(kind).ends(t, engine.ReasonSignaled, engine.Stopped, "SIGKILL")
		python("import os; os.kill(0, 15)").under(kind).ends(t, engine.ReasonSignaled, engine.Stopped, "SIGTERM")
		python("import os; os.kill(os.getpid(), 11)").under(kind).ends(t, engine.ReasonCrashed, engine.Stopped, "SIGSEGV")
	})
}

func TestEachWrapperLimits(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		small := func(j *job) *job {
			j.Policy.Memory, j.Policy.Disk = 64*policy.MiB, policy.MiB
			return j.under(kind)
		}
		small(python(`x = b"x" * (16 << 20); print(open("f", "wb").write(x[:1 << 20]))`)).prints(t, "1048576\n")
		small(python(`b"x" * (128 << 20)`)).ends(t, engine.ReasonMemory, 1, "")
		small(python(`open("f", "wb").write(bytes(2 << 20))`)).ends(t, engine.ReasonDisk, 1, "")
		small(node(`console.log(Buffer.alloc(16 << 20, 1).length)`)).prints(t, "16777216\n")
		small(node(`Buffer.alloc(1 << 30, 1)`)).ends(t, engine.ReasonMemory, 1, "")
		small(node(`fs.writeFileSync("f", Buffer.alloc(2 << 20))`)).ends(t, engine.ReasonDisk, 1, "")
		if res := small(node(`for (const all = []; ; ) all.push({ n: all.length })`)).run(t); res.Reason != engine.ReasonMemory {
			t.Errorf("got %+v", res)
		}

		const forks = "import os, time\nfor _ in range(%d):\n    if os.fork() == 0:\n        x = b'x' * %d; time.sleep(60); os._exit(0)\n"
		small(python(fmt.Sprintf(forks, 4, 1)+"print('fine')")).prints(t, "fine\n")
		if res := small(python(fmt.Sprintf(forks, 4, 30<<20) + "os.wait(); raise SystemExit(1)")).run(t); res.Reason != engine.ReasonMemory {
			t.Errorf("got %+v", res)
		}
		res := python(fmt.Sprintf(forks, 300, 1)+"time.sleep(60)").under(kind).ends(t, engine.ReasonSignaled, engine.Stopped, "")
		if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "256 processes") {
			t.Errorf("got %q", res.Warnings)
		}
	})
}

func TestOutputLimit(t *testing.T) {
	python("while True: print('x' * 65536)").ends(t, engine.ReasonOutput, engine.Stopped, "")
}

func TestNodeLosesNoOutputToAKill(t *testing.T) {
	res := node(`process.stdout.write("x".repeat(4 << 20)); process.kill(process.pid, "SIGKILL")`).run(t)
	if len(res.stdout) != 4<<20 {
		t.Errorf("got %d bytes", len(res.stdout))
	}
}

func TestCancelledBeforeTheStart(t *testing.T) {
	j := python("print(1)")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	j.ctx = ctx
	j.ends(t, engine.ReasonCanceled, engine.Stopped, "")
}

// The launcher's own heap is often over a small limit, and a large environment makes it grow.
func TestASmallMemoryLimitDoesNotStopTheLauncher(t *testing.T) {
	env := map[string]string{}
	for i := range 10 {
		env["FILLER_"+strconv.Itoa(i)] = strings.Repeat("x", 100_000)
	}
	for range 15 {
		j := python(`import os; print(len(os.environ["FILLER_9"]))`)
		j.Policy.Memory, j.Policy.Env = 32*policy.MiB, env
		j.prints(t, "100000\n")
	}
}

// Go raises the limit in each helper, and select() fails on descriptors that it then allows.
func TestTheScriptHasTheHostsLimitOnOpenFiles(t *testing.T) {
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 1000, Max: before.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &before)) }()
	python(`import resource; print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])`).prints(t, "1000\n")
}
