package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// server is a batch under limits of the operating system.
type server struct {
	*machine
	pid     int
	in      io.Writer
	answers *json.Decoder
}

type line struct {
	ID       string `json:"id"`
	Language string `json:"language"`
	Script   string `json:"script"`
	Engine   string `json:"engine,omitempty"`
	Memory   int64  `json:"memoryBytes,omitempty"`
}

type answer struct {
	ID, Stdout, Stderr, Reason, Error string
	Warnings                          []string
	PeakMemoryBytes                   int64
	QueuedMs                          *int64
}

func serveUnder(t *testing.T, ulimits string, flags ...string) *server {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("needs a build without the race detector, which multiplies memory and addresses")
	}
	m := newMachine(t)
	m.check(m.command("warm").Run())
	cmd := m.command(append([]string{"batch", "--timeout", "2m"}, flags...)...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", ulimits + ` && exec "$@"`, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	m.check(err)
	out, err := cmd.StdoutPipe()
	m.check(err)
	m.check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	return &server{m, cmd.Process.Pid, in, json.NewDecoder(bufio.NewReader(out))}
}

func (s *server) send(lines ...line) {
	go func() {
		for _, l := range lines {
			_ = json.NewEncoder(s.in).Encode(l) // a server that has died shows in receive
		}
	}()
}

func (s *server) receive() (a answer) {
	s.t.Helper()
	s.check(s.answers.Decode(&a))
	return a
}

// status returns a size from the server's /proc/PID/status, in MiB.
func (s *server) status(field string) (mib int) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	s.check(err)
	_, rest, _ := strings.Cut(string(text), field+":")
	_, err = fmt.Sscan(rest, &mib)
	s.check(err)
	return mib >> 10
}

func (s *server) wantStdout(want string, lines ...line) {
	s.t.Helper()
	s.send(lines...)
	for range lines {
		if a := s.receive(); a.Stdout != want {
			s.t.Fatalf("got %+v, want %q", a, want)
		}
	}
}

var (
	smallPython = line{ID: "small", Language: "python", Script: "with open('a', 'w') as f: f.write('42')\nprint(open('a').read())"}
	smallJS     = line{ID: "small", Language: "js", Script: "const fs = require('fs'); fs.writeFileSync('a', '42'); console.log(fs.readFileSync('a', 'utf8'))"}
)

func recursion(depth int) line {
	return line{ID: "deep", Language: "python", Script: fmt.Sprintf(`import functools, sys
sys.setrecursionlimit(10**7)
@functools.cache
def f(n): return n and f(n - 1) + 1
print(f(%d) > 0)`, depth)}
}

func hoarder(then string) line {
	return line{ID: "files", Language: "python", Script: `import errno, os, time
held = []
try:
    while True: held.append(os.open('a', os.O_CREAT | os.O_RDWR))
except OSError as e:
    print(errno.errorcode[e.errno], len(held) > 50)
` + then}
}

func TestAddressSpaceIsSharedOut(t *testing.T) {
	s := serveUnder(t, "ulimit -v 6000000", "-j", "16")
	s.wantStdout("42\n", slices.Repeat([]line{{Language: "python", Script: "import time; time.sleep(0.02); print(42)"}, smallJS}, 30)...)
}

func TestAHoarderOfFilesSparesItsNeighbours(t *testing.T) {
	shared := t.TempDir()
	s := serveUnder(t, "ulimit -n 256", "-j", "16", "--allow-path", shared)
	s.send(hoarder(fmt.Sprintf("os.chdir(%q); os.mkdir('full')\nwhile not os.path.exists('done'): time.sleep(0.02)", shared)))
	for deadline := time.Now().Add(time.Minute); unix.Access(shared+"/full", unix.F_OK) != nil; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the hoarder did not start")
		}
	}
	s.wantStdout("42\n", slices.Repeat([]line{smallPython, smallJS}, 20)...)
	s.check(os.Mkdir(shared+"/done", 0o700))
	if a := s.receive(); a.Stdout != "EMFILE True\n" {
		t.Errorf("the hoarder: %+v", a)
	}
}

func TestNativeStacksAreCountedAndGivenBack(t *testing.T) {
	s := serveUnder(t, "true")
	s.wantStdout("42\n", smallPython, smallPython)
	before := s.status("VmRSS")
	s.send(recursion(9000))
	a := s.receive()
	if added := s.status("VmHWM") - before; a.Stdout != "True\n" || added < 50 || int(a.PeakMemoryBytes>>20) < added/2 {
		t.Errorf("the host grew by %d MiB for %+v", added, a)
	}
	for deadline := time.Now().Add(30 * time.Second); s.status("VmRSS") > before+25; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the host holds %d MiB, and held %d before", s.status("VmRSS"), before)
		}
	}
}

