package wasi

import (
	"math"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	hostclock "github.com/ijfw/ijfw-wasm/internal/clock"
)

// The clocks. The last two count the run's time less its sleeps.
const (
	clockRealtime = iota
	clockMonotonic
	clockProcess
	clockThread
)

const (
	// tick is how far a deterministic clock moves at each reading.
	tick = 10 * time.Microsecond

	// uptime is where the monotonic clock starts: later than any reading that
	// an image can have kept from its boot.
	uptime = time.Hour

	// lastInstant is where a deterministic clock stops, short of overflow.
	lastInstant = time.Duration(math.MaxInt64-vfs.Epoch) - 2*uptime
)

// now reads a clock, in nanoseconds.
func (s *System) now(clock uint32) int64 {
	var elapsed time.Duration
	switch {
	case s.cfg.Deterministic:
		s.virtual = min(s.virtual+tick, lastInstant)
		elapsed = s.virtual
	case clock == clockRealtime:
		return hostclock.UnixNano()
	default:
		elapsed = s.started.Elapsed()
	}
	switch clock {
	case clockRealtime:
		return vfs.Epoch + int64(elapsed)
	case clockMonotonic:
		return int64(uptime + elapsed)
	}
	return int64(elapsed - s.slept)
}

// Busy returns the run's time less its sleeps.
func (s *System) Busy() time.Duration { return time.Duration(s.now(clockProcess)) }

// sleep reports false if the run ended first.
func (s *System) sleep(d time.Duration) bool {
	if s.cfg.Deterministic {
		d = min(d, lastInstant-s.virtual)
		s.virtual += d
		s.slept += d
		return true
	}
	// On Windows, timers go by a coarser clock than the guest's, and can be early.
	began := hostclock.Start()
	for left := d; left > 0; left = d - began.Elapsed() {
		select {
		case <-time.After(left):
		case <-s.ctx.Done():
			return false
		}
	}
	s.slept += d
	s.waited()
	return true
}

func clockResGet(_ *System, c call) Errno {
	if c.u32(0) > clockThread {
		return vfs.EINVAL
	}
	return c.put64(1, int64(time.Microsecond))
}

func clockTimeGet(s *System, c call) Errno {
	if c.u32(0) > clockThread {
		return vfs.EINVAL
	}
	return c.put64(2, s.now(c.u32(0)))
}
