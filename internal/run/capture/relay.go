package capture

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"time"
)

const (
	// chunkSize bounds the copy that a stuck write holds on to.
	chunkSize = 64 << 10

	// grace is how long a writer has for a stopped script's last output. It is
	// long enough that a busy machine does not pass for a stalled reader.
	grace = 250 * time.Millisecond
)

// relay feeds a caller's writer, and can walk away from a write that blocks.
// Once it has, or a write has failed, it never calls the writer again.
type relay struct {
	w       io.Writer
	inline  bool // w cannot block
	chunk   []byte
	done    chan error
	giveUp  time.Time // set once the context is seen to have ended
	stalled bool
	err     error
}

func newRelay(w io.Writer) *relay {
	switch w.(type) {
	case nil:
		return nil
	case *bytes.Buffer, *strings.Builder:
		return &relay{w: w, inline: true}
	}
	return &relay{w: w, done: make(chan error, 1)}
}

// write returns the writer's error. A stall is none: the context has ended by
// then, and its cause is the reason for the stop.
func (r *relay) write(ctx context.Context, p []byte) error {
	if r.inline {
		return writeAll(r.w, p)
	}
	for chunk := range slices.Chunk(p, chunkSize) {
		if r.stalled || r.err != nil {
			break
		}
		// A stuck write outlives p, which may be guest memory.
		r.chunk = append(r.chunk[:0], chunk...)
		go func() { r.done <- writeAll(r.w, r.chunk) }()
		r.wait(ctx)
	}
	return r.err
}

func (r *relay) wait(ctx context.Context) {
	began := time.Now()
	select {
	case r.err = <-r.done:
		return
	case <-ctx.Done():
	}
	// Counting from the start of the write lets go at once of one long stuck.
	if r.giveUp.IsZero() {
		r.giveUp = began.Add(grace)
	}
	select {
	case r.err = <-r.done:
	case <-time.After(time.Until(r.giveUp)):
		r.stalled = true
	}
}

func writeAll(w io.Writer, p []byte) error {
	n, err := w.Write(p)
	if err == nil && n < len(p) {
		return io.ErrShortWrite
	}
	return err
}
