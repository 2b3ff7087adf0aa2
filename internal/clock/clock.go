// Package clock reads the time to a microsecond or better on every OS. On Windows
// Go's own clock moves in steps of up to 16 ms, which is longer than most runs.
package clock

import "time"

// Stopwatch measures time from a start, whatever is done to the system's clock.
type Stopwatch struct{ started time.Duration }

// Start returns a running stopwatch.
func Start() Stopwatch { return Stopwatch{monotonic()} }

// Elapsed returns the time since the start.
func (s Stopwatch) Elapsed() time.Duration { return monotonic() - s.started }

// UnixNano returns the nanoseconds since 1970.
func UnixNano() int64 { return unixNano() }
