package wasm

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/cpu"
)

// compilerIdentity differs between two hosts whenever wazero would not share
// machine code between them.
func compilerIdentity() string {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				version = dep.Version
			}
		}
	}
	return fmt.Sprint(version, runtime.GOOS, runtime.GOARCH,
		cpu.X86.HasSSE41, cpu.X86.HasBMI1, cpu.X86.HasBMI2, cpu.X86.HasPOPCNT, cpu.ARM64.HasATOMICS)
}

// Slowness explains why scripts run slowly here. It is empty where wazero compiles to machine code.
func Slowness() string {
	if runtime.GOARCH == "arm64" || (runtime.GOARCH == "amd64" && cpu.X86.HasSSE41) {
		return ""
	}
	return "wazero has no compiler for this processor (" + runtime.GOARCH + "), so scripts run about 50 times slower"
}
