//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

const (
	roleSupervisor = "supervisor"
	roleWaiter     = "waiter"
	roleLauncher   = "launcher"
)

// The descriptors that a helper has beyond the script's three.
const (
	// fdProgress leads to the host. The launcher writes "C" before it executes the
	// interpreter, and that writes "S" before it runs the script.
	fdProgress = 3
	fdPlan     = 4 // brings the plan; at its end, the helper's parent is gone
	fdExit     = 5 // the supervisor's answer; the waiter answers on fdPlan
)

func init() {
	reexec.Handle(roleSupervisor, supervise)
	reexec.Handle(roleWaiter, wait)
	reexec.Handle(roleLauncher, launch)
}

// Inside returns the command line that a wrapper must run. self is this executable.
func Inside(self string) []string {
	return append([]string{self}, reexec.Args(roleWaiter, self)...)
}

// Process is a running tree.
type Process struct {
	Streams
	supervisor              *exec.Cmd
	progress, control, exit *os.File
}

// Start starts a tree. The caller must call Wait, and close the streams.
func Start(plan *Plan) (*Process, error) {
	cmd, err := reexec.Command(roleSupervisor)
	if err != nil {
		return nil, err
	}
	// A session of its own has no terminal, and outlives a signal to the host's group.
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = make([]*os.File, 3)
	p := &Process{supervisor: cmd}
	var ends pipes
	p.Stdin, cmd.Stdin = ends.to()
	p.Stdout, cmd.Stdout = ends.from()
	p.Stderr, cmd.Stderr = ends.from()
	p.progress, cmd.ExtraFiles[0] = ends.from()
	p.control, cmd.ExtraFiles[1] = ends.to()
	p.exit, cmd.ExtraFiles[2] = ends.from()
	if err := ends.start(cmd.Start); err != nil {
		return nil, err
	}
	if err := send(p.control, plan); err != nil {
		closeAll(ends.ours...)
		_ = cmd.Wait()
		return nil, err
	}
	return p, nil
}

// Progress waits until the script starts or the tree ends.
func (p *Process) Progress() Stage {
	var marks [2]byte
	n, _ := io.ReadFull(p.progress, marks[:])
	return Stage(n)
}

// Stop has the tree ended. It may be called at any time, and does not wait.
func (p *Process) Stop() { _, _ = p.control.Write([]byte{0}) }

// Wait returns when no process of the tree is left.
func (p *Process) Wait() Exit {
	var exit Exit
	err := receive(p.exit, &exit)
	_, _ = p.control.Write([]byte{1}) // the folders are now the host's to remove
	closeAll(p.progress, p.control, p.exit)
	if status := p.supervisor.Wait(); err != nil {
		return Exit{Signal: "SIGKILL", Failure: fmt.Sprintf("the supervisor ended early (%v)", status)}
	}
	return exit
}
