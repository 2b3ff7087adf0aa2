package wasi

import "time"

// Advance moves a deterministic run's clocks on, as if it had computed for d.
// Real clocks need no help.
func (s *System) Advance(d time.Duration) {
	if s.cfg.Deterministic {
		s.virtual = min(s.virtual+d, lastInstant)
	}
}
