package wasi

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// Where the tests keep things in guest memory.
const (
	atResult = 0
	atIovec  = 128
	atPath   = 256
	atData   = 1024
)

const rootFD = 3

// guest stands in for a module, with a writable /tmp.
type guest struct {
	t       testing.TB
	s       *System
	mem     []byte
	output  [3]string
	charged int64
}

func newGuest(ctx context.Context, t testing.TB, cfg Config) *guest {
	g := &guest{t: t, mem: make([]byte, 1<<20)}
	dir := t.TempDir()
	cfg.FS = vfs.New(vfs.Config{Disk: 4 << 20, Deterministic: cfg.Deterministic, Mounts: []vfs.Mount{
		vfs.Private("/tmp", func() (string, error) { return dir, nil }),
		vfs.Bytes("/file", []byte("text")),
		vfs.Special("/null", vfs.Null),
		vfs.Special("/stderr", vfs.Stderr),
	}})
	cfg.ListingMemory = cmp.Or(cfg.ListingMemory, 1<<20)
	cfg.Write = func(fd int, p []byte) { g.output[fd] += string(p) }
	if cfg.Charge == nil {
		cfg.Charge = func(units int64) { g.charged += units }
	}
	g.s = New(ctx, cfg)
	t.Cleanup(func() {
		g.s.Close()
		if err := cfg.FS.Close(); err != nil {
			t.Error(err)
		}
	})
	return g
}

func (g *guest) call(name string, args ...uint64) Errno {
	g.t.Helper()
	fn := Functions[slices.IndexFunc(Functions, func(fn Function) bool { return fn.Name == name })]
	if len(args) != len(fn.Params) {
		g.t.Fatalf("%s takes %d arguments", name, len(fn.Params))
	}
	return fn.Call(g.s, g.mem, args)
}

func (g *guest) expect(want Errno, name string, args ...uint64) {
	g.t.Helper()
	if got := g.call(name, args...); got != want {
		g.t.Fatalf("%s%v: errno %d, want %d", name, args, got, want)
	}
}

func (g *guest) result() uint64 { return uint64(le.Uint32(g.mem[atResult:])) }

func (g *guest) path(name string) (size uint64) { return uint64(copy(g.mem[atPath:], name)) }

func (g *guest) open(name string, how, rights, flags uint64) uint64 {
	g.t.Helper()
	g.expect(vfs.OK, "path_open", rootFD, lookupFollow, atPath, g.path(name), how, rights, 0, flags, atResult)
	return g.result()
}

func (g *guest) iovec(size int) {
	le.PutUint32(g.mem[atIovec:], atData)
	le.PutUint32(g.mem[atIovec+4:], uint32(size))
}

func (g *guest) write(fd uint64, text string) {
	g.t.Helper()
	g.iovec(copy(g.mem[atData:], text))
	g.expect(vfs.OK, "fd_write", fd, atIovec, 1, atResult)
}

func (g *guest) read(fd uint64, size int) string {
	g.t.Helper()
	g.iovec(size)
	g.expect(vfs.OK, "fd_read", fd, atIovec, 1, atResult)
	return string(g.mem[atData:][:g.result()])
}

func (g *guest) now(clock uint64) uint64 {
	g.t.Helper()
	g.expect(vfs.OK, "clock_time_get", clock, 0, atResult)
	return le.Uint64(g.mem[atResult:])
}

func (g *guest) sleep(timeout uint64, flags uint16) Errno {
	record := g.mem[atData:][:subscriptionSize]
	clear(record)
	le.PutUint32(record[16:], clockMonotonic)
	le.PutUint64(record[24:], timeout)
	le.PutUint16(record[40:], flags)
	return g.call("poll_oneoff", atData, atPath, 1, atResult)
}
