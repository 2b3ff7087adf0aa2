//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	maxAttributeSize = 64 << 10
	noFlags          = -1
)

// fileCall is a call on a file that Landlock does not judge. The broker opens the file,
// checks where that descriptor lies, and acts on the descriptor, so the caller gains
// nothing by swapping a path or a link meanwhile.
type fileCall struct {
	find locator
	act  action
}

// A locator opens the file that a call names, and returns the arguments that follow.
type locator func(c *call) (fd int, rest []uint64, err error)

// An action carries out a call on an open file.
type action func(c *call, fd int, args []uint64) (int, error)

func fileCalls() map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_FCHMOD:       {byDescriptor, setMode},
		unix.SYS_FCHMODAT:     {byFolder(noFlags), setMode},
		unix.SYS_FCHMODAT2:    {byFolder(3), setMode},
		unix.SYS_FCHOWN:       {byDescriptor, setOwner},
		unix.SYS_FCHOWNAT:     {byFolder(4), setOwner},
		unix.SYS_UTIMENSAT:    {orDescriptor(byFolder(3)), setTimes(inNanoseconds)},
		unix.SYS_TRUNCATE:     {byPath, setSize},
		unix.SYS_SETXATTR:     {byPath, setAttribute},
		unix.SYS_LSETXATTR:    {byLink, setAttribute},
		unix.SYS_FSETXATTR:    {byDescriptor, setAttribute},
		unix.SYS_REMOVEXATTR:  {byPath, removeAttribute},
		unix.SYS_LREMOVEXATTR: {byLink, removeAttribute},
		unix.SYS_FREMOVEXATTR: {byDescriptor, removeAttribute},
		unix.SYS_GETXATTR:     {byPath, getAttribute},
		unix.SYS_LGETXATTR:    {byLink, getAttribute},
		unix.SYS_FGETXATTR:    {byDescriptor, getAttribute},
	}
	maps.Copy(calls, archFileCalls())
	return calls
}

func (f fileCall) serve(c *call) (int, error) {
	fd, args, err := f.find(c)
	if err != nil {
		return 0, err
	}
	path, err := os.Readlink(pathOf(fd))
	if err != nil {
		return 0, err
	}
	switch c.number {
	case unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR:
		if !c.config.readable(path) {
			return 0, unix.ENOTSUP // which ls and the like take for "no attributes"
		}
	default:
		if !c.config.writable(path) {
			return 0, unix.EACCES
		}
	}
	return f.act(c, fd, args)
}

// pathOf names an open file itself, even if that is a symbolic link.
func pathOf(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func byDescriptor(c *call) (int, []uint64, error) {
	if int32(c.args[0]) < 0 {
		return -1, nil, unix.EBADF
	}
	fd, err := c.descriptor(int32(c.args[0]))
	return fd, c.args[1:], err
}

func byPath(c *call) (int, []uint64, error) {
	fd, err := c.resolve(unix.AT_FDCWD, c.args[0], 0)
	return fd, c.args[1:], err
}

func byLink(c *call) (int, []uint64, error) {
	fd, err := c.resolve(unix.AT_FDCWD, c.args[0], unix.AT_SYMLINK_NOFOLLOW)
	return fd, c.args[1:], err
}

// byFolder serves the calls that take a folder and a path, and flags at the given index.
func byFolder(flagsIndex int) locator {
	return func(c *call) (int, []uint64, error) {
		var flags uint32
		if flagsIndex != noFlags {
			flags = uint32(c.args[flagsIndex])
		}
		fd, err := c.resolve(int32(c.args[0]), c.args[1], flags)
		return fd, c.args[2:], err
	}
}

// orDescriptor serves the calls for which a null path means the descriptor itself.
func orDescriptor(find locator) locator {
	return func(c *call) (int, []uint64, error) {
		if c.args[1] != 0 {
			return find(c)
		}
		fd, _, err := byDescriptor(c)
		return fd, c.args[2:], err
	}
}

// descriptor opens the file behind one of the caller's descriptors.
func (c *call) descriptor(number int32) (int, error) {
	if number == unix.AT_FDCWD {
		return c.open(c.proc, "cwd", unix.O_PATH)
	}
	fd, err := c.open(c.proc, "fd/"+strconv.Itoa(int(number)), unix.O_PATH)
	if errors.Is(err, unix.ENOENT) {
		err = unix.EBADF
	}
	return fd, err
}

// resolve opens a path as the caller would.
func (c *call) resolve(folder int32, address uint64, flags uint32) (int, error) {
	if flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return -1, unix.EINVAL
	}
	path, err := c.text(address)
	if err != nil {
		return -1, err
	}
	// The links in /proc would lead to the broker's files, or into other namespaces.
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	follow := flags&unix.AT_SYMLINK_NOFOLLOW == 0
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	if number, rest, ok := cutDescriptorPath(path); ok && (follow || rest != "") {
		folder, path, flags = number, rest, unix.AT_EMPTY_PATH
	}
	base := unix.AT_FDCWD
	if !strings.HasPrefix(path, "/") {
		if base, err = c.descriptor(folder); err != nil {
			return -1, err
		}
	}
	if path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return base, nil
	}
	return c.keep(unix.Openat2(base, path, &how))
}

