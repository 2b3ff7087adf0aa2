package behaviour

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// sitting is a session under test, whose calls are given in both languages.
type sitting struct {
	*ijfw.Session
	t        testing.TB
	language ijfw.Language
}

func sit(t testing.TB, own *ijfw.Runner, language ijfw.Language, p policy.Policy) sitting {
	t.Helper()
	s, err := own.Open(t.Context(), ijfw.SessionConfig{Language: language, Policy: stretch(ijfw.Request{Policy: p}).Policy})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return sitting{s, t, language}
}

func eachLanguage(t *testing.T, test func(t *testing.T, language ijfw.Language)) {
	for _, language := range []ijfw.Language{ijfw.Python, ijfw.JavaScript} {
		t.Run(string(language), func(t *testing.T) { test(t, language) })
	}
}

func (b both) in(language ijfw.Language) string {
	if language == ijfw.Python {
		return b.python
	}
	return b.js
}

func same(script string) both { return both{script, script} }

func (s sitting) try(script both) ijfw.CallResult {
	s.t.Helper()
	res, err := s.Run(s.t.Context(), ijfw.Call{Script: script.in(s.language)})
	must(s.t, err)
	return res
}

// do makes a call that must succeed, and returns its value.
func (s sitting) do(script both) string {
	s.t.Helper()
	res := s.try(script)
	if !res.OK() || res.RolledBack {
		s.t.Fatalf("%q failed: %s", script.in(s.language), describe(res.Result))
	}
	return res.Value
}

func (s sitting) want(script both, value string) {
	s.t.Helper()
	if got := s.do(script); got != value {
		s.t.Errorf("%q is %.200q, want %q", script.in(s.language), got, value)
	}
}

func TestAProjectCanBeMadeAnewBetweenCalls(t *testing.T) {
	parent := t.TempDir()
	project, other := filepath.Join(parent, "project"), filepath.Join(parent, "other")
	must(t, os.MkdirAll(filepath.Join(project, "old"), 0o700))
	s := sit(t, runner, ijfw.JavaScript, policy.Policy{ProjectRoot: project})
	list := same("try { fs.readdirSync('/project').join() } catch (error) { error.code }")
	s.want(list, "'old'")
	must(t, os.Rename(project, other))
	must(t, os.MkdirAll(filepath.Join(project, "new"), 0o700))
	s.want(list, "'new'")
	must(t, os.RemoveAll(project))
	if err := os.Symlink(other, project); err != nil {
		t.Skip("symbolic links are missing:", err)
	}
	s.want(list, "'ENOENT'")
}

func TestSessionsAreIsolated(t *testing.T) {
	keep := both{"secret = 7; open('note', 'w').close(); open('/tmp/note', 'w').close()",
		"var secret = 7; for (const f of ['note', '/tmp/note']) require('fs').writeFileSync(f, '')"}
	look := both{"import os; print(int('secret' in globals()), len(os.listdir('.') + os.listdir('/tmp')))",
		"console.log(Number(typeof secret !== 'undefined'), ['.', '/tmp'].flatMap((d) => require('fs').readdirSync(d)).length)"}
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		first, beside := sit(t, runner, language, policy.Policy{}), sit(t, runner, language, policy.Policy{})
		first.do(keep)
		if got := first.try(look).Stdout; got != "1 2\n" {
			t.Errorf("the session itself sees %q", got)
		}
		wantOutput(t, ijfw.Request{Language: language, Script: look.in(language)}, "0 0\n")
		must(t, first.Close())
		for _, other := range []sitting{beside, sit(t, runner, language, policy.Policy{})} {
			if got := other.try(look).Stdout; got != "0 0\n" {
				t.Errorf("another session sees %q", got)
			}
		}
	})
}

func TestASessionSeesTheProjectAsItIsNow(t *testing.T) {
	look := both{"print(open('/project/d/a').read())", "console.log(require('fs').readFileSync('/project/d/a', 'utf8'))"}
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		project, outside := folder(t, "d/a", "old", "e/a", "new"), folder(t, "a", "secret")
		s := sit(t, runner, language, policy.Policy{ProjectRoot: project})
		before := s.try(look).Stdout
		must(t, os.RemoveAll(filepath.Join(project, "d")))
		must(t, os.Rename(filepath.Join(project, "e"), filepath.Join(project, "d")))
		if after := s.try(look).Stdout; before != "old\n" || after != "new\n" {
			t.Errorf("read %q, then %q", before, after)
		}
		must(t, os.RemoveAll(filepath.Join(project, "d")))
		if os.Symlink(outside, filepath.Join(project, "d")) != nil {
			t.Skip("needs symbolic links")
		}
		if res := s.try(look); res.OK() || res.Stdout != "" {
			t.Errorf("a link out of the project was followed: %s", describe(res.Result))
		}
	})
}

