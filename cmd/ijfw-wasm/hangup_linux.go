package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// untilStdoutCloses returns a context that also ends when nobody can read stdout
// any more, as when the parent was killed, without waiting for a write to fail.
func untilStdoutCloses(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		stdout := []unix.PollFd{{Fd: int32(unix.Stdout)}} // with no events, only a hang-up or an error wakes it
		_, err := unix.Poll(stdout, -1)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(stdout, -1)
		}
		if err == nil && stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			// A reader that leaves after the last answer has interrupted nothing.
			time.Sleep(100 * time.Millisecond)
			cancel(syscall.EPIPE)
		}
	}()
	return ctx
}
