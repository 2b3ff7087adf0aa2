package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// attempt is a gateway's side of one try at a job, on one worker.
type attempt struct {
	*task
	deadline time.Time // for a worker to take it

	link    *link
	direct  bool // it goes to the worker of its session, and not through the queue
	worker  string
	started time.Time

	answered   chan *answer
	cancelling sync.Once
	calls      sync.Map // from a call's number to the function that cancels it
}

func (a *attempt) run(ctx context.Context) (out service.Outcome, err error) {
	waiting, cancel := context.WithDeadline(ctx, a.deadline)
	defer cancel()
	if a.home != "" {
		if a.worker, err = a.conn.locate(waiting, placeKey(a.job, a.home)); err != nil {
			return out, notRun("the session %q cannot be looked up, as %w", a.home, err)
		}
		switch a.direct = a.worker != ""; {
		case a.direct:
		case a.job.CloseSession != "":
			return out, nil
		case a.job.ForkFrom != "":
			return out, engine.Errorf(ijfw.ErrSessionClosed, "cannot fork the session %q, which is not open", a.home)
		}
	}
	job := *a.job
	if job.Language == nil && a.config.Language != "" && !a.direct { // a session has its own
		job.Language = (*string)(&a.config.Language)
	}
	body, err := writeOrder(ctx, &job)
	if err != nil {
		return out, err
	}

	a.link = a.conn.newLink(ctx, a.config.Silence)
	defer a.link.close()
	msg := &nats.Msg{Header: nats.Header{
		versionHeader: {strconv.Itoa(version)}, fromHeader: {a.link.address}, silenceHeader: {strconv.FormatInt(a.config.Silence.Milliseconds(), 10)},
	}}
	observe.Inject(ctx, http.Header(msg.Header))
	discard, err := a.conn.pack(waiting, msg, body)
	if err != nil {
		return out, notRun("the request cannot be stored, as %w", err)
	}
	defer discard()

	offer := a.enqueue
	if a.direct {
		offer = a.handOver
	}
	start, err := offer(waiting, msg)
	switch {
	case err != nil:
		return out, err
	case ctx.Err() != nil:
		return out, ctx.Err()
	case start == nil:
		return out, a.unserved(ctx)
	}
	a.worker, a.started, a.answered = a.link.peerProcess(), time.Now(), make(chan *answer, 1)
	a.link.take(start, a.handle)
	go a.link.watch()
	go a.link.receive(a.handle)
	return a.await(ctx)
}

// enqueue returns the first worker's request to start, or nil if ctx ends.
func (a *attempt) enqueue(ctx context.Context, msg *nats.Msg) (*nats.Msg, error) {
	msg.Subject = a.conn.subject("queue")
	if a.own != "" {
		msg.Header.Set(opensHeader, "1")
	}
	for again := false; ; again = true {
		var place uint64
		var dropped context.Context
		err := a.conn.retry(ctx, apiWait, func(ctx context.Context) error {
			dropped = a.conn.dropped()
			if len(a.link.inbox) > 0 {
				return nil
			}
			ack, err := a.conn.js.PublishMsg(ctx, msg)
			if err == nil {
				place = ack.Sequence
			}
			return err
		})
		if err != nil && (!again || ctx.Err() != nil) {
			return nil, notRun("the request cannot be queued, as %w", err)
		}
		select {
		case start := <-a.link.inbox:
			return start, nil
		case <-dropped.Done(): // NATS may have lost the order, and a second does no harm
		case <-ctx.Done():
			a.withdraw(place)
			return nil, nil
		}
	}
}

// withdraw frees a place in the queue. If it fails, a worker drops the order, or that expires.
func (a *attempt) withdraw(place uint64) {
	ctx, cancel := a.conn.whileConnected(context.Background(), apiWait)
	defer cancel()
	_ = a.conn.queue.DeleteMsg(ctx, place)
}

// handOver is like enqueue, for the worker of a session.
func (a *attempt) handOver(ctx context.Context, msg *nats.Msg) (*nats.Msg, error) {
	msg.Subject = a.conn.subject("worker", a.worker)
	for missed := 0; missed < beats; missed++ {
		if a.conn.nats.PublishMsg(msg) != nil {
			missed = 0
		}
		select {
		case start := <-a.link.inbox:
			return start, nil
		case <-time.After(a.link.beat):
		case <-ctx.Done():
			return nil, nil
		}
	}
	return nil, lostError{errSilent}
}

