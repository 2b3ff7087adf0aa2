package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/bench/internal/report"
)

// rounds is the most turns that a cell of g gets. Short batches get many, so
// that a busy moment on the machine spoils few of them.
func (s *session) rounds(g group) int {
	switch measure := g[0].Measure; {
	case s.Quick:
		return cmp.Or(s.Rounds, 3)
	case measure == report.Start, measure == report.Warm, measure == report.Throughput:
		return cmp.Or(s.Rounds, 31)
	}
	return cmp.Or(s.Rounds, 5)
}

// allowance is how long a cell may have taken and still get another turn.
func (s *session) allowance(c *cell) time.Duration {
	switch {
	case s.Quick:
		return time.Second / 2
	case c.Measure == report.First && report.ForGoals(c.Key):
		return 20 * time.Second
	case c.Measure == report.Script, c.Measure == report.Tools, c.Measure == report.Tasks && report.ForGoals(c.Key):
		return 8 * time.Second
	case report.ForGoals(c.Key):
		return 5 * time.Second
	case c.Measure == report.Kernels, c.Measure == report.Tasks:
		return time.Second / 4
	}
	return time.Second / 2
}

func (s *session) progress(done int, step string) {
	if s.Progress == nil {
		return
	}
	total := 0
	for _, g := range s.groups {
		total += len(g) * s.rounds(g)
	}
	s.Progress(done, total, step)
}

// fill takes every sample.
func (s *session) fill(ctx context.Context) error {
	done := 0
	for _, g := range s.groups {
		if err := s.fillGroup(ctx, g, &done); err != nil {
			return err
		}
	}
	return nil
}

// fillGroup gives the cells a turn each, round after round. Every other round goes
// backwards, so that a drift in the machine's speed favours none.
func (s *session) fillGroup(ctx context.Context, g group, done *int) error {
	defer s.closeWorkers()
	s.progress(*done, fmt.Sprintf("%s %s: preparing", g[0].Measure, g[0].Language))
	if err := s.prepare(ctx, g); err != nil {
		return err
	}
	for range s.rounds(g) {
		for _, c := range g {
			if c.Failure == "" && c.Unsupported == "" && (s.Rounds > 0 || c.spent < s.allowance(c)) {
				s.progress(*done, fmt.Sprintf("%s %s %s on %s", c.Measure, c.Language, c.Workload, c.Engine))
				s.turn(ctx, c)
			}
			if *done++; ctx.Err() != nil {
				return ctx.Err()
			}
		}
		slices.Reverse(g)
	}
	return nil
}

// turn adds a sample. After one bad run none of a cell's samples count.
func (s *session) turn(ctx context.Context, c *cell) {
	value, err := s.sample(ctx, c)
	switch {
	case err == nil:
		c.Samples = append(c.Samples, value)
	case errors.Is(err, errors.ErrUnsupported), c.subject.Lacks(err):
		c.Samples, c.Unsupported = nil, s.brief(err)
	default:
		c.Samples, c.Failure = nil, s.brief(err)
	}
}

// brief makes an error one line, and keeps the two ends of a long one.
func (s *session) brief(err error) string {
	text := strings.NewReplacer(s.finder.Temp, "TEMP", s.finder.Cache, "CACHE").Replace(err.Error())
	const half = 150
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > 2*half {
		return string(letters[:half]) + " … " + string(letters[len(letters)-half:])
	}
	return string(letters)
}
