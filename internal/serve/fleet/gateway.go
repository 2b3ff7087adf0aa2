package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing/fstest"
	"time"

	"github.com/nats-io/nats.go"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// maxAttempts keeps a script that kills its worker from killing them all.
const maxAttempts = 3

// GatewayConfig is what a gateway's operator decides.
type GatewayConfig struct {
	Config

	// Language is that of the requests that name none. Without it, the worker's is used.
	Language ijfw.Language

	// Wait is how long a job may wait for a worker to take it, up to [MaxWait].
	Wait time.Duration

	// Silence is how long a worker may fail to answer before it is taken for dead.
	Silence time.Duration
}

// Gateway is a [service.Doer] whose jobs run on the fleet. It is safe for concurrent use.
type Gateway struct {
	config GatewayConfig
	conn   *conn
	lines  service.Lines
}

// DialGateway connects to a fleet, which need not have a worker yet.
func DialGateway(ctx context.Context, config GatewayConfig) (*Gateway, error) {
	c, err := dial(ctx, config.Config, "gateway")
	if err != nil {
		return nil, err
	}
	return &Gateway{config: config, conn: c}, nil
}

// Close is for when no job is under way.
func (g *Gateway) Close() { g.conn.close() }

// Ready says why no job could run, if none could.
func (g *Gateway) Ready(ctx context.Context) error {
	_, err := g.askAny(ctx, "ready", nil, apiWait)
	return err
}

// Terms returns those that one of the workers gives a tenant.
func (g *Gateway) Terms(ctx context.Context, tenant *service.Tenant) (service.Terms, error) {
	question, err := json.Marshal(tenant)
	if err != nil {
		return service.Terms{}, err
	}
	reply, err := g.askAny(ctx, "terms", question, 5*apiWait)
	if err != nil {
		return service.Terms{}, notRun("%w", err)
	}
	if code := reply.Header.Get(codeHeader); code != "" {
		return service.Terms{}, engine.Errorf(engine.Code(code), "%s", reply.Data)
	}
	return service.DecodeTerms(reply.Data)
}

