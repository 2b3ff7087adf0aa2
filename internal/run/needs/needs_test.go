package needs_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/needs"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestNative(t *testing.T) {
	project := t.TempDir()
	err := os.CopyFS(project, fstest.MapFS{
		"mine/__init__.py": {}, "tool.py": {}, "src/inner.py": {}, "lib/pandas/__init__.py": {},
		".venv/Lib/site-packages/click/__init__.py": {}, ".venv/Lib/site-packages/lxml/__init__.py": {},
		"node_modules/lodash/index.js": {}, "node_modules/sqlite3/binding.gyp": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	// Each script maps to the name that its reason must give, or to nothing for wasm.
	for lang, scripts := range map[engine.Language]map[string]string{
		engine.Python: {
			"import json, os.path as p\nfrom collections import (Counter,\n  deque)": "",
			"import mine.sub, tool, inner\nfrom . import x":                          "",
			"import numpy as np":                                 "numpy",
			"\ufeffimport os, numpy.linalg\r\n":                  "numpy",
			"import pandas":                                      "pandas",
			"import click":                                       "",
			"import lxml":                                        "lxml, which has compiled code",
			"x = 1; import subprocess":                           "subprocess",
			"def f():\n    from subprocess import run":           "subprocess",
			"import json, \\\n  scipy":                           "scipy",
			"from os import (path,\n system)":                    "os.system",
			"import os\nos.popen('ls')":                          "os.popen",
			"from ctypes import c_uint32, sizeof":                "",
			"import ctypes\nctypes.CDLL('libc.so.6')":            "ctypes",
			"from ctypes import cdll":                            "ctypes",
			"from multiprocessing import Pool":                   "multiprocessing",
			"from multiprocessing.pool import ThreadPool":        "",
			"from concurrent.futures import ThreadPoolExecutor":  "",
			"from concurrent.futures import ProcessPoolExecutor": "ProcessPoolExecutor",
			"# import numpy\nprint('import subprocess; os.system')\n'''\nimport numpy\n'''": "",
			"try:\n    import numpy\nexcept ImportError:\n    numpy = None":                 "",
			"try: import ujson as json\nexcept (OSError, ImportError): import json":         "",
			"try:\n    import numpy\nexcept KeyError:\n    pass":                            "numpy",
			"if TYPE_CHECKING:\n    import numpy\nprint(1)":                                 "",
			"important = 1\nimport_ = 2":                                                    "",
		},
		engine.JavaScript: {
			"const fs = require('fs'); import _ from 'lodash'":            "",
			"const { execSync } = require( \"child_process\" )":           "child_process",
			"import { spawn } from 'node:child_process'":                  "child_process",
			"await import(`worker_threads`)":                              "worker_threads",
			"console.log(`${require('child_process').execSync('ls')}`)":   "child_process",
			"require('sqlite3')":                                          "sqlite3",
			"require('./build/addon.node')":                               "addon.node",
			"// require('child_process')\n/* import 'cluster' */":         "",
			"console.log(\"require('child_process')\", `from 'cluster'`)": "",
		},
	} {
		for script, want := range scripts {
			job := &engine.Request{Language: lang, Source: []byte(script), Policy: policy.Policy{ProjectRoot: project}}
			if got := why(t, job); (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%q: got %q, want %q", script, got, want)
			}
			if job.Policy.AllowNet = true; !strings.Contains(why(t, job), "network") {
				t.Errorf("%q: the network is not the reason", script)
			}
		}
	}
}

func TestStandardLibraryListIsCurrent(t *testing.T) {
	runner, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()))
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	res, err := runner.Run(t.Context(), ijfw.Request{
		Language: ijfw.Python,
		Script:   `import sys, textwrap; print(textwrap.fill(" ".join(sorted(sys.stdlib_module_names | {"__main__"})), 110))`,
	})
	if list, _ := os.ReadFile("../../pysite/stdlib.txt"); err != nil || res.Stdout != string(list) {
		t.Errorf("%v; stdlib.txt should be:\n%s", err, res.Stdout)
	}
}

func TestALongModuleNameIsNotCopiedForEachImport(t *testing.T) {
	job := &engine.Request{Language: engine.Python, Source: []byte("from " + strings.Repeat("a", 100_000) + " import b, c")}
	if got := why(t, job); !strings.Contains(got, "imports aaa") || len(got) > 1000 {
		t.Errorf("got %d bytes: %.100s", len(got), got)
	}
}

func why(t *testing.T, job *engine.Request) string {
	reason, _ := needs.Native(t.Context(), job, nil)
	return reason
}
