package jail

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail/confine"
)

// nsjailTempBytes is the size that nsjail gives a tmpfs. To the kernel, zero is no bound.
const nsjailTempBytes = 4 << 20

// Nsjail confines a process in namespaces of its own, with nsjail.
var Nsjail = Wrapper{
	Kind:    "nsjail",
	Command: nsjailCommand,
	Mounts:  true,
	Fix:     "install nsjail, and allow unprivileged user namespaces",
}

func nsjailCommand(spec *Spec, argv []string, program func(string) (string, error)) ([]string, error) {
	nsjail, err := program("nsjail")
	if err != nil {
		return nil, err
	}
	if err := spec.checkCovers(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	table, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return nil, err
	}
	args, err := nsjailArgs(spec, self, nsjailSubmounts(spec, string(table)))
	if err != nil {
		return nil, err
	}
	return slices.Concat([]string{nsjail}, args, []string{"--", self}, confine.InitArgs(argv)), nil
}

// nsjailArgs returns the options for spec. self is this executable, the jail's init.
func nsjailArgs(spec *Spec, self string, submounts []string) ([]string, error) {
	args := []string{
		"--mode", "o", "--really_quiet", "--keep_env", "--pass_fd", "3", "--pass_fd", "4", "--cwd", spec.Dir,
		// nsjail has defaults for all of these, and the run's own limits must decide.
		"--time_limit", "0", "--rlimit_as", "hard", "--rlimit_cpu", "hard", "--rlimit_fsize", "hard", "--nice_level", "0",
		"--rlimit_nofile", "256", "--max_cpus", "2",
	}
	if spec.Network {
		args = append(args, "--disable_clone_newnet")
	} else {
		args = append(args, "--iface_no_lo")
	}

	mounts := map[string][]string{
		// In a sticky folder, the default, O_CREAT fails on devices of another owner.
		"/dev":     {"--mount", "none:/dev:tmpfs:size=65536,mode=755"},
		"/dev/shm": {"--mount", fmt.Sprintf("none:/dev/shm:tmpfs:size=%d", cmp.Or(spec.TempBytes, nsjailTempBytes))},
	}
	// A device on a read-only mount can be written to, but its mode cannot be changed.
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	links := map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "/proc/self/fd/0",
		"/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
	}
	whole := *spec
	whole.ReadOnly = slices.Concat(devices, []string{self}, spec.ReadOnly, submounts)
	for _, l := range whole.mounts() {
		bind := l.source
		if l.path != l.source {
			bind += ":" + l.path
		}
		switch {
		case l.kind == layerWritable:
			mounts[l.path] = []string{"--bindmount", bind}
		case l.kind == layerReadOnly:
			mounts[l.path] = []string{"--bindmount_ro", bind}
		case l.isFile():
			mounts[l.path] = []string{"--bindmount_ro", os.DevNull + ":" + l.path}
		case slices.Contains(spec.Closed, l.source):
			mounts[l.path] = []string{"--mount", "none:" + l.path + ":tmpfs:size=4096,mode=0"}
		default:
			mounts[l.path] = []string{"--tmpfsmount", l.path}
		}
	}
	for _, path := range spec.unseenLinks() {
		links[path] = spec.Links[path]
	}
	for path, target := range links {
		if strings.Contains(target, ":") {
			return nil, errNsjailColon(target)
		}
		mounts[path] = []string{"--symlink", target + ":" + path}
	}
	// nsjail mounts in the order given, and a folder sorts before what it holds.
	for _, path := range slices.Sorted(maps.Keys(mounts)) {
		if strings.Contains(path, ":") {
			return nil, errNsjailColon(path)
		}
		args = append(args, mounts[path]...)
	}
	return args, nil
}

func errNsjailColon(path string) error {
	return fmt.Errorf("nsjail cannot mount %q, which has a colon in it: rename it, or use another sandbox", path)
}

// nsjailSubmounts returns the mount points in table that spec makes read-only. nsjail
// binds a folder with all that is mounted below it, but protects only the top.
func nsjailSubmounts(spec *Spec, table string) (points []string) {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\043`, "#", `\134`, `\`)
	replaced := *spec
	replaced.Masked = slices.Concat(spec.Masked, []string{"/dev", "/proc"})
	layers := replaced.layers()
	for line := range strings.Lines(table) {
		fields := strings.Split(line, " ")
		if len(fields) < 2 {
			continue
		}
		point := unescape.Replace(fields[1])
		if layerAt(layers, point) != layerReadOnly {
			continue
		}
		// What the host cannot reach, the jail cannot either.
		if _, err := os.Lstat(point); !os.IsNotExist(err) && !os.IsPermission(err) {
			points = append(points, point)
		}
	}
	return points
}
