package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
	"github.com/ijfw/ijfw-wasm/tests/testtree"
)

type runnerFunc func(context.Context, ijfw.Request) (ijfw.Result, error)

func (f runnerFunc) Run(ctx context.Context, req ijfw.Request) (ijfw.Result, error) {
	return f(ctx, req)
}

func (runnerFunc) Open(context.Context, ijfw.SessionConfig) (*ijfw.Session, error) {
	return nil, ijfw.ErrUnsupported
}

// sleeper runs a script that is a duration, and prints the session id.
var sleeper = runnerFunc(func(ctx context.Context, req ijfw.Request) (ijfw.Result, error) {
	delay, _ := time.ParseDuration(req.Script)
	select {
	case <-time.After(delay):
		return ijfw.Result{Reason: ijfw.ReasonExited, Stdout: req.SessionID}, nil
	case <-ctx.Done():
		return ijfw.Result{Reason: ijfw.ReasonCanceled}, nil
	}
})

type reply struct {
	Line                          int
	Stdout, Stderr, Reason, Error string
}

func replies(t *testing.T, out io.Reader) (all []reply) {
	t.Helper()
	for decoder := json.NewDecoder(out); decoder.More(); {
		var r reply
		if err := decoder.Decode(&r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func serve(t *testing.T, runner service.Runner, config Config, lines ...string) []reply {
	t.Helper()
	var out bytes.Buffer
	if err := Serve(t.Context(), runner, config, strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	all := replies(t, &out)
	if len(all) != len(lines) {
		t.Fatalf("%d lines got %+v", len(lines), all)
	}
	return all
}

func newRunner(t testing.TB) *ijfw.Runner {
	runner, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { runner.Close() })
	return runner
}

func TestJobsRunAtOnceAndAnswerWhenReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var last Counts
		start := time.Now()
		got := serve(t, sleeper, Config{Jobs: 2, Progress: func(c Counts) { last = c }}, `{"script":"5s"}`, `{"script":"3s"}`, `oops`, `{"script":"3s"}`)
		if order := fmt.Sprint(got[0].Line, got[1].Line, got[2].Line, got[3].Line); order != "2 3 1 4" || time.Since(start) != 6*time.Second {
			t.Errorf("answered %s in %v", order, time.Since(start))
		}
		if session := got[0].Stdout; len(session) != 16 || got[2].Stdout != session || last != (Counts{Answered: 4, Refused: 1}) {
			t.Errorf("got %+v, %+v; want one session id", got, last)
		}
	})
}

// repeated is count copies of a line.
type repeated struct {
	line  string
	count int64
	read  atomic.Int64
}

func (r *repeated) Read(p []byte) (int, error) {
	at, size := r.read.Load(), int64(len(r.line))
	if at == r.count*size {
		return 0, io.EOF
	}
	n := copy(p, r.line[at%size:])
	r.read.Add(int64(n))
	return n, nil
}

func TestAStalledReaderStopsTheInputAndNotCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &repeated{line: "{\"script\":\"1s\"}\n", count: 10_000}
		unread, out := io.Pipe()
		defer unread.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		err := Serve(ctx, sleeper, Config{Jobs: 3}, in, out)
		// One is being written, three wait to be, the queue is full, and one waits for room there.
		if lines := in.read.Load() / int64(len(in.line)); lines != 5+maxWaiting || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("read %d lines, and ended with %v", lines, err)
		}
	})
}

func TestAFailedStreamEndsTheBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("broken")
		var out bytes.Buffer
		in := io.MultiReader(strings.NewReader("{\"script\":\"1s\"}\n{}"), iotest.ErrReader(broken))
		if err := Serve(t.Context(), sleeper, Config{Jobs: 2}, in, &out); !errors.Is(err, broken) || len(replies(t, &out)) != 1 {
			t.Errorf("a failed read gave %v", err)
		}
		reader, closed := io.Pipe()
		reader.CloseWithError(broken)
		start := time.Now()
		err := Serve(t.Context(), sleeper, Config{Jobs: 2}, strings.NewReader("{\"script\":\"1h\"}\n{}"), closed)
		if !errors.Is(err, broken) || time.Since(start) > 0 {
			t.Errorf("a failed write gave %v after %v", err, time.Since(start))
		}
	})
}

func TestHiddenFilesStayHiddenInASmallerProject(t *testing.T) {
	testtree.Enter(t)
	const list = `"script":"console.log(require('fs').readdirSync('/project', {recursive: true}).sort().join(' '))"`
	for hide, want := range map[string]string{
		"/absent":           "a.pem deep deep/key key main",
		"/src/key":          "a.pem deep deep/key main",
		"/key":              "a.pem deep deep/key key main",
		"key":               "a.pem deep main",
		"/project/s*/deep":  "a.pem key main",
		"SRC/**/key":        "a.pem deep main",
		"src/*\n!/src/main": "main",
		"/out/source/key":   "a.pem deep deep/key main",
	} {
		base := ijfw.Request{Language: ijfw.JavaScript, Policy: policy.Policy{ProjectRoot: "app", Hide: []string{hide}}}
		got := serve(t, newRunner(t), Config{Jobs: 1, Config: service.Config{Base: base}}, `{"projectRoot":"app/src",`+list+`}`, `{"projectRoot":"app/src","hide":["/main"],`+list+`}`)
		if got[0].Stdout != want+"\n" || strings.TrimSpace(got[1].Stdout) != strings.TrimSpace(strings.TrimSuffix(want, "main")) {
			t.Errorf("--hide %q: got %+v, want %q", hide, got, want)
		}
	}
}

