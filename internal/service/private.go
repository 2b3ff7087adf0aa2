package service

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

const (
	// maxPrivate bounds the names that are kept for closing. Any further session ends when it has been idle.
	maxPrivate = 4096

	closingTime = 5 * time.Second
)

// Private holds the sessions of one client, which no other can name, so that they can end when it leaves.
type Private struct {
	space string

	mu   sync.Mutex
	open map[wire.Name]bool
}

// NewPrivate returns one without sessions.
func NewPrivate() *Private {
	return &Private{space: " " + rand.Text(), open: map[wire.Name]bool{}} // messages show only a space's first word
}

// On returns a Doer whose jobs have these sessions, and are run by next.
func (p *Private) On(next Doer) Doer { return privately{p, next} }

type privately struct {
	*Private
	next Doer
}

func (p privately) Do(ctx context.Context, job *Job) (Outcome, error) {
	job.Space = p.space
	out, err := p.next.Do(ctx, job)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case job.CloseSession != "" && err == nil:
		delete(p.open, job.CloseSession)
	case job.Session != "" && len(job.Session) <= maxSessionName && len(p.open) < maxPrivate:
		p.open[job.Session] = true
	}
	return out, err
}

// Close has doer end the sessions, which are those of tenant. The client's jobs must have ended.
func (p *Private) Close(doer Doer, tenant *Tenant) {
	ctx, cancel := context.WithTimeout(context.Background(), closingTime)
	defer cancel()
	var closing sync.WaitGroup
	for name := range p.open {
		closing.Go(func() {
			_, _ = doer.Do(ctx, &Job{Request: wire.Request{CloseSession: name}, Tenant: tenant, Space: p.space})
		})
	}
	closing.Wait()
}
