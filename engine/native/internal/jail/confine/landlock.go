//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The Landlock ABI that first restricts each thing.
const (
	abiRefer       = 2 // Linux 5.19: renames and links between folders
	abiTruncate    = 3 // Linux 6.2
	abiDeviceIoctl = 5 // Linux 6.10
	abiScopes      = 6 // Linux 6.12: signals and abstract sockets
	abiUnixSockets = 9 // sockets with a path
)

const (
	listRights = unix.LANDLOCK_ACCESS_FS_READ_DIR
	readRights = listRights | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE

	// fileRights are those that a rule on something other than a folder may hold.
	fileRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	writeRights = readRights | fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO

	// allRights adds those that are never granted. A process needs no right to reach
	// a socket that was made inside its own Landlock domain.
	allRights = writeRights | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

var (
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

	// machineFacts describe the machine, and no process on it.
	machineFacts = []string{
		"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version",
		"/proc/filesystems", "/proc/sys/vm/overcommit_memory", "/proc/sys/kernel/osrelease",
		"/proc/sys/net/core/somaxconn", "/proc/sys/crypto/fips_enabled",
		"/sys/devices/system/cpu", "/sys/devices/system/node", "/sys/kernel/mm/transparent_hugepage",
	}

	// ownFacts are a process's entries in /proc, less those that describe the host.
	ownFacts = []string{
		"auxv", "cgroup", "cmdline", "comm", "environ", "fd", "fdinfo", "io", "limits",
		"maps", "smaps", "smaps_rollup", "stat", "statm", "status",
	}
)

// ABI returns the kernel's version of Landlock, or says why there is none.
func ABI() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch errno {
	case 0:
		return int(abi), nil
	case unix.EOPNOTSUPP:
		return 0, errors.New("this kernel was started with Landlock switched off")
	default:
		return 0, fmt.Errorf("this kernel or container offers no Landlock: %w", errno)
	}
}

// ruleset is a Landlock ruleset that denies the handled rights but for its rules.
type ruleset struct {
	fd      int
	handled uint64
}

// newRuleset handles as many of rights as abi knows, and keeps signals and abstract
// sockets inside the domain if it can.
func newRuleset(abi int, rights uint64) (*ruleset, error) {
	for since, right := range map[int]uint64{
		abiRefer:       unix.LANDLOCK_ACCESS_FS_REFER,
		abiTruncate:    unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		abiDeviceIoctl: unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
		abiUnixSockets: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if abi < since {
			rights &^= right
		}
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: rights}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	return &ruleset{fd: int(fd), handled: rights}, nil
}

// grant adds the rules for c and for the process pid.
func (r *ruleset) grant(c *Config, pid int) error {
	var errs []error
	masks := c.masks()
	for _, path := range c.ReadOnly {
		errs = append(errs, r.allowAround(path, masks))
	}
	for _, path := range c.Writable {
		errs = append(errs, r.allow(path, writeRights))
	}
	// What follows differs between machines, and a missing rule only denies.
	for _, path := range devices {
		_ = r.allow(path, fileRights)
	}
	// Rules attach to inodes, and /proc makes new ones for entries that nobody holds
	// open. So these descriptors stay open for as long as the broker lives.
	for _, path := range machineFacts {
		_, _ = r.hold(path, readRights)
	}
	for _, name := range ownFacts {
		_, _ = r.hold(fmt.Sprintf("/proc/%d/%s", pid, name), readRights)
	}
	_, _ = r.hold(fmt.Sprintf("/proc/%d", pid), listRights)
	return errors.Join(errs...)
}

// allowAround makes path readable, except for the masks inside it. A folder above a
// mask gets a rule for each of its present entries in place of one for itself.
func (r *ruleset) allowAround(path string, masks []string) error {
	if slices.Contains(masks, path) {
		return nil
	}
	if !slices.ContainsFunc(masks, func(mask string) bool { return within(mask, path) }) {
		return r.allow(path, readRights)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := r.allowAround(filepath.Join(path, entry.Name()), masks)
		if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			return err
		}
	}
	return r.allow(path, listRights)
}

func (r *ruleset) allow(path string, rights uint64) error {
	fd, err := r.hold(path, rights)
	if err != nil {
		return &os.PathError{Op: "grant", Path: path, Err: err}
	}
	return unix.Close(fd)
}

// hold adds a rule and returns the descriptor that it was made from. A rule on a
// symbolic link grants nothing of its target.
func (r *ruleset) hold(path string, rights uint64) (int, error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	if fileType(fd) != unix.S_IFDIR {
		rights &= fileRights
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 {
		unix.Close(fd)
		return -1, errno
	}
	return fd, nil
}

// fileType returns the S_IFMT bits of an open file, or zero.
func fileType(fd int) uint32 {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil {
		return 0
	}
	return stat.Mode & unix.S_IFMT
}

// enforce puts the calling thread under the ruleset.
func (r *ruleset) enforce() error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0); errno != 0 {
		return fmt.Errorf("enforce the Landlock ruleset: %w", errno)
	}
	return nil
}
