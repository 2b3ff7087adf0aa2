package subject

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// process starts an interpreter for each run, bare or under bwrap.
type process struct{ Subject }

func (p process) command(ctx context.Context, job Job) *exec.Cmd {
	argv, inline := []string{p.Interpreter, "--no-warnings"}, "-e"
	switch {
	case p.Language == ijfw.Python:
		argv, inline = []string{p.Interpreter, "-I", "-B"}, "-c"
	case p.Name == QuickJS:
		argv = []string{p.Interpreter}
	}
	if job.File != "" {
		argv = append(argv, job.File)
	} else {
		argv = append(argv, inline, job.Script)
	}
	if p.Bwrap != "" {
		wrapper := append([]string{p.Bwrap}, strings.Fields("--unshare-all --die-with-parent --proc /proc --dev /dev --tmpfs /tmp")...)
		for _, path := range slices.Concat([]string{"/usr", "/lib", "/lib64", "/etc/ld.so.cache", job.Dir, job.File}, p.Prefixes) {
			if path != "" {
				wrapper = append(wrapper, "--ro-bind-try", path, path)
			}
		}
		argv = append(wrapper, argv...)
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = job.Dir, cleanEnv(), time.Second
	return cmd
}

func (p process) run(ctx context.Context, job Job) (string, error) {
	return output(p.command(ctx, job))
}

func (p process) hold(ctx context.Context, job Job) (string, error) {
	if p.Name == QuickJS {
		job.Script += "\nimport('os').then((os) => os.sleep(60000))"
	} else {
		job.Script += linger(p.Language)
	}
	return awaitLine(func(stdout *lineWriter) error {
		cmd := p.command(ctx, job)
		cmd.Stdout = stdout
		held.Add(1)
		defer held.Done()
		return cmd.Run()
	})
}

// held counts the processes of hold, which a worker must outlive in order to end them.
var held sync.WaitGroup

func (process) close() { held.Wait() }

// output runs cmd. Its error quotes the standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// linger is the end of a script that stays alive.
func linger(lang ijfw.Language) string {
	if lang == ijfw.Python {
		return "\nimport sys, time\nsys.stdout.flush()\ntime.sleep(60)"
	}
	return "\nsetTimeout(() => {}, 60000)"
}

// lineWriter passes on the first line that it is given.
type lineWriter struct {
	text []byte
	line chan string
}

func (w *lineWriter) Write(p []byte) (int, error) {
	sent := bytes.Contains(w.text, []byte("\n"))
	if w.text = append(w.text, p...); !sent && bytes.Contains(p, []byte("\n")) {
		w.line <- string(w.text)
	}
	return len(p), nil
}

// awaitLine starts run, and leaves it running once it has printed a line.
func awaitLine(run func(stdout *lineWriter) error) (string, error) {
	stdout, ended := &lineWriter{line: make(chan string, 1)}, make(chan error, 1)
	go func() { ended <- run(stdout) }()
	select {
	case line := <-stdout.line:
		return line, nil
	case err := <-ended:
		return "", errors.Join(errors.New("the script did not stay alive"), err)
	}
}
