package proc

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSweepRemovesOnlyAbandonedGroups(t *testing.T) {
	const unused = "99999999" // above the highest pid that Linux allows
	parent := t.TempDir()
	stays := map[string]bool{
		cgroupPrefix + unused:                     false,
		cgroupPrefix + strconv.Itoa(os.Getpid()):  false,
		cgroupPrefix + strconv.Itoa(os.Getppid()): true,
		cgroupPrefix + "99999998/busy":            true,
		cgroupPrefix + "service":                  true,
		unused:                                    true,
	}
	for name := range stays {
		if err := os.MkdirAll(filepath.Join(parent, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	sweepCgroups(parent)
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(parent, name)); (err == nil) != want {
			t.Errorf("%s: stayed is %v", name, err == nil)
		}
	}
}

func TestRunStaysUnderTheCallersLimits(t *testing.T) {
	for _, c := range []struct {
		name, own, file, value string
		unmarked, usesParent   bool
	}{
		{name: "a subgroup of a delegated service", own: "main", file: "cpu.max", value: "max 100000\n", usesParent: true},
		{name: "a parent that is only writable", own: "main", file: "cpu.max", value: "max 100000\n", unmarked: true},
		{name: "a unit of the user's own manager", own: "init.scope", file: "cpu.max", value: "max 100000\n"},
		{name: "CPUQuota", own: "main", file: "cpu.max", value: "50000 100000\n"},
		{name: "MemoryHigh", own: "main", file: "memory.high", value: "1048576\n"},
		{name: "MemoryMax", own: "main", file: "memory.max", value: "1048576\n"},
		{name: "TasksMax", own: "main", file: "pids.max", value: "100\n"},
		{name: "AllowedCPUs", own: "main", file: "cpuset.cpus", value: "0\n"},
		{name: "IOReadBandwidthMax", own: "main", file: "io.max", value: "8:0 rbps=1000 wbps=max\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			parent := t.TempDir()
			own := filepath.Join(parent, c.own)
			if err := errors.Join(
				os.Mkdir(own, 0o755),
				os.WriteFile(filepath.Join(own, c.file), []byte(c.value), 0o644),
				os.WriteFile(filepath.Join(parent, "cgroup.subtree_control"), []byte("cpu memory pids\n"), 0o644),
			); err != nil {
				t.Fatal(err)
			}
			if !c.unmarked {
				if err := unix.Setxattr(parent, "user.delegate", []byte("1"), 0); err != nil {
					t.Skipf("needs extended attributes in the temp folder: %v", err)
				}
			}
			if got := delegated(own); got != "" && got != parent || (got == parent) != c.usesParent {
				t.Errorf("the run's group goes under %q", got)
			}
		})
	}
}
