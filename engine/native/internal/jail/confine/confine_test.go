//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

const (
	python = "/usr/bin/python3"
	nobody = 65534
)

// The role "harden" takes an ABI and a command.
func init() {
	handle("harden", func(args []string) (int, error) {
		abi, _ := strconv.Atoi(args[0])
		if err := Harden(abi); err != nil {
			return 0, err
		}
		return 0, syscall.Exec(args[1], args[1:], os.Environ())
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world holds the files, servers and process that one user's probe aims at.
type world struct {
	root   string
	uid    int
	config Config
	facts  map[string]any
}

func newWorld(t *testing.T, uid int) *world {
	t.Helper()
	abi, err := ABI()
	if err != nil {
		t.Skip(err)
	}
	if _, err := os.Stat(python); err != nil {
		t.Skip("needs " + python)
	}
	if uid != os.Getuid() && os.Getuid() != 0 {
		t.Skip("needs root, to become another user")
	}
	root := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "jail")))) //nolint:usetesting // must be short, and open to another user
	t.Cleanup(func() { os.RemoveAll(root) })
	w := &world{root: root, uid: uid}
	for _, name := range []string{"project", "project/masked", "project/masked/shown", "project/out", "scratch", "scratch2"} {
		check(t, os.MkdirAll(w.path(name), 0o755))
		check(t, os.WriteFile(w.path(name+"/file"), []byte("data"), 0o644))
	}
	check(t, os.Symlink(w.path("scratch2"), w.path("project/link")))
	check(t, os.WriteFile(w.path("project/probe.py"), must(os.ReadFile("testdata/probe.py")), 0o644))

	// The test binary's own folder is closed to other users.
	check(t, os.WriteFile(w.path("project/helper"), must(os.ReadFile("/proc/self/exe")), 0o755))

	abstract := "@" + filepath.Base(root)
	for _, address := range []string{w.path("project/stream"), abstract} {
		closeLater(t, must(net.Listen("unix", address)))
	}
	closeLater(t, must(net.ListenPacket("unixgram", w.path("project/datagram"))))
	tcp := closeLater(t, must(net.Listen("tcp", "127.0.0.1:0")))
	udp := closeLater(t, must(net.ListenPacket("udp", "127.0.0.1:0")))
	check(t, filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error { return os.Lchown(path, uid, -1) }))

	// The bystander has no capability, or its privileges alone would protect it.
	bystander := w.command(reexec.Args("harden", "0", "/bin/cat")...)
	input, output := must(bystander.StdinPipe()), must(bystander.StdoutPipe())
	bystander.SysProcAttr.Setpgid = true
	check(t, bystander.Start())
	t.Cleanup(func() { input.Close(); _ = bystander.Wait() })
	must(input.Write([]byte{0}))
	must(output.Read(make([]byte, 1)))

	w.facts = map[string]any{
		"root": root, "abstract": abstract[1:], "pid": bystander.Process.Pid,
		"tcp": tcp.Addr().(*net.TCPAddr).Port, "udp": udp.LocalAddr().(*net.UDPAddr).Port,
		"calls": map[string]int{
			"io_uring": unix.SYS_IO_URING_ENTER, "keyctl": unix.SYS_KEYCTL, "shmctl": unix.SYS_SHMCTL,
			"mq_open": unix.SYS_MQ_OPEN, "ptrace": unix.SYS_PTRACE, "process_vm": unix.SYS_PROCESS_VM_READV,
			"setns": unix.SYS_SETNS, "clone3": unix.SYS_CLONE3,
		},
	}
	w.config = Config{
		ReadOnly: []string{w.path("project"), w.path("project/masked/shown")},
		Writable: []string{w.path("scratch"), w.path("project/out")},
		Masked:   []string{w.path("project/masked")},
		Dir:      w.path("scratch"),
		ABI:      abi,
	}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc"} {
		if path, err := filepath.EvalSymlinks(path); err == nil {
			w.config.ReadOnly = append(w.config.ReadOnly, path)
		}
	}
	return w
}

func closeLater[T io.Closer](t *testing.T, c T) T {
	t.Cleanup(func() { c.Close() })
	return c
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

// command starts this executable as the world's user.
func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.path("project/helper"), args...)
	cmd.Dir, cmd.Env = w.path("scratch"), []string{"PATH=/usr/bin:/bin", "TMPDIR=" + w.path("scratch")}
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	if w.uid != os.Getuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(w.uid), Gid: uint32(w.uid)}
	}
	return cmd
}

