//go:build !linux

package subject

import (
	"errors"
	"fmt"
	"os/exec"
)

func startOnOneCore(*exec.Cmd) error {
	return fmt.Errorf("%w: binding a process to one core needs Linux", errors.ErrUnsupported)
}

// PrivateMemory needs Linux.
func (*Worker) PrivateMemory() (int64, error) {
	return 0, fmt.Errorf("%w: reading private memory needs Linux", errors.ErrUnsupported)
}
