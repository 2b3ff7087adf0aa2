package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	beats     = 10          // that an end may miss
	maxOutage = time.Minute // of NATS, that a link waits out
	maxChunk  = 64 * policy.KiB
)

// The two replies to a message on a link.
const (
	replyTaken = "ok"
	replyGone  = "gone"
)

var (
	errGone   = errors.New("it has given the run up")
	errSilent = errors.New("it stopped answering")
)

// event is one message on a link.
type event struct {
	kind string
	data []byte
}

// link is one end of the talk about one attempt at a job. NATS loses plain messages when it
// restarts, so each is numbered, and sent until the other end has dealt with it. That also
// makes a slow reader hold up the writer.
type link struct {
	conn    *conn
	address string
	beat    time.Duration

	// ctx ends with the link, and its cause says why.
	ctx context.Context
	end context.CancelCauseFunc

	peer           atomic.Pointer[string] // the first to ask, at a gateway's end
	heard          atomic.Bool            // since the last beat
	inbox          chan *nats.Msg
	sent, received int

	outbox  chan event
	pumping sync.Once
}

// newLink returns a link that has the values of ctx, and must be closed.
func (c *conn) newLink(ctx context.Context, silence time.Duration) *link {
	l := &link{conn: c, address: c.id + "." + rand.Text(), beat: silence / beats, inbox: make(chan *nats.Msg, 4), outbox: make(chan event, 32)}
	l.ctx, l.end = context.WithCancelCause(context.WithoutCancel(ctx))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.links[l.address] = l
	return l
}

func (l *link) close() {
	l.end(errGone)
	l.conn.mu.Lock()
	delete(l.conn.links, l.address)
	l.conn.mu.Unlock()
	for {
		select {
		case msg := <-l.inbox:
			_ = msg.Respond([]byte(replyGone))
		default:
			return
		}
	}
}

// isAddress reports whether text is one that newLink could have made.
func isAddress(text string) bool {
	process, link, _ := strings.Cut(text, ".")
	return isToken(process) && isToken(link) && len(text) <= 128
}

// dispatch passes a message to its link, and never waits.
func (c *conn) dispatch(msg *nats.Msg) {
	c.mu.Lock()
	l := c.links[strings.TrimPrefix(msg.Subject, c.subject("link", ""))]
	c.mu.Unlock()
	from, kind := msg.Header.Get(fromHeader), msg.Header.Get(kindHeader)
	if l != nil && kind == kindStart && isAddress(from) {
		l.peer.CompareAndSwap(nil, &from)
	}
	if l == nil || l.ctx.Err() != nil || l.peer.Load() == nil || *l.peer.Load() != from {
		_ = msg.Respond([]byte(replyGone))
		return
	}
	if l.heard.Store(true); kind == kindProbe {
		_ = msg.Respond([]byte(replyTaken))
		return
	}
	select {
	case l.inbox <- msg:
	default: // it is full of copies, and this comes again too
	}
}

// peerProcess returns the id of the process at the other end.
func (l *link) peerProcess() string {
	process, _, _ := strings.Cut(*l.peer.Load(), ".")
	return process
}

// watch ends the link when the other end has died. It counts beats and not time, so that
// neither a pause of this process nor a restart of NATS is held against the other.
func (l *link) watch() {
	ticker := time.NewTicker(l.beat)
	defer ticker.Stop()
	for missed, offline := 0, time.Duration(0); ; {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		switch {
		case l.conn.offline() != nil:
			if missed, offline = 0, offline+l.beat; offline > maxOutage {
				l.end(errOffline)
			}
		case l.heard.Swap(false) || l.ask(l.message(kindProbe)) == nil:
			missed, offline = 0, 0
		default:
			if missed++; missed == beats {
				l.end(errSilent)
			}
		}
	}
}

func (l *link) message(kind string) *nats.Msg {
	return &nats.Msg{Subject: l.conn.subject("link", *l.peer.Load()), Header: nats.Header{fromHeader: {l.address}, kindHeader: {kind}}}
}

// next returns the message that comes next in order.
func (l *link) next(kind string) *nats.Msg {
	l.sent++
	msg := l.message(kind)
	msg.Header.Set(numberHeader, strconv.Itoa(l.sent))
	return msg
}

// ask sends msg once, and waits a beat for the reply.
func (l *link) ask(msg *nats.Msg) error {
	ctx, cancel := context.WithTimeout(l.ctx, l.beat)
	defer cancel()
	reply, err := l.conn.nats.RequestMsgWithContext(ctx, msg)
	if err == nil && string(reply.Data) != replyTaken {
		l.end(errGone)
		return errGone
	}
	return err
}

