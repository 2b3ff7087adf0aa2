package wasi

import (
	"math"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

const (
	maxSubscriptions = 1024
	subscriptionSize = 48
	eventSize        = 32
)

// The kinds of subscription.
const (
	eventClock = iota
	eventRead
	eventWrite
)

type event struct {
	userdata uint64
	kind     byte
	errno    Errno
	wait     time.Duration
	awaited  *descriptor // a pipe that was not ready
}

// pollOneoff reports the events that come first. All but pipes are always ready,
// stdin too: to know better would take reading ahead.
func pollOneoff(s *System, c call) Errno {
	count := uint64(c.u32(2))
	if count == 0 || count > maxSubscriptions {
		return vfs.EINVAL
	}
	in, inOK := c.at(0, count*subscriptionSize)
	out, outOK := c.at(1, count*eventSize)
	if !inOK || !outOK {
		return vfs.EFAULT
	}
	s.chargeBytes(len(in))
	events := make([]event, count)
	soonest := time.Duration(math.MaxInt64)
	for i := range events {
		events[i] = s.subscribe(in[i*subscriptionSize:])
		if events[i].kind > eventWrite {
			return vfs.EINVAL
		}
		soonest = min(soonest, events[i].wait)
	}
	woken := func() bool {
		for i, e := range events {
			if e.awaited != nil && !s.blocked(e.awaited, e.kind == eventWrite) {
				events[i].wait, soonest = 0, 0
			}
		}
		return soonest == 0
	}
	if soonest > 0 && !s.Await(soonest, woken) {
		return vfs.EINTR
	}
	fired := 0
	for _, e := range events {
		if e.wait == soonest {
			record := out[fired*eventSize:][:eventSize]
			clear(record)
			le.PutUint64(record, e.userdata)
			le.PutUint16(record[8:], uint16(e.errno))
			record[10] = e.kind
			fired++
		}
	}
	return c.put32(3, uint32(fired))
}

// Ready reports whether a read of fd, or a write, would not give EAGAIN.
func (s *System) Ready(fd uint32, writing bool) bool {
	d := s.lookup(fd)
	return d == nil || !s.blocked(d, writing)
}

func (s *System) subscribe(record []byte) event {
	const absolute = 1
	e := event{userdata: le.Uint64(record), kind: record[8]}
	subject := le.Uint32(record[16:])
	switch {
	case e.kind != eventClock:
		if d := s.lookup(subject); d == nil {
			e.errno = vfs.EBADF
		} else if s.blocked(d, e.kind == eventWrite) {
			e.wait, e.awaited = math.MaxInt64, d
		}
	case subject > clockThread:
		e.errno = vfs.EINVAL
	default:
		timeout := int64(min(le.Uint64(record[24:]), math.MaxInt64))
		if le.Uint16(record[40:])&absolute != 0 {
			timeout -= s.now(subject)
		}
		e.wait = time.Duration(max(0, timeout))
	}
	return e
}
