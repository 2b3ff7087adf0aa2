package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
)

// progress keeps a batch's counts on the last line of a terminal. The cursor
// rests at the start of that line, so that a notice takes its place.
type progress struct {
	terminal io.Writer
	start    time.Time

	mu       sync.Mutex
	timer    *time.Timer
	counts   batch.Counts
	width    int // of what is shown
	finished bool
}

const redrawEvery = 200 * time.Millisecond

func startProgress(terminal io.Writer) *progress {
	p := &progress{terminal: terminal, start: time.Now()}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(redrawEvery, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.finished {
			p.draw("\r")
			p.timer.Reset(redrawEvery)
		}
	})
	return p
}

func (p *progress) update(counts batch.Counts) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts = counts
}

// finish leaves the last counts on the terminal, if there are any.
func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished = true
	if p.counts.Answered > 0 {
		p.draw("\n")
	} else {
		p.erase()
	}
}

// draw and erase need mu.
func (p *progress) draw(end string) {
	elapsed := time.Since(p.start).Seconds()
	text := fmt.Sprintf("%d answered, %d failed, %d refused, %.0f s, %.0f/s",
		p.counts.Answered, p.counts.Failed, p.counts.Refused, elapsed, float64(p.counts.Answered)/max(elapsed, 0.001))
	fmt.Fprintf(p.terminal, "\r%-*s%s", p.width, text, end)
	p.width = len(text)
}

func (p *progress) erase() {
	if p.width > 0 {
		fmt.Fprintf(p.terminal, "\r%s\r", strings.Repeat(" ", p.width))
		p.width = 0
	}
}

// above returns a writer for results that go to the same terminal.
func (p *progress) above(out io.Writer) io.Writer { return aboveProgress{p, out} }

type aboveProgress struct {
	*progress
	out io.Writer
}

func (a aboveProgress) Write(line []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.erase()
	return a.out.Write(line)
}
