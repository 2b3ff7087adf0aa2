package behaviour

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// allowing returns a policy that grants the programs, and skips the test where they cannot run.
func allowing(t *testing.T, sandbox policy.Sandbox, names ...string) policy.Policy {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("needs %s", name)
		}
	}
	req := js("1")
	req.Policy = policy.Policy{AllowRun: names, Sandbox: sandbox}
	if _, err := runner.Run(t.Context(), req); errors.Is(err, ijfw.ErrSandboxUnavailable) {
		t.Skipf("needs a wrapper: %v", err)
	}
	return req.Policy
}

func eachWrapperAllowing(t *testing.T, names string, test func(t *testing.T, p policy.Policy)) {
	for _, sandbox := range []policy.Sandbox{policy.Bwrap, policy.Nsjail, policy.Landlock, policy.Firejail, policy.SandboxExec} {
		t.Run(string(sandbox), func(t *testing.T) { test(t, allowing(t, sandbox, strings.Fields(names)...)) })
	}
}

func under(p policy.Policy, req ijfw.Request) ijfw.Request {
	req.Policy = p
	return req
}

// Each script checks itself, and passes under python3 or node on Linux too.
func TestProgramsBehaveAsOnLinux(t *testing.T) {
	both{read(t, "testdata", "programs", "subprocesses.py"), read(t, "testdata", "programs", "children.cjs")}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy = allowing(t, "", "sh", "cat", "sleep")
		req.Policy.Timeout, req.Stdin = 2*time.Minute, strings.NewReader("first\nsecond\n")
		if res := run(t, req); !res.OK() || res.Stdout != "before\ninherited\nafter\nok\n" || res.Stderr != "" || res.Warnings != nil {
			t.Error(describe(res))
		}
	})
}

func TestGitReadsAnotherUsersRepository(t *testing.T) {
	eachWrapperAllowing(t, "git", func(t *testing.T, p policy.Policy) {
		p.ProjectRoot, p.Hide = folder(t, "a.txt", "one\n"), []string{".env"}
		for _, args := range []string{"init -q", "config core.pager=less", "add .", "-c user.name=Ada -c user.email=ada@example.com commit -qm First"} {
			git := exec.Command("git", strings.Fields(strings.Replace(args, "pager=", "pager ", 1))...)
			git.Dir, git.Env = p.ProjectRoot, []string{"GIT_CONFIG_NOSYSTEM=1"}
			must(t, git.Run())
		}
		must(t, os.WriteFile(filepath.Join(p.ProjectRoot, "a.txt"), []byte("one\ntwo\n"), 0o644))
		must(t, os.WriteFile(filepath.Join(p.ProjectRoot, ".env"), []byte("secret"), 0o644))
		if os.Getuid() == 0 {
			must(t, os.Chown(filepath.Join(p.ProjectRoot, ".git"), 65534, 65534))
		}
		wantOutput(t, under(p, python(`
import subprocess
def git(*args, **options): return subprocess.check_output(["git", *args], text=True, **options)
print(git("-p", "log", "--format=%s", cwd="/project"), git("-C", "/project", "diff", "--numstat"), end="")
print("Ada" in git("blame", "/project/a.txt", cwd="/project"))`)), "First\n 1\t0\ta.txt\nTrue\n")
	})
}

// tries has a shell attempt each of its arguments, and prints those that went through.
const tries = `
import subprocess, sys
script = 'for line; do (eval "$line") >/dev/null 2>&1 && echo "$line"; done; true'
subprocess.run(["sh", "-c", script, "sh", *sys.argv[1:]], cwd="/project", check=True)
print(open("/scratch/made").read(), open("/tmp/made").read(), end="")
for name in "to-secret", "to-outside", "fifo":
    try: print(open(name).read())
    except OSError: pass
`

func TestProgramsHaveTheRunsGrantsAndNoMore(t *testing.T) {
	eachWrapperAllowing(t, "sh bash", func(t *testing.T, p policy.Policy) {
		t.Setenv("HOST_SECRET", "1")
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		connect := "bash -c ': </dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1) + "'"
		if out, err := exec.Command("sh", "-c", connect).CombinedOutput(); err != nil {
			t.Skipf("needs a bash that can connect: %v %s", err, out)
		}
		outside, shown := folder(t, "file", "outside"), folder(t, "file", "")
		p.ProjectRoot = folder(t, "file", "text", ".env", "secret", "keys/a", "secret", "out/keep", "")
		p.Hide, p.ReadPaths, p.AllowedPaths = []string{".env", "keys/"}, []string{shown}, []string{filepath.Join(p.ProjectRoot, "out")}
		p.Env = map[string]string{"GIVEN": "1"}
		permitted := []string{
			"grep text file", "cat " + shown + "/file", "echo >out/new", `echo a >"$HOME/made"`, `echo b >"$TMPDIR/made"`, `test "$GIVEN"`,
			`ln -s "$PWD/.env" "$HOME/to-secret"`, "ln -s " + outside + `/file "$HOME/to-outside"`,
		}
		req := under(p, python(tries))
		req.Args = append(permitted, "grep secret .env", "grep secret keys/a", "cat "+outside+"/file", "echo >file", "echo >new",
			"echo >"+shown+"/file", `test "$HOST_SECRET"`, connect, `mkfifo "$HOME/fifo"; false`)
		wantOutput(t, req, strings.Join(permitted, "\n")+"\na\n b\n")
	})
}

