package enginetest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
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
