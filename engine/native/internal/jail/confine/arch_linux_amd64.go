package confine

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var (
	forbiddenArchCalls = []uint32{unix.SYS_IOPL, unix.SYS_IOPERM, unix.SYS_MODIFY_LDT, unix.SYS_USELIB}
	archOpenCalls      = []uint32{unix.SYS_OPEN}
)

// archFileCalls returns the older forms of [fileCalls].
func archFileCalls() map[uint32]fileCall {
	return map[uint32]fileCall{
		unix.SYS_CHMOD:     {byPath, setMode},
		unix.SYS_CHOWN:     {byPath, setOwner},
		unix.SYS_LCHOWN:    {byLink, setOwner},
		unix.SYS_UTIME:     {byPath, setTimes(inSeconds)},
		unix.SYS_UTIMES:    {byPath, setTimes(inMicroseconds)},
		unix.SYS_FUTIMESAT: {orDescriptor(byFolder(noFlags)), setTimes(inMicroseconds)},
	}
}

func inSeconds(c *call, address uint64) ([]unix.Timespec, error) {
	var seconds [2]int64
	err := c.decode(address, &seconds)
	return []unix.Timespec{{Sec: seconds[0]}, {Sec: seconds[1]}}, err
}

func inMicroseconds(c *call, address uint64) ([]unix.Timespec, error) {
	times, err := inNanoseconds(c, address)
	for i := range times {
		if times[i].Nsec < 0 || times[i].Nsec >= 1e6 {
			return nil, unix.EINVAL
		}
		times[i].Nsec *= 1000
	}
	return times, err
}