func TestOnlyTheNamedProgramsStartAndNeverTheProjects(t *testing.T) {
	p := allowing(t, "", "echo")
	p.ProjectRoot = folder(t, "echo", "#!/bin/sh\necho planted\n", "tool", "#!/bin/sh\necho planted\n")
	must(t, errors.Join(os.Chmod(filepath.Join(p.ProjectRoot, "echo"), 0o755), os.Chmod(filepath.Join(p.ProjectRoot, "tool"), 0o755)))
	t.Setenv("PATH", p.ProjectRoot+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.AllowRun = append(p.AllowRun, "tool")
	res := run(t, under(p, python(`
import subprocess
for program in "echo", "/bin/echo", "./echo", "/project/echo", "tool", "cat":
    try: subprocess.run([program, program], cwd="/project", env={"PATH": "/project"})
    except OSError as error: print(type(error).__name__)`)))
	if res.Stdout != "echo\n/bin/echo\nPermissionError\nPermissionError\nFileNotFoundError\nFileNotFoundError\n" ||
		!strings.Contains(strings.Join(res.Warnings, "\n"), "tool is inside the project") {
		t.Error(describe(res))
	}
}

func TestTheHintNamesTheMissingGrant(t *testing.T) {
	script := both{"import subprocess; subprocess.run(['cat'])", "require('child_process').execFileSync('cat')"}
	script.each(t, func(t *testing.T, req ijfw.Request) {
		for _, p := range []func() policy.Policy{func() policy.Policy { return policy.Policy{} }, func() policy.Policy { return allowing(t, "", "echo") }} {
			if res := run(t, under(p(), req)); res.OK() || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], `Policy.AllowRun set to "cat"`) {
				t.Error(describe(res))
			}
		}
		wantOutput(t, under(allowing(t, "", "cat"), req), "")
	})
}