// insist returns when the other end has dealt with msg, or the link has ended.
func (l *link) insist(msg *nats.Msg) error {
	for l.ask(msg) != nil {
		if !sleep(l.ctx, min(l.beat, retryPause)) {
			return context.Cause(l.ctx)
		}
	}
	return nil
}

// send is for one goroutine at a time, and not after post.
func (l *link) send(e event) error {
	msg := l.next(e.kind)
	discard, err := l.conn.pack(l.ctx, msg, e.data)
	if err != nil {
		err = fmt.Errorf("its %s could not be sent, as %w", e.kind, err)
		msg.Header.Set(kindHeader, kindFault)
		msg.Data = []byte(err.Error())
		_ = l.insist(msg)
		l.end(fault{err})
		return err
	}
	defer discard()
	return l.insist(msg)
}

// fault ends a link although both ends are alive. Another attempt would fare no better.
type fault struct{ error }

// post sends e in its turn, and waits only if many are ahead of it. An answer ends the link.
func (l *link) post(e event) error {
	l.pumping.Do(func() { go l.pump() })
	select {
	case l.outbox <- e:
		return nil
	case <-l.ctx.Done():
		return context.Cause(l.ctx)
	}
}

// pump joins the output that has gathered during a round trip into one message.
func (l *link) pump() {
	defer l.end(errGone)
	var e, following event
	for {
		if e, following = following, (event{}); e.kind == "" {
			select {
			case e = <-l.outbox:
			case <-l.ctx.Done():
				return
			}
		}
		for (e.kind == kindStdout || e.kind == kindStderr) && len(e.data) < maxChunk && len(l.outbox) > 0 {
			if following = <-l.outbox; following.kind != e.kind {
				break
			}
			e.data, following = append(e.data, following.data...), event{}
		}
		if l.send(e) != nil || e.kind == kindAnswer {
			return
		}
	}
}

// receive handles each event once and in order, until the link ends.
func (l *link) receive(handle func(event) error) {
	for {
		select {
		case msg := <-l.inbox:
			l.take(msg, handle)
		case <-l.ctx.Done():
			return
		}
	}
}

func (l *link) take(msg *nats.Msg, handle func(event) error) {
	if number, _ := strconv.Atoi(msg.Header.Get(numberHeader)); number > l.received {
		l.received = number
		data, err := l.conn.unpack(l.ctx, msg.Header, msg.Data)
		switch kind := msg.Header.Get(kindHeader); {
		case err != nil:
			err = fmt.Errorf("its %.20s could not be fetched, as %w", kind, err)
		case kind == kindFault:
			err = errors.New(string(data))
		case l.ctx.Err() != nil:
			err = errGone
		default:
			err = handle(event{kind, data})
		}
		if err != nil {
			l.end(fault{err})
			_ = msg.Respond([]byte(replyGone))
			return
		}
	}
	_ = msg.Respond([]byte(replyTaken))
}

// pack puts data into msg, or else into the object store. Call discard once it has been read.
func (c *conn) pack(ctx context.Context, msg *nats.Msg, data []byte) (discard func(), err error) {
	const forHeaders = 2 * policy.KiB
	room := min(max(c.nats.MaxPayload()-forHeaders, policy.KiB), 256*policy.KiB)
	if int64(len(data)) <= room {
		msg.Data = data
		return func() {}, nil
	}
	var name string
	err = c.retry(ctx, transferTime(len(data)), func(ctx context.Context) error {
		name = rand.Text()
		meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(room)}}
		_, err := c.objects.Put(ctx, meta, bytes.NewReader(data))
		return err
	})
	if err != nil {
		return nil, err
	}
	msg.Header.Set(objectHeader, name)
	msg.Header.Set(sizeHeader, strconv.Itoa(len(data)))
	return func() {
		ctx, cancel := c.whileConnected(context.Background(), transferTime(0))
		defer cancel()
		_ = c.objects.Delete(ctx, name) // or else it expires
	}, nil
}

// unpack returns the data that pack was given.
func (c *conn) unpack(ctx context.Context, header nats.Header, data []byte) ([]byte, error) {
	name := header.Get(objectHeader)
	if name == "" {
		return data, nil
	}
	size, _ := strconv.Atoi(header.Get(sizeHeader))
	err := c.retry(ctx, transferTime(size), func(ctx context.Context) (err error) {
		data, err = c.objects.GetBytes(ctx, name)
		return err
	})
	return data, err
}

// transferTime allows a second for each MiB.
func transferTime(size int) time.Duration {
	return 5*apiWait + time.Duration(size/policy.MiB)*time.Second
}
