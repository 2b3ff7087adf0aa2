// Package wasi implements WASI preview 1 over a [vfs.FS], for any WebAssembly
// runtime. It trusts no argument: a bad one gives an error number.
//
// A [Link] joins a descriptor to a stream on the host.
//
// There is one preopen, "/", and there are no sockets. The environment and
// arguments are empty, because guests start from an image and get theirs later.
package wasi

import (
	"context"
	"io"
	"math/rand/v2"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/clock"
)

// Errno is a WASI error number.
type Errno = vfs.Errno

const (
	maxDescriptors = 256
	maxIovecs      = 1024

	// chunk is the most that is moved between two charges.
	chunk = 256 << 10

	bytesPerUnit = 64
	callCost     = 16
)

// Config connects a [System] to its run. Write and Charge may panic to stop it.
type Config struct {
	FS *vfs.FS

	// Stdin is read only when the guest reads, and may be nil. A read that is
	// blocked when the run ends is left to return by itself.
	Stdin io.Reader

	// Write receives the output of descriptors 1 and 2, and must not keep p.
	Write func(fd int, p []byte)

	// Deterministic gives a virtual clock and a fixed random sequence.
	Deterministic bool

	// ListingMemory is how many bytes the listings of open folders may hold
	// before another is refused.
	ListingMemory int

	// Threaded reports whether the guest has other threads, which a call that waits for a
	// [Link] would hold up. It then gets EAGAIN. Nil means that it never has.
	Threaded func() bool

	// Idle, if set, is called as the guest begins to wait for a [Link], and awake at the end.
	Idle func() (awake func())

	// Charge is told of work done: a unit is 64 bytes, or a folder entry.
	Charge func(units int64)
}

// System is the state behind one guest's calls. It is not safe for concurrent
// use.
type System struct {
	ctx context.Context
	cfg Config
	fs  *vfs.FS

	table  []*descriptor
	listed int    // bytes held by the listings of open folders
	piped  int    // what the pipes hold
	input  []byte // receives reads of stdin
	lent   *Input // stdin, once another reader shares it
	links  links
	saved  checkpoint

	started clock.Stopwatch
	slept   time.Duration
	virtual time.Duration // what a deterministic clock has counted
	seeded  *rand.ChaCha8
}

// New returns a system whose sleeps and reads of stdin end when ctx does.
func New(ctx context.Context, cfg Config) *System {
	if cfg.Charge == nil {
		cfg.Charge = func(int64) {}
	}
	if cfg.Write == nil {
		cfg.Write = func(int, []byte) {}
	}
	cfg.FS.Meter(cfg.Charge)
	return &System{
		ctx: ctx, cfg: cfg, fs: cfg.FS, started: clock.Start(),
		table: []*descriptor{
			{device: vfs.Stdin, read: true},
			{device: vfs.Stdout, write: true},
			{device: vfs.Stderr, write: true},
			{preopen: true, read: true},
		},
	}
}

// Close closes what the guest left open. The FS remains the caller's to close.
func (s *System) Close() {
	s.unlinkAll(errRunEnded)
	for fd, d := range s.table {
		if d != nil {
			s.release(uint32(fd))
		}
	}
}

func (s *System) chargeBytes(n int) { s.cfg.Charge(int64(n/bytesPerUnit) + 1) }
