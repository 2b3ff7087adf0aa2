package behaviour

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ijfw/ijfw-wasm/policy"
)

func TestEveryPortableModuleImports(t *testing.T) {
	wantOutput(t, python(`
import importlib, sys
absent = []
for name in sorted(sys.stdlib_module_names - {"antigravity", "this"}):
    try:
        if not name.startswith("_"): importlib.import_module(name)
    except ImportError: absent.append(name)
print(*absent)`),
		"idlelib msvcrt nt turtledemo winreg winsound\n")
}

func TestTZAppliesFromTheStart(t *testing.T) {
	req := python(`import time; print(time.tzname, time.strftime("%H %Z", time.localtime(0)))`)
	req.Policy.Env = map[string]string{"TZ": "America/New_York"}
	wantOutput(t, req, "('EST', 'EDT') 19 EST\n")
}

func TestWhatCannotBeHonouredFailsByName(t *testing.T) {
	wantOutput(t, python(`import locale; locale.setlocale(locale.LC_ALL, ""); print(locale.getlocale()[1])`), "UTF-8\n")
	wantFailure(t, python(`import locale; locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")`), "unsupported locale setting 'de_DE.UTF-8'")
	wantOutput(t, python(`import resource as r; print(r.setrlimit(r.RLIMIT_STACK, (-1, -1)))`), "None\n")
	wantFailure(t, python(`import resource as r; r.setrlimit(r.RLIMIT_AS, (1, 1))`), "memory and disk limits")
}

func TestTheHighestXzPresetFitsTheDefaultMemory(t *testing.T) {
	for preset, warnings := range map[string]int{"6": 0, "9": 1, "9 | lzma.PRESET_EXTREME": 1} {
		res := run(t, python(`
import lzma
preset, data = `+preset+`, b"abc" * 1000
with lzma.open("a.xz", "wb", preset=preset) as file: file.write(data)
print(lzma.open("a.xz").read() == data, lzma.decompress(lzma.compress(data, preset=preset)) == data)`))
		if res.Stdout != "True True\n" || len(res.Warnings) != warnings {
			t.Errorf("preset %s: %s", preset, describe(res))
		}
	}
}

func TestAnUnhandledAlarmEndsTheScript(t *testing.T) {
	res := run(t, python(`import signal, time; print("set"); signal.setitimer(0, 0.01); time.sleep(20)`))
	if res.ExitCode != 128+14 || res.Stdout != "set\n" {
		t.Error(describe(res))
	}
}

func TestAccessAndFreeSpaceFollowThePolicy(t *testing.T) {
	req := python(`
import os, shutil
print([os.access(path, os.W_OK) for path in ("/project/a", "/scratch")], os.access("/project/a", os.R_OK))
with open("b", "wb") as file: file.write(bytes(1 << 20))
print([size >> 20 for size in shutil.disk_usage(".")])`)
	req.Policy = policy.Policy{ProjectRoot: folder(t, "a", ""), Disk: 8 * policy.MiB}
	wantOutput(t, req, "[False, True] True\n[8, 1, 7]\n")
}

func TestPipesAreBounded(t *testing.T) {
	wantOutput(t, python(`
import os
for _ in range(2):
    reader, writer = os.pipe()
    total = 0
    try:
        while True: total += os.write(writer, bytes(1 << 20))
    except BlockingIOError: print(round(total / 2**20))
    os.close(reader)`), "16\n16\n")
}

func TestAMappingLeftOpenIsWrittenBack(t *testing.T) {
	dir := folder(t, "data", "abc")
	req := on(python(`import mmap, sys; file = open(sys.argv[1], "r+b"); view = mmap.mmap(file.fileno(), 0); view[1:2] = b"B"`), "/project/data")
	req.Policy.ProjectRoot, req.Policy.AllowedPaths = dir, []string{dir}
	wantOutput(t, req, "")
	if got := read(t, dir, "data"); got != "aBc" {
		t.Errorf("the file holds %q", got)
	}
}

func TestFilesOver4GiB(t *testing.T) {
	req := python(`
import mmap, os
with open("big", "w+b") as file:
    file.seek(5 << 30); file.write(b"end"); file.flush()
    print(file.tell(), os.path.getsize("big"), os.pread(file.fileno(), 9, 5 << 30))
    print(mmap.mmap(file.fileno(), 3, offset=5 << 30)[:], file.truncate((4 << 30) + 1), file.seek(0, 2))`)
	req.Policy.Disk = 6 * policy.GiB
	wantOutput(t, req, "5368709123 5368709123 b'end'\nb'end' 4294967297 4294967297\n")
}

func TestSQLiteReadsAWriteAheadLogInTheProject(t *testing.T) {
	project := folder(t)
	create := python(`
import os, sqlite3
for name in "closed", "live":
    db = sqlite3.connect(f"/project/{name}.db", isolation_level=None)
    db.executescript("""pragma journal_mode=wal; create virtual table t using fts5(doc);
        insert into t values('{"n": 1} old'); pragma wal_checkpoint(truncate); insert into t values('{"n": 2} new')""")
    if name == "closed": db.close()
os._exit(0)`)
	create.Policy = policy.Policy{ProjectRoot: project, AllowedPaths: []string{project}}
	wantOutput(t, create, "")
	if info, err := os.Stat(filepath.Join(project, "live.db-wal")); err != nil || info.Size() == 0 {
		t.Fatal("no rows are left in the log:", err)
	}

	query := python(`
import sqlite3
for name in "closed.db", "live.db", "closed.db?mode=ro", "live.db?mode=ro":
    db = sqlite3.connect(f"file:/project/{name}", uri=True)
    print(db.execute("select substr(doc, 1, 8) ->> 'n' from t where t match 'old OR new' order by 1").fetchall())
    try: db.execute("insert into t values('x')")
    except sqlite3.OperationalError as error: print(error)
    db.close()`)
	query.Policy.ProjectRoot = project
	const each = "[(1,), (2,)]\nattempt to write a readonly database\n"
	wantOutput(t, query, each+each+each+each)

	if runtime.GOOS != "windows" { // where a granted file has no guest path
		alone := on(python(`import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute("select * from t"))`), project, "live.db")
		alone.Policy.ReadPaths = alone.Args
		wantFailure(t, alone, "unable to open database file")
	}
}

func TestATracebackOfInlineCodeFollowsItsCodingLine(t *testing.T) {
	wantFailure(t, python("# coding: latin-1\nlen('\xe9') / 0"), "len('é') / 0")
}
