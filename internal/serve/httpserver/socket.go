package httpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// connect speaks the two-way protocol until either side leaves.
func (s *server) connect(w *response, r *http.Request, a *account) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return engine.Errorf(engine.CodeBadRequest, "this route takes a WebSocket: send a single request with POST /v1/run")
	}
	k := &socket{account: a}
	switch kind := r.URL.Query().Get("sessions"); kind {
	case "private":
		k.private = service.NewPrivate()
	case "", "shared":
	default:
		return engine.Errorf(engine.CodeBadRequest, "sessions is %.40q: choose shared or private", kind)
	}
	if err := s.join(&s.sockets); err != nil {
		return err
	}
	defer s.sockets.Done()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the origin has been checked
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	conn.SetReadLimit(-1) // the account has its own
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	k.conn, k.left = conn, cancel
	k.keepAlive(ctx)

	// The account has the places, so every request that is admitted may have a job.
	_ = batch.Carry(ctx, nil, batch.Config{Jobs: a.requests.limit, Admit: k.admit}, k, k)
	if k.private != nil {
		k.private.Close(s.Doer, a.Tenant)
	}
	status, reason := websocket.StatusGoingAway, "the server is stopping"
	if fault, ok := k.fault.Load().(*websocket.CloseError); ok {
		status, reason = fault.Code, fault.Reason
	}
	_ = conn.Close(status, reason)
	return nil
}

// socket is a WebSocket as a source and a sink of the protocol's lines. The library closes a
// connection when the context of a read or a write ends, so neither gets the server's: cancelled
// runs are still to be answered.
type socket struct {
	conn    *websocket.Conn
	account *account
	private *service.Private // nil if its sessions are the caller's
	left    func()           // cancels the connection's runs
	fault   atomic.Value     // a *websocket.CloseError, if the client is at fault
	number  int64
}

func (k *socket) admit(size int) (service.Doer, func(), error) {
	t, err := k.account.admit(size)
	if err != nil {
		k.account.server.Observer.Refused(k.account.name, string(wire.ErrorOf(err, engine.CodeStartFailed).Code))
		return nil, nil, err
	}
	if k.private != nil {
		return k.private.On(t), t.release, nil
	}
	return t, t.release, nil
}

// Next implements [batch.Source].
func (k *socket) Next() (wire.Line, error) {
	_, message, err := k.conn.Reader(context.Background())
	if err == nil {
		var line wire.Line
		if line, err = k.read(message); err == nil {
			return line, nil
		}
	}
	if errors.Is(err, errHeld) {
		k.fault.Store(&websocket.CloseError{Code: websocket.StatusTryAgainLater, Reason: err.Error()})
	}
	k.left()
	return wire.Line{}, io.EOF
}

// read skips most of a message that is too long, so that it costs the client no other run or session.
func (k *socket) read(message io.Reader) (wire.Line, error) {
	patience := k.account.server.patience
	late := time.AfterFunc(patience, k.drop)
	defer late.Stop()
	text, err := k.account.read(message, func(time.Time) { late.Reset(patience) })
	tooLong := errors.Is(err, errTooLarge)
	if tooLong {
		for err = nil; err == nil; late.Reset(patience) {
			_, err = io.CopyN(io.Discard, message, part)
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
	} else {
		k.account.received.give(len(text)) // admit counts it again, if it is a request
	}
	k.number++
	return wire.Line{Number: k.number, Text: bytes.TrimPrefix(text, []byte("\ufeff")), TooLong: tooLong}, err
}

// Write sends a line as one message.
func (k *socket) Write(line []byte) (int, error) {
	patience, text := k.account.server.patience, bytes.TrimSuffix(line, []byte("\n"))
	late := time.AfterFunc(patience, k.drop)
	defer late.Stop()
	if len(text) <= part {
		return len(line), k.conn.Write(context.Background(), websocket.MessageText, text)
	}
	message, err := k.conn.Writer(context.Background(), websocket.MessageText)
	if err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(text, part) {
		if _, err := message.Write(chunk); err != nil {
			return 0, err
		}
		late.Reset(patience)
	}
	return len(line), message.Close()
}

func (k *socket) drop() { _ = k.conn.CloseNow() }

// keepAlive pings now and then, since proxies close a connection that is silent. A client that
// is busy may answer late, so no answer is asked for: TCP finds one that has gone.
func (k *socket) keepAlive(ctx context.Context) {
	const every = 30 * time.Second
	time.AfterFunc(every, func() {
		if ctx.Err() == nil {
			waiting, cancel := context.WithTimeout(context.Background(), k.account.server.patience)
			defer cancel()
			_ = k.conn.Ping(waiting)
			k.keepAlive(ctx)
		}
	})
}
