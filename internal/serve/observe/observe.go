// Package observe tells an operator what a server does: as Prometheus metrics, OpenTelemetry
// traces and an audit log. None of them holds a script, its output, a session's name or a secret.
package observe

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// DefaultTenant stands for the callers of a server that has no tenants.
const DefaultTenant = "default"

// Config describes an [Observer].
type Config struct {
	// Audit gets a line of JSON for each run and each refusal.
	Audit   io.Writer
	Version string
}

// Observer is safe for concurrent use.
type Observer struct {
	metrics *metrics
	tracing
	lines *backlog
	audit slog.Handler
}

// New reads OpenTelemetry's variables. The observer must be closed.
func New(ctx context.Context, c Config) (_ *Observer, err error) {
	o := &Observer{metrics: newMetrics()}
	if o.tracing, err = newTracing(ctx, c.Version); err != nil {
		return nil, err
	}
	o.lines = newBacklog(c.Audit, o.metrics.lostLines.Inc)
	o.audit = slog.NewJSONHandler(o.lines, &slog.HandlerOptions{})
	return o, nil
}

// Close sends what is left of the traces and the audit log, for a few seconds at most.
func (o *Observer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	o.lines.close(ctx)
	_ = o.shutDown(ctx) // OpenTelemetry has logged it
}

type tenantKey struct{}

// Audit is the runner's observer, for [ijfw.WithObserver]. So the line for a run is written
// where it ran, and has the grants that it really had.
func (o *Observer) Audit(ctx context.Context, r ijfw.Record) {
	if tenant, ok := ctx.Value(tenantKey{}).(string); ok && r.Err == nil { // Wrap sees every error
		o.write(ctx, "run", tenant, r)
	}
}

func (o *Observer) write(ctx context.Context, what, tenant string, r ijfw.Record) {
	line := slog.NewRecord(time.Now(), slog.LevelInfo, what, 0)
	line.AddAttrs(slog.String("tenant", tenant), slog.Any("", r))
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		line.AddAttrs(slog.String("traceId", span.TraceID().String()))
	}
	_ = o.audit.Handle(ctx, line) // the backlog counts what it loses
}

// Wrap returns a Doer that counts, traces and audits the jobs of next.
func (o *Observer) Wrap(next service.Doer) service.Doer { return observed{o, next} }

type observed struct {
	*Observer
	next service.Doer
}

func (o observed) Do(ctx context.Context, job *service.Job) (service.Outcome, error) {
	if job.CloseSession != "" {
		return o.next.Do(ctx, job)
	}
	tenant := DefaultTenant
	if job.Tenant != nil {
		tenant = job.Tenant.Name
	}
	ctx, span := o.tracer.Start(context.WithValue(ctx, tenantKey{}, tenant), "ijfw.run", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()
	active := o.metrics.active.WithLabelValues(tenant)
	active.Inc()
	out, err := o.next.Do(ctx, job)
	active.Dec()

	if span.IsRecording() {
		span.SetAttributes(attribute.String("ijfw.tenant", tenant), attribute.String("ijfw.script.sha256", hash(job.Script)))
	}
	if err != nil {
		code := string(wire.ErrorOf(err, ijfw.ErrStartFailed).Code)
		o.Refused(tenant, code)
		o.write(ctx, "refused", tenant, ijfw.Record{ScriptSHA256: hash(job.Script), Err: err})
		span.SetAttributes(attribute.String("error.type", code))
		span.SetStatus(codes.Error, code)
		return out, err
	}
	o.metrics.ran(tenant, &out.Result)
	if span.IsRecording() {
		span.SetAttributes(attribute.String("ijfw.engine", string(out.Engine)), attribute.String("ijfw.reason", string(out.Reason)),
			attribute.Int("ijfw.exit_code", out.ExitCode), attribute.Int64("ijfw.fuel", out.FuelUsed),
			attribute.Int64("ijfw.peak_memory", out.PeakMemory), attribute.Int64("ijfw.queued_ms", out.Queued.Milliseconds()))
	}
	return out, nil
}

func hash(script string) string {
	sum := sha256.Sum256([]byte(script))
	return hex.EncodeToString(sum[:])
}

// How much of the audit log may wait for a slow reader. A request's tools and hosts can make a line long.
const (
	maxBacklog      = 8192
	maxBacklogBytes = 32 << 20
)

// backlog writes lines in the background, so that a reader which has stalled stops no script.
type backlog struct {
	lines   chan []byte
	bytes   atomic.Int64 // in lines
	lost    func()
	stop    chan struct{}
	stopped chan struct{}
}

func newBacklog(to io.Writer, lost func()) *backlog {
	b := &backlog{lines: make(chan []byte, maxBacklog), lost: lost, stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(b.stopped)
		write := func(line []byte) {
			defer b.bytes.Add(-int64(len(line)))
			if _, err := to.Write(line); err != nil {
				lost()
			}
		}
		for {
			select {
			case line := <-b.lines:
				write(line)
			case <-b.stop:
				for len(b.lines) > 0 {
					write(<-b.lines)
				}
				return
			}
		}
	}()
	return b
}

func (b *backlog) Write(line []byte) (int, error) {
	if b.bytes.Add(int64(len(line))) <= maxBacklogBytes {
		select {
		case b.lines <- append([]byte(nil), line...):
			return len(line), nil
		default:
		}
	}
	b.bytes.Add(-int64(len(line)))
	b.lost()
	return len(line), nil
}

func (b *backlog) close(ctx context.Context) {
	close(b.stop)
	select {
	case <-b.stopped:
	case <-ctx.Done():
	}
}
