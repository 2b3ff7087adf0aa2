package wasi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// fed returns a descriptor that blocks, and gives what r does.
func (g *guest) fed(r io.ReadCloser) uint64 {
	g.t.Helper()
	reader, writer, _ := g.s.newPipe(0)
	if _, errno := g.s.Feed(writer, r); errno != vfs.OK {
		g.t.Fatalf("Feed: errno %d", errno)
	}
	g.s.Release(writer)
	return uint64(reader)
}

func TestLinksCarryMoreThanAPipeHolds(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	reader, writer, _ := g.s.newPipe(0)
	r, w := io.Pipe()
	g.s.Drain(reader, w)
	g.s.Release(reader)
	got := make(chan []byte)
	go func() { all, _ := io.ReadAll(r); got <- all }()
	text := strings.Repeat("0123456789", 70_000)
	g.write(uint64(writer), text)
	g.expect(vfs.OK, "fd_close", uint64(writer))
	g.s.Await(time.Minute, func() bool { return len(g.s.links.all) == 0 })

	fd := g.fed(io.NopCloser(bytes.NewReader(<-got)))
	var back strings.Builder
	for part := g.read(fd, 5000); part != ""; part = g.read(fd, 5000) {
		back.WriteString(part)
	}
	if back.String() != text || g.s.piped != 0 {
		t.Errorf("%d bytes of %d came back, and %d are still counted", back.Len(), len(text), g.s.piped)
	}
}

type endless struct {
	given  atomic.Int64
	closed atomic.Bool
}

func (e *endless) Read(p []byte) (int, error) { e.given.Add(int64(len(p))); return len(p), nil }
func (e *endless) Close() error               { e.closed.Store(true); return nil }

func TestFeedIsHeldBackAndClosedWithItsReader(t *testing.T) {
	g, source := newGuest(t.Context(), t, Config{}), &endless{}
	fd := g.fed(source)
	g.read(fd, 1)
	g.sleep(uint64(20*time.Millisecond), 0)
	if given := source.given.Load(); given > linkedCapacity+4*linkChunk || source.closed.Load() {
		t.Errorf("%d bytes were taken for a guest that read one", given)
	}
	if g.expect(vfs.OK, "fd_close", fd); !source.closed.Load() {
		t.Error("the source is still open")
	}
}

func TestFailedFeedIsNoCleanEnd(t *testing.T) {
	g, reset := newGuest(t.Context(), t, Config{}), errors.New("reset")
	fd := g.fed(io.NopCloser(io.MultiReader(strings.NewReader("part"), iotest.ErrReader(reset))))
	if got := g.read(fd, 10); got != "part" {
		t.Errorf("read %q", got)
	}
	if g.expect(vfs.EIO, "fd_read", fd, atIovec, 1, atResult); !errors.Is(g.s.Failure(uint32(fd)), reset) {
		t.Errorf("the failure is %v", g.s.Failure(uint32(fd)))
	}
}

func TestWaitForLinkEndsWithTheRunAndSparesThreads(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	threaded := true
	g := newGuest(ctx, t, Config{Threaded: func() bool { return threaded }})
	silent, _ := io.Pipe()
	fd := g.fed(silent)
	g.iovec(1)
	g.expect(vfs.EAGAIN, "fd_read", fd, atIovec, 1, atResult)
	threaded = false
	time.AfterFunc(10*time.Millisecond, cancel)
	if g.call("fd_read", fd, atIovec, 1, atResult); ctx.Err() == nil {
		t.Error("the read did not wait")
	}
}

func TestLinkOutlivesACallButNotARollback(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	r, w := io.Pipe()
	fd := g.fed(r)
	go func() { _, _ = io.WriteString(w, "one"); _, _ = io.WriteString(w, "two") }()
	g.s.Save()
	if got := g.read(fd, 3); got != "one" {
		t.Errorf("read %q", got)
	}
	g.s.Await(time.Minute, func() bool { return g.s.Ready(uint32(fd), false) })
	g.s.Save()
	for range 2 {
		g.s.Restore()
		if got := g.read(fd, 9); got != "two" {
			t.Errorf("after a rollback, read %q", got)
		}
		g.expect(vfs.EIO, "fd_read", fd, atIovec, 1, atResult)
	}
	if _, err := w.Write([]byte("three")); !errors.Is(err, errRolledBack) {
		t.Errorf("the host's writer got %v", err)
	}
}
