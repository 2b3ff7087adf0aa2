package ijfw

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// fakeEngine runs a Go function in place of the script.
type fakeEngine func(context.Context, *engine.Request) (engine.Result, error)

func (fakeEngine) Close() error { return nil }
func (f fakeEngine) Run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	return f(ctx, req)
}

func echoEngine(ctx context.Context, req *engine.Request) (engine.Result, error) {
	return engine.Result{Reason: ReasonExited}, req.Output.Write(ctx, engine.Stdout, req.Source)
}

// fakeRunner returns a runner whose own folders all lie in dir.
func fakeRunner(t *testing.T, fake fakeEngine, options ...Option) (_ *Runner, dir string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TMP"} {
		t.Setenv(name, dir)
	}
	t.Setenv("IJFW_WASM_CACHE", filepath.Join(dir, "cache"))
	t.Setenv("IJFW_COMPUTE_LOG_ROOT", filepath.Join(dir, "logs"))
	r, err := New(options...)
	if err != nil {
		t.Fatal(err)
	}
	r.engines[EngineWasm] = fake
	t.Cleanup(func() { r.Close() })
	return r, dir
}

func TestRunnerDefaultsTouchNothing(t *testing.T) {
	t.Setenv("TZ", "UTC")
	var job *engine.Request
	r, dir := fakeRunner(t, func(ctx context.Context, req *engine.Request) (engine.Result, error) {
		job = req
		return echoEngine(ctx, req)
	})
	res, err := r.Run(t.Context(), Request{FileName: "job.py", Script: "hi", Policy: policy.Policy{ProjectRoot: dir}})
	if err != nil || !res.OK() || res.Stdout != "hi" || res.LogPath != "" || res.Engine != EngineWasm || res.Warnings != nil {
		t.Fatalf("got %+v, %v", res, err)
	}
	if job.Language != Python || len(job.Policy.Env) != 1 {
		t.Errorf("the engine got %+v", job)
	}
	for _, own := range []string{"cache", "logs", ".ijfw/run", "ijfw-run", filepath.Base(r.folders.Path())} {
		if !slices.Contains(job.Protected, filepath.Join(dir, own)) {
			t.Errorf("%s is not in %q", own, job.Protected)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("the run made %v", entries)
	}
}

func TestRunnerOptions(t *testing.T) {
	t.Setenv("TZ", "UTC")
	var p policy.Policy
	r, _ := fakeRunner(t, func(ctx context.Context, req *engine.Request) (engine.Result, error) {
		p = req.Policy
		return echoEngine(ctx, req)
	}, WithHostEnv(), WithLog(), WithMaxCapture(2), WithMaxOutput(50), WithMaxTimeout(time.Second))
	res, err := r.Run(t.Context(), Request{Language: Python, Script: "hello"})
	log, _ := os.ReadFile(res.LogPath)
	if err != nil || res.Stdout != "he" || !res.Truncated || string(log) != "hello" || res.Warnings != nil {
		t.Errorf("got %+v, %v, log %q", res, err, log)
	}
	if p.Env["TZ"] != "UTC" || p.MaxOutput != 50 || p.Timeout != time.Second {
		t.Errorf("the engine got %+v", p)
	}
	for _, bad := range []Option{WithMaxCapture(0), WithMaxOutput(-1), WithMaxTimeout(0)} {
		if _, err := New(bad); !errors.Is(err, ErrBadRequest) {
			t.Errorf("a cap that is not positive gave %v", err)
		}
	}
}

func TestRunnerRefusesBeforeRunning(t *testing.T) {
	r, dir := fakeRunner(t, nil, WithLog())
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		req  Request
		want Code
	}{
		{Request{Script: "1"}, ErrBadLanguage},
		{Request{Language: "ruby", Script: "1"}, ErrBadLanguage},
		{Request{Language: Python}, ErrBadRequest},
		{Request{Language: Python, Script: "1", Engine: "docker"}, ErrBadRequest},
		{Request{Language: Python, Script: "1", Engine: "v8"}, ErrBadRequest},
		{Request{Language: Python, Script: "1", OutDir: file}, ErrBadRequest},
		{Request{Language: Python, Script: "1", OutDir: filepath.Join(dir, "cache", "new")}, ErrBadRequest},
	} {
		res, err := r.Run(t.Context(), c.req)
		if coded, ok := errors.AsType[*Error](err); !ok || coded.Code != c.want || !errors.Is(err, c.want) || res.OK() {
			t.Errorf("%+v gave %v, want %s", c.req, err, c.want)
		}
	}
	if err := r.Warm(t.Context(), Python, "ruby"); !errors.Is(err, ErrBadLanguage) {
		t.Errorf("Warm gave %v", err)
	}
}