func TestAnEarlierScriptCannotSwapAGrant(t *testing.T) {
	testtree.Enter(t)
	base := ijfw.Request{Language: ijfw.JavaScript, Policy: policy.Policy{ProjectRoot: "app", AllowedPaths: []string{"app/out"}, PythonPaths: []string{"app/out/job"}}}
	got := serve(t, newRunner(t), Config{Jobs: 1, Config: service.Config{Base: base}},
		`{"script":"console.log('before')"}`,
		`{"script":"const fs = require('fs'); process.chdir('/project/out'); fs.renameSync('job', 'old'); fs.renameSync('escape', 'job')"}`,
		`{"script":"console.log('after')"}`)
	if _, err := os.Readlink("app/out/job"); err != nil || got[0].Stdout != "before\n" || !strings.Contains(got[2].Error, "replaced by a link") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRunsThatCouldSwapEachOthersPathsTakeTurns(t *testing.T) {
	testtree.Enter(t)
	for _, c := range []struct {
		engine        ijfw.Engine
		first, second string
		turns         time.Duration
	}{
		{ijfw.EngineWasm, `"cwd":null`, `"cwd":null`, 1},
		{ijfw.EngineWasm, `"allowedPaths":["app/out/job"]`, `"allowedPaths":["app/out/kept"]`, 1},
		{ijfw.EngineWasm, `"cwd":null`, `"allowedPaths":["app/out/job"]`, 2},
		{ijfw.EngineWasm, `"allowedPaths":[],"projectRoot":"app/out/job"`, `"cwd":null`, 2},
		{ijfw.EngineWasm, `"readPaths":["app/out/kept"]`, `"readPaths":["app/out/kept"]`, 1},
		{ijfw.EngineNative, `"readPaths":["app/out/kept"]`, `"readPaths":["app/out/kept"]`, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			base := ijfw.Request{Engine: c.engine, Policy: policy.Policy{ProjectRoot: "app", AllowedPaths: []string{"app/out"}}}
			start := time.Now()
			got := serve(t, sleeper, Config{Jobs: 2, Config: service.Config{Base: base}}, `{"script":"1s",`+c.first+`}`, `{"script":"1s",`+c.second+`}`)
			if time.Since(start) != c.turns*time.Second || got[0].Error+got[1].Error != "" {
				t.Errorf("%+v took %v: %+v", c, time.Since(start), got)
			}
		})
	}
}

// liveHeap serves count lines, and returns the live heap after a tenth and after all of them.
func liveHeap(t testing.TB, runner service.Runner, base ijfw.Request, line string, count int64) (early, late int64) {
	progress := func(c Counts) {
		if c.Failed+c.Refused > 0 {
			t.Errorf("got %+v", c)
		}
		if c.Answered == max(count/10, 1) || c.Answered == count {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			early, late = late, int64(stats.HeapAlloc)
		}
	}
	config := Config{Config: service.Config{Base: base}, Jobs: runtime.GOMAXPROCS(0), Progress: progress}
	if err := Serve(t.Context(), runner, config, &repeated{line: line + "\n", count: count}, io.Discard); err != nil {
		t.Fatal(err)
	}
	return early, late
}

func TestMemoryIsFlatOver100000Lines(t *testing.T) {
	quick := runnerFunc(func(context.Context, ijfw.Request) (ijfw.Result, error) {
		return ijfw.Result{Reason: ijfw.ReasonExited}, nil
	})
	if early, late := liveHeap(t, quick, ijfw.Request{}, `{"id":1,"script":"1"}`, 100_000); late-early > 256<<10 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
}

// BenchmarkBatch runs real scripts. Use -benchtime 100000x for the memory figure.
func BenchmarkBatch(b *testing.B) {
	for language, script := range map[ijfw.Language]string{ijfw.Python: "print(6 * 7)", ijfw.JavaScript: "console.log(6 * 7)"} {
		b.Run(string(language), func(b *testing.B) {
			runner := newRunner(b)
			if err := runner.Warm(b.Context(), language); err != nil {
				b.Fatal(err)
			}
			base := ijfw.Request{Language: language, Policy: policy.Policy{ProjectRoot: b.TempDir()}}
			b.ResetTimer()
			early, late := liveHeap(b, runner, base, `{"id":1,"script":"`+script+`"}`, int64(b.N))
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "lines/s")
			b.ReportMetric(float64(late-early)/1024, "KiB-heap-growth")
		})
	}
}
