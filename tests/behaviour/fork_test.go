package behaviour

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func (s sitting) fork() sitting {
	s.t.Helper()
	fork, err := s.Fork(s.t.Context())
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, fork.Close()) })
	return sitting{fork, s.t, s.language}
}

func TestAForkSharesNothingAfterwards(t *testing.T) {
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		a := sit(t, runner, language, policy.Policy{})
		a.do(both{"data = bytearray(20 << 20)", "data = new Uint8Array(20 << 20); 0"})
		set := func(s sitting, n string) {
			s.do(both{"data[-1] = " + n + "\nwith open('f', 'w') as f: f.write('" + n + "')", "data[data.length - 1] = " + n + "; fs.writeFileSync('f', '" + n + "')"})
		}
		want := func(s sitting, n string) {
			t.Helper()
			s.want(both{"f'{data[-1]} {open(\"f\").read()}'", "`${data.at(-1)} ${fs.readFileSync('f')}`"}, "'"+n+" "+n+"'")
		}
		set(a, "1")
		b := a.fork()
		want(b, "1")
		set(a, "2")
		want(b, "1")
		set(b, "3")
		c := b.fork() // of one with changes of its own
		want(a, "2")

		// A rollback, with growth, goes back to the fork's own state.
		res, err := b.Run(t.Context(), ijfw.Call{Script: both{"data[-1] = 9; more = bytearray(30 << 20)\nimport os; os._exit(0)",
			"data.fill(9); more = new Uint8Array(30 << 20); for (;;);"}.in(language), Timeout: 300 * time.Millisecond})
		if err != nil || !res.RolledBack {
			t.Fatal(err, describe(res.Result))
		}
		want(b, "3")

		// One that changes much takes a copy, and the others keep theirs when it and the first have gone.
		b.do(both{"data[:] = b'7' * len(data)", "data.fill(7); 0"})
		set(b, "4")
		d := b.fork()
		must(t, errors.Join(a.Close(), b.Close()))
		want(c, "3")
		want(d, "4")
		if _, err := a.Fork(t.Context()); !errors.Is(err, ijfw.ErrSessionClosed) {
			t.Errorf("forking a closed session gave %v", err)
		}
	})
}

func TestAForkHasItsOwnOpenFiles(t *testing.T) {
	project := folder(t, "lines", "a\nb\nc\n", "edited", "old\n")
	a := sit(t, runner, ijfw.Python, policy.Policy{ProjectRoot: project, Overlay: true, Disk: policy.MiB})
	a.do(same(`
import os, sqlite3, tempfile
lines = open('/project/lines', 'rb', 0); lines.read(2)
edited = open('/project/edited', 'a'); edited.write('first\n'); edited.flush()
db = sqlite3.connect('a.db'); db.executescript('create table t(x); insert into t values (1)'); db.execute('insert into t values (2)')
nameless = tempfile.TemporaryFile(buffering=0); nameless.write(b'x' * 600_000)
os.makedirs('d/e'); os.chmod('d', 0o750); os.utime('d/e', (1, 1))
r, w = os.pipe(); os.write(w, b'piped')`))
	b := a.fork()
	const use = `
edited.write(name + '\n'); edited.flush(); db.execute('insert into t values (?)', (name,)); db.commit(); nameless.write(name.encode()); nameless.seek(-2, 2)
lines.read(2), [x for x, in db.execute('select x from t')], nameless.read(), os.read(r, 9), os.stat('d').st_mode & 0o777, os.stat('d/e').st_mtime, [n for n in os.listdir('/tmp') if n[0] == '.']`
	for name, s := range map[string]sitting{"a": a, "b": b} {
		res := s.try(same("name = '" + name + "'" + use))
		if want := "(b'b\\n', [1, 2, '" + name + "'], b'x" + name + "', b'piped', 488, 1.0, [])"; res.Value != want || !strings.HasSuffix(res.Patch, " old\n+first\n+"+name+"\n") {
			t.Errorf("got %s\nwant %s\n%s\n%s", res.Value, want, res.Patch, describe(res.Result))
		}
		const more = "with open('more', 'wb') as f: f.write(b'x' * 600_000)"
		if res := s.try(same(more)); res.Reason != ijfw.ReasonDisk {
			t.Errorf("beyond the disk limit: %s", describe(res.Result))
		}
		s.do(same("nameless.close()"))
		s.do(same(more))
	}
	if got := read(t, project, "edited"); got != "old\n" {
		t.Errorf("the project has %q", got)
	}
}

func TestAForkCountsAsASession(t *testing.T) {
	own := openRunner(t, ijfw.WithMaxSessions(2))
	a := sit(t, own, ijfw.JavaScript, policy.Policy{})
	b := a.fork()
	if _, err := a.Fork(t.Context()); !errors.Is(err, ijfw.ErrTooManySessions) {
		t.Errorf("beyond the cap: %v", err)
	}
	must(t, b.Close())
	a.fork().want(same("1"), "1")

	roomForTwo := int64(240 * policy.MiB)
	if runtime.GOOS != "linux" {
		roomForTwo = 360 * policy.MiB // a session keeps a whole copy to roll back to
	}
	a = sit(t, openRunner(t, ijfw.WithMemoryBudget(roomForTwo)), ijfw.JavaScript, policy.Policy{})
	a.do(same("data = new Uint8Array(50 << 20); 0"))
	b = a.fork()
	if _, err := b.Fork(t.Context()); err == nil || !strings.Contains(err.Error(), "budget") {
		t.Errorf("beyond the budget: %v", err)
	}
	a.want(same("data.length >> 20"), "50")
}

// BenchmarkFork gives the cost of forking a session that holds 200 MB, in warm runs.
func BenchmarkFork(b *testing.B) {
	eachOf := map[ijfw.Language]string{ijfw.Python: "data = b'x' * 200_000_000", ijfw.JavaScript: "data = new Uint8Array(2e8).fill(1); 0"}
	for language, load := range eachOf {
		b.Run(string(language), func(b *testing.B) {
			s := sit(b, runner, language, policy.Policy{})
			s.do(same(load))
			req := ijfw.Request{Language: language, Script: hello.in(language)}
			run(b, req)
			var forks, runs time.Duration
			for b.Loop() {
				began := time.Now()
				fork, err := s.Fork(b.Context())
				must(b, err)
				_, err = fork.Run(b.Context(), ijfw.Call{Script: "1"})
				must(b, err)
				forks += time.Since(began)
				must(b, fork.Close())
				run(b, req) // which makes an instance in place of the one that the fork took
				began = time.Now()
				run(b, req)
				runs += time.Since(began)
			}
			b.ReportMetric(float64(forks)/float64(runs), "runs/fork")
		})
	}
}
