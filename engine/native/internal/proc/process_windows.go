package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/job"
)

// Inside returns nothing: on Windows the host starts the interpreter itself.
func Inside(string) []string { return nil }

// Process is a running tree, in a Job Object.
type Process struct {
	Streams
	cmd *exec.Cmd

	mu  sync.Mutex
	job *job.Job // nil once closed
}

// Start starts a tree. The caller must call Wait, and close the streams.
func Start(plan *Plan) (*Process, error) {
	argv := plan.Argv
	if len(argv) == 0 {
		argv = []string{filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe"), "/d", "/c", "exit"}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = plan.Dir, append([]string{}, plan.Env...)
	p := &Process{cmd: cmd}
	var ends pipes
	p.Stdin, cmd.Stdin = ends.to()
	p.Stdout, cmd.Stdout = ends.from()
	p.Stderr, cmd.Stderr = ends.from()
	err := ends.start(func() (err error) {
		p.job, err = job.Start(cmd, job.Limits{Memory: plan.Memory, Processes: MaxProcesses})
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Progress reports that the script has started: there is no wrapper to wait for.
func (p *Process) Progress() Stage { return Started }

// Confined reports false: a Job Object is no wrapper for a script's programs.
func (p *Process) Confined() bool { return false }

// Signal knows no signal.
func (p *Process) Signal(string, bool) bool { return false }

// Watch is Wait.
func (p *Process) Watch(func(int64)) (Exit, []byte) { return p.Wait(), nil }

// Stop has the tree ended. It may be called at any time, and does not wait.
func (p *Process) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.job != nil {
		p.job.Kill()
	}
}

// Wait returns when the interpreter has ended, and ends the rest of the tree.
func (p *Process) Wait() Exit {
	_ = p.cmd.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.job.Kill()
	exit := Exit{Code: p.cmd.ProcessState.ExitCode(), PeakMemory: p.job.PeakMemory()}
	if uint32(exit.Code)>>28 == 0xC && int32(exit.Code) != -1 { // an NTSTATUS error, as for an access violation
		exit.Code, exit.Signal = 0, "SIGSEGV"
	}
	if exit.Signal != "" && p.job.MemoryExceeded() {
		exit.Limit = LimitMemory
	}
	p.job.Close()
	p.job = nil
	return exit
}
