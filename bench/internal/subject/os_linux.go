package subject

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// startOnOneCore starts cmd from a thread that is bound to one processor, which it inherits.
func startOnOneCore(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return err
	}
	for cpu := 0; one.Count() == 0; cpu++ {
		if all.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		return err
	}
	defer func() { _ = unix.SchedSetaffinity(0, &all) }() // it had that set a moment ago
	return cmd.Start()
}

// PrivateMemory returns the resident bytes of the worker and its descendants that no file backs.
// A file's pages would count or not according to what other processes happen to map.
func (w *Worker) PrivateMemory() (int64, error) {
	children := map[int][]int{}
	statuses, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is valid
	for _, path := range statuses {
		if status, err := os.ReadFile(path); err == nil { // else it has just ended
			parent := int(field(status, "PPid:"))
			children[parent] = append(children[parent], int(field(status, "Pid:")))
		}
	}
	var kibibytes int64
	for tree := []int{w.cmd.Process.Pid}; len(tree) > 0; tree = append(tree[1:], children[tree[0]]...) {
		rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", tree[0]))
		if err != nil {
			return 0, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		kibibytes += cmp.Or(field(rollup, "Pss_Anon:"), field(rollup, "Anonymous:")) // old kernels lack the first
	}
	return kibibytes << 10, nil
}

// field returns the number after a name that starts a line of a file in /proc.
func field(file []byte, name string) int64 {
	for line := range strings.Lines(string(file)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name {
			n, _ := strconv.ParseInt(words[1], 10, 64)
			return n
		}
	}
	return 0
}
