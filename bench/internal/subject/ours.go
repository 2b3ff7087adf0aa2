package subject

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/science"
)

// library is one of our engines, behind the API that users have.
type library struct {
	Subject
	runner *ijfw.Runner
}

func (s Subject) engine() ijfw.Engine {
	if s.Name == Logged {
		return ijfw.EngineWasm
	}
	return ijfw.Engine(s.Name)
}

func openLibrary(s Subject) (backend, error) {
	options := []ijfw.Option{ijfw.WithMaxCapture(policy.DefaultMaxOutput), ijfw.WithPython(s.Interpreter), ijfw.WithNode(s.Interpreter)}
	options = append(options, ijfw.WithPack(science.Pack("")))
	if s.Name == Logged {
		options = append(options, ijfw.WithLog())
	}
	runner, err := ijfw.New(options...)
	return library{s, runner}, err
}

func (l library) request(job Job) ijfw.Request {
	req := ijfw.Request{Language: l.Language, Engine: l.engine(), Script: job.Script, FileName: job.File}
	if l.Name != Goja { // which has no files
		req.Policy.ProjectRoot = job.Dir
	}
	if job.InProject {
		if req.Policy.Timeout = Limit; l.Name != Goja {
			req.Policy.Cwd = policy.CwdProject
		}
	}
	return req
}

func (l library) run(ctx context.Context, job Job) (string, error) {
	return outcome(l.runner.Run(ctx, l.request(job)))
}

func outcome(res ijfw.Result, err error) (string, error) {
	if err == nil && !res.OK() {
		err = fmt.Errorf("%s with status %d: %s", res.Reason, res.ExitCode, res.Stderr)
	}
	return res.Stdout, err
}

func (l library) hold(ctx context.Context, job Job) (string, error) {
	return awaitLine(func(stdout *lineWriter) error {
		req := l.request(job)
		req.Script, req.Stdout = req.Script+linger(l.Language), stdout
		_, err := outcome(l.runner.Run(ctx, req))
		return err
	})
}

func (l library) close() { _ = l.runner.Close() }

// ourCommand returns "ijfw-wasm run" for a job.
func (s Subject) ourCommand(ctx context.Context, command string, job Job) *exec.Cmd {
	args := []string{"run", "--engine", string(s.engine()), "--lang", string(s.Language)}
	if s.Name != Logged {
		args = append(args, "--no-log")
	}
	if s.Name == Native {
		args = append(args, "--python", s.Interpreter, "--node", s.Interpreter)
	}
	cmd := exec.CommandContext(ctx, command, append(args, "-c", job.Script)...)
	cmd.Dir, cmd.Env = job.Dir, s.env()
	return cmd
}

// unmetered is the wasm engine without its meter. Its scripts get no files.
type unmetered struct {
	transient
	lang   ijfw.Language
	engine *wasm.Engine
}

func openUnmetered(s Subject) backend {
	return unmetered{lang: s.Language, engine: wasm.NewUnmetered(wasm.Config{CacheDir: filepath.Join(s.Cache, folder)})}
}

func (u unmetered) run(ctx context.Context, job Job) (string, error) {
	var printed streams
	res, err := u.engine.Run(ctx, &engine.Request{
		Language: u.lang, Source: []byte(job.Script), Output: &printed,
		Policy: policy.Policy{Timeout: Limit, Memory: policy.DefaultMemory},
	})
	return outcome(ijfw.Result{
		Reason: res.Reason, ExitCode: res.ExitCode, Stdout: string(printed[engine.Stdout]), Stderr: string(printed[engine.Stderr]),
	}, err)
}

// streams keeps the output of a wasm guest, which writes from one goroutine at a time.
type streams [engine.Stderr + 1][]byte

func (s *streams) Write(_ context.Context, stream engine.Stream, p []byte) error {
	s[stream] = append(s[stream], p...)
	return nil
}
