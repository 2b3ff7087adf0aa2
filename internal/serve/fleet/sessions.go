package fleet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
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
