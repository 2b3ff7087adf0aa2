package httpserver

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// response gives up on a client that does not take each part of it in time.
type response struct {
	http.ResponseWriter
	control  *http.ResponseController
	patience time.Duration
	bodyRead bool
}

// Unwrap is for [http.ResponseController], and for the WebSocket's handshake.
func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) expect(deadline time.Time) { _ = w.control.SetReadDeadline(deadline) }

func (w *response) hurry() { _ = w.control.SetWriteDeadline(time.Now().Add(w.patience)) }

func (w *response) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, part) {
		w.hurry()
		n, err := w.ResponseWriter.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// send writes p and flushes it.
func (w *response) send(p []byte) error {
	if _, err := w.Write(p); err != nil {
		return err
	}
	return w.control.Flush()
}

// object writes a whole response of JSON.
func (w *response) object(status int, text []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(status)
	_ = w.send(text)
}

// withStatus is a refusal whose status does not follow from its code.
type withStatus struct {
	error
	status int
}

func (e withStatus) Unwrap() error { return e.error }

func (w *response) refuse(err error) {
	refusal, status := wire.ErrorOf(err, engine.CodeStartFailed), http.StatusServiceUnavailable
	switch refusal.Code {
	case engine.CodeBadRequest, engine.CodeBadLanguage, engine.CodeUnsupported, engine.CodeVMOnlyJS, engine.CodeSessionClosed:
		status = http.StatusBadRequest
	case wire.CodeUnauthorized:
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", "Bearer")
	case wire.CodeBusy, engine.CodeTooManySessions:
		status = http.StatusTooManyRequests
	default:
	}
	if special, ok := errors.AsType[withStatus](err); ok {
		status = special.status
	}
	if status >= http.StatusTooManyRequests && refusal.Code != wire.CodeWorkerLost { // whose script may have run
		w.Header().Set("Retry-After", "1")
	}
	if !w.bodyRead { // and so will not be waited for
		w.Header().Set("Connection", "close")
	}
	text, _ := wire.Marshal(refusal) // strings
	w.object(status, append(text, '\n'))
}
