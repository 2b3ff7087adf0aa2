// Package reexec starts the running executable again, as a helper process.
//
// A helper takes over while packages are being initialised, so a program that
// embeds the library needs no line for it, and its main never runs in one.
package reexec

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// marker is a helper's first argument. The role follows it.
const marker = "--ijfw-wasm-helper"

// Handle runs main and exits if this process was started for role, and otherwise
// returns at once. Call it from an init function.
func Handle(role string, main func(args []string) (status int)) {
	if len(os.Args) >= 3 && os.Args[1] == marker && os.Args[2] == role {
		os.Exit(main(os.Args[3:]))
	}
}

// Args returns the arguments, without the program's name, that start a helper.
func Args(role string, args ...string) []string {
	return append([]string{marker, role}, args...)
}

// ErrNoProc says that Linux offers no way to find the running executable, or to watch a helper.
var ErrNoProc = errors.New("/proc is not mounted, and helper processes cannot be started or watched without it: mount it, or use the wasm engine")

// Self returns the path of the running executable, with its links resolved.
func Self() (string, error) {
	path, err := os.Executable()
	if runtime.GOOS == "linux" && errors.Is(err, fs.ErrNotExist) {
		return "", ErrNoProc
	} else if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Command returns a command for a helper, with an empty environment.
func Command(role string, args ...string) (*exec.Cmd, error) {
	path := "/proc/self/exe" // right even when the file has been replaced or removed
	if _, err := os.Stat(path); runtime.GOOS != "linux" || err != nil {
		if path, err = Self(); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(path, Args(role, args...)...)
	cmd.Args[0], cmd.Env = "ijfw-wasm-"+role, []string{}
	return cmd, nil
}
