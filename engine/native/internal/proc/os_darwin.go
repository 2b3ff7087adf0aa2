package proc

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

const (
	maxrssUnit    = 1
	adoptsOrphans = false
)

func harden(*jail.Spec) error { return nil }
func adoptOrphans() error     { return nil }
func hideFromPeers()          {}
func closeOnExec()            { markListed("/dev/fd") }

// resourceLimits leaves out RLIMIT_DATA, which macOS measures against a whole address space.
func resourceLimits(plan *Plan) map[int]uint64 {
	return map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_FSIZE: uint64(plan.FileSize)}
}

// execute sets the limits and becomes the interpreter. It returns only on failure.
func execute(plan *Plan, limits []resourceLimit) error {
	for _, l := range limits {
		if err := unix.Setrlimit(l.resource, &l.value); err != nil {
			return l.refusal(err)
		}
	}
	return syscall.Exec(plan.Argv[0], plan.Argv, plan.Env)
}

// candidates returns processes among which are all descendants of any one.
func candidates(int) []member {
	const zombie = 5
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	members := make([]member, len(all))
	for i, p := range all {
		members[i] = member{
			pid:    int(p.Proc.P_pid),
			parent: int(p.Eproc.Ppid),
			born:   uint64(p.Proc.P_starttime.Nano()),
			ended:  p.Proc.P_stat == zombie,
		}
	}
	return members
}

// privateMemory returns the physical footprint of m, as proc_pid_rusage(3) gives it.
func privateMemory(m member, _ bool) int64 {
	const callPidRusage, footprint = 9, 9
	var usage [12]uint64 // struct rusage_info_v0
	_, _, _ = syscall.Syscall6(syscall.SYS_PROC_INFO, callPidRusage, uintptr(m.pid), 0, 0, uintptr(unsafe.Pointer(&usage)), 0)
	return int64(usage[footprint])
}

func kill(m member) { _ = unix.Kill(m.pid, unix.SIGKILL) }

// cgroup does nothing: macOS has none.
type cgroup struct{}

func newCgroup(*Plan) cgroup        { return cgroup{} }
func (cgroup) kill()                {}
func (cgroup) remove()              {}
func (cgroup) ranOutOfMemory() bool { return false }

func (cgroup) spawn(argv []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(argv[0], argv, attr)
}
