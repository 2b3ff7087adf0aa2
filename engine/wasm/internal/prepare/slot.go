package prepare

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// Slot prepares one image once, however many callers ask at the same time.
// The work belongs to none of them: one that gives up leaves it running for the rest.
//
// The first caller gets code and an image that map the cache's files. All later ones
// get them detached from the cache. That takes milliseconds, which a
// process that runs a single script is spared.
type Slot struct {
	src Source
	cfg Config

	mu              sync.Mutex
	first, detached *preparation // nil until needed
	closed          bool
}

type preparation struct {
	cancel context.CancelFunc
	done   chan struct{}
	in     *Prepared // set, or else err, before done is closed
	err    error
}

// NewSlot returns a slot that has done no work yet.
func NewSlot(src Source, cfg Config) *Slot { return &Slot{src: src, cfg: cfg} }

// Get returns the prepared image, which stays the slot's.
func (s *Slot) Get(ctx context.Context) (*Prepared, error) { return s.get(ctx, true) }

// GetMapped is Get, but never makes the detached copy, which the OS could not page out.
func (s *Slot) GetMapped(ctx context.Context) (*Prepared, error) { return s.get(ctx, false) }

func (s *Slot) get(ctx context.Context, detach bool) (*Prepared, error) {
	p, err := s.begin(detach)
	if err != nil {
		return nil, err
	}
	return p.wait(ctx)
}

// begin returns the preparation to wait for, and starts it if there is none or the last failed.
func (s *Slot) begin(detach bool) (*preparation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the engine is closed")
	}
	if s.first == nil || s.first.failed() {
		s.first = startPreparation(func(ctx context.Context) (*Prepared, error) { return prepare(ctx, s.src, s.cfg) })
		s.detached = nil
		return s.first, nil
	}
	if !detach {
		return s.first, nil
	}
	if first := s.first; s.detached == nil || s.detached.failed() {
		s.detached = startPreparation(func(ctx context.Context) (*Prepared, error) {
			in, err := first.wait(ctx)
			if err != nil {
				return nil, err
			}
			return in.detach(ctx)
		})
	}
	return s.detached, nil
}

func startPreparation(work func(context.Context) (*Prepared, error)) *preparation {
	ctx, cancel := context.WithCancel(context.Background())
	p := &preparation{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer cancel()
		p.in, p.err = work(ctx)
	}()
	return p
}

func (p *preparation) wait(ctx context.Context) (*Prepared, error) {
	select {
	case <-p.done:
		return p.in, p.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *preparation) failed() bool {
	select {
	case <-p.done:
		return p.err != nil
	default:
		return false
	}
}

// Close frees what was prepared, which nothing may be using.
func (s *Slot) Close() (err error) {
	s.mu.Lock()
	preparations := []*preparation{s.detached, s.first}
	s.first, s.detached, s.closed = nil, nil, true
	s.mu.Unlock()
	var made []*Prepared
	for _, p := range preparations {
		if p == nil {
			continue
		}
		p.cancel()
		if <-p.done; p.in != nil {
			made = append(made, p.in)
		}
	}
	for _, in := range slices.Compact(made) {
		err = errors.Join(err, in.close())
	}
	return err
}
