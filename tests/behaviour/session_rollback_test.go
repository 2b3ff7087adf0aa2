package behaviour

import (
	"fmt"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// stopAfter makes a call that does its work and then uses up its fuel.
func (s sitting) stopAfter(script both) {
	s.t.Helper()
	res := s.try(both{script.python + "\nprint('done')\nwhile True: pass", script.js + ";console.log('done'); for (;;);"})
	if res.Reason != ijfw.ReasonFuel || res.Stdout != "done\n" || !res.RolledBack {
		s.t.Fatalf("want a call that is rolled back, got %s", describe(res.Result))
	}
}

var stoppable = policy.Policy{Fuel: 20_000_000}

func TestAStoppedCallIsRolledBack(t *testing.T) {
	spoil := both{"data.append(0); data[0] = 0; extra = 1; import colorsys\n", "data.push(0); data[0] = 0; globalThis.extra = 1;\n"}
	for _, c := range []struct {
		reason  ijfw.Reason
		policy  policy.Policy
		timeout time.Duration
		script  both
	}{
		{ijfw.ReasonTimeout, policy.Policy{}, 100 * time.Millisecond, both{"while True: pass", "for (;;);"}},
		{ijfw.ReasonTimeout, policy.Policy{}, 100 * time.Millisecond, both{"import time; time.sleep(60)", "setTimeout(() => {}, 60000)"}},
		{ijfw.ReasonFuel, stoppable, 0, both{"import threading\nthreading.Thread(target=lambda: sum(iter(int, 1))).start()", "(function f(n) { for (;;) if (n) f(n - 1); })(500)"}},
		{ijfw.ReasonOutput, policy.Policy{MaxOutput: 1000}, 0, both{"while True: print('flood')", "for (;;) console.log('flood')"}},
		{ijfw.ReasonMemory, policy.Policy{Memory: 48 * policy.MiB}, 0, both{"while True: data.append(bytes(1 << 20))", "for (;;) data.push(new Uint8Array(1 << 20))"}},
		{ijfw.ReasonDisk, policy.Policy{Disk: 10_000}, 0, both{"open('f', 'wb').write(bytes(20_000))", "require('fs').writeFileSync('f', new Uint8Array(20_000))"}},
		{ijfw.ReasonExited, policy.Policy{}, 0, both{python: "import os; os._exit(3)"}},
	} {
		t.Run(string(c.reason), func(t *testing.T) {
			c.script.each(t, func(t *testing.T, req ijfw.Request) {
				s := sit(t, runner, req.Language, c.policy)
				s.do(both{"data = [1, 2, 3]", "var data = [1, 2, 3]"})
				for _, sum := range []string{"6", "7"} {
					res, err := s.Run(t.Context(), ijfw.Call{Script: spoil.in(req.Language) + req.Script, Timeout: c.timeout})
					if err != nil || res.Reason != c.reason || !res.RolledBack || res.Value != "" {
						t.Fatalf("%v, rolled back %t, %s", err, res.RolledBack, describe(res.Result))
					}
					s.want(both{"import sys; sum(data) + ('extra' in globals()) * 100 + ('colorsys' in sys.modules) * 1000",
						"data.reduce((a, b) => a + b) + ('extra' in globalThis) * 100"}, sum)
					s.do(both{"data[0] += 1", "data[0] += 1"})
				}
				// An ordinary error is no stop, and is not blamed on the earlier one.
				res := s.try(both{"data[0] = 50; 1 / 0", "data[0] = 50; null.x"})
				if res.Reason != ijfw.ReasonExited || res.ExitCode != 1 || res.RolledBack {
					t.Errorf("an error: %s", describe(res.Result))
				}
				s.want(same("data[0]"), "50")
			})
		})
	}
}

func TestARollbackGivesMemoryBack(t *testing.T) {
	take := both{"big = bytearray(40 << 20)", "var big = new Uint8Array(40 << 20)"}
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		s := sit(t, runner, language, policy.Policy{Memory: 80 * policy.MiB, Fuel: stoppable.Fuel})
		for range 3 {
			s.stopAfter(both{take.python + "; big[-1] = 9", take.js + "; big[big.length - 1] = 9"})
		}
		s.do(take)
		s.want(both{"big[-1]", "big.at(-1)"}, "0")
	})
}

func TestLimitsApplyToEachCall(t *testing.T) {
	work := both{"for i in range(100_000): pass\nprint('x' * 599)", "for (let i = 0; i < 100_000; i++);\nconsole.log('x'.repeat(599))"}
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		fuel := sit(t, runner, language, policy.Policy{}).try(work).FuelUsed
		s := sit(t, runner, language, policy.Policy{Fuel: fuel * 3 / 2, MaxOutput: 1000})
		for range 3 {
			s.do(work)
		}
		if res := s.try(both{work.python + "\n" + work.python, work.js + "\n" + work.js}); res.Reason != ijfw.ReasonFuel {
			t.Errorf("twice the work: %s", describe(res.Result))
		}
	})
	s := sit(t, runner, ijfw.JavaScript, policy.Policy{Timeout: 50 * time.Millisecond})
	if res, err := s.Run(t.Context(), ijfw.Call{Script: "setTimeout(() => {}, 20000)", Timeout: time.Minute}); err != nil || !res.TimedOut {
		t.Errorf("a call raised its own timeout: %v, %s", err, describe(res.Result))
	}
}

