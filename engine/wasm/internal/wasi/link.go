package wasi

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	hostclock "github.com/ijfw/ijfw-wasm/internal/clock"
)

const (
	// maxLinks caps the links that are at work at once. Each holds up to three linkChunks.
	maxLinks  = 256
	linkChunk = 64 << 10
)

var (
	errRunEnded   = errors.New("the run has ended")
	errUnreadable = errors.New("the stream's source could not be read")
	errRolledBack = errors.New("a call was rolled back while this stream was open")
)

// Link copies bytes between the host and one of the guest's descriptors, usually a pipe.
//
// A goroutine does the host's half, which may block. The guest's half is done by
// [System.Pump], inside the guest's own calls, so that descriptors need no lock.
// The link holds the descriptor as a copy would: the guest may close its number.
type Link struct {
	d     *descriptor
	host  io.Closer
	feeds bool // the bytes go to the guest
	after []*Link

	chunks  chan []byte
	held    []byte // what a feed's descriptor has not yet accepted
	emptied bool   // a drain's descriptor has no more to give

	finished chan struct{} // closed when a drain's goroutine ends; a feed's closes chunks
	err      error         // why it ended
	stopped  chan struct{} // closed when the guest's side is gone
}

// links is what a [System] keeps of them.
type links struct {
	all []*Link

	// stirred says that one of them may be able to go on, and woken ends a wait for that.
	stirred atomic.Bool
	woken   chan struct{}
}

func (ls *links) stir() {
	ls.stirred.Store(true)
	select {
	case ls.woken <- struct{}{}:
	default:
	}
}

// Feed copies from r to the descriptor fd, until r ends or nobody can read what is
// written. It closes r, also on failure, and that must end a Read that is in progress.
// If r fails, a pipe's reader gets EIO after the last bytes, and [System.Failure] says why.
//
// r may stand for the end of something whose streams are the links in after. Its first bytes
// wait for the feeds among those, unless they lead to a pipe, and they end the drains.
func (s *System) Feed(fd uint32, r io.ReadCloser, after ...*Link) (*Link, Errno) {
	l, errno := s.link(fd, r, true)
	if errno != vfs.OK {
		return nil, errno
	}
	l.after = after
	go func() {
		defer s.links.stir()
		defer close(l.chunks)
		for buffer := make([]byte, linkChunk); l.err == nil; {
			var n int
			if n, l.err = r.Read(buffer); n == 0 {
				continue
			}
			select {
			case l.chunks <- bytes.Clone(buffer[:n]):
				s.links.stir()
			case <-l.stopped:
				return
			}
		}
	}()
	return l, vfs.OK
}

// Drain copies from the descriptor fd to w, and closes w at the end of the input. If w
// fails, the descriptor is let go, so that a pipe's writer gets EPIPE. If the link is cut
// short, w is closed too, with CloseWithError where it has that, and that must end a Write.
func (s *System) Drain(fd uint32, w io.WriteCloser) (*Link, Errno) {
	l, errno := s.link(fd, w, false)
	if errno != vfs.OK {
		return nil, errno
	}
	go func() {
		defer s.links.stir()
		defer close(l.finished)
		for l.err == nil {
			select {
			case chunk, more := <-l.chunks:
				if !more {
					l.err = w.Close()
					return
				}
				s.links.stir()
				_, l.err = w.Write(chunk)
			case <-l.stopped:
				return
			}
		}
	}()
	return l, vfs.OK
}

func (s *System) link(fd uint32, host io.Closer, feeds bool) (*Link, Errno) {
	d, errno := s.lookup(fd), vfs.OK
	switch {
	case d == nil, d.kind() == vfs.Directory, feeds && !d.write, !feeds && (!d.read || d.device == vfs.Stdin):
		errno = vfs.EBADF
	case s.cfg.Deterministic:
		errno = vfs.ENOTSUP
	case len(s.links.all) == maxLinks:
		errno = vfs.EMFILE
	}
	if errno != vfs.OK {
		abort(host, errRunEnded)
		return nil, errno
	}
	if s.links.woken == nil {
		s.links.woken = make(chan struct{}, 1)
	}
	if d.copies++; d.pipe != nil {
		d.pipe.linked = true
	}
	l := &Link{d: d, host: host, feeds: feeds, chunks: make(chan []byte, 1), finished: make(chan struct{}), stopped: make(chan struct{})}
	s.links.all = append(s.links.all, l)
	s.links.stir()
	return l, vfs.OK
}

