package proc

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	cgroupRoot   = "/sys/fs/cgroup"
	cgroupPrefix = "ijfw-wasm-" // and then the supervisor's pid
)

// cgroup is a control group made for one run, where the host lets us have one. It
// makes exact what the supervisor's watch enforces only from moment to moment.
type cgroup struct {
	dir     string // empty if there is none
	unified bool   // version 2
}

func newCgroup(plan *Plan) cgroup {
	name := cgroupPrefix + strconv.Itoa(os.Getpid())
	tasks := strconv.Itoa(2 * MaxThreads)
	memberships, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		var g cgroup
		switch controllers, own, _ := strings.Cut(rest, ":"); {
		case controllers == "":
			if parent := delegated(filepath.Join(cgroupRoot, own)); parent != "" {
				g = cgroup{filepath.Join(parent, name), true}
			}
		case controllers == "pids" && os.Getuid() == 0: // RLIMIT_NPROC does not bind root
			g = cgroup{filepath.Join(cgroupRoot, "pids", own, name), false}
		}
		if g.dir == "" {
			continue
		}
		sweepCgroups(filepath.Dir(g.dir))
		if os.Mkdir(g.dir, 0o755) != nil {
			continue
		}
		if g.set("pids.max", tasks) && (!g.unified || g.set("memory.max", strconv.FormatInt(plan.Memory, 10))) {
			g.set("memory.swap.max", "0")
			return g
		}
		g.remove()
	}
	return cgroup{}
}

// sweepCgroups removes the groups that killed supervisors left in parent, one that had
// this process's id included. The kernel refuses to remove a group that is in use.
func sweepCgroups(parent string) {
	for _, name := range names(parent) {
		pid, _ := strconv.Atoi(strings.TrimPrefix(name, cgroupPrefix))
		if pid > 0 && name == cgroupPrefix+strconv.Itoa(pid) && (pid == os.Getpid() || errors.Is(unix.Kill(pid, 0), unix.ESRCH)) {
			_ = unix.Rmdir(filepath.Join(parent, name))
		}
	}
}

// delegated returns the group under which we may make one that limits memory, or nothing.
// A group with processes in it cannot have such children, so that is usually own's parent.
func delegated(own string) string {
	for _, dir := range []string{own, filepath.Dir(own)} {
		enabled, _ := os.ReadFile(filepath.Join(dir, "cgroup.subtree_control"))
		if !strings.Contains(string(enabled), "memory") || !strings.Contains(string(enabled), "pids") {
			continue
		}
		if dir == own {
			return dir
		}
		// Leaving own must not lift a limit, and root's access is no sign of delegation.
		if limit, _ := os.ReadFile(filepath.Join(own, "memory.max")); string(limit) != "max\n" {
			return ""
		}
		if _, err := unix.Getxattr(dir, "user.delegate", nil); err == nil || os.Getuid() != 0 {
			return dir
		}
	}
	return ""
}

func (g cgroup) set(file, value string) bool {
	setting, err := os.OpenFile(filepath.Join(g.dir, file), os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer setting.Close()
	_, err = setting.WriteString(value)
	return err == nil
}

// spawn starts a process in the group or, failing that, outside it.
func (g cgroup) spawn(argv []string, attr *syscall.ProcAttr) (int, error) {
	switch {
	case g.dir == "":
	case g.unified:
		if fd, err := unix.Open(g.dir, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
			defer unix.Close(fd)
			attr.Sys.UseCgroupFD, attr.Sys.CgroupFD = true, fd
			if pid, err := syscall.ForkExec(argv[0], argv, attr); err == nil {
				return pid, nil
			}
			attr.Sys.UseCgroupFD = false
		}
	default: // a child starts in the group of the thread that forks it
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if g.set("tasks", "0") {
			defer g.set("../tasks", "0")
		}
	}
	return syscall.ForkExec(argv[0], argv, attr)
}

// kill ends the group's processes or, in version 1, keeps them from making more.
func (g cgroup) kill() {
	if g.dir != "" && !g.set("cgroup.kill", "1") {
		g.set("pids.max", "0")
	}
}

func (g cgroup) ranOutOfMemory() bool {
	if !g.unified {
		return false
	}
	kills, _ := sumOf(filepath.Join(g.dir, "memory.events"), "oom_kill ")
	return kills > 0
}

func (g cgroup) remove() {
	if g.dir != "" {
		_ = unix.Rmdir(g.dir)
	}
}
