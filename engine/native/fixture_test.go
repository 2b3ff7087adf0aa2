//go:build linux

package native

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/policy"
)

// TestAsOrdinaryUser runs the tests of each wrapper again without root. Firejail turns
// away nobody, the default: set IJFW_TEST_USER to a login user to cover it too.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("needs root, to change user; the other tests are running as an ordinary one")
	}
	id := syscall.Credential{Uid: 65534, Gid: 65534}
	if name := os.Getenv("IJFW_TEST_USER"); name != "" {
		account, err := user.Lookup(name)
		must(t, err)
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		id = syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	dir, err := os.MkdirTemp("", "native") //nolint:usetesting // other users cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.Chown(dir, int(id.Uid), int(id.Gid)))
	must(t, os.WriteFile(dir+"/test", binary, 0o755))

	cmd := exec.Command(dir+"/test", "-test.v", "-test.run", "^TestEachWrapper")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &id}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder makes a folder from pairs of name and content. A content that starts with #! is executable.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for i := 0; i < len(files); i += 2 {
		path, mode := filepath.Join(dir, files[i]), os.FileMode(0o644)
		if strings.HasPrefix(files[i+1], "#!") {
			mode = 0o755
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(files[i+1]), mode))
	}
	return dir
}

// job is a request, with the engine to run it on.
type job struct {
	engine.Request
	on       *Engine
	ctx      context.Context
	onOutput func()
}

func python(source string) *job { return newJob(engine.Python, source) }
func node(source string) *job   { return newJob(engine.JavaScript, source) }

func newJob(language engine.Language, source string) *job {
	j := &job{on: New(Config{}), ctx: context.Background()}
	j.Language, j.Source = language, []byte(source)
	j.Policy = policy.Policy{Timeout: time.Minute, Memory: policy.DefaultMemory, Disk: policy.DefaultDisk}
	return j
}

func (j *job) under(kind policy.Sandbox) *job {
	j.Policy.Sandbox = kind
	return j
}

type result struct {
	engine.Result
	stdout, stderr string
}

type recorder struct {
	mu      sync.Mutex
	streams [3]strings.Builder
	then    func()
}

func (r *recorder) Write(_ context.Context, stream engine.Stream, p []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streams[stream].Write(p); r.streams[stream].Len() > 16<<20 {
		return engine.ErrOutputLimit
	}
	if r.then != nil {
		r.then()
	}
	return nil
}

func (j *job) try(t *testing.T) (result, error) {
	t.Helper()
	parent, err := rundir.NewParent(t.TempDir())
	must(t, err)
	folders, out := parent.NewRun(), &recorder{then: j.onOutput}
	defer folders.Finish(nil)
	req := j.Request
	req.Folders, req.Output, req.Protected = folders, out, append([]string{parent.Path()}, j.Protected...)
	res, err := j.on.Run(j.ctx, &req)
	return result{res, out.streams[engine.Stdout].String(), out.streams[engine.Stderr].String()}, err
}

func (j *job) run(t *testing.T) result {
	t.Helper()
	res, err := j.try(t)
	if errors.Is(err, engine.CodePythonNotOnPath) || errors.Is(err, engine.CodeNodeNotOnPath) {
		t.Skip(err)
	}
	must(t, err)
	return res
}

// needsPython is for a test that needs the interpreter before it calls run, which would skip.
func needsPython(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
}

func (j *job) prints(t *testing.T, want string) {
	t.Helper()
	if res := j.run(t); res.ExitCode != 0 || res.stdout != want || res.stderr != "" {
		t.Errorf("want %q, got %+v", want, res)
	}
}

func (j *job) ends(t *testing.T, reason engine.Reason, code int, signal string) result {
	t.Helper()
	res := j.run(t)
	if res.Reason != reason || res.ExitCode != code || res.Signal != signal {
		t.Errorf("want %s, %d, %q; got %+v with stderr %s", reason, code, signal, res.Result, res.stderr)
	}
	return res
}

func (j *job) refused(t *testing.T, code engine.Code, words ...string) {
	t.Helper()
	res, err := j.try(t)
	if !errors.Is(err, code) || res.stdout+res.stderr != "" {
		t.Fatalf("want %s and no output, got %v, %+v", code, err, res)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("want %q in: %v", word, err)
		}
	}
}

// eachWrapper runs test under each wrapper. It skips one that is absent or that the machine
// does not allow, and fails for one that works by itself and not for us.
func eachWrapper(t *testing.T, test func(t *testing.T, kind policy.Sandbox)) {
	for _, check := range wrapperChecks() {
		t.Run(check.Sandbox, func(t *testing.T) {
			if check.Works {
				test(t, policy.Sandbox(check.Sandbox))
				return
			}
			alone := map[string]string{
				"bwrap":    "bwrap --unshare-all --ro-bind / / --proc /proc true",
				"firejail": "firejail --noprofile --net=none true",
			}[check.Sandbox]
			if args := strings.Fields(alone); alone != "" && exec.Command(args[0], args[1:]...).Run() == nil {
				t.Fatal(check.Problem)
			}
			t.Skip(check.Problem)
		})
	}
}

var wrapperChecks = sync.OnceValue(func() []engine.Check { return New(Config{}).Wrappers(context.Background()) })

// eventually waits for something that another process brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// silence is a stdin that never ends.
func silence(t *testing.T) io.Reader {
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	return r
}
