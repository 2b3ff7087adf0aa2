//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// code is part of a seccomp program. Each path through it ends in a verdict or runs
// off its end, so parts can be joined.
type code []unix.SockFilter

// Offsets in the kernel's struct seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

func verdict(action uint32) code { return code{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func allow() code                { return verdict(unix.SECCOMP_RET_ALLOW) }
func askBroker() code            { return verdict(unix.SECCOMP_RET_USER_NOTIF) }
func deny(errno unix.Errno) code { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func load(offset uint32) code {
	return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// arg loads the low half of an argument. The kernel ignores the high half of all
// that are judged here, so a filter that compared it could be evaded.
func arg(index uint32) code { return load(offsetArgs + 8*index) }

// argBits loads some bits of an argument.
func argBits(index, mask uint32) code {
	return append(arg(index), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
}

// when runs body, which must end in a verdict, if the loaded word passes a test.
func when(test uint16, value uint32, body ...code) code {
	then := slices.Concat(body...)
	if len(then) > 255 || then[len(then)-1].Code != unix.BPF_RET|unix.BPF_K {
		panic("confine: a branch of a filter is too long or has no verdict")
	}
	return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(then))}}, then...)
}

func is(value uint32, body ...code) code     { return when(unix.BPF_JEQ, value, body...) }
func hasAny(bits uint32, body ...code) code  { return when(unix.BPF_JSET, bits, body...) }
func exceeds(most uint32, body ...code) code { return when(unix.BPF_JGT, most, body...) }

// oneOf runs body, which must end in a verdict, if the loaded word is among values.
func oneOf(values []uint32, body ...code) code {
	if len(values) == 0 {
		return nil
	}
	last := len(values) - 1
	var tests code
	for i, value := range values[:last] {
		tests = append(tests, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(last - i)})
	}
	return append(tests, is(values[last], body...)...)
}

// filter makes a program of rules, each of which tests the call's number. Calls of
// another ABI, and calls newer than these rules, do not exist under it.
func filter(rules ...code) code {
	return slices.Concat(
		load(offsetArch),
		code{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}},
		deny(unix.ENOSYS),
		load(offsetNumber),
		exceeds(unix.SYS_RSEQ_SLICE_YIELD, deny(unix.ENOSYS)), // which covers x32
		slices.Concat(rules...),
		allow(),
	)
}

// install puts the calling thread under the program. It returns the listener's
// descriptor if flags ask for one.
func (c code) install(flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(c)), Filter: &c[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, fmt.Errorf("install the seccomp filter: %w", errno)
	}
	return int(fd), nil
}
