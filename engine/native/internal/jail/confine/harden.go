//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Harden takes from the calling thread, which must be locked, its privileges, the
// dangerous system calls, and the Unix sockets of other processes. abi is the version
// of Landlock to use, or zero for none.
func Harden(abi int) error {
	if err := dropPrivileges(); err != nil {
		return err
	}
	if abi >= abiRefer {
		// A domain of its own keeps the thread out of the wrapper's processes, which no
		// filter binds. Any ruleset forbids renames between folders unless it grants them.
		rules, err := newRuleset(abi, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX|unix.LANDLOCK_ACCESS_FS_REFER)
		if err != nil {
			return err
		}
		defer unix.Close(rules.fd)
		if err := rules.allow("/", unix.LANDLOCK_ACCESS_FS_REFER); err != nil {
			return err
		}
		if err := rules.enforce(); err != nil {
			return err
		}
	}
	_, err := hardenFilter(abi).install(0)
	return err
}

// dropPrivileges leaves the calling thread no capability and no way to gain one.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid new privileges: %w", err)
	}
	// Only a privileged thread may empty its bounding set, and no other needs to.
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; {
		capability++
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return nil
}
