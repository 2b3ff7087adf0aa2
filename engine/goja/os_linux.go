package goja

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// childAttributes gives the child its own group, so that Ctrl-C reaches only the host.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// capMemory lets this process's address space grow by the hard cap. RLIMIT_DATA
// would miss one huge allocation: Go reserves a range and then maps over it, which
// the kernel does not count as growth.
func capMemory(limit int64) error {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return err
	}
	var current unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &current); err != nil {
		return err
	}
	size := min(current.Cur, pages*uint64(os.Getpagesize())+hardCap(limit))
	return unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: size, Max: size})
}

// Used returns the resident memory that no file backs, or 0 once the child has ended.
func (f followed) Used(int64) int64 {
	var size, resident, ofFiles int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", f.Pid))
	_, _ = fmt.Sscan(string(statm), &size, &resident, &ofFiles)
	return (resident - ofFiles) * int64(os.Getpagesize())
}

func (f followed) Pause()  { _ = f.Signal(syscall.SIGSTOP) }
func (f followed) Resume() { _ = f.Signal(syscall.SIGCONT) }
