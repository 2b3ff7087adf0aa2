//go:build linux

package native

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/policy"
)

var passthrough = jail.Wrapper{
	Kind:    "passthrough",
	Command: func(_ *jail.Spec, argv []string, _ func(string) (string, error)) ([]string, error) { return argv, nil },
}

func firstOnPath(t *testing.T, dir string) { t.Setenv("PATH", dir+":"+os.Getenv("PATH")) }

func TestBrokenWrapperIsSkipped(t *testing.T) {
	if !slices.ContainsFunc(wrapperChecks()[1:], func(c engine.Check) bool { return c.Works }) {
		t.Skip("needs a second wrapper")
	}
	bin := folder(t, "bwrap", "#!/bin/sh\necho >>\"$0.runs\"; echo no namespaces today >&2; exit 1\n")
	firstOnPath(t, bin)
	j := python("print(1)")
	var announced []engine.Sandbox
	j.Starting = func(s engine.Sandbox) { announced = append(announced, s) }
	j.prints(t, "1\n")
	if len(announced) != 1 || announced[0].Kind == "bwrap" || announced[0].Degraded {
		t.Errorf("announced %+v", announced)
	}
	before, _ := os.ReadFile(bin + "/bwrap.runs")
	j.prints(t, "1\n")
	if after, _ := os.ReadFile(bin + "/bwrap.runs"); len(before) == 0 || len(after) != len(before) {
		t.Errorf("it was started %d times, and then %d", len(before), len(after))
	}

	j.Policy.AllowDegraded = true
	j.under(policy.Bwrap).refused(t, engine.CodeSandboxUnavailable, "bwrap: no namespaces today")
	if check := j.on.Wrappers(t.Context())[0]; check.Works || check.Problem != "no namespaces today" || check.Fix == "" {
		t.Errorf("got %+v", check)
	}
}

func TestWithoutAWrapper(t *testing.T) {
	needsPython(t)
	j := python("print(1)")
	j.on.wrappers = []jail.Wrapper{passthrough}
	j.refused(t, engine.CodeSandboxUnavailable, "passthrough: it confines nothing", "no sandbox works here")
	j.Policy.AllowDegraded = true
	if res := j.run(t); res.stdout != "1\n" || res.Sandbox != (engine.Sandbox{Degraded: true}) || len(res.Warnings) != 1 {
		t.Errorf("got %+v", res)
	}
	j.under(policy.SandboxExec).refused(t, engine.CodeSandboxUnavailable, "no sandbox-exec")
}

func TestWrapperWithAGapNeedsConsent(t *testing.T) {
	j := python("print(1)")
	for i := range j.on.wrappers {
		j.on.wrappers[i].Gap = func() string { return "it leaks" }
	}
	j.refused(t, engine.CodeSandboxUnavailable, "it leaks")
	j.Policy.AllowDegraded = true
	if res := j.run(t); res.stdout != "1\n" || !res.Sandbox.Degraded || !res.Sandbox.Available {
		t.Errorf("got %+v", res)
	}
}

func TestInterpreterThatDoesNotStart(t *testing.T) {
	bin := folder(t, "fails", "#!/bin/sh\necho no library >&2; exit 1\n", "orphan", "#!/missing\n")
	for name, word := range map[string]string{"fails": "no library", "orphan": "no such file"} {
		j := python("print(1)")
		j.on = New(Config{Python: bin + "/" + name})
		j.refused(t, engine.CodeStartFailed, word)
	}
}

func TestProgramsInTheProjectNeverRunOutside(t *testing.T) {
	marks := folder(t)
	script := "#!/bin/sh\necho >" + marks + "/ran\n"
	project := folder(t, "bin/bwrap", script, "bin/python3", script, "bin/firejail", script)
	t.Chdir(project)
	firstOnPath(t, "bin:"+project+"/bin")
	j := python("print(1)")
	j.Policy.ProjectRoot, j.Policy.AllowDegraded = project, true
	j.prints(t, "1\n")
	j.on.Wrappers(t.Context())
	j.on.Interpreters(t.Context())
	j.on = New(Config{Python: project + "/bin/python3"})
	j.refused(t, engine.CodeStartFailed)
	j.on.wrappers = nil
	j.refused(t, engine.CodePythonNotOnPath, "no full sandbox")
	if _, err := os.Stat(marks + "/ran"); err == nil {
		t.Error("one ran")
	}
}

func TestEachWrapperRunsAVenvInTheProject(t *testing.T) {
	project := folder(t)
	if out, err := exec.Command("python3", "-m", "venv", "--without-pip", project+"/.venv").CombinedOutput(); err != nil {
		t.Skipf("needs python3 with venv: %s", out)
	}
	site, err := exec.Command(project+"/.venv/bin/python", "-c", "import site; print(site.getsitepackages()[0], end='')").Output()
	must(t, err)
	must(t, os.WriteFile(string(site)+"/only_here.py", []byte("print('found')"), 0o644))
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		j := python("import only_here").under(kind)
		j.on = New(Config{Python: project + "/.venv/bin/python"})
		j.prints(t, "found\n")
		j.Policy.ProjectRoot = project
		j.prints(t, "found\n")
	})
}

func TestEachWrapperRunsNumpyAndPandas(t *testing.T) {
	if exec.Command("/usr/bin/python3", "-c", "import importlib.util as u; assert u.find_spec('pandas')").Run() != nil {
		t.Skip("needs pandas for /usr/bin/python3")
	}
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		j := python("import numpy, pandas; print(pandas.DataFrame(numpy.ones((3, 3)) @ numpy.ones((3, 3))).sum().sum())").under(kind)
		j.on = New(Config{Python: "/usr/bin/python3"})
		j.prints(t, "27.0\n")
	})
}

func TestInterpretersAreDescribed(t *testing.T) {
	python("pass").run(t)
	found := New(Config{Node: "no-such-node"}).Interpreters(t.Context())
	if !strings.Contains(found[0].Version, " 3.") || found[0].Path == "" || found[1].Version != "" || !strings.Contains(found[1].Problem, "no-such-node") {
		t.Errorf("got %+v", found)
	}
}
