package proc

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// execute sets the limits and becomes the interpreter. It returns only on failure.
//
// Go's runtime may already map more than the data limit allows, and dies if it
// is refused memory or a thread. So unlike [syscall.Exec], this allocates
// everything before it sets a limit.
func execute(plan *Plan, limits []resourceLimit) error {
	argv, argvErr := syscall.SlicePtrFromStrings(plan.Argv)
	env, envErr := syscall.SlicePtrFromStrings(plan.Env)
	if err := errors.Join(argvErr, envErr); err != nil {
		return err
	}
	// Go raises the limit on open files at start, and only Exec puts it back. This one fails, having done so.
	_ = syscall.Exec("", nil, nil)
	runtime.GOMAXPROCS(1) // no other goroutine runs meanwhile
	set, errno := limitAndExec(limits, &argv[0], &env[0])
	if set < len(limits) {
		return limits[set].refusal(errno)
	}
	return errno
}

// limitAndExec returns how many limits it set before a call failed. It can neither
// grow its stack nor be preempted.
//
//go:nosplit
//go:norace
func limitAndExec(limits []resourceLimit, argv, env **byte) (set int, errno syscall.Errno) {
	for ; set < len(limits); set++ {
		l := &limits[set]
		if _, _, errno = syscall.RawSyscall6(unix.SYS_PRLIMIT64, 0, uintptr(l.resource), uintptr(unsafe.Pointer(&l.value)), 0, 0, 0); errno != 0 {
			return set, errno
		}
	}
	_, _, errno = syscall.RawSyscall(unix.SYS_EXECVE, uintptr(unsafe.Pointer(*argv)), uintptr(unsafe.Pointer(argv)), uintptr(unsafe.Pointer(env)))
	return set, errno
}
