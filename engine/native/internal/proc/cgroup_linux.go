package proc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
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
//
// Only the root group can have both processes and such children, so that is usually own's
// parent. Whoever manages the parent must have handed it over, which systemd marks with an
// attribute: being able to write it is no sign, since a user owns all that is under their
// own service manager. And leaving own must lift none of its limits.
func delegated(own string) string {
	switch parent := filepath.Dir(own); {
	case controlsChildren(own):
		return own
	case controlsChildren(parent) && handedOver(parent) && !isUnit(own) && !hasLimits(own):
		return parent
	}
	return ""
}

func controlsChildren(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "cgroup.subtree_control"))
	enabled := strings.Fields(string(text))
	return slices.Contains(enabled, "memory") && slices.Contains(enabled, "pids")
}

func handedOver(dir string) bool {
	return slices.ContainsFunc([]string{"user.delegate", "trusted.delegate"}, func(name string) bool {
		var value [1]byte
		n, err := unix.Getxattr(dir, name, value[:])
		return err == nil && n == 1 && value[0] == '1'
	})
}

// isUnit reports whether dir belongs to a service manager that runs in a delegated group.
func isUnit(dir string) bool {
	return slices.Contains([]string{".service", ".scope", ".slice"}, filepath.Ext(dir))
}

// hasLimits reports whether a limit is set on the group itself. Each of these files is
// absent, empty or starts with "max" until one is.
func hasLimits(dir string) bool {
	const files = `memory.max memory.high memory.swap.max memory.swap.high pids.max cpu.max io.max cpuset.cpus cpuset.mems`
	return slices.ContainsFunc(strings.Fields(files), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(dir, name))
		values := strings.Fields(string(text))
		return err != nil && !errors.Is(err, fs.ErrNotExist) || len(values) > 0 && values[0] != "max"
	})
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