func TestRunnerLeavesNothingWhenTheEngineRefuses(t *testing.T) {
	r, dir := fakeRunner(t, func(_ context.Context, req *engine.Request) (engine.Result, error) {
		_, err := req.Folders.Scratch()
		return engine.Result{}, engine.Errorf(ErrUnsupported, "refused: %v", err)
	}, WithLog())
	if _, err := r.Run(t.Context(), Request{Language: Python, Script: "1"}); !errors.Is(err, ErrUnsupported) {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*", "*")); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestRunnerGoesOnWithoutALog(t *testing.T) {
	r, dir := fakeRunner(t, echoEngine, WithLog())
	for _, name := range []string{"logs", ".ijfw", "ijfw-run"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	res, err := r.Run(t.Context(), Request{Language: Python, Script: "1"})
	if err != nil || !res.OK() || res.LogPath != "" || !strings.Contains(strings.Join(res.Warnings, ""), "no log") {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestRunnerCloseCancelsAndWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finished := false
		r, _ := fakeRunner(t, func(ctx context.Context, _ *engine.Request) (engine.Result, error) {
			<-ctx.Done()
			time.Sleep(time.Second)
			finished = true
			return engine.Result{Reason: ReasonCanceled, ExitCode: engine.Stopped}, nil
		})
		req := Request{Language: Python, Script: "1"}
		go func() {
			if res, err := r.Run(context.Background(), req); err != nil || res.Signal != "SIGKILL" || res.TimedOut {
				t.Errorf("got %+v, %v", res, err)
			}
		}()
		synctest.Wait()
		if err := r.Close(); err != nil || !finished {
			t.Errorf("Close gave %v, with the run finished: %v", err, finished)
		}
		if _, err := r.Run(t.Context(), req); !errors.Is(err, ErrStartFailed) {
			t.Errorf("Run after Close gave %v", err)
		}
		synctest.Wait()
	})
}

func TestRunnerCountsUndeliveredOutputAsATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := fakeRunner(t, func(ctx context.Context, req *engine.Request) (engine.Result, error) {
			ctx, cancel := context.WithTimeout(ctx, req.Policy.Timeout)
			defer cancel()
			return echoEngine(ctx, req)
		})
		unread, stalled := io.Pipe()
		defer unread.Close()
		res, err := r.Run(t.Context(), Request{Language: Python, Script: "hi", Stdout: stalled})
		if err != nil || !res.TimedOut || res.ExitCode != -1 || res.Stdout != "hi" {
			t.Errorf("got %+v, %v", res, err)
		}
	})
}

func TestEveryListAndNameOfARequestHasACap(t *testing.T) {
	r, _ := fakeRunner(t, echoEngine)
	dir := t.TempDir()
	numbered := func(n int, add func(name string)) {
		for i := range n {
			add("a" + strconv.Itoa(i))
		}
	}
	for words, c := range map[string]struct {
		most int
		fill func(req *Request, n int)
	}{
		"arguments, and 100000": {100_000, func(req *Request, n int) { req.Args = make([]string, n) }},
		"arguments have more":   {16 << 20, func(req *Request, n int) { req.Args = []string{strings.Repeat("a", n)} }},
		"variables have more":   {16<<20 - 1, func(req *Request, n int) { req.Policy.Env["A"] = strings.Repeat("a", n) }},
		"variables, and 10000":  {10_000, func(req *Request, n int) { numbered(n, func(name string) { req.Policy.Env[name] = "" }) }},
		"paths, and 1024":       {1024, func(req *Request, n int) { req.Policy.ReadPaths = slices.Repeat([]string{dir}, n) }},
		"session id":            {4096, func(req *Request, n int) { req.SessionID = strings.Repeat("a", n) }},
		"file name":             {4096, func(req *Request, n int) { req.FileName = strings.Repeat("a", n) }},
		"functions, and 10000": {10_000, func(req *Request, n int) {
			numbered(n, func(name string) {
				req.Functions[name] = Func(func(context.Context, int) (int, error) { return 0, nil })
			})
		}},
	} {
		for _, n := range []int{c.most, c.most + 1} {
			req := Request{Language: Python, Script: "1", Functions: map[string]Function{}}
			req.Policy.Env = map[string]string{}
			c.fill(&req, n)
			_, err := r.Run(t.Context(), req)
			if refused := errors.Is(err, ErrBadRequest) && strings.Contains(err.Error(), words) && len(err.Error()) < 300; refused != (n > c.most) || !refused && err != nil {
				t.Errorf("%s, with %d: %.300v", words, n, err)
			}
		}
	}
}
