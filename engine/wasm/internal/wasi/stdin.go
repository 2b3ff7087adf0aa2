package wasi

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// readStdin waits for input, or for the end of the run.
func (s *System) readStdin(p []byte) (int, Errno) {
	// A deterministic run fills p, or its fuel would depend on how the input
	// happened to arrive.
	least := 1
	if s.cfg.Deterministic {
		least = len(p)
	}
	stdin := s.cfg.Stdin
	switch stdin.(type) {
	case nil:
		return 0, vfs.OK
	case *bytes.Reader, *bytes.Buffer, *strings.Reader: // these never block
		return readAtLeast(stdin, p, least)
	}
	if s.ctx.Err() != nil {
		return 0, vfs.EINTR
	}
	// The read may outlive the guest's memory, so it gets a buffer of its own.
	if len(s.input) < len(p) {
		s.input = make([]byte, len(p))
	}
	buffer := s.input[:len(p)]
	var n int
	done := make(chan Errno, 1)
	go func() {
		var errno Errno
		n, errno = readAtLeast(stdin, buffer, least)
		done <- errno
	}()
	select {
	case errno := <-done:
		s.waited()
		return copy(p, buffer[:n]), errno
	case <-s.ctx.Done():
		return 0, vfs.EINTR
	}
}

func readAtLeast(r io.Reader, p []byte, least int) (int, Errno) {
	n, err := io.ReadAtLeast(r, p, least)
	if n == 0 && !errors.Is(err, io.EOF) {
		return 0, vfs.EIO
	}
	return n, vfs.OK
}

// waited notes that the world may have changed. A deterministic run assumes
// that it has not, so that its charges do not depend on the kind of stdin.
func (s *System) waited() {
	if !s.cfg.Deterministic {
		s.fs.Forget()
	}
}
