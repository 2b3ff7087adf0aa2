package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

const (
	pullTime = 10 * time.Second

	// A worker passes on an order that another could serve better, until it has been
	// delivered this often. Then it does what it can, which may be to refuse.
	maxPasses = maxDeliveries / 2

	// maxBacklog bounds the jobs of a worker's sessions that wait for their turn.
	maxBacklog = 1024
)

// WorkerConfig is what a worker's operator decides.
type WorkerConfig struct {
	Config

	// Service is the worker's own. Doer runs the jobs, and is Service or wraps it.
	Service *service.Service
	Doer    service.Doer

	// Jobs is how many scripts its runner has room for.
	Jobs int

	// Drain is how long the jobs in hand get to end, once the worker is told to stop.
	Drain time.Duration
}

// Worker runs the jobs of a fleet.
type Worker struct {
	config WorkerConfig
	conn   *conn
	lines  service.Lines

	// abandoned ends when the drain has taken too long.
	abandoned context.Context
	abandon   func()

	mu       sync.Mutex
	busy     int
	freed    chan struct{}
	stalled  map[string]int // by gateway, the orders that have waited a beat for leave to start
	draining bool
	inHand   sync.WaitGroup
}

// DialWorker connects to a fleet, which sees the worker only once it serves.
func DialWorker(ctx context.Context, config WorkerConfig) (*Worker, error) {
	c, err := dial(ctx, config.Config, "worker")
	if err != nil {
		return nil, err
	}
	w := &Worker{config: config, conn: c, freed: make(chan struct{}, 1), stalled: map[string]int{}}
	w.abandoned, w.abandon = context.WithCancel(context.Background())
	return w, nil
}

// Close is for when [Worker.Serve] has returned, or was never called.
func (w *Worker) Close() { w.conn.close() }

// tell answers a gateway that asks any worker for its terms, or just whether there is one.
func (w *Worker) tell(question *nats.Msg) {
	reply := nats.NewMsg("")
	if strings.HasSuffix(question.Subject, ".terms") {
		var err error
		if reply.Data, err = w.terms(question.Data); err != nil {
			refusal := wire.ErrorOf(err, ijfw.ErrBadRequest)
			reply.Header.Set(codeHeader, string(refusal.Code))
			reply.Data = []byte(refusal.Error)
		}
	}
	_ = question.RespondMsg(reply)
}

func (w *Worker) terms(question []byte) ([]byte, error) {
	var tenant *service.Tenant
	if err := json.Unmarshal(question, &tenant); err != nil {
		return nil, err
	}
	terms, err := w.config.Service.Describe(tenant)
	if err != nil {
		return nil, err
	}
	return terms.Encode()
}

// Ready says why the worker can take no job, if it cannot.
func (w *Worker) Ready(context.Context) error { return w.conn.offline() }

// Serve takes jobs until ctx ends, and then lets those in hand finish. To a gateway, one
// that outlasts the drain is like one whose worker died.
func (w *Worker) Serve(ctx context.Context) error {
	direct, directErr := w.conn.nats.Subscribe(w.conn.subject("worker", w.conn.id), w.takeDirect)
	asked, askedErr := w.conn.nats.QueueSubscribe(w.conn.subject("workers", "*"), "workers", w.tell)
	if err := errors.Join(directErr, askedErr); err != nil {
		return err
	}
	w.conn.Log("working for the fleet %q, %d scripts at a time", w.conn.Name, w.config.Jobs)
	for failing := false; ctx.Err() == nil; {
		room := w.room()
		if room <= 0 {
			select {
			case <-w.freed:
			case <-ctx.Done():
			}
			continue
		}
		err := w.conn.retry(ctx, pullTime, func(ctx context.Context) error { return w.pull(ctx, room) })
		if err != nil && ctx.Err() == nil {
			if !failing {
				w.conn.Log("cannot take requests from the queue (%v); trying again", err)
			}
			sleep(ctx, retryPause)
		}
		failing = err != nil
	}
	_, _ = direct.Unsubscribe(), asked.Unsubscribe()
	w.mu.Lock()
	w.draining = true
	w.mu.Unlock()
	defer time.AfterFunc(w.config.Drain, w.abandon).Stop()
	w.inHand.Wait()
	return nil
}

func (w *Worker) room() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.config.Jobs - w.busy
}

// occupy takes places, or gives them back.
func (w *Worker) occupy(places int) {
	w.mu.Lock()
	w.busy += places
	w.mu.Unlock()
	select {
	case w.freed <- struct{}{}:
	default:
	}
}

// pull asks for as many orders as there is room for, and ends early if a session takes that room.
func (w *Worker) pull(ctx context.Context, room int) error {
	pulling, stop := context.WithCancel(ctx)
	defer stop()
	orders, err := w.conn.workers.Fetch(room, jetstream.FetchContext(pulling))
	if err != nil {
		return err
	}
	for msg := range orders.Messages() {
		full := w.room() <= 0
		if full {
			stop()
		}
		w.takeQueued(msg, full)
	}
	if pulling.Err() != nil {
		return nil
	}
	return orders.Error()
}

func (w *Worker) takeQueued(msg jetstream.Msg, full bool) {
	header := msg.Headers()
	meta, err := msg.Metadata()
	if err != nil || !isAddress(header.Get(fromHeader)) {
		w.conn.Log("dropped a message from the queue that no gateway wrote")
		_ = msg.Term()
		return
	}
	// Its gateway may be reconnecting. If it has died, nobody wants the answer.
	later := func() {
		if meta.NumDelivered < maxDeliveries {
			_ = msg.NakWithDelay(time.Second)
		} else {
			_ = msg.Term()
		}
	}
	gateway, _, _ := strings.Cut(header.Get(fromHeader), ".")
	unfit := full || !canRead(header) || header.Get(opensHeader) != "" && !w.config.Service.HasRoomForSession()
	switch {
	case w.stall(gateway, 0):
		later()
	case unfit && meta.NumDelivered <= maxPasses:
		_ = msg.NakWithDelay(retryPause / 10)
	default:
		w.occupy(1)
		w.inHand.Go(func() {
			r := w.newRun(header, msg.Data())
			defer r.close()
			if err := r.begin(); err == nil || errors.Is(err, errGone) {
				_ = msg.Ack()
			} else {
				later()
			}
			r.serve()
		})
	}
}

// takeDirect takes a job for one of this worker's sessions, whether it has room or not.
func (w *Worker) takeDirect(msg *nats.Msg) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.draining || !isAddress(msg.Header.Get(fromHeader)) {
		return
	}
	w.busy++
	crowded := w.busy > w.config.Jobs+maxBacklog
	w.inHand.Go(func() {
		r := w.newRun(msg.Header, msg.Data)
		defer r.close()
		r.direct, r.crowded = true, crowded
		_ = r.begin()
		r.serve()
	})
}

// stall counts the orders that wait for a gateway, and reports whether there are any.
func (w *Worker) stall(gateway string, orders int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stalled[gateway] += orders; w.stalled[gateway] == 0 {
		delete(w.stalled, gateway)
	}
	return w.stalled[gateway] > 0
}

func canRead(header nats.Header) bool {
	v, err := strconv.Atoi(header.Get(versionHeader))
	return err == nil && v >= 1 && v <= version
}
