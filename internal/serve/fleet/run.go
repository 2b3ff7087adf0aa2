package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// The range of a gateway's Silence.
const (
	MinSilence = 100 * time.Millisecond
	MaxSilence = 5 * time.Minute
)

// run is a worker's side of an [attempt]. It holds one of the worker's places until its script has ended.
type run struct {
	*Worker
	header nats.Header
	body   []byte
	link   *link

	direct  bool // it came for a session, and not through the queue
	crowded bool // and found too many waiting
	vacate  func()
	detach  func() bool

	lastCall atomic.Int64
	calls    sync.Map // from a call's number to the channel for its reply
}

func (w *Worker) newRun(header nats.Header, body []byte) *run {
	silence, _ := strconv.ParseInt(header.Get(silenceHeader), 10, 32)
	r := &run{Worker: w, header: header, body: body, vacate: sync.OnceFunc(func() { w.occupy(-1) })}
	r.link = w.conn.newLink(context.Background(), min(max(time.Duration(silence)*time.Millisecond, MinSilence), MaxSilence))
	r.link.peer.Store(new(header.Get(fromHeader)))
	r.detach = context.AfterFunc(w.abandoned, func() { r.link.end(errGone) })
	go r.link.watch()
	return r
}

func (r *run) close() {
	r.detach()
	r.vacate()
	r.link.close()
}

// begin asks the gateway for leave to start. Without that, the link has ended.
func (r *run) begin() error {
	start := r.link.next(kindStart)
	err := r.link.ask(start)
	if err != nil && !errors.Is(err, errGone) && !errors.Is(err, nats.ErrNoResponders) {
		// It may have agreed, or be frozen with a thousand orders queued. Those must not fill every place.
		gateway := r.link.peerProcess()
		r.stall(gateway, 1)
		r.occupy(-1)
		err = r.link.insist(start)
		r.occupy(1)
		r.stall(gateway, -1)
	}
	if err != nil {
		r.link.end(err)
	}
	return err
}

// serve returns when the gateway has the answer, or the link has ended.
func (r *run) serve() {
	if r.link.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(r.link.ctx)
	defer cancel()
	go r.link.receive(func(e event) error {
		switch e.kind {
		case kindCancel:
			cancel()
		case kindReply:
			var reply toolCall
			if err := json.Unmarshal(e.data, &reply); err != nil {
				return err
			}
			if replied, ok := r.calls.LoadAndDelete(reply.Number); ok {
				replied.(chan toolCall) <- reply
			}
		}
		return nil
	})
	out, err := r.do(ctx)
	r.vacate()
	if r.link.ctx.Err() == nil && r.link.post(event{kindAnswer, writeAnswer(out, err)}) == nil {
		<-r.link.ctx.Done()
	}
}

func (r *run) do(ctx context.Context) (out service.Outcome, err error) {
	switch {
	case !canRead(r.header):
		return out, engine.Errorf(ijfw.ErrUnsupported,
			"the request has version %.20q, and its worker reads up to version %d: upgrade the workers before the gateways", r.header.Get(versionHeader), version)
	case r.crowded:
		return out, engine.Errorf(wire.CodeBusy, "%d requests wait for the worker of this session: nothing was run, so try again later", maxBacklog)
	}
	body, err := r.conn.unpack(r.link.ctx, r.header, r.body)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return out, errAgain
	} else if err != nil {
		return out, notRun("the worker cannot fetch the request, as %w", err)
	}
	o, job, audience, err := readOrder(body)
	if err != nil {
		return out, err
	}
	r.connect(job, &o)
	if own, _ := sessionsOf(job); own != "" {
		key := placeKey(job, own)
		turn, leave := r.lines.Join(key)
		defer leave()
		if !turn(ctx) {
			out.Result, out.RolledBack = service.Canceled(), true
			return out, nil
		}
		if err := r.place(job, own, key); err != nil {
			return out, err
		}
		defer r.unplace(job, own, key)
	}
	if !r.direct && r.config.Service.MayHaveEffects(job) {
		if err := r.link.send(event{kind: kindEffects}); err != nil {
			return out, err
		}
	}
	return r.config.Doer.Do(advice.For(observe.Extract(ctx, http.Header(r.header)), audience), job)
}

// place makes sure that the fleet looks for a job's session on this worker.
func (r *run) place(job *service.Job, session wire.Name, key string) error {
	opens := !r.direct || job.ForkFrom != ""
	if !opens && (job.CloseSession != "" || r.config.Service.HasSession(job, session)) {
		return nil
	}
	claimed, err := r.conn.claim(r.link.ctx, key)
	worker := r.conn.id
	if err == nil && !claimed {
		worker, err = r.conn.locate(r.link.ctx, key)
	}
	switch {
	case err != nil:
		return notRun("the session %q cannot be recorded, as %w", session, err)
	case claimed && opens: // any of that name is left from a time when this worker was taken for dead
		_, err = r.config.Service.Do(r.link.ctx, closer(job, session))
		return err
	case claimed, worker == r.conn.id && r.direct:
		return nil
	case job.ForkFrom != "" && worker != "":
		return engine.Errorf(ijfw.ErrBadRequest, "the session %q exists, and forkFrom needs a new name: close it, or choose another", session)
	}
	return errAgain
}

// unplace frees the name of a session that has ended, or never opened.
func (r *run) unplace(job *service.Job, session wire.Name, key string) {
	if !r.config.Service.HasSession(job, session) {
		_ = r.conn.release(r.link.ctx, key, r.conn.id) // or else the session next opens here
	}
}

// connect has a job's output and calls go to the gateway.
func (r *run) connect(job *service.Job, o *order) {
	if o.Stdout {
		job.Stdout = output{r.link, kindStdout}
	}
	if o.Stderr {
		job.Stderr = output{r.link, kindStderr}
	}
	if o.Calls {
		job.CallTool = func(ctx context.Context, name string, args []json.RawMessage) (any, error) {
			return r.call(ctx, toolCall{Name: name, Args: args})
		}
	}
	if o.OwnTools != nil {
		job.OwnTools = map[string]ijfw.Tool{}
	}
	for name, t := range o.OwnTools {
		job.OwnTools[name] = ijfw.Tool{
			Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema, Async: t.Async, Wait: time.Duration(t.WaitMs) * time.Millisecond,
			Call: func(ctx context.Context, args []json.RawMessage) (any, error) {
				return r.call(ctx, toolCall{Name: name, Own: true, Args: args})
			},
		}
	}
}

func (r *run) call(ctx context.Context, call toolCall) (any, error) {
	call.Number = r.lastCall.Add(1)
	replied := make(chan toolCall, 1)
	r.calls.Store(call.Number, replied)
	defer r.calls.Delete(call.Number)
	if err := r.link.post(call.event(kindCall)); err != nil {
		return nil, err
	}
	select {
	case reply := <-replied:
		if reply.Error != nil {
			return nil, errors.New(*reply.Error)
		}
		return reply.Result, nil
	case <-ctx.Done():
		_ = r.link.post(toolCall{Number: call.Number}.event(kindAbandon))
		return nil, ctx.Err()
	}
}

// output sends one of a script's streams.
type output struct {
	link *link
	kind string
}

func (o output) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, maxChunk) {
		if err := o.link.post(event{o.kind, bytes.Clone(chunk)}); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}
