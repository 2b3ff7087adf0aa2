package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// placeKey names a session in the key-value store, which holds the id of its worker. A worker
// writes that when it opens the session. Whoever finds the session gone deletes it.
func placeKey(job *service.Job, session wire.Name) string {
	tenant := ""
	if job.Tenant != nil {
		tenant = job.Tenant.Name
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", tenant, job.Space, session))
	return hex.EncodeToString(sum[:])
}

// sessionsOf returns the session that a job uses, opens or closes, and the one whose worker it
// needs. They differ for a fork. A fork without a good name has neither: any worker can refuse it.
func sessionsOf(job *service.Job) (own, home wire.Name) {
	if job.ForkFrom != "" && (job.Session == "" || job.Session == job.ForkFrom) {
		return "", ""
	}
	own = cmp.Or(job.CloseSession, job.Session)
	return own, cmp.Or(job.ForkFrom, own)
}

// closer returns the job that closes one of job's sessions.
func closer(job *service.Job, session wire.Name) *service.Job {
	return &service.Job{Request: wire.Request{CloseSession: session}, Tenant: job.Tenant, Space: job.Space}
}

// locate returns the id of a session's worker, or none. It keeps the record from expiring.
func (c *conn) locate(ctx context.Context, key string) (worker string, err error) {
	err = c.retry(ctx, apiWait, func(ctx context.Context) error {
		entry, err := c.places.Get(ctx, key)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if worker = string(entry.Value()); time.Since(entry.Created()) > time.Hour {
			_, _ = c.places.Update(ctx, key, entry.Value(), entry.Revision()) // or else the next call does
		}
		return nil
	})
	return worker, err
}

// claim records that a session is on this worker, unless it has a record.
func (c *conn) claim(ctx context.Context, key string) (claimed bool, err error) {
	err = c.retry(ctx, apiWait, func(ctx context.Context) error {
		_, err := c.places.Create(ctx, key, []byte(c.id))
		if claimed = err == nil; errors.Is(err, jetstream.ErrKeyExists) {
			return nil
		}
		return err
	})
	return claimed, err
}

// release deletes the record of a session, if it still names that worker.
func (c *conn) release(ctx context.Context, key, worker string) error {
	return c.retry(ctx, apiWait, func(ctx context.Context) error {
		entry, err := c.places.Get(ctx, key)
		if err == nil && string(entry.Value()) == worker {
			err = c.places.Delete(ctx, key, jetstream.LastRevision(entry.Revision()))
		}
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		}
		return err
	})
}

// maxPrivate bounds the names that are kept for closing. Any further session ends when it has been idle.
const maxPrivate = 4096

// Private returns a doer whose sessions no other can name, and a function that closes them
// when its jobs have ended. It is for jobs without a tenant or a space.
func (g *Gateway) Private() (_ service.Doer, closeAll func()) {
	p := &private{gateway: g, space: " " + rand.Text(), open: map[wire.Name]bool{}} // messages show only a space's first word
	return p, p.closeAll
}

type private struct {
	gateway *Gateway
	space   string

	mu   sync.Mutex
	open map[wire.Name]bool
}

func (p *private) Do(ctx context.Context, job *service.Job) (service.Outcome, error) {
	job.Space = p.space
	p.mu.Lock()
	if delete(p.open, job.CloseSession); job.Session != "" && len(p.open) < maxPrivate {
		p.open[job.Session] = true
	}
	p.mu.Unlock()
	return p.gateway.Do(ctx, job)
}

func (p *private) closeAll() {
	ctx, cancel := context.WithTimeout(context.Background(), p.gateway.config.Silence)
	defer cancel()
	var closing sync.WaitGroup
	for name := range p.open {
		closing.Go(func() { _, _ = p.gateway.Do(ctx, closer(&service.Job{Space: p.space}, name)) })
	}
	closing.Wait()
}

// lines lets the jobs of a session take turns, in the order in which they came. The zero value is ready.
type lines struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// join takes a place in the line of each key at once, so that no two wait for each other. wait
// reports false if ctx ended first. Call leave either way.
func (ls *lines) join(keys ...string) (wait func(context.Context) bool, leave func()) {
	var ahead []chan struct{}
	done := make(chan struct{})
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.last == nil {
		ls.last = map[string]chan struct{}{}
	}
	for _, key := range slices.Compact(keys) {
		if last := ls.last[key]; last != nil {
			ahead = append(ahead, last)
		}
		ls.last[key] = done
	}
	wait = func(ctx context.Context) bool {
		for ; len(ahead) > 0; ahead = ahead[1:] {
			select {
			case <-ahead[0]:
			case <-ctx.Done():
				return false
			}
		}
		return true
	}
	pass := func() {
		wait(context.Background())
		ls.mu.Lock()
		defer ls.mu.Unlock()
		close(done)
		for _, key := range keys {
			if ls.last[key] == done {
				delete(ls.last, key)
			}
		}
	}
	return wait, func() {
		if len(ahead) > 0 { // those behind must still wait for those ahead
			go pass()
		} else {
			pass()
		}
	}
}
