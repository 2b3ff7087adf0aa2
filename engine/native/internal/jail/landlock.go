package jail

import (
	"os"
	"runtime"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail/confine"
)

// Landlock confines a process with Landlock and seccomp, and needs nothing installed.
// It has no Gap: seccomp closes what an older Landlock leaves open.
var Landlock = Wrapper{
	Kind:    "landlock",
	Command: landlockCommand,
	Fix:     "use Linux 5.13 or later, with landlock in the kernel's lsm= list",
}

func landlockCommand(spec *Spec, argv []string, _ func(string) (string, error)) ([]string, error) {
	abi, err := confine.ABI()
	if err != nil {
		return nil, err
	}
	config := confine.Config{
		ReadOnly: spec.ReadOnly, Writable: spec.Writable, Masked: spec.Masked,
		Network: spec.Network, Dir: spec.Dir, ABI: abi,
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return append([]string{self}, config.Args(argv)...), nil
}

// Harden closes what Linux namespaces leave open: the host's Unix sockets, by path or
// abstract, and dangerous system calls. Call it inside the wrapper, on a locked thread,
// just before exec. It is the same for every spec, and does nothing on other systems.
//
// Before Landlock's ninth ABI the kernel cannot tell whose a Unix socket is, and the
// process can then make none but connected stream pairs.
func Harden(*Spec) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	abi, _ := confine.ABI() // zero without Landlock
	return confine.Harden(abi)
}
