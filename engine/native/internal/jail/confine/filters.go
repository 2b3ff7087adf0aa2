//go:build linux && (amd64 || arm64)

package confine

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	namespaceFlags = unix.CLONE_NEWNS | unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

	socketTypeBits = 0xf
	ioprioProcess  = 1

	ioctlGroupBits = 0xff00
	ioctlTerminal  = 'T' << 8 // also FIONREAD, FIONBIO and the like
	ioctlSocket    = 0x89 << 8
	ioctlSetOwner  = 0x8901     // FIOSETOWN
	ioctlGetAttrs  = 0x801c581f // FS_IOC_FSGETXATTR
	ioctlExtents   = 0xc020660b // FS_IOC_FIEMAP
)

// forbiddenCalls reach other processes, state of the whole machine, or parts of the
// kernel that no script needs.
var forbiddenCalls = []uint32{
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PROCESS_MADVISE,
	unix.SYS_PROCESS_MRELEASE, unix.SYS_PIDFD_GETFD, unix.SYS_KCMP, unix.SYS_MIGRATE_PAGES, unix.SYS_MOVE_PAGES,

	unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT,

	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_OPEN_TREE,
	unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR, unix.SYS_FSOPEN, unix.SYS_FSCONFIG,
	unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_STATMOUNT, unix.SYS_LISTMOUNT, unix.SYS_OPEN_BY_HANDLE_AT,
	unix.SYS_SETNS, unix.SYS_LISTNS,

	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
	unix.SYS_SEMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
	unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,

	unix.SYS_SYSLOG, unix.SYS_ACCT, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD, unix.SYS_SWAPON, unix.SYS_SWAPOFF,
	unix.SYS_REBOOT, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD, unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE,
	unix.SYS_DELETE_MODULE, unix.SYS_SETTIMEOFDAY, unix.SYS_CLOCK_SETTIME, unix.SYS_SETHOSTNAME,
	unix.SYS_SETDOMAINNAME, unix.SYS_VHANGUP,
}

// commonRules hold under every wrapper. Calls that hide their arguments from a filter
// are reported missing, so that libraries fall back on older ones.
func commonRules() code {
	return slices.Concat(
		oneOf(slices.Concat(forbiddenCalls, forbiddenArchCalls), deny(unix.EPERM)),
		oneOf([]uint32{unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER},
			deny(unix.ENOSYS)),
		is(unix.SYS_CLONE, arg(0), hasAny(namespaceFlags, deny(unix.EPERM)), allow()),
		is(unix.SYS_UNSHARE, arg(0), hasAny(namespaceFlags|unix.CLONE_NEWTIME, deny(unix.EPERM)), allow()),
		// A listener of the script's own could approve calls in place of a dead broker.
		is(unix.SYS_SECCOMP, arg(1), hasAny(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, deny(unix.EPERM)), allow()),
	)
}

// socketRules allow the internet's families only with network. Unless Landlock can
// tell whose a Unix socket is, they allow only pairs that cannot be pointed elsewhere.
func socketRules(abi int, network bool) code {
	var families code
	if network {
		families = slices.Concat(
			oneOf([]uint32{unix.AF_INET, unix.AF_INET6}, allow()),
			// Resolvers list the machine's addresses through this one.
			is(unix.AF_NETLINK, arg(2), is(unix.NETLINK_ROUTE, allow()), deny(unix.EACCES)),
		)
	}
	pairs := slices.Concat(argBits(1, socketTypeBits),
		oneOf([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, allow()), deny(unix.EACCES))
	if abi >= abiUnixSockets {
		families, pairs = append(families, is(unix.AF_UNIX, allow())...), allow()
	}
	return slices.Concat(
		is(unix.SYS_SOCKET, arg(0), families, deny(unix.EACCES)),
		is(unix.SYS_SOCKETPAIR, arg(0), is(unix.AF_UNIX, pairs), deny(unix.EACCES)),
	)
}

// terminalRules refuse the requests that type into a terminal or take it over.
func terminalRules() code {
	return oneOf([]uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD, unix.TIOCCONS}, deny(unix.EPERM))
}

// hardenFilter leaves files, processes and the internet to the wrapper.
func hardenFilter(abi int) code {
	return filter(
		commonRules(),
		socketRules(abi, true),
		is(unix.SYS_IOCTL, arg(1), terminalRules(), allow()),
	)
}

// jailFilter covers all that Landlock leaves open at the given ABI.
func jailFilter(c *Config) code {
	return filter(commonRules(), socketRules(c.ABI, c.Network), ioctlRules(c.ABI), fileRules(c.ABI), processRules(c.ABI))
}

// ioctlRules list what is allowed, because each file system has requests of its own
// that change a file through a read-only descriptor.
func ioctlRules(abi int) code {
	var owners code
	if abi < abiScopes {
		owners = oneOf([]uint32{ioctlSetOwner, unix.SIOCSPGRP}, deny(unix.EPERM))
	}
	return is(unix.SYS_IOCTL,
		arg(1), terminalRules(), owners,
		oneOf([]uint32{unix.FS_IOC_GETFLAGS, ioctlGetAttrs, ioctlExtents, unix.FICLONE, unix.FICLONERANGE}, allow()),
		argBits(1, ioctlGroupBits), oneOf([]uint32{ioctlTerminal, ioctlSocket}, allow()),
		deny(unix.ENOTTY),
	)
}

func fileRules(abi int) code {
	brokered := fileCalls()
	if abi >= abiTruncate {
		delete(brokered, unix.SYS_TRUNCATE)
	}
	// Landlock asks for no right to open a file for neither reading nor writing, and
	// at first for none to truncate one that is opened for reading.
	openFlags := func(index uint32) code {
		return slices.Concat(argBits(index, unix.O_ACCMODE|unix.O_TRUNC),
			oneOf([]uint32{unix.O_ACCMODE, unix.O_ACCMODE | unix.O_TRUNC, unix.O_RDONLY | unix.O_TRUNC}, deny(unix.EACCES)),
			allow())
	}
	return slices.Concat(
		is(unix.SYS_OPENAT, openFlags(2)),
		oneOf(archOpenCalls, openFlags(1)),
		oneOf(slices.Sorted(maps.Keys(brokered)), askBroker()),
		oneOf([]uint32{unix.SYS_OPENAT2, unix.SYS_SETXATTRAT, unix.SYS_GETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR},
			deny(unix.ENOSYS)),
	)
}

func processRules(abi int) code {
	onlySelf := func(index uint32) code { return slices.Concat(arg(index), is(0, allow()), askBroker()) }
	rules := slices.Concat(
		oneOf([]uint32{unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETPARAM,
			unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETATTR}, onlySelf(0)),
		is(unix.SYS_SETPRIORITY, arg(0), is(unix.PRIO_PROCESS, onlySelf(1)), deny(unix.EPERM)),
		is(unix.SYS_IOPRIO_SET, arg(0), is(ioprioProcess, onlySelf(1)), deny(unix.EPERM)),
	)
	if abi >= abiScopes {
		return rules
	}
	return slices.Concat(rules,
		// Zero is the caller's group, which lies inside the jail's own session.
		oneOf([]uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO},
			onlySelf(0)),
		is(unix.SYS_PIDFD_SEND_SIGNAL, deny(unix.ENOSYS)),
		// The owner of a descriptor is sent a signal when it becomes ready.
		is(unix.SYS_FCNTL, arg(1), oneOf([]uint32{unix.F_SETOWN, unix.F_SETOWN_EX}, deny(unix.EPERM)), allow()),
	)
}