func TestDescriptorsAreRolledBack(t *testing.T) {
	next := both{"os.read(fd, 1)[0]", "fs.readSync(fd, one), one[0]"}
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		p := stoppable
		p.ProjectRoot = folder(t, "a", "\x01\x02\x03\x04", "b", "other")
		s := sit(t, runner, language, p)
		s.do(both{"import os; fd = os.open('/project/a', os.O_RDONLY)", "var fs = require('fs'), one = new Uint8Array(1), fd = fs.openSync('/project/a')"})
		s.want(next, "1")
		s.stopAfter(next)
		s.want(next, "2")
		for range 2 { // the number is closed and taken again, and the table nearly filled
			s.stopAfter(both{"os.close(fd)\nfor i in range(200): os.open('/project/b', os.O_RDONLY)\nopen('kept', 'w').close()",
				"fs.closeSync(fd); for (let i = 0; i < 200; i++) fs.openSync('/project/b'); fs.writeFileSync('kept', '')"})
		}
		s.want(next, "3")
		s.want(both{"len(os.listdir())", "fs.readdirSync('.').length"}, "1")

		s.do(both{"os.close(fd)", "fs.closeSync(fd)"})
		s.stopAfter(same("1"))
		if res := s.try(next); !strings.Contains(strings.ToLower(res.Stderr), "bad file descriptor") {
			t.Errorf("a descriptor that was closed for good: %s", describe(res.Result))
		}
	})
}

func TestPipesLocksAndDatabasesAreRolledBack(t *testing.T) {
	s := sit(t, runner, ijfw.Python, stoppable)
	py := func(script string) both { return both{python: script} }
	s.do(py(`import fcntl, os, sqlite3
r, w = os.pipe(); os.write(w, b'abc')
a, b = open('lock', 'w'), open('lock', 'w')
dbs = [sqlite3.connect(name) for name in (':memory:', 'file.db')]
for db in dbs: db.executescript('create table t(x); insert into t values (1)')`))
	s.stopAfter(py(`os.read(r, 2); os.write(w, b'def'); os.close(w); fcntl.flock(a, fcntl.LOCK_EX)
for db in dbs: db.executescript('''insert into t values (2); pragma cache_size = 1; begin;
    with recursive n(i) as (values (1) union all select i + 1 from n limit 100) insert into t select zeroblob(4000) from n''')`))
	s.want(py("os.write(w, b'!'); fcntl.flock(b, fcntl.LOCK_EX | fcntl.LOCK_NB); os.read(r, 9)"), "b'abc!'")
	// The file keeps what was committed, and SQLite undoes the rest.
	s.want(py("[db.execute('select count(*) from t').fetchone()[0] for db in dbs]"), "[1, 2]")
}

func TestARollbackCorruptsNoDatabase(t *testing.T) {
	const fill = "db.execute('with recursive n(i) as (values (1) union all select i + 1 from n limit 300) insert into t select randomblob(200) from n')"
	for name, c := range map[string]struct{ before, stopped, rows string }{
		"in a transaction": {"db.execute('insert into t values (0)')", fill, "300"},
		"that commits":     {"db.execute('insert into t values (0)')", "db.commit()", "301"},
		"in WAL mode":      {"db.execute('pragma journal_mode = wal').fetchall(); " + fill + "; db.commit()", "db.execute('pragma wal_checkpoint(restart)').fetchall(); " + fill + "; db.commit()", "900"},
		"reading":          {"cursors = [db.execute('select * from t') for _ in (1, 2)]", fill + "; db.commit()", "600"},
	} {
		t.Run(name, func(t *testing.T) {
			s := sit(t, runner, ijfw.Python, stoppable)
			s.do(same("import sqlite3; db = sqlite3.connect('a.db'); db.executescript('pragma cache_size = 1; create table t(x); create index i on t(x)'); " + fill + "; db.commit(); " + c.before))
			s.stopAfter(same("pass"))
			s.want(same("db.execute('select 1').fetchall()"), "[(1,)]")
			s.stopAfter(same(c.stopped))
			s.stopAfter(same("pass"))
			if res := s.try(same("db.commit()")); !strings.Contains(res.Stderr, "closed database") || !strings.Contains(fmt.Sprint(res.Warnings), "/scratch/a.db was closed") {
				t.Errorf("the old connection: %s", describe(res.Result))
			}
			s.want(same("db = sqlite3.connect('a.db'); db.execute('select count(*), (select * from pragma_integrity_check) from t').fetchone()"), "("+c.rows+", 'ok')")
			s.do(same(fill + "; db.commit()"))
		})
	}
}

func TestADeterministicRollbackLeavesNoTrace(t *testing.T) {
	p := stoppable
	p.Deterministic = true
	draw := same("import os, time; os.urandom(5), time.time(), time.process_time()")
	plain, stopped := sit(t, runner, ijfw.Python, p), sit(t, runner, ijfw.Python, p)
	stopped.want(draw, plain.do(draw))
	stopped.stopAfter(same("os.urandom(9); time.sleep(5)"))
	stopped.want(draw, plain.do(draw))
}

func TestAStreamThatAStoppedCallUsedIsInvalid(t *testing.T) {
	s := sit(t, runner, ijfw.JavaScript, stoppable)
	s.do(same("var zlib = require('zlib'), used = zlib.createGzip(), spare = zlib.createGzip(); used.write('a'); spare.write('a')"))
	s.stopAfter(same("await new Promise((done) => used.write('b', done))"))
	finish := "%[1]s.end('c'); zlib.gunzipSync(Buffer.concat(await %[1]s.toArray())).toString()"
	s.want(same(fmt.Sprintf(finish, "spare")), "'ac'")
	if res := s.try(same(fmt.Sprintf(finish, "used"))); res.OK() || !strings.Contains(res.Stderr, "rolled back") {
		t.Errorf("the stream that was used: %q, %s", res.Value, describe(res.Result))
	}
}
