package confine

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// This architecture has none of the older system calls.
var forbiddenArchCalls, archOpenCalls []uint32

func archFileCalls() map[uint32]fileCall { return nil }
