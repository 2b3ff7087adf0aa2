// Package capture takes a script's output to the result, the log and the
// caller's writers, within the limits on each.
package capture

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Config says where output goes and how much of it. Any writer may be nil.
type Config struct {
	Keep  int64 // bytes of each stream to keep for the result
	Limit int64 // bytes that both streams together may reach

	Log            io.Writer // gets both streams, and tracks its own failures
	Stdout, Stderr io.Writer // may stall or fail
}

// Output is the [engine.Output] of one run.
type Output struct {
	mu      sync.Mutex
	keep    int64
	room    int64 // what is left of Config.Limit
	log     io.Writer
	streams [2]stream
}

type stream struct {
	name string
	head strings.Builder
	cut  bool
	live *relay
}

// New returns an empty Output.
func New(c Config) *Output {
	o := &Output{keep: c.Keep, room: c.Limit, log: c.Log}
	o.streams[0].name, o.streams[1].name = "stdout", "stderr"
	o.streams[0].live = newRelay(c.Stdout)
	if sameWriter(c.Stdout, c.Stderr) {
		// One relay, so that a write never overlaps one that is stuck.
		o.streams[1].live = o.streams[0].live
	} else {
		o.streams[1].live = newRelay(c.Stderr)
	}
	return o
}

func sameWriter(a, b io.Writer) (same bool) {
	defer func() { _ = recover() }() // the dynamic type need not be comparable
	return a == b
}

// Write implements [engine.Output].
func (o *Output) Write(ctx context.Context, to engine.Stream, p []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	s := &o.streams[to-engine.Stdout]

	var overflow error
	if int64(len(p)) > o.room {
		p, s.cut, overflow = p[:o.room], true, engine.ErrOutputLimit
	}
	if len(p) == 0 {
		return overflow
	}
	o.room -= int64(len(p))

	kept := min(int64(len(p)), o.keep-int64(s.head.Len()))
	s.head.Write(p[:kept])
	s.cut = s.cut || kept < int64(len(p))
	if o.log != nil {
		_, _ = o.log.Write(p)
	}
	if s.live != nil {
		if err := s.live.write(ctx, p); err != nil && overflow == nil {
			return err
		}
	}
	return overflow
}

// Summary is what became of a run's output.
type Summary struct {
	Stdout, Stderr string
	Truncated      bool
	Stalled        bool // a live writer was still blocked when the run's time was up
	Warnings       []string
}

// Summary reports on the output so far.
func (o *Output) Summary() Summary {
	o.mu.Lock()
	defer o.mu.Unlock()
	sum := Summary{Stdout: o.streams[0].text(), Stderr: o.streams[1].text()}
	for i := range o.streams {
		s := &o.streams[i]
		sum.Truncated = sum.Truncated || s.cut
		switch {
		case s.live == nil:
		case s.live.stalled:
			sum.Stalled = true
			sum.Warnings = append(sum.Warnings, fmt.Sprintf("the reader of %s stalled and missed some output", s.name))
		case s.live.err != nil:
			sum.Warnings = append(sum.Warnings, fmt.Sprintf("cannot pass on %s: %v", s.name, s.live.err))
		}
	}
	return sum
}

func (s *stream) text() string {
	if s.cut {
		return Whole(s.head.String())
	}
	return s.head.String()
}

// Whole returns the head of a longer text, less a last character that was cut in two.
func Whole(text string) string {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRuneInString(text[i:]) {
			return text[:i]
		}
	}
	return text
}