func TestProgramsAreRefusedWhereTheyCannotBeConfined(t *testing.T) {
	absent := policy.SandboxExec
	if _, err := os.Stat("/usr/bin/sandbox-exec"); err == nil {
		absent = policy.Bwrap
	}
	for want, p := range map[string]policy.Policy{
		"deterministic run cannot start programs": {AllowRun: []string{"git"}, Deterministic: true},
		"there is no " + string(absent):           {AllowRun: []string{"git"}, Sandbox: absent, AllowDegraded: true},
		"is not a name":                           {AllowRun: []string{"./git"}},
		"is not one name":                         {AllowRun: []string{"git,rg"}},
	} {
		if _, err := runner.Run(t.Context(), under(p, js("1"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// beating starts a shell whose own child writes to a file until it is killed.
func beating(t *testing.T) (p policy.Policy, start string, hasStopped func() bool) {
	p = allowing(t, "", "sh")
	p.AllowedPaths = []string{folder(t)}
	file := filepath.Join(p.AllowedPaths[0], "beats")
	start = fmt.Sprintf(`import os, subprocess, time
child = subprocess.Popen("(while :; do echo >>%[1]s; sleep 0.01; done) & wait", shell=True)
while not os.path.exists(%[1]q): time.sleep(0.01)
`, file)
	return p, start, func() bool {
		before := read(t, file)
		time.Sleep(100 * time.Millisecond)
		defer os.Remove(file)
		return read(t, file) == before
	}
}

func TestProgramsEndWithTheRun(t *testing.T) {
	p, start, hasStopped := beating(t)
	res := run(t, under(p, python(start)))
	if !res.OK() || !hasStopped() || !strings.Contains(strings.Join(res.Warnings, ""), "were killed: sh") {
		t.Error(describe(res))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := under(p, python(start+"print('begun'); child.wait()"))
	req.Stdout = cancelling(cancel)
	if res, err := runner.Run(ctx, req); err != nil || res.Reason != ijfw.ReasonCanceled || !hasStopped() {
		t.Error(err, describe(res))
	}
}

type cancelling func()

func (c cancelling) Write(p []byte) (int, error) { c(); return len(p), nil }

func TestProgramsEndWithTheirCall(t *testing.T) {
	p, start, hasStopped := beating(t)
	s := sit(t, runner, ijfw.Python, p)
	if res := s.try(same(start + `kept = subprocess.Popen("echo kept", shell=True, stdout=-1); kept.wait()`)); res.Value != "0" || !hasStopped() {
		t.Error(describe(res.Result))
	}
	s.want(same("child.wait(), kept.stdout.read()"), `(-9, b'kept\n')`)
	if res := s.try(same(start + "os._exit(1)")); !res.RolledBack || !hasStopped() {
		t.Error(describe(res.Result))
	}
	s.want(same(`import threading
reader = subprocess.Popen("sleep 60", shell=True, stdout=-1)
threading.Thread(target=reader.stdout.read, daemon=True).start()
subprocess.getoutput("echo again")`), "'again'")

	s = sit(t, runner, ijfw.JavaScript, p)
	s.do(same("const cp = require('child_process'); cp.spawn('sh', ['-c', 'sleep 60'], {stdio: 'ignore'}).unref()"))
	s.want(same("(await require('util').promisify(cp.exec)('echo again')).stdout"), `'again\n'`)
}

func TestProgramsHaveWhatIsLeftOfTheLimits(t *testing.T) {
	p := allowing(t, "", "sh")
	p.Memory, p.Disk, p.MaxOutput = 128*policy.MiB, policy.MiB, policy.MiB
	res := run(t, under(p, python(`
import os, subprocess
def hog(): return subprocess.Popen("{ head -c 60000000 /dev/zero; echo; cat; } | sort >/dev/null", shell=True, stdin=-1)
one = hog()
one.communicate(b"x")
print(one.returncode)
hogs = [hog() for _ in range(3)]
print(os.waitpid(-1, 0)[1])
for each in hogs: each.kill(); each.wait()

open("own", "wb").write(bytes(600_000))
print(os.system("head -c 300000 /dev/zero >fits"), os.system("exec 2>&-; head -c 600000 /dev/zero >too-large") != 0, flush=True)
os.system("yes")`)))
	if !strings.HasPrefix(res.Stdout, "0\n9\n0 True\ny\n") || res.Reason != ijfw.ReasonOutput || !strings.Contains(strings.Join(res.Warnings, ""), "limit of memory") {
		t.Errorf("%.100q, %s, %q, %s", res.Stdout, res.Reason, res.Warnings, res.Stderr)
	}
}

func TestProgramsStartOnlyBeforeTheOverlayHasChanges(t *testing.T) {
	p := allowing(t, "", "cat", "sh")
	p.ProjectRoot, p.Overlay = folder(t, "a", "old\n"), true
	res := wantFailure(t, under(p, python(`
import subprocess
subprocess.run("exec 2>&-; echo real >a; cat a", shell=True, cwd="/project")
open("/project/a", "w").write("new")
subprocess.run(["cat", "a"], cwd="/project")`)), "cannot run cat: a program would not see what the script has changed under the overlay")
	if res.Stdout != "old\n" {
		t.Error(describe(res))
	}
}

func TestCachesInTheOverlayKeepNoProgramFromStarting(t *testing.T) {
	p := allowing(t, "", "cat")
	p.ProjectRoot, p.Overlay = folder(t, "tests/a", "old\n"), true
	wantOutput(t, under(p, python(`
import os, subprocess
os.chdir("/project")
os.makedirs("draft/v"); os.rename("draft", ".pytest_cache"); os.mkdir("tests/__pycache__")
subprocess.run(["cat", "tests/a"])`)), "old\n")
}

func TestProgramsKeepTheirCachesOutOfTheScriptsFiles(t *testing.T) {
	p := allowing(t, "", "sh")
	p.ProjectRoot = folder(t, "a", "")
	req := under(p, python(`import os; os.system('test "$npm_config_cache" = "$TMPDIR/.npm" && echo "[$PYTEST_ADDOPTS]"')`))
	wantOutput(t, req, "[-o cache_dir=$TMPDIR/.pytest_cache]\n")
	req.Policy.AllowedPaths = []string{p.ProjectRoot}
	wantOutput(t, req, "[]\n")
}

func TestProgramsAtOnceAreCapped(t *testing.T) {
	if os.Getenv("IJFW_TEST_LONG") == "" {
		t.Skip("needs IJFW_TEST_LONG=1, as it starts 65 programs")
	}
	wantOutput(t, under(allowing(t, "", "sleep"), python(`
import subprocess
running = []
try:
    while True: running.append(subprocess.Popen(["sleep", "60"]))
except BlockingIOError: print(len(running))
for each in running: each.kill(); each.wait()
print(subprocess.call(["sleep", "0"]))`)), "64\n0\n")
}

// A wrapper makes its mount points by name, so a link in their place must never reach it.
func TestProgramsCannotRedirectAMountPoint(t *testing.T) {
	p := allowing(t, policy.Bwrap, "sh")
	if p.ProjectRoot = folder(t, "a", ""); !strings.HasPrefix(p.ProjectRoot, "/tmp/") {
		t.Skip("needs a project in /tmp")
	}
	req := under(p, python(`
import subprocess, sys
subprocess.run(["sh", "-c", 'cd /tmp; mkdir own; for name in own "$0"; do mv "$name" moved 2>&- && echo "$name"; rmdir moved 2>&-; done', sys.argv[1]])`))
	req.Args = []string{strings.Split(p.ProjectRoot, "/")[2]}
	wantOutput(t, req, "own\n")
}