// await also waits for the answer of a run that it cancels, which has the output so far.
func (a *attempt) await(ctx context.Context) (out service.Outcome, err error) {
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(a.config.Silence, func() { a.link.end(errSilent) })
		a.cancel()
	})()
	select {
	case answer := <-a.answered:
		return answer.outcome()
	case <-a.link.ctx.Done():
	}
	if len(a.answered) > 0 {
		return (<-a.answered).outcome()
	}
	return out, lostError{context.Cause(a.link.ctx)}
}

func (a *attempt) cancel() {
	a.cancelling.Do(func() { _ = a.link.post(event{kind: kindCancel}) })
}

func (a *attempt) handle(e event) error {
	switch e.kind {
	case kindEffects:
		return a.hadEffect("it could write to a granted path, reach a host or start a program")
	case kindStdout:
		return a.pass(&a.stdout, a.job.Stdout, e.data)
	case kindStderr:
		return a.pass(&a.stderr, a.job.Stderr, e.data)
	case kindCall, kindAbandon:
		var call toolCall
		if err := json.Unmarshal(e.data, &call); err != nil || e.kind == kindAbandon {
			a.endCall(call.Number)
			return err
		}
		if err := a.hadEffect("it had called a tool"); err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(a.link.ctx)
		a.calls.Store(call.Number, cancel)
		go a.call(ctx, call)
	case kindAnswer:
		var answer answer
		if err := json.Unmarshal(e.data, &answer); err != nil {
			return fmt.Errorf("its answer cannot be read: %w", err)
		}
		return a.record(func() error {
			behind := a.stdout.seen < a.stdout.passed || a.stderr.seen < a.stderr.passed
			if behind && answer.Result != nil && answer.Result.Reason != ijfw.ReasonCanceled {
				return errDiffers
			}
			a.answered <- &answer
			return nil
		})
	}
	return nil
}

// record calls change, unless the attempt has been given up.
func (a *attempt) record(change func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.link.ctx.Err() != nil {
		return errGone
	}
	return change()
}

func (a *attempt) hadEffect(why string) error {
	return a.record(func() error { a.effect = cmp.Or(a.effect, why); return nil })
}

func (a *attempt) pass(r *relay, to io.Writer, output []byte) error {
	err := a.record(func() (err error) { output, err = r.fresh(output); return err })
	if err != nil || len(output) == 0 || to == nil {
		return err
	}
	a.writing.Lock()
	defer a.writing.Unlock()
	if a.writeErr == nil && !a.ended.Load() {
		_, a.writeErr = to.Write(output)
	}
	if a.writeErr != nil {
		a.cancel() // as a runner does
	}
	return nil
}

// call runs one of the job's tools for its script.
func (a *attempt) call(ctx context.Context, call toolCall) {
	defer a.endCall(call.Number)
	var result any
	var err error
	switch own, ok := a.job.OwnTools[call.Name]; {
	case call.Own && ok:
		result, err = own.Call(ctx, call.Args)
	case !call.Own && a.job.CallTool != nil:
		result, err = a.job.CallTool(ctx, call.Name, call.Args)
	default:
		err = fmt.Errorf("there is no tool %.80q", call.Name)
	}
	reply := toolCall{Number: call.Number}
	if err == nil {
		reply.Result, err = wire.Marshal(result)
	}
	if err != nil {
		reply.Error = new(err.Error())
	}
	_ = a.link.post(reply.event(kindReply))
}

func (a *attempt) endCall(number int64) {
	if cancel, ok := a.calls.LoadAndDelete(number); ok {
		cancel.(context.CancelFunc)()
	}
}

var errDiffers = errors.New(`its worker was lost, and when it ran again it printed other output than had been streamed: set "repeatable" to have the stream start again`)

// relay follows one stream of a job's output. When the job runs again, it leaves out
// what has been passed on, provided that it is the same.
type relay struct {
	passed, seen int64 // in all, and from this attempt
	sum          hash.Hash
	expected     []byte // the sum of what was passed on
}

// fresh returns the part of p that no earlier attempt has printed.
func (r *relay) fresh(p []byte) ([]byte, error) {
	if r.sum == nil {
		r.sum = sha256.New()
	}
	old := min(r.passed-r.seen, int64(len(p)))
	r.sum.Write(p[:old])
	if old > 0 && r.seen+old == r.passed && !bytes.Equal(r.sum.Sum(nil), r.expected) {
		return nil, errDiffers
	}
	r.sum.Write(p[old:])
	r.seen += int64(len(p))
	r.passed = max(r.passed, r.seen)
	return p[old:], nil
}

// rewind prepares for another attempt, all of whose output is passed on if afresh is set.
func (r *relay) rewind(afresh bool) {
	if afresh {
		r.passed = 0
	} else if r.sum != nil && r.seen == r.passed {
		r.expected = r.sum.Sum(nil)
	}
	r.sum, r.seen = nil, 0
}
