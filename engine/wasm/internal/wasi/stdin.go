package wasi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// readStdin waits for input, or for the end of the run.
func (s *System) readStdin(p []byte) (int, Errno) {
	if s.lent != nil || len(s.links.all) > 0 && s.cfg.Stdin != nil {
		return s.readShared(p)
	}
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

// Input is the guest's stdin, in a form that other goroutines can read too.
type Input struct {
	from io.Reader

	mu      sync.Mutex
	held    []byte
	ended   bool
	errno   Errno
	arrived chan struct{} // closed at the end of the read in progress; nil without one
}

// Stdin reports whether fd is the run's stdin or the null device. It returns the input, unless
// that is empty or a device, such as a terminal.
func (s *System) Stdin(fd uint32) (_ *Input, is bool) {
	if d := s.lookup(fd); d == nil || d.device != vfs.Stdin {
		return nil, d != nil && d.device == vfs.Null
	}
	if file, ok := s.cfg.Stdin.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeDevice != 0 {
			return nil, true
		}
	}
	if s.cfg.Stdin == nil {
		return nil, true
	}
	return s.shared(), true
}

func (s *System) shared() *Input {
	if s.lent == nil {
		s.lent = &Input{from: s.cfg.Stdin}
	}
	return s.lent
}

// readShared is readStdin while links are to be kept going.
func (s *System) readShared(p []byte) (int, Errno) {
	for {
		n, errno, arrived := s.shared().try(p)
		if arrived == nil {
			return n, errno
		}
		select {
		case <-arrived:
			s.waited()
		case <-s.links.woken:
			s.Pump()
		case <-s.ctx.Done():
			return 0, vfs.EINTR
		}
	}
}

// try reads what has arrived, or else returns a channel to wait on.
func (in *Input) try(p []byte) (int, Errno, <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch n := copy(p, in.held); {
	case n > 0:
		in.held = in.held[n:]
		return n, vfs.OK, nil
	case in.ended:
		return 0, in.errno, nil
	case in.arrived == nil:
		in.arrived = make(chan struct{})
		go in.fetch()
	}
	return 0, vfs.OK, in.arrived
}

func (in *Input) fetch() {
	buffer := make([]byte, linkChunk)
	n, errno := readAtLeast(in.from, buffer, 1)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.held, in.ended, in.errno = append(in.held, buffer[:n]...), n == 0, errno
	close(in.arrived)
	in.arrived = nil
}

// CopyTo writes the input to w until it ends, w fails or ctx does. What w refuses stays unread.
func (in *Input) CopyTo(ctx context.Context, w io.Writer) {
	for buffer := make([]byte, linkChunk); ctx.Err() == nil; {
		switch n, _, arrived := in.try(buffer); {
		case arrived != nil:
			select {
			case <-arrived:
			case <-ctx.Done():
			}
		case n == 0:
			return
		default:
			if written, err := w.Write(buffer[:n]); err != nil {
				in.Unread(buffer[written:n])
				return
			}
		}
	}
}

// Unread puts bytes back, to be read first.
func (in *Input) Unread(p []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.held = slices.Concat(p, in.held)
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
