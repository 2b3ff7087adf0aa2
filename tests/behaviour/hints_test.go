package behaviour

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestFailuresTeach(t *testing.T) {
	const fs = "const fs = require('fs'); "
	project := folder(t, "data/a.csv", "1", ".env", "secret", "fast/__init__.py", "from . import _core",
		"fast/_core.cpython-313-x86_64-linux-gnu.so", "", "node_modules/addon/index.js", "require('./a.node')", "node_modules/addon/a.node", "")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a script reached the server") }))
	defer server.Close()
	relative := []string{`"data/a.csv"`, `Policy.Cwd set to "project"`, "IJFW_PROJECT_ROOT"}
	process := []string{"processes", `Request.Engine set to "native"`}
	network := []string{"network", `Request.Engine set to "native"`}
	compiled := []string{"compiled code", `Request.Engine set to "native"`}
	for name, c := range map[string]struct {
		script both
		want   []string // in the one warning; nil for no warning
	}{
		"subprocess":        {both{"import subprocess; subprocess.run(['git', 'log'])", "require('child_process').execSync('git log')"}, process},
		"shell":             {both{"import os; os.system('ls')", "import {spawn} from 'node:child_process'; spawn('ls')"}, process},
		"pipe":              {both{python: "import os; os.popen('ls')"}, process},
		"fork":              {both{python: "import os; os.fork()"}, process},
		"library":           {both{python: "import ctypes; ctypes.CDLL('libc.so.6')"}, compiled},
		"async subprocess":  {both{python: "import asyncio; asyncio.run(asyncio.create_subprocess_exec('ls'))"}, process},
		"caught subprocess": {both{"import subprocess\ntry: subprocess.run('ls')\nexcept OSError: exit(2)", "try { require('child_process').execSync('ls') } catch { process.exit(2) }"}, process},
		"socket":            {both{"import socket; socket.socket()", "require('net').createServer().listen(0)"}, network},
		"http":              {both{"import urllib.request as r; r.urlopen('http://SERVER')", "await fetch('http://SERVER')"}, network},
		"https":             {both{"import urllib.request as r; r.urlopen('https://SERVER')", "require('https').get('https://SERVER')"}, network},
		"async socket":      {both{python: "import asyncio; asyncio.run(asyncio.open_connection(*'SERVER'.split(':')))"}, network},
		"numpy":             {both{python: "import numpy as np"}, compiled},
		"extension":         {both{"import fast", "require('addon')"}, compiled},
		"python package":    {both{python: "import yaml"}, []string{"yaml", "Policy.PythonPaths"}},
		"npm package":       {both{js: "require('lodash')"}, []string{"lodash", "node_modules"}},
		"write":             {both{"open('/project/out.txt', 'w')", fs + "fs.writeFileSync('/project/out.txt', '')"}, []string{"read-only", "Request.OutDir", "Policy.AllowedPaths"}},
		"folder":            {both{"import os; os.makedirs('/project/out/a', exist_ok=True)", fs + "fs.mkdirSync('/project/out/a', {recursive: true})"}, []string{"read-only"}},
		"relative database": {both{python: "import sqlite3; sqlite3.connect('data/a.csv')"}, relative},
		"copy":              {both{"import shutil; shutil.copy('/project/data/a.csv', '/project/b')", fs + "fs.copyFileSync('/project/data/a.csv', '/project/b')"}, []string{"read-only"}},
		"hidden":            {both{"open('/project/.env')", fs + "fs.readFileSync('/project/.env')"}, []string{"hidden", ".env"}},
		"outside":           {both{"open('/data/b.csv')", fs + "fs.readFileSync('/data/b.csv')"}, []string{"Policy.ReadPaths"}},
		"relative":          {both{"open('data/a.csv')", "require('fs/promises').readFile('data/a.csv')"}, relative},
		"relative, checked": {both{"import os; exit(not os.path.exists('data/a.csv'))", fs + "process.exit(fs.existsSync('data/a.csv') ? 0 : 1)"}, relative},
		"missing anyway":    {both{"open('data/b.csv')", fs + "fs.readFileSync('data/b.csv')"}, nil},
		"hidden, relative":  {both{"open('.env')", fs + "fs.readFileSync('.env')"}, nil},
		"own fault":         {both{"import subprocess, socket; {}['key']", "require('child_process'); null.key"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.script.each(t, func(t *testing.T, req ijfw.Request) {
				req.Policy = policy.Policy{ProjectRoot: project, Hide: []string{".env"}}
				req.Script = strings.ReplaceAll(req.Script, "SERVER", server.Listener.Addr().String())
				res := run(t, req)
				if res.OK() || len(res.Warnings) != min(len(c.want), 1) {
					t.Fatalf("want a failure with the hint %q, got %s", c.want, describe(res))
				}
				if strings.Contains(res.Stderr, "/lib/ijfw") {
					t.Errorf("one of our frames shows:\n%s", res.Stderr)
				}
				for _, word := range c.want {
					if !strings.Contains(res.Warnings[0], word) {
						t.Errorf("%q is not in %q", word, res.Warnings[0])
					}
				}
			})
		})
	}
}

func TestOnlyAWriteToADatabaseGetsTheReadOnlyHint(t *testing.T) {
	for _, mode := range []string{"delete", "wal"} {
		t.Run(mode, func(t *testing.T) {
			project := t.TempDir()
			req := python(`
import sqlite3
db = sqlite3.connect("/project/a.db")
db.executescript("pragma journal_mode = ` + mode + `; create table t(x)")
db.close()`)
			req.Policy = policy.Policy{ProjectRoot: project, AllowedPaths: []string{project}}
			wantOutput(t, req, "")

			const read = "import sqlite3; db = sqlite3.connect('/project/a.db'); db.execute('select * from t'); "
			for ending, want := range map[string]string{
				"exit(1)":                                "",
				"db.execute('select y from t')":          "",
				"db.execute('insert into t values (1)')": `"/project/a.db" is read-only`,
				"open('/project/a.db', 'w')":             `"/project/a.db" is read-only`,
				"sqlite3.connect('/project/b.db')":       `"/project/b.db" is read-only`,
			} {
				req = python(read + ending)
				req.Policy.ProjectRoot = project
				res := run(t, req)
				if res.OK() || len(res.Warnings) != min(len(want), 1) || !strings.Contains(strings.Join(res.Warnings, ""), want) {
					t.Errorf("%s: want a failure with the hint %q, got %s", ending, want, describe(res))
				}
			}
		})
	}
}

func TestScriptsThatCopeGetNoHint(t *testing.T) {
	both{
		"import os\ntry: import numpy\nexcept ImportError: os.path.exists('a')",
		"try { require('child_process').execSync('ls') } catch { require('fs').existsSync('a') }",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.ProjectRoot = folder(t, "a", "")
		if res := run(t, req); !res.OK() || len(res.Warnings) != 0 {
			t.Error(describe(res))
		}
	})
}
