//go:build darwin || freebsd || netbsd

package vfs

import "syscall"

func statTimes(st *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return st.Atimespec, st.Ctimespec
}
