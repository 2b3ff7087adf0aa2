package budget

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const mib = 1 << 20

// memoryCapacity returns what the control group's limit leaves for scripts.
func memoryCapacity() int64 {
	if runtime.GOOS != "linux" {
		return Unlimited
	}
	return afterHost(groupLimit(os.DirFS("/")))
}

// afterHost takes from a limit what the process needs for itself: both interpreters'
// code and images, and the requests and answers that pass through it.
func afterHost(limit int64) int64 {
	if limit >= Unlimited {
		return Unlimited
	}
	return max(limit-80*mib-limit/16, limit/2)
}

// groupLimit returns the lowest memory limit of this process's control group and of
// those above it, in either version. A container that is shown its group as the root,
// but told the host's name for it, finds the limit at the end of that walk.
func groupLimit(root fs.FS) int64 {
	limit := int64(Unlimited)
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		mount, files := "sys/fs/cgroup", []string{"memory.max", "memory.high"}
		if slices.Contains(strings.Split(controllers, ","), "memory") {
			mount, files = path.Join(mount, controllers), []string{"memory.limit_in_bytes"}
		} else if controllers != "" {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			for _, file := range files {
				text, _ := fs.ReadFile(root, path.Join(mount, group, file))
				if n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && n > 0 {
					limit = min(limit, n)
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// shareAddresses divides the free address space. Go never gives back what its heap has
// had, and dies if it cannot have more, so the heap's part is its own for good. Half of
// that is left to the compiler, the host's other work and the gaps between objects.
func shareAddresses(free int64) (heap, reserved int64) {
	reserved = free - free*2/5
	return max(free/5, 64*mib), max(reserved, 0)
}

// shareDescriptors leaves the host some, for its cache, its clients and the work around runs.
func shareDescriptors(free int64) int64 { return max(free-max(free/8, 24), 16) }
