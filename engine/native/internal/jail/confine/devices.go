//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// statusUnsealed is how the second step says that it did not start the command.
const statusUnsealed = 126

// runSeal runs a command as [SealArgs] describes.
func runSeal(argv []string) (int, error) {
	if len(argv) == 0 {
		return 0, errors.New("no command to run")
	}
	if unix.Unshare(unix.CLONE_NEWNS) == nil {
		if err := sealDevices(); err != nil {
			return 0, err
		}
		return 0, become(argv)
	}

	// A process with threads cannot enter a user namespace, so a child does.
	uid, gid := os.Geteuid(), os.Getegid()
	pid, err := syscall.ForkExec("/proc/self/exe", append(os.Args[:1:1], reexec.Args(sealChildRole, argv...)...), &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: inheritedFiles(),
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
		},
	})
	if err == nil {
		if status, err := reapUntil(pid); status != statusUnsealed {
			return status, err
		}
	}
	// Some systems allow namespaces to bwrap alone.
	var null unix.Stat_t
	if unix.Stat("/dev/null", &null) != nil || int(null.Uid) == uid {
		return 0, errors.New("cannot make a mount namespace, without which a script could change the modes of the host's devices")
	}
	return 0, become(argv)
}

// runSealChild is the second step, in namespaces of its own.
func runSealChild(argv []string) (int, error) {
	if sealDevices() != nil {
		return statusUnsealed, nil //nolint:nilerr // the parent decides whether that is an error
	}
	// bwrap refuses to start with capabilities that its user would not have.
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("drop capabilities: %w", err)
	}
	return 0, become(argv)
}

// sealDevices puts each device on a read-only mount, where it can be written to but not
// changed. The calling thread must have a mount namespace of its own.
func sealDevices() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("keep mounts from reaching the host: %w", err)
	}
	for _, path := range append([]string{"/dev/tty"}, devices...) {
		var mount unix.Statfs_t
		err := unix.Statfs(path, &mount)
		if err == nil {
			err = unix.Mount(path, path, "", unix.MS_BIND, "")
		}
		if err == nil {
			kept := uintptr(mount.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
			err = unix.Mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|kept, "")
		}
		if err != nil {
			return fmt.Errorf("make %s read-only: %w", path, err)
		}
	}
	return nil
}
