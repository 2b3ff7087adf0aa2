package mcpserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestCompatCommands(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{Compat: true, SessionID: "named"})
	tools := c.tools()
	equal(t, len(tools), 1)
	contains(t, tools["ijfw_run"].Description, "`compute:python SCRIPT`: Runs Python", "`compute:js SCRIPT`: Runs JavaScript")

	a := c.call("ijfw_run", args{"command": `compute:python "print('<' * 2)"`, "label": "two"})
	contains(t, a.text, `{"ok":true,"stdout":"<<\n"`, `"signal":null`, `"timedOut":false`, `"sandbox":{"kind":"wasm"`)
	equal(t, len(a.attached), 0)
	contains(t, a.LogPath, filepath.Join("named", "compute"))
	contains(t, c.call("ijfw_run", args{"command": "compute:js process.exit(2)"}).text, `{"ok":false,`, `"exitCode":2`)

	for _, refused := range []args{
		{"command": "ls -l"}, {"command": "compute:ruby 1"}, {"command": "compute:json"}, {"command": "compute:js"}, {"command": `compute:js ""`},
		{}, {"command": "compute:js 1", "allowNet": true}, {"command": "compute:js 1", "cwd": t.TempDir()},
	} {
		a := c.call("ijfw_run", refused)
		equal(t, a.Code, ijfw.ErrBadRequest)
		contains(t, a.text, `{"ok":false,"error":"`)
	}
}

func TestCompatRemovesOnePairOfQuotes(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		` "f('a')"`:      `f('a')`,
		"\n'f(\"a\")'\n": `f("a")`,
		` "'a'"`:         `'a'`,
		` 'a' + 'b'`:     `'a' + 'b'`,
		` "a'`:           `"a'`,
		` "`:             `"`,
		" f()\n  g()":    "f()\n  g()",
	} {
		_, script, err := parseCommand("compute:js" + given)
		equal(t, err, nil)
		equal(t, script, want)
	}
}

func TestCompatCwdOnlyNarrows(t *testing.T) {
	t.Parallel()
	project, outside := folder(t, "top", "app/open", "app/secret", "app/.env", "private/key"), folder(t, "other")
	refused := []string{outside, "..", "app/../..", "private", "missing", "top"}
	for link, target := range map[string]string{"escape": outside, "alias": "private"} {
		if os.Symlink(target, filepath.Join(project, link)) == nil {
			refused = append(refused, link)
		}
	}
	c := connect(t, Config{Compat: true, Policy: policy.Policy{ProjectRoot: project, Hide: []string{"/app/secret", ".env", "/private/"}}})
	list := func(cwd string) answer {
		return c.call("ijfw_run", args{"cwd": cwd, "command": "compute:js console.log(require('fs').readdirSync('/project').join())"})
	}
	contains(t, list(".").Stdout, "app", "top", "!private")
	for _, cwd := range []string{"app", "/project/app", filepath.Join(project, "app")} {
		equal(t, list(cwd).Stdout, "open\n")
	}
	for _, cwd := range refused {
		if a := list(cwd); a.Code != ijfw.ErrBadRequest || strings.Contains(a.Error, "batch") || strings.Contains(a.Error, "projectRoot") {
			t.Errorf("cwd %q: %s", cwd, a.text)
		}
	}
}
