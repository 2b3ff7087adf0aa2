//go:build linux && (amd64 || arm64)

package confine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32 // flags
	number uint32
	_      uint32 // architecture, which the filter has checked
	_      uint64 // instruction pointer
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// errProceed lets the kernel carry out a call. It is safe only after a decision made
// on numbers alone: other threads can change memory, descriptors and paths.
var errProceed = errors.New("proceed")

// call is a system call that waits for the broker.
type call struct {
	notification
	config *Config

	proc   int   // the caller's folder in /proc
	opened []int // closed when the call has been answered
}

// serve answers calls, with no more privilege than their callers have. It returns
// only on failure.
func serve(listener int, config *Config) error {
	runtime.LockOSThread()
	if err := dropPrivileges(); err != nil {
		return err
	}
	files := fileCalls()
	for {
		c := &call{config: config}
		switch err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification)); {
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.ENOENT):
			continue
		case err != nil:
			return fmt.Errorf("receive a system call: %w", err)
		}
		value, err := c.answer(listener, files)
		for _, fd := range c.opened {
			unix.Close(fd)
		}
		reply := response{id: c.id, value: int64(value)}
		if errors.Is(err, errProceed) {
			reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		} else if err != nil {
			errno := unix.EPERM
			errors.As(err, &errno)
			reply.errno = -int32(errno)
		}
		// Any other failure means that the caller is no longer waiting.
		for errors.Is(ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)), unix.EINTR) {
		}
	}
}

func (c *call) answer(listener int, files map[uint32]fileCall) (value int, err error) {
	if c.proc, err = c.open(unix.AT_FDCWD, "/proc/"+strconv.Itoa(int(c.thread)), unix.O_PATH); err != nil {
		return 0, err
	}
	// If the call still waits, that folder is the caller's and not a later process's.
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	}
	if err != nil {
		return 0, err
	}
	if file, ok := files[c.number]; ok {
		return file.serve(c)
	}
	return 0, c.serveProcessCall()
}

func ioctl(fd int, request uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(data)); errno != 0 {
		return errno
	}
	return nil
}

// open returns a descriptor that lasts until the call has been answered.
func (c *call) open(folder int, path string, flags int) (int, error) {
	return c.keep(unix.Openat(folder, path, flags|unix.O_CLOEXEC, 0))
}

func (c *call) keep(fd int, err error) (int, error) {
	if err == nil {
		c.opened = append(c.opened, fd)
	}
	return fd, err
}

// read copies up to size bytes of the caller's memory, stopping where it is unmapped.
func (c *call) read(address uint64, size int) ([]byte, error) {
	memory, err := c.open(c.proc, "mem", unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	n, err := unix.Pread(memory, data, int64(address))
	if err != nil {
		return nil, unix.EFAULT
	}
	return data[:n], nil
}

func (c *call) write(address uint64, data []byte) error {
	memory, err := c.open(c.proc, "mem", unix.O_WRONLY)
	if err != nil {
		return err
	}
	if n, _ := unix.Pwrite(memory, data, int64(address)); n != len(data) {
		return unix.EFAULT
	}
	return nil
}

// decode fills value, which has a fixed size, from the caller's memory.
func (c *call) decode(address uint64, value any) error {
	data, err := c.read(address, binary.Size(value))
	if err != nil {
		return err
	}
	if _, err := binary.Decode(data, binary.NativeEndian, value); err != nil {
		return unix.EFAULT
	}
	return nil
}

// text reads a C string.
func (c *call) text(address uint64) (string, error) {
	data, err := c.read(address, unix.PathMax)
	if err != nil {
		return "", err
	}
	text, _, ended := bytes.Cut(data, []byte{0})
	if !ended {
		return "", unix.ENAMETOOLONG
	}
	return string(text), nil
}
