//go:build unix

package goja

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// confine has nothing to do here, where the child limits itself.
func confine(*os.Process, int64) (release func(), err error) { return func() {}, nil }

// signalOf names the signal that ended a process, if one did.
func signalOf(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}