// TestSoak runs one round, or 40 with IJFW_TEST_LONG.
func TestSoak(t *testing.T) {
	const budget, host = 256, 110 // MiB
	rounds := 1
	if os.Getenv("IJFW_TEST_LONG") != "" {
		rounds = 40
	}
	s := serveUnder(t, "ulimit -v 6000000 && ulimit -n 256", "-j", "16", "--memory-budget", fmt.Sprint(budget, "MiB"))
	hogs := []line{
		{ID: "large", Language: "python", Script: "import time; x = b'x' * (150 << 20); time.sleep(0.05); print(True)"},
		{ID: "endless", Language: "python", Script: "x = []\nwhile True: x.append(b'x' * 1_000_000)"},
		hoarder("time.sleep(0.2)"),
		recursion(6000),
		{ID: "endless", Language: "js", Script: "for (const x = [];;) x.push(new Uint8Array(1e6).fill(1))"},
		{ID: "bottomless", Language: "js", Script: "(function f() { [1, 2].sort(f) })()"},
		{ID: "large", Language: "js", Script: "new Uint8Array(150 << 20).fill(1); console.log('True')"},
		{ID: "bottomless", Language: "python", Script: "import sys; sys.tracebacklimit = 0\n" + recursion(1e6).Script},
		{ID: "large", Language: "js", Engine: "goja", Memory: 128 << 20, Script: "console.log('True')"},
		hoarder("time.sleep(0.2)"),
	}
	var lines []line
	for _, hog := range slices.Repeat(hogs, rounds) {
		lines = append(lines, hog, smallPython, smallJS, smallPython, smallJS)
	}
	s.send(lines...)
	outcomes, queued := map[string]int{}, 0
	for range lines {
		a := s.receive()
		want, known := map[string]string{"small": "42\n", "large": "True\n", "deep": "True\n", "files": "EMFILE True\n"}[a.ID]
		if a.Error != "" || a.Stdout != want || (!known && a.Reason != "memory" && a.Reason != "exited") {
			t.Errorf("%+.300v", a)
		}
		if outcomes[a.ID+" "+a.Reason]++; a.QueuedMs != nil {
			queued++
		}
	}
	peak := s.status("VmHWM")
	if t.Logf("peak %d MiB, %d queued, %v", peak, queued, outcomes); peak > budget+host || queued == 0 {
		t.Errorf("want a peak within %d MiB, and some queued", budget+host)
	}
}

// denyExecutable makes the test binary start the command under PR_SET_MDWE, which its children inherit.
const denyExecutable = "IJFW_TEST_DENY_EXECUTABLE"

func init() {
	if os.Getenv(denyExecutable) == "" {
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		os.Exit(int(syscall.ENOSYS))
	}
}

// A cold cache needs a boot in wazero's interpreter, which only IJFW_TEST_LONG waits for.
func TestWhereExecutableMemoryIsDenied(t *testing.T) {
	const warning = "may not make memory executable"
	allowed := newMachine(t)
	allowed.check(allowed.command("warm").Run())
	denied := &machine{t, maps.Clone(allowed.env)}
	denied.env[denyExecutable] = "1"
	if exit, ok := denied.command("version").Run().(*exec.ExitError); ok && exit.ExitCode() == int(syscall.ENOSYS) { //nolint:errorlint // never wrapped
		t.Skip("needs PR_SET_MDWE, from Linux 6.3")
	}
	if onWazy() {
		out, err := denied.command("run", "--lang", "js", "-c", "1").CombinedOutput()
		if err == nil || !strings.Contains(string(out), warning) || !strings.Contains(string(out), "build without the tag") {
			t.Errorf("got %v\n%s", err, out)
		}
		allowed.wantAnswer()
		return
	}
	denied.want(denied.run("const f = n => n && f(n - 1) + 1; console.log(f(5000))"), "5000\n", warning)
	denied.want(denied.run(recursion(900).Script, "--lang", "python"), "True\n", warning)
	allowed.wantAnswer()
	for m, says := range map[*machine]bool{denied: true, allowed: false} {
		if out, err := m.command("doctor").Output(); err != nil || strings.Contains(string(out), warning) != says {
			t.Errorf("doctor: %v\n%s", err, out)
		}
	}
	if os.Getenv("IJFW_TEST_LONG") != "" {
		cold := t.TempDir()
		denied.env["IJFW_WASM_CACHE"], allowed.env["IJFW_WASM_CACHE"] = cold, cold
		denied.wantAnswer(warning)
		allowed.wantAnswer()
	}
}

// A folder stands in for the control groups, so the kernel does not enforce this limit.
func TestTheBudgetFollowsTheControlGroup(t *testing.T) {
	if !enterMountNamespace(t) {
		return
	}
	if err := unix.Mount("tmpfs", "/sys/fs/cgroup", "tmpfs", 0, ""); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	limit := []byte(fmt.Sprint(512 << 20))
	if err := errors.Join(os.Mkdir("/sys/fs/cgroup/memory", 0o755),
		os.WriteFile("/sys/fs/cgroup/memory/memory.limit_in_bytes", limit, 0o644), os.WriteFile("/sys/fs/cgroup/memory.max", limit, 0o644)); err != nil {
		t.Fatal(err)
	}
	s := serveUnder(t, "true", "-j", "4", "--memory", "1GiB")
	taking := func(mib int) line {
		return line{Language: "python", Script: fmt.Sprintf("x = bytes(%d << 20); print(42)", mib)}
	}
	s.wantStdout("42\n", smallPython, taking(250), taking(250), taking(250), smallJS)
	s.wantStdout("42\n", taking(350))
	s.send(taking(450))
	if a := s.receive(); a.Reason != "memory" || !strings.Contains(strings.Join(a.Warnings, ""), "memory budget of 400MiB") {
		t.Errorf("got %+v", a)
	}
}
