//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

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

// The host's orders to the supervisor, a byte each. The waiter gets the last kind too.
const (
	orderStop    = 0
	orderRelease = 1      // the folders are now the host's to remove
	orderSignal  = 1 << 7 // plus a signal's number
	toGroup      = 1 << 6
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
	unread                  *os.File // the reading end of a program's stdin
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
	if plan.Program {
		p.unread, p.Stdin = ends.open()
		cmd.Stdin, ends.ours = p.unread, append(ends.ours, p.unread, p.Stdin)
	} else {
		p.Stdin, cmd.Stdin = ends.to()
	}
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

// Confined waits until a program is about to be executed, or the tree ends.
func (p *Process) Confined() bool {
	n, _ := p.progress.Read(make([]byte, 1))
	return n == 1
}

// Signal implements engine.Child.
func (p *Process) Signal(name string, group bool) bool {
	order := byte(unix.SignalNum(name))
	switch {
	case order == 0:
		return false
	case name == "SIGKILL": // the rest of the tree would follow anyway, and the waiter may be stopped
		order = orderStop
	case group:
		order |= orderSignal | toGroup
	default:
		order |= orderSignal
	}
	_, _ = p.control.Write([]byte{order})
	return true
}

// Stop has the tree ended. It may be called at any time, and does not wait.
func (p *Process) Stop() { _, _ = p.control.Write([]byte{orderStop}) }

// Wait returns when no process of the tree is left.
func (p *Process) Wait() Exit {
	exit, _ := p.Watch(func(int64) {})
	return exit
}

// Watch is Wait for a program. It reports the tree's memory from time to time, and at the
// end closes its stdin and returns what was left in it.
func (p *Process) Watch(report func(memory int64)) (exit Exit, unread []byte) {
	err := receive(p.exit, &exit)
	for ; err == nil && exit.running; err = receive(p.exit, &exit) {
		report(exit.PeakMemory)
	}
	if p.unread != nil {
		closeAll(p.Stdin)
		unread = leftIn(p.unread)
		closeAll(p.unread)
	}
	_, _ = p.control.Write([]byte{orderRelease})
	closeAll(p.progress, p.control, p.exit)
	if status := p.supervisor.Wait(); err != nil {
		return Exit{Signal: "SIGKILL", Failure: fmt.Sprintf("the supervisor ended early (%v)", status)}, unread
	}
	return exit, unread
}

// leftIn empties a pipe without waiting.
func leftIn(pipe *os.File) []byte {
	const most = 1 << 20 // that Linux lets a pipe be made to hold
	fd := int(pipe.Fd())
	if unix.SetNonblock(fd, true) != nil {
		return nil
	}
	var left []byte
	for buffer := make([]byte, 16<<10); len(left) < most; {
		n, _ := unix.Read(fd, buffer)
		if n <= 0 {
			break
		}
		left = append(left, buffer[:n]...)
	}
	return left
}
