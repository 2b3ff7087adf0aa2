package behaviour

import (
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestSubmodulesOfStandInsImport(t *testing.T) {
	wantOutput(t, python(`
import importlib, pkgutil
absent = []
for package in "ctypes curses multiprocessing tkinter".split():
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__, package + "."):
        try:
            if not found.name.endswith("__main__"): importlib.import_module(found.name)
        except ImportError: absent.append(found.name)
print(*absent)`), "multiprocessing.popen_spawn_win32\n")
}

func TestStandInsFailByNameAtTheCall(t *testing.T) {
	for script, want := range map[string]string{
		"import socket; socket.socketpair()":                                                  "socket.socketpair() cannot work: the sandbox has no network",
		"import socket; socket.gethostbyname('a.invalid')":                                    "gaierror: [Errno -3] cannot look up 'a.invalid'",
		"import urllib.request as r; r.urlopen('https://a.invalid')":                          "urllib.error.URLError",
		"import ssl; ssl.create_default_context().get_ciphers()":                              "get_ciphers() cannot work",
		"import pty; pty.openpty()":                                                           "out of pty devices",
		"import curses; curses.initscr()":                                                     "curses.setupterm() cannot work: the sandbox has no terminal",
		"import turtle; turtle.forward(1)":                                                    "TclError: tkinter.create() cannot work: the sandbox has no display",
		"import venv; venv.create('a')":                                                       "EnvBuilder.create() cannot work",
		"import syslog; syslog.syslog('a')":                                                   "syslog.syslog() cannot work",
		"import multiprocessing as m; m.Pool(1).apply(exec, ('import os; os.chdir(\"/\")',))": "os.chdir() cannot work in a child process",
		"import ctypes; ctypes.pythonapi.Py_IncRef":                                           "undefined symbol: Py_IncRef",
		"import os; os.execl('/bin/ls', 'ls')":                                                "os.execv() cannot work: the sandbox has no processes",
		"import multiprocessing.connection as c; c.Client(('a.invalid', 80))":                 "the sandbox has no network",
		"import multiprocessing as m; m.Event().wait()":                                       "RuntimeError: deadlock",
	} {
		wantFailure(t, python(script), want)
	}
}

func TestAFileBesideTheScriptWinsOverAStandIn(t *testing.T) {
	project := folder(t, "syslog.py", "LOG_ERR = 'mine'", "main.py", "")
	req := inProject("import syslog; print(syslog.LOG_ERR)", project)
	wantOutput(t, req, "3\n")
	req.FileName = project + "/main.py"
	wantOutput(t, req, "mine\n")
}

func TestAHandlerThatAChildCannotRunIsNamed(t *testing.T) {
	res := run(t, python(`
import multiprocessing as mp, signal, time
ready = mp.Event()
child = mp.Process(target=lambda: (signal.signal(signal.SIGTERM, print), ready.set(), time.sleep(60)))
child.start(), ready.wait(), child.terminate()`))
	if !res.OK() || !strings.Contains(strings.Join(res.Warnings, ""), "handler for SIGTERM") {
		t.Error(describe(res))
	}
}

func TestProcessesInASession(t *testing.T) {
	runNotebooks(t, ijfw.Python, map[string][]cell{"pools": {
		{script: "import multiprocessing as mp, concurrent.futures as cf, time\ndef double(n): return 2 * n"},
		{script: "with mp.Pool(2) as pool: found = pool.map(double, [1, 2])\nfound", value: "[2, 4]"},
		{script: "with cf.ProcessPoolExecutor(2) as pool: found = list(pool.map(double, found))\nfound", value: "[4, 8]"},
		{script: "with mp.Manager() as manager: found = list(manager.list(found))\nfound", value: "[4, 8]"},
		{script: "out = mp.Queue(); child = mp.Process(target=out.put, args=(1,)); child.start(); child.join()"},
		{script: "out.get(), child.exitcode", value: "(1, 0)"},
		{script: "pool = mp.Pool(2); pool.apply(double, (3,))", value: "6", warning: "threads cannot outlive a call"},
		{script: "child = mp.Process(target=time.sleep, args=(60,), name='sleeper'); child.start()", warning: "sleeper"},
		{script: "child.is_alive(), double(1)", value: "(False, 2)"},
	}})
}
