package wasm

import (
	"context"
	"errors"
	"sync"
)

// slot prepares one language once, however many callers ask at the same time.
// The work belongs to none of them: one that gives up leaves it running for the rest.
type slot struct {
	lang *language
	cfg  Config

	mu      sync.Mutex
	current *preparation // nil before the first use
	closed  bool
}

type preparation struct {
	cancel context.CancelFunc
	done   chan struct{}
	in     *interpreter // set, or else err, before done is closed
	err    error
}

func (s *slot) get(ctx context.Context) (*interpreter, error) {
	p, err := s.begin()
	if err != nil {
		return nil, err
	}
	select {
	case <-p.done:
		return p.in, p.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// begin returns the current preparation, or starts one if there is none or the last failed.
func (s *slot) begin() (*preparation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the engine is closed")
	}
	if s.current == nil || s.current.failed() {
		ctx, cancel := context.WithCancel(context.Background())
		p := &preparation{cancel: cancel, done: make(chan struct{})}
		s.current = p
		go func() {
			defer close(p.done)
			defer cancel()
			p.in, p.err = prepare(ctx, s.lang, s.cfg)
		}()
	}
	return s.current, nil
}

func (p *preparation) failed() bool {
	select {
	case <-p.done:
		return p.err != nil
	default:
		return false
	}
}

func (s *slot) close() error {
	s.mu.Lock()
	p := s.current
	s.current, s.closed = nil, true
	s.mu.Unlock()
	if p == nil {
		return nil
	}
	p.cancel()
	<-p.done
	if p.in == nil {
		return nil
	}
	return p.in.close()
}
