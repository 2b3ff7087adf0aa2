//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// serveProcessCall judges a call that names a process. The caller's own ids cannot
// pass to another process while it waits, so the kernel may proceed on those.
func (c *call) serveProcessCall() error {
	target := int(int32(c.args[0]))
	if c.number == unix.SYS_SETPRIORITY || c.number == unix.SYS_IOPRIO_SET {
		target = int(int32(c.args[1]))
	}
	caller, err := statusField(int(c.thread), "Tgid")
	if err != nil {
		return err
	}
	signal := unix.Signal(int32(c.args[1]))
	switch {
	case target == int(c.thread), target == caller:
		return errProceed
	case c.number != unix.SYS_KILL, target == -1:
		return unix.EPERM
	case target > 0:
		return signalDescendant(target, signal)
	default:
		return signalGroup(-target, signal)
	}
}

// signalDescendant holds the process by a descriptor first, so that the signal cannot
// reach a later one with the same id.
func signalDescendant(pid int, signal unix.Signal) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return unix.ESRCH
	}
	defer unix.Close(fd)
	for ancestor := pid; ; {
		if ancestor, err = statusField(ancestor, "PPid"); err != nil || ancestor == 0 {
			return unix.EPERM
		}
		if ancestor == os.Getpid() {
			return unix.PidfdSendSignal(fd, signal, nil, 0)
		}
	}
}

// signalGroup succeeds if any member of the group could be signalled.
func signalGroup(group int, signal unix.Signal) error {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	var result error = unix.ESRCH
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if id, err := unix.Getpgid(pid); err == nil && id == group {
			if err := signalDescendant(pid, signal); result != nil {
				result = err
			}
		}
	}
	return result
}

// statusField reads a number from a process's status. The kernel escapes line breaks
// in the process's name, so that cannot pose as a field.
func statusField(pid int, name string) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "\n"+name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.Atoi(value)
}