// cutDescriptorPath splits a path that starts at a descriptor, as C libraries make them.
func cutDescriptorPath(path string) (fd int32, rest string, ok bool) {
	for _, prefix := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		if tail, found := strings.CutPrefix(path, prefix); found {
			name, rest, _ := strings.Cut(tail, "/")
			number, err := strconv.ParseUint(name, 10, 31)
			return int32(number), strings.TrimLeft(rest, "/"), err == nil
		}
	}
	return 0, "", false
}

func setMode(_ *call, fd int, args []uint64) (int, error) {
	if fileType(fd) == unix.S_IFLNK {
		return 0, unix.ENOTSUP
	}
	return 0, unix.Chmod(pathOf(fd), uint32(args[0]))
}

func setOwner(_ *call, fd int, args []uint64) (int, error) {
	return 0, unix.Fchownat(fd, "", int(int32(args[0])), int(int32(args[1])), unix.AT_EMPTY_PATH)
}

// setSize keeps to the caller's limit on file size, which the broker does not share.
func setSize(c *call, fd int, args []uint64) (int, error) {
	var limit unix.Rlimit
	if err := unix.Prlimit(int(c.thread), unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return 0, err
	}
	if args[0] > limit.Cur {
		return 0, unix.EFBIG
	}
	return 0, unix.Truncate(pathOf(fd), int64(args[0]))
}

func setTimes(read func(c *call, address uint64) ([]unix.Timespec, error)) action {
	return func(c *call, fd int, args []uint64) (_ int, err error) {
		var times []unix.Timespec // none means now
		if args[0] != 0 {
			if times, err = read(c, args[0]); err != nil {
				return 0, err
			}
		}
		return 0, unix.UtimesNanoAt(unix.AT_FDCWD, pathOf(fd), times, 0)
	}
}

func inNanoseconds(c *call, address uint64) ([]unix.Timespec, error) {
	times := make([]unix.Timespec, 2)
	return times, c.decode(address, times)
}

func setAttribute(c *call, fd int, args []uint64) (int, error) {
	name, err := c.text(args[0])
	if err != nil {
		return 0, err
	}
	if args[2] > maxAttributeSize {
		return 0, unix.E2BIG
	}
	value := make([]byte, args[2])
	if err := c.decode(args[1], value); err != nil {
		return 0, err
	}
	return 0, unix.Setxattr(pathOf(fd), name, value, int(int32(args[3])))
}

func removeAttribute(c *call, fd int, args []uint64) (int, error) {
	name, err := c.text(args[0])
	if err != nil {
		return 0, err
	}
	return 0, unix.Removexattr(pathOf(fd), name)
}

func getAttribute(c *call, fd int, args []uint64) (int, error) {
	name, err := c.text(args[0])
	if err != nil {
		return 0, err
	}
	value := make([]byte, min(args[2], maxAttributeSize))
	size, err := unix.Getxattr(pathOf(fd), name, value)
	if err != nil || len(value) == 0 {
		return size, err
	}
	return size, c.write(args[1], value[:size])
}
