package proc

import (
	"bytes"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

const (
	maxrssUnit    = 1024
	adoptsOrphans = true
)

func harden(spec *jail.Spec) error { return jail.Harden(spec) }

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// hideFromPeers keeps processes of the same user out of this one's memory and descriptors.
func hideFromPeers() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// closeOnExec marks every descriptor but the standard three, inherited ones too.
func closeOnExec() {
	if unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) != nil {
		markListed("/proc/self/fd")
	}
}

func resourceLimits(plan *Plan) map[int]uint64 {
	limits := map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_DATA: uint64(plan.Data), unix.RLIMIT_FSIZE: uint64(plan.FileSize)}
	// The kernel counts all the user's threads, who has at most those of the machine.
	// This holds a burst of forks until the supervisor sees it.
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		limits[unix.RLIMIT_NPROC] = uint64(machine.Procs) + 2*MaxThreads
	}
	return limits
}

// candidates returns processes among which are all descendants of root.
func candidates(root int) []member {
	self := strconv.Itoa(os.Getpid())
	if unix.Access("/proc/self/task/"+self+"/children", unix.R_OK) != nil {
		return described(names("/proc"))
	}
	pids, seen := []string{strconv.Itoa(root)}, map[string]bool{}
	for i := 0; i < len(pids); i++ {
		tasks := "/proc/" + pids[i] + "/task/"
		threads := names(tasks)
		if len(threads) == 0 && unix.Access("/proc/"+pids[i], unix.F_OK) == nil {
			return described(names("/proc")) // closed to us
		}
		for _, thread := range threads {
			children, _ := os.ReadFile(tasks + thread + "/children")
			for child := range strings.FieldsSeq(string(children)) {
				if !seen[child] {
					seen[child], pids = true, append(pids, child)
				}
			}
		}
	}
	return described(pids[1:])
}

func described(pids []string) (members []member) {
	for _, name := range pids {
		if pid, err := strconv.Atoi(name); err == nil {
			if m, ok := describe(pid); ok {
				members = append(members, m)
			}
		}
	}
	return members
}

func describe(pid int) (member, bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields of proc_pid_stat(5) from the third on. The second is a name, and may hold anything.
	f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(f) < 20 {
		return member{}, false
	}
	m := member{pid: pid, ended: f[0] == "Z"}
	m.parent, _ = strconv.Atoi(f[1])
	m.threads, _ = strconv.Atoi(f[17])
	m.born, _ = strconv.ParseUint(f[19], 10, 64)
	return m, true
}

// privateMemory returns the resident memory of m that no file backs. If exact, a
// page that several processes share is divided among them.
func privateMemory(m member, exact bool) int64 {
	dir := "/proc/" + strconv.Itoa(m.pid)
	if m.ended { // other threads may outlive the first, whose figures are then blank
		if threads := names(dir + "/task"); len(threads) > 1 {
			dir += "/task/" + threads[len(threads)-1]
		}
	}
	if exact {
		if kilobytes, ok := sumOf(dir+"/smaps_rollup", "Pss_Anon:", "Pss_Shmem:"); ok {
			return kilobytes << 10
		}
	}
	kilobytes, _ := sumOf(dir+"/status", "RssAnon:", "RssShmem:")
	return kilobytes << 10
}

// sumOf adds up the numbers that follow the keys at the starts of a file's lines.
func sumOf(path string, keys ...string) (sum int64, found bool) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		for _, key := range keys {
			if rest, ok := strings.CutPrefix(line, key); ok {
				n, _ := strconv.ParseInt(strings.Trim(rest, " \tkB\n"), 10, 64)
				sum, found = sum+n, true
			}
		}
	}
	return sum, found
}

func kill(m member) { deliver(m, unix.SIGKILL) }

// deliver signals m, and never a later process with its pid.
func deliver(m member, sig unix.Signal) {
	process, err := os.FindProcess(m.pid) // a pidfd, where the kernel has them
	if err != nil {
		return
	}
	if now, ok := describe(m.pid); ok && now.born == m.born {
		_ = process.Signal(sig)
	}
	_ = process.Release()
}