// probe runs every attempt under a wrapper, and returns "ok" or an error for each.
func (w *world) probe(t *testing.T, wrap func(argv []string) []string) (results map[string]string) {
	t.Helper()
	cmd := w.command(wrap([]string{python, "-IB", w.path("project/probe.py"), string(must(json.Marshal(w.facts)))})...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	check(t, err)
	check(t, json.Unmarshal(out, &results))
	return results
}

// expect wants the attempts that start with one of denied to be refused, and the
// rest to succeed. Those that this machine refuses without any jail prove nothing.
func expect(t *testing.T, free, got map[string]string, denied ...string) {
	t.Helper()
	for name := range free {
		wantDenied := slices.ContainsFunc(denied, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if free[name] == "ok" && wantDenied == (got[name] == "ok") {
			t.Errorf("%s: got %q, want denied = %t", name, got[name], wantDenied)
		}
	}
}

func hardened(abi int) func([]string) []string {
	return func(argv []string) []string { return append(reexec.Args("harden", strconv.Itoa(abi)), argv...) }
}

func eachUser(t *testing.T, test func(t *testing.T, uid int, free map[string]string)) {
	for _, uid := range []int{os.Getuid(), nobody} {
		t.Run(fmt.Sprint("uid=", uid), func(t *testing.T) {
			free := newWorld(t, uid).probe(t, InitArgs)
			for name, result := range free {
				if result != "ok" && !strings.Contains(name, "(optional)") {
					t.Errorf("%s fails without a jail: %s", name, result)
				} else if result != "ok" {
					t.Logf("this machine lacks %s: %s", name, result)
				}
			}
			test(t, uid, free)
		})
	}
}

func TestJail(t *testing.T) {
	eachUser(t, func(t *testing.T, uid int, free map[string]string) {
		newest := must(ABI())
		for _, tc := range []struct {
			abi             int
			network, harden bool
		}{{1, false, false}, {4, true, false}, {abiScopes, false, false}, {newest, false, false}, {newest, true, true}} {
			t.Run(fmt.Sprintf("%+v", tc), func(t *testing.T) {
				if tc.abi > newest {
					t.Skipf("needs Landlock ABI %d", tc.abi)
				}
				w := newWorld(t, uid)
				w.config.ABI, w.config.Network = tc.abi, tc.network
				denied := []string{"change project", "change outside", "change masked", "change shown", "change link",
					"read outside", "read masked", "read link", "escape", "flags", "other", "host socket", "kernel"}
				if !tc.network {
					denied = append(denied, "network")
				}
				if tc.abi < abiUnixSockets {
					denied = append(denied, "own socket")
				}
				if tc.abi < abiRefer {
					denied = append(denied, "move")
				}
				expect(t, free, w.probe(t, func(argv []string) []string {
					if tc.harden {
						argv = append([]string{w.path("project/helper")}, hardened(tc.abi)(argv)...)
					}
					return w.config.Args(argv)
				}), denied...)
			})
		}
	})
}

func TestHarden(t *testing.T) {
	eachUser(t, func(t *testing.T, uid int, free map[string]string) {
		// Other processes are the wrapper's to hide.
		for name := range free {
			if strings.HasPrefix(name, "other") {
				delete(free, name)
			}
		}
		for _, abi := range []int{0, must(ABI())} {
			denied := []string{"host socket", "kernel"}
			if abi < abiUnixSockets {
				denied = append(denied, "own socket")
			}
			expect(t, free, newWorld(t, uid).probe(t, hardened(abi)), denied...)
		}
	})
}

func TestStatusAndDescriptors(t *testing.T) {
	w := newWorld(t, os.Getuid())
	for name, wrap := range map[string]func([]string) []string{"broker": w.config.Args, "init": InitArgs} {
		for script, want := range map[string]int{"exit 0": 0, "exit 7": 7, "kill -9 $$": 137} {
			report := closeLater(t, must(os.Create(w.path("report"))))
			cmd := w.command(wrap([]string{"/bin/sh", "-c", "echo $TMPDIR >&4; " + script})...)
			cmd.ExtraFiles = []*os.File{nil, report}
			_ = cmd.Run()
			if got := cmd.ProcessState.ExitCode(); got != want {
				t.Errorf("%s, %s: status %d, want %d", name, script, got, want)
			}
			if got := string(must(os.ReadFile(report.Name()))); got != w.path("scratch")+"\n" {
				t.Errorf("%s: descriptor 4 received %q", name, got)
			}
		}
		_, err := w.command(wrap([]string{"/missing"})...).Output()
		var exit *exec.ExitError
		if !errors.As(err, &exit) || exit.ExitCode() != statusFailed || !strings.Contains(string(exit.Stderr), `"/missing"`) {
			t.Errorf("%s: a missing command gave %v", name, err)
		}
	}
}

func TestNoPrivileges(t *testing.T) {
	w := newWorld(t, os.Getuid())
	status := string(must(w.command(w.config.Args([]string{"/bin/cat", "/proc/self/status"})...).Output()))
	for _, want := range []string{"CapPrm:\t0000000000000000", "CapAmb:\t0000000000000000", "NoNewPrivs:\t1"} {
		if !strings.Contains(status, want) {
			t.Errorf("no %q in\n%s", want, status)
		}
	}
}

func TestNode(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("needs node")
	}
	node = must(filepath.EvalSymlinks(node))
	w := newWorld(t, os.Getuid())
	w.config.ReadOnly = append(w.config.ReadOnly, filepath.Dir(filepath.Dir(node)))
	out, err := w.command(w.config.Args([]string{node, "-e", `
		fs.promises.copyFile("../project/file", "copy").then(() => console.log(
			process.memoryUsage().rss > 0, os.cpus().length > 0, String(child_process.execSync("cat copy"))))`,
	})...).CombinedOutput()
	if err != nil || string(out) != "true true data\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
