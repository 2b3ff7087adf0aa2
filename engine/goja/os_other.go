//go:build unix && !linux

package goja

import "syscall"

// childAttributes gives the child its own group, so that Ctrl-C reaches only the host.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// capMemory leaves memory to the watch: macOS does not reliably enforce its memory rlimits.
func capMemory(int64) error { return nil }