func abort(host io.Closer, why error) {
	if pipe, ok := host.(interface{ CloseWithError(error) error }); ok {
		_ = pipe.CloseWithError(why)
	} else {
		_ = host.Close()
	}
}

// Unlink ends a link at once, unless it has ended. If why is not nil, the other side
// sees that in place of a clean end.
func (s *System) Unlink(l *Link, why error) {
	if l.d == nil {
		return
	}
	if p := l.d.pipe; p != nil && why != nil && p.failure == nil {
		p.failure = why
	}
	s.links.all = slices.DeleteFunc(s.links.all, func(other *Link) bool { return other == l })
	close(l.stopped)
	abort(l.host, why)
	s.drop(l.d)
	l.d, l.held, l.after = nil, nil, nil
	s.links.stir()
}

func (s *System) unlinkAll(why error) {
	for len(s.links.all) > 0 {
		s.Unlink(s.links.all[0], why)
	}
}

// Ended reports whether the link has nothing more to copy.
func (l *Link) Ended() bool { return l.d == nil }

// HasPipe reports whether the link is still at work, on a pipe.
func (l *Link) HasPipe() bool { return l.d != nil && l.d.pipe != nil }

// Pump lets each link take a step. The host calls it now and then while the guest
// computes; the guest's calls and waits do so themselves.
func (s *System) Pump() {
	if len(s.links.all) == 0 || !s.links.stirred.Swap(false) {
		return
	}
	s.waited()
	for _, l := range slices.Clone(s.links.all) {
		switch {
		case l.Ended(): // by an earlier step
		case l.feeds:
			s.stepFeed(l)
		default:
			s.stepDrain(l)
		}
	}
}

func (s *System) stepFeed(l *Link) {
	if l.d.pipe != nil && l.d.pipe.noReader {
		s.Unlink(l, nil)
		return
	}
	if slices.ContainsFunc(l.after, func(first *Link) bool { return first.feeds && !first.Ended() && !first.HasPipe() }) {
		return
	}
	if len(l.held) == 0 {
		select {
		case chunk, more := <-l.chunks:
			if l.held = chunk; more {
				break
			}
			if errors.Is(l.err, io.EOF) {
				l.err = nil
			}
			s.Unlink(l, l.err)
			return
		default:
			return
		}
	}
	for _, other := range l.after {
		if !other.feeds {
			s.Unlink(other, nil)
		}
	}
	n, errno := s.put(l.d, l.held, &l.d.offset)
	if l.held = l.held[n:]; errno != vfs.OK && errno != vfs.EAGAIN {
		s.Unlink(l, nil)
	}
	s.moved(n)
}

func (s *System) stepDrain(l *Link) {
	select {
	case <-l.finished:
		s.Unlink(l, l.err)
		return
	default:
	}
	if l.emptied || len(l.chunks) > 0 || l.d.pipe != nil && l.d.pipe.wouldBlock() {
		return
	}
	buffer := make([]byte, linkChunk)
	n, errno := s.get(l.d, buffer, &l.d.offset)
	if errno != vfs.OK {
		s.Unlink(l, errUnreadable)
		return
	}
	if l.emptied = n == 0; l.emptied {
		close(l.chunks)
		return
	}
	l.chunks <- buffer[:n]
	s.moved(n)
}

func (s *System) moved(n int) {
	if n > 0 {
		s.links.stir()
		s.chargeBytes(n)
	}
}

// Await keeps the links going until ready reports true or d has passed. It reports
// false if the run ended first.
func (s *System) Await(d time.Duration, ready func() bool) bool {
	if len(s.links.all) == 0 { // only time can pass, and exactly d of it on a deterministic clock
		return ready() || d <= 0 || s.sleep(d)
	}
	began := hostclock.Start()
	for {
		if s.Pump(); ready() {
			return true
		}
		left := d - began.Elapsed()
		if left <= 0 {
			return true
		}
		if len(s.links.all) == 0 {
			return s.sleep(left)
		}
		asleep, awake := hostclock.Start(), func() {}
		if s.cfg.Idle != nil {
			awake = s.cfg.Idle()
		}
		select {
		case <-s.links.woken:
		case <-time.After(left):
		case <-s.ctx.Done():
		}
		if awake(); s.ctx.Err() != nil {
			return false
		}
		s.slept += asleep.Elapsed()
		s.waited()
	}
}