func (g *Gateway) askAny(ctx context.Context, topic string, question []byte, limit time.Duration) (*nats.Msg, error) {
	if err := g.conn.offline(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := g.conn.nats.RequestWithContext(ctx, g.conn.subject("workers", topic), question)
	if err != nil {
		return nil, fmt.Errorf("the fleet %q has no worker that answers", g.conn.Name)
	}
	return reply, nil
}

// Do implements [service.Doer]. The outcome keeps no files, and its log is on the worker.
func (g *Gateway) Do(ctx context.Context, job *service.Job) (out service.Outcome, err error) {
	t := &task{Gateway: g, job: job}
	defer t.ended.Store(true)
	turn := func(context.Context) bool { return true }
	if t.own, t.home = sessionsOf(job); t.own != "" {
		var leave func()
		turn, leave = g.lines.Join(placeKey(job, t.own), placeKey(job, t.home))
		defer leave()
	}
	if job.Queued != nil {
		job.Queued()
	}
	if err := refusePaths(&job.Request); err != nil {
		return out, err
	}
	if !turn(ctx) {
		return t.canceled(false)
	}
	if out, err = t.do(ctx); err == nil && job.Collect != nil {
		collect(job, &out)
	}
	return out, err
}

// collect shows a job the files that came back.
func collect(job *service.Job, out *service.Outcome) {
	if len(out.Files) > 0 {
		scratch := fstest.MapFS{}
		for name, data := range out.Files {
			scratch[name] = &fstest.MapFile{Data: data}
		}
		job.Collect(scratch, slices.Sorted(maps.Keys(scratch)))
	}
	if !job.ReturnFiles {
		out.Files = nil
	}
	out.LogPath = "" // beside which this caller would save a patch
}

// task is a job that a gateway has in hand, over all attempts at it.
type task struct {
	*Gateway
	job       *service.Job
	own, home wire.Name // see sessionsOf

	// An attempt changes these only while its link lasts, and so never after afterLoss has read them.
	mu             sync.Mutex
	effect         string // why the job may have had one
	stdout, stderr relay

	writing  sync.Mutex // held in a Write, which may outlast its attempt
	writeErr error
	ended    atomic.Bool
}

func (t *task) do(ctx context.Context) (service.Outcome, error) {
	began := time.Now()
	for attempts, deadline := 0, began.Add(t.config.Wait); ; {
		a := attempt{task: t, deadline: deadline}
		out, err := a.run(ctx)
		lost, isLost := errors.AsType[lostError](err)
		switch {
		case err == nil:
			if !a.started.IsZero() {
				out.Queued += a.started.Sub(began)
			}
			if attempts > 0 {
				out.Warnings = append(out.Warnings, "the script was run again from its start, as its worker was lost")
			}
			return out, nil
		case ctx.Err() != nil:
			return t.canceled(attempts > 0 || !a.started.IsZero())
		case errors.Is(err, errAgain) && time.Now().Before(deadline):
			sleep(ctx, retryPause/10)
			continue
		case errors.Is(err, errAgain):
			return out, notRun("%w", err)
		case attempts > 0 && (errors.Is(err, wire.CodeBusy) || errors.Is(err, wire.CodeUnavailable)):
			return out, workerLost("the script's worker was lost, and it could not be run again: %s", err.Error())
		case !isLost:
			return out, err
		}
		attempts++
		if err := t.afterLoss(ctx, &a, lost.error, attempts); err != nil || t.job.CloseSession != "" {
			return out, err
		}
		deadline = time.Now().Add(t.config.Wait)
	}
}

// lostError is the cause of an attempt that has no answer.
type lostError struct{ error }

// afterLoss returns the job's answer, or nil if it is to run again.
func (t *task) afterLoss(ctx context.Context, a *attempt, cause error, attempts int) error {
	_, isFault := errors.AsType[fault](cause)
	if isFault || errors.Is(cause, errOffline) {
		return workerLost("the script has no result, though it may have run: %w", cause)
	}
	if t.own != "" {
		ctx, cancel := context.WithTimeout(ctx, t.config.Wait)
		defer cancel()
		for _, session := range slices.Compact([]wire.Name{t.own, t.home}) {
			if err := t.conn.release(ctx, placeKey(t.job, session), a.worker); err != nil {
				return workerLost("the worker of the session %q does not answer, and %w", t.home, err)
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch ran := "this code was not run"; {
	case t.job.CloseSession != "":
		return nil
	case a.direct:
		if !a.started.IsZero() {
			ran = "this code may have run in part"
		}
		return engine.Errorf(ijfw.ErrSessionClosed,
			"the session %q is lost with its worker. Its variables and files are gone, and %s. The next call with that name starts it afresh", t.home, ran)
	case t.effect != "" && !t.job.Repeatable:
		return workerLost(`the script's worker was lost (%w). It was not run again, since %s: check what it did, or set "repeatable" if running twice does no harm`, cause, t.effect)
	case attempts == maxAttempts:
		return workerLost("the script's worker was lost %d times, so it was not run again: it may be what ends them", attempts)
	}
	t.stdout.rewind(t.job.Repeatable)
	t.stderr.rewind(t.job.Repeatable)
	return nil
}

// canceled answers a job whose caller left before a worker could.
func (t *task) canceled(started bool) (out service.Outcome, err error) {
	if t.job.CloseSession != "" {
		return out, notRun("the session %q was not closed, as its caller stopped waiting", t.own)
	}
	out.Result, out.RolledBack = service.Canceled(), !started
	return out, nil
}

// unserved says why no worker took a job in time.
func (g *Gateway) unserved(ctx context.Context) error {
	return notRun("no worker took the request within %s, as %w", size.Time(g.config.Wait), cmp.Or(g.Ready(ctx), errBusy))
}

var errBusy = errors.New("all are busy")

// notRun returns the error for a job that can safely be sent again. Its cause decides the code.
func notRun(format string, args ...any) error {
	err, code := fmt.Errorf(format, args...), wire.CodeUnavailable
	if errors.Is(err, errBusy) || errors.Is(err, errFull) {
		code = wire.CodeBusy
	}
	return engine.Errorf(code, "%w: nothing was run, so try again later", err)
}

func workerLost(format string, args ...any) error {
	return engine.Errorf(wire.CodeWorkerLost, format, args...)
}
