package mcpserver

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestAModelIsToldWhoseTheFlagsAre(t *testing.T) {
	t.Parallel()
	p := policy.Policy{ProjectRoot: folder(t)}
	const write = "require('fs').writeFileSync('/project/a', '')"
	c, compat := connect(t, Config{Policy: p}), connect(t, Config{Policy: p, Compat: true})
	for _, a := range []answer{c.js("", write), c.js("s", write), compat.call("ijfw_run", args{"command": "compute:js " + write})} {
		contains(t, a.text, "write to /scratch, or grant a folder with --allow-path", advice.OperatorNote, "!--out")
	}
	contains(t, c.js("", "require('missing')").text, "warning", "!"+advice.OperatorNote)

	p.AllowNet = true
	contains(t, connect(t, Config{Policy: p, Compat: true}).call("ijfw_run", args{"command": "compute:js 1"}).Error, "--engine native", advice.OperatorNote)
}

func TestAScriptCannotRedirectAGrant(t *testing.T) {
	t.Parallel()
	project, outside := folder(t, "vendor/own"), folder(t, "secret")
	if err := os.Symlink(outside, filepath.Join(project, "link")); err != nil {
		t.Skip("symbolic links are missing:", err)
	}
	vendor := filepath.Join(project, "vendor")
	c := connect(t, Config{Policy: policy.Policy{ProjectRoot: project, AllowedPaths: []string{project}, PythonPaths: []string{vendor}}})
	list := func(session string) answer {
		return c.call("run_python", args{"session": session, "code": "import os, sys; print([os.listdir(p) for p in sys.path if 'vendor' in p or 'packages/' in p])"})
	}
	contains(t, list("").text, "own")
	contains(t, list("old").text, "own")
	equal(t, c.js("", "fs.renameSync('/project/vendor', '/project/was'); fs.renameSync('/project/link', '/project/vendor')").OK, true)
	for _, session := range []string{"", "old", "new"} {
		contains(t, list(session).text, "replaced by a link", "!secret")
	}
}
