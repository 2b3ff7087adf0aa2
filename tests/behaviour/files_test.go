package behaviour

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// These scripts act on the path that is their argument.
var (
	readFile  = both{`import sys; print(open(sys.argv[1]).read(), end="")`, `process.stdout.write(require("fs").readFileSync(process.argv.at(-1)))`}
	writeFile = both{`import sys; open(sys.argv[1], "w").write("changed")`, `require("fs").writeFileSync(process.argv.at(-1), "changed")`}
	listDir   = both{`import os, sys; print(*os.listdir(sys.argv[1]))`, `console.log(...require("fs").readdirSync(process.argv.at(-1)))`}
)

func on(req ijfw.Request, path ...string) ijfw.Request {
	req.Args = []string{strings.Join(path, "/")}
	return req
}

const missing = "o such file"

func TestOnlyGrantedFilesExist(t *testing.T) {
	dir := folder(t, "project/a", "inside", "other/b", "outside")
	readFile.each(t, func(t *testing.T, req ijfw.Request) {
		wantFailure(t, on(req, "/project/a"), missing)
		req.Policy.ProjectRoot = filepath.Join(dir, "project")
		wantOutput(t, on(req, "/project/a"), "inside")
		wantFailure(t, on(req, "/project/../other/b"), missing)
		wantFailure(t, on(req, "/etc/passwd"), missing)
		if filepath.Separator != '/' {
			return // host paths have no alias
		}
		wantOutput(t, on(req, dir, "project/a"), "inside")
		wantFailure(t, on(req, dir, "other/b"), missing)
		req.Policy.ReadPaths = []string{filepath.Join(dir, "other")}
		wantOutput(t, on(req, dir, "other/b"), "outside")
	})
}

func TestLinksStayInsideTheGrants(t *testing.T) {
	dir := folder(t, "project/a", "inside", "b", "outside")
	for link, target := range map[string]string{"in": "a", "absolute-in": filepath.Join(dir, "project/a"), "out": "../b", "absolute-out": filepath.Join(dir, "b")} {
		if err := os.Symlink(target, filepath.Join(dir, "project", link)); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	readFile.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.ProjectRoot = filepath.Join(dir, "project")
		for _, kind := range []string{"/project/", "/project/absolute-"} {
			wantOutput(t, on(req, kind+"in"), "inside")
			wantFailure(t, on(req, kind+"out"), missing)
		}
	})
}

func TestOnlyAllowedPathsCanChange(t *testing.T) {
	writeFile.each(t, func(t *testing.T, req ijfw.Request) {
		dir := folder(t, "a", "kept", "build/b", "old")
		req.Policy.ProjectRoot = dir
		wantFailure(t, on(req, "/project/build/b"), "ead-only")
		req.Policy.AllowedPaths = []string{filepath.Join(dir, "build")}
		output(t, on(req, "/project/build/b"))
		wantFailure(t, on(req, "/project/a"), "ead-only")
		if a, b := read(t, dir, "a"), read(t, dir, "build/b"); a != "kept" || b != "changed" {
			t.Errorf("the files hold %q and %q", a, b)
		}
	})
}

func TestHiddenFiles(t *testing.T) {
	dir := folder(t, ".env", "secret", "a", "open")
	readFile.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.ProjectRoot = dir
		wantOutput(t, on(req, "/project/.env"), "secret")
		req.Policy.Hide = []string{".env"}
		wantFailure(t, on(req, "/project/.env"), missing)
		wantOutput(t, on(req, "/project/a"), "open")
	})
	listDir.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.ProjectRoot, req.Policy.Hide = dir, []string{".env"}
		wantOutput(t, on(req, "/project"), "a\n")
	})
}

func TestOutKeepsFilesAfterAStop(t *testing.T) {
	both{"with open('report', 'w') as f: f.write('so far')\nwhile True: pass", "require('fs').writeFileSync('report', 'so far'); for (;;);"}.each(t, func(t *testing.T, req ijfw.Request) {
		req.OutDir, req.Policy.Fuel = filepath.Join(t.TempDir(), "out"), 5_000_000
		wantStop(t, run(t, req), ijfw.ReasonFuel, "")
		if got := read(t, req.OutDir, "report"); got != "so far" {
			t.Errorf("kept %q", got)
		}
	})
}

func TestThereIsNoNetwork(t *testing.T) {
	wantFailure(t, python("import socket; socket.socket()"), "Error")
	req := python("print(1)")
	wantOutput(t, req, "1\n")
	req.Policy.AllowNet = true
	if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) {
		t.Errorf("AllowNet: %v", err)
	}
}

func TestHidePatternsAsPeopleSpellThem(t *testing.T) {
	dir := folder(t, "secrets/k", "secret", "a", "open")
	if err := os.Symlink("secrets", filepath.Join(dir, "link")); err != nil {
		t.Skipf("needs symbolic links: %v", err)
	}
	req := python(readFile.python)
	req.Policy.ProjectRoot = dir
	for _, pattern := range []string{filepath.Join(dir, "secrets"), "/project/secrets/", "link/", "link/k", "./link"} {
		req.Policy.Hide = []string{pattern}
		wantFailure(t, on(req, "/project/secrets/k"), missing)
		wantFailure(t, on(req, "/project/link/k"), missing)
		wantOutput(t, on(req, "/project/a"), "open")
	}
	for pattern, project := range map[string]string{"a/../secrets": dir, "secrets//": dir, "secrets": ""} {
		req.Policy = policy.Policy{ProjectRoot: project, ReadPaths: []string{dir}, Hide: []string{pattern}}
		if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}

func TestOutPlantsNothingThatRuns(t *testing.T) {
	req := python("import os; os.makedirs('.git/hooks'); open('.git/hooks/pre-commit', 'w').write('x'); os.chmod('.git/hooks/pre-commit', 0o777)")
	req.OutDir = folder(t, ".git/hooks/sample", "")
	res := run(t, req)
	if _, err := os.Stat(filepath.Join(req.OutDir, ".git/hooks/pre-commit")); err == nil || len(res.Warnings) != 1 {
		t.Errorf("the hook was planted, or not reported: %s", describe(res))
	}
	if info, err := os.Stat(filepath.Join(req.OutDir, ".git.1/hooks/pre-commit")); err != nil || info.Mode()&0o111 != 0 {
		t.Errorf("the copy: %v, %v", info, err)
	}
}

func TestWindowsSpellingsReachNothingClosed(t *testing.T) {
	dir := folder(t, "outside", "secret", "project/secret-file.txt", "secret", "project/sub/open", "open")
	req := python(`
import os, sys
for name in sys.argv[1:]:
    for attempt in os.stat, lambda path: open(path).close(), lambda path: open(path, "r+").close():
        try: attempt("/project/" + name)
        except OSError: continue
        print(name)`)
	req.Policy = policy.Policy{ProjectRoot: filepath.Join(dir, "project"), Hide: []string{"secret-file.txt"}}
	req.Args = []string{
		"sub/open", `..\outside`, `sub\..\..\outside`, `sub/..\secret-file.txt`, strings.ReplaceAll(filepath.Join(dir, "outside"), "/", `\`),
		"secret-file.txt.", "secret-file.txt ", "secret-file.txt::$DATA", "SECRET-FILE.TXT", "SECRET~1.TXT",
		"C:", `C:\`, `\\?\C:\`, "NUL", "CON", "sub/open:stream",
	}
	wantOutput(t, req, "sub/open\nsub/open\n")
}