func TestSessionFiles(t *testing.T) {
	s := sit(t, runner, ijfw.Python, policy.Policy{})
	must(t, fstest.TestFS(s.Files()))
	s.do(both{python: "import os; os.mkdir('d'); open('d/plot.svg', 'w').write('<svg/>'); open('/tmp/t', 'w').close()"})
	if data, err := fs.ReadFile(s.Files(), "d/plot.svg"); err != nil || string(data) != "<svg/>" {
		t.Errorf("read %q, %v", data, err)
	}
	if _, err := fs.ReadDir(s.Files(), ".."); err == nil {
		t.Error("the view leads out of the scratch folder")
	}
	must(t, s.Close())
	if _, err := fs.ReadFile(s.Files(), "d/plot.svg"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after Close: %v", err)
	}
}

func TestALongValueIsCut(t *testing.T) {
	s := sit(t, openRunner(t, ijfw.WithMaxCapture(10)), ijfw.Python, policy.Policy{})
	if res := s.try(same("'é' * 4")); res.Value != "'éééé'" || res.Truncated {
		t.Errorf("a value that fits: %q, truncated %t", res.Value, res.Truncated)
	}
	res := s.try(same("'é' * 5"))
	if res.Value != "'éééé" || !res.Truncated {
		t.Errorf("a longer one: %q, truncated %t", res.Value, res.Truncated)
	}
	var back ijfw.CallResult
	res.RolledBack = true
	data, err := json.Marshal(res)
	must(t, errors.Join(err, json.Unmarshal(data, &back)))
	if back.Value != res.Value || !back.RolledBack || !back.Truncated {
		t.Errorf("through JSON: %s", data)
	}
}

func TestSessionsRefuseBadInput(t *testing.T) {
	own := openRunner(t, ijfw.WithMaxSessions(1)) // so a refusal must not use up the place
	for want, cfg := range map[ijfw.Code]ijfw.SessionConfig{
		ijfw.ErrBadLanguage: {},
		ijfw.ErrBadRequest:  {Language: ijfw.Python, Policy: policy.Policy{Memory: 1}},
		ijfw.ErrUnsupported: {Language: ijfw.Python, Policy: policy.Policy{AllowNet: true}},
	} {
		if _, err := own.Open(t.Context(), cfg); !errors.Is(err, want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	s := sit(t, own, "py", policy.Policy{})
	s.do(same("x = 1"))
	for _, call := range []ijfw.Call{{}, {Script: "x = 2", Timeout: -1}} {
		if _, err := s.Run(t.Context(), call); !errors.Is(err, ijfw.ErrBadRequest) {
			t.Errorf("%+v: %v", call, err)
		}
	}
	s.want(same("x"), "1")
}

func TestSessionsAreCapped(t *testing.T) {
	own := openRunner(t, ijfw.WithMaxSessions(2))
	first := sit(t, own, ijfw.JavaScript, policy.Policy{})
	sit(t, own, ijfw.JavaScript, policy.Policy{})
	if _, err := own.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.JavaScript}); !errors.Is(err, ijfw.ErrTooManySessions) {
		t.Errorf("a third: %v", err)
	}
	must(t, first.Close())
	sit(t, own, ijfw.JavaScript, policy.Policy{}).want(same("1 + 1"), "2")
	if _, err := first.Run(t.Context(), ijfw.Call{Script: "1"}); !errors.Is(err, ijfw.ErrSessionClosed) {
		t.Errorf("a call after Close: %v", err)
	}
}

func TestAnIdleSessionExpires(t *testing.T) {
	const idle = 500 * time.Millisecond
	own := openRunner(t, ijfw.WithMaxSessions(1), ijfw.WithSessionIdle(idle))
	s := sit(t, own, ijfw.JavaScript, policy.Policy{})
	s.want(same("await new Promise((done) => setTimeout(done, 1100, 1))"), "1") // a busy one does not
	s.want(same("2"), "2")
	for { // until its place is free
		next, err := own.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.JavaScript})
		if !errors.Is(err, ijfw.ErrTooManySessions) {
			must(t, err)
			must(t, next.Close())
			break
		}
		time.Sleep(idle / 10)
	}
	if _, err := s.Run(t.Context(), ijfw.Call{Script: "1"}); !errors.Is(err, ijfw.ErrSessionClosed) || !strings.Contains(err.Error(), "expired") {
		t.Errorf("a late call: %v", err)
	}
}

// spin returns once a call is running for ever, with the channel of its result.
func (s sitting) spin(ctx context.Context) <-chan ijfw.CallResult {
	started, done := make(chan struct{}), make(chan ijfw.CallResult, 1)
	announce := sync.OnceFunc(func() { close(started) })
	go func() {
		defer announce()
		script := both{"x = 0; print(1)\nwhile True: pass", "x = 0; console.log(1); for (;;);"}.in(s.language)
		res, err := s.Run(ctx, ijfw.Call{Script: script, Stdout: writerFunc(func([]byte) { announce() })})
		if err != nil {
			s.t.Error(err)
		}
		done <- res
	}()
	<-started
	return done
}

