package proc

import (
	"golang.org/x/sys/unix"
)

// The host sees the tree from outside, below its supervisor, which it never pauses.
func (p *Process) tree() *tree { return &tree{root: p.supervisor.Process.Pid} }

// Used returns the memory that the tree holds, exactly if that is above exactFrom.
func (p *Process) Used(exactFrom int64) int64 {
	used, passed := p.tree().measure(exactFrom)
	if passed == LimitProcesses { // too many to measure, and the supervisor is about to end them
		return exactFrom
	}
	return used
}

// Pause stops every process of the tree.
func (p *Process) Pause() { p.signal(unix.SIGSTOP) }

// Resume lets them go on.
func (p *Process) Resume() { p.signal(unix.SIGCONT) }

func (p *Process) signal(sig unix.Signal) {
	for _, m := range p.tree().members() {
		deliver(m, sig)
	}
}