func TestSessionCallsTakeTurns(t *testing.T) {
	s := sit(t, runner, ijfw.Python, policy.Policy{})
	s.do(same("x = 1"))
	ctx, cancel := context.WithCancel(t.Context())
	spinning := s.spin(ctx)

	impatient, giveUp := context.WithTimeout(t.Context(), time.Millisecond)
	defer giveUp()
	if res, err := s.Run(impatient, ijfw.Call{Script: "x = 1000"}); err != nil || res.Reason != ijfw.ReasonCanceled {
		t.Errorf("a waiting call: %v, %s", err, describe(res.Result))
	}
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if res, err := s.Run(t.Context(), ijfw.Call{Script: "x += 1"}); err != nil || !res.OK() {
				t.Errorf("%v, %s", err, describe(res.Result))
			}
		})
	}
	cancel()
	if res := <-spinning; res.Reason != ijfw.ReasonCanceled || !res.RolledBack {
		t.Errorf("the cancelled call: %s", describe(res.Result))
	}
	wg.Wait()
	s.want(same("x"), "21")
}

func TestClosingEndsASessionsCall(t *testing.T) {
	own := openRunner(t)
	closed, orphaned := sit(t, own, ijfw.JavaScript, policy.Policy{}), sit(t, own, ijfw.JavaScript, policy.Policy{})
	for _, c := range []struct {
		s     sitting
		close func() error
	}{{closed, closed.Close}, {orphaned, own.Close}} {
		spinning := c.s.spin(t.Context())
		must(t, c.close())
		if res := <-spinning; res.Reason != ijfw.ReasonCanceled {
			t.Errorf("the call: %s", describe(res.Result))
		}
		if _, err := c.s.Run(t.Context(), ijfw.Call{Script: "1"}); !errors.Is(err, ijfw.ErrSessionClosed) {
			t.Errorf("a later call: %v", err)
		}
	}
}

func TestASessionsCallsShareALogFolder(t *testing.T) {
	t.Setenv("IJFW_COMPUTE_LOG_ROOT", t.TempDir())
	s := sit(t, openRunner(t, ijfw.WithLog()), ijfw.JavaScript, policy.Policy{})
	a, b := s.try(same("console.log('a')")).LogPath, s.try(same("console.log('b')")).LogPath
	if filepath.Dir(a) != filepath.Dir(b) || read(t, a)+read(t, b) != "a\nb\n" {
		t.Errorf("the logs are %s and %s", a, b)
	}
}

func TestSessionsLeaveNothingBehind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's /proc")
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := measureHoldings(t)
	own := openRunner(t)
	for i := range 10 {
		s := sit(t, own, ijfw.JavaScript, policy.Policy{Fuel: 5_000_000})
		use := fmt.Sprintf("require('fs').openSync('f%d', 'w'); require('zlib').createGunzip().write(Buffer.from([31]));", i)
		s.do(same(use))
		s.try(same(use + "new Uint8Array(1e7); for (;;);"))
		if i%2 == 0 {
			must(t, s.Close())
		}
	}
	must(t, own.Close())
	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	if after := measureHoldings(t); len(left) > 0 || after.Goroutines > before.Goroutines || after.Descriptors > before.Descriptors || after.Mappings > before.Mappings {
		t.Errorf("before %+v, after %+v, left %q", before, after, left)
	}
}

// BenchmarkSession times a trivial call, in turns with a warm Run of a one-line
// script. of-a-run is their ratio.
func BenchmarkSession(b *testing.B) {
	for _, language := range []ijfw.Language{ijfw.Python, ijfw.JavaScript} {
		for _, megabytes := range []int{0, 200} {
			b.Run(fmt.Sprintf("%s/%dMB", language, megabytes), func(b *testing.B) {
				p := policy.Policy{ProjectRoot: b.TempDir()}
				s := sit(b, runner, language, p)
				s.do(both{fmt.Sprintf("held = [str(i).ljust(1000) for i in range(%d_000)]", megabytes),
					fmt.Sprintf("var held = Array.from({length: %d * 1000}, (_, i) => String(i).padEnd(1000))", megabytes)})
				s.do(both{"sum(map(len, held))", "held.reduce((sum, s) => sum + s.length, 0)"})
				line := both{"print(6 * 7)", "console.log(6 * 7)"}
				req := ijfw.Request{Language: language, Script: line.in(language), Policy: p}
				const batch = 200
				var calls, runs time.Duration
				for b.Loop() {
					started := time.Now()
					for range batch {
						if res := s.try(line); res.Stdout != "42\n" {
							b.Fatal(describe(res.Result))
						}
					}
					calls += time.Since(started)
					started = time.Now()
					for range batch {
						wantOutput(b, req, "42\n")
					}
					runs += time.Since(started)
				}
				b.ReportMetric(float64(calls)/float64(b.N*batch), "ns/op")
				b.ReportMetric(float64(calls)/float64(runs), "of-a-run")
				b.ReportMetric(float64(s.try(line).PeakMemory>>20), "MiB")
			})
		}
	}
}
