package httpserver

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// raw opens a connection, and sends the start of a request.
func (s *site) raw(text string) net.Conn {
	conn, err := net.Dial("tcp", s.address)
	must(s, err)
	s.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, text)
	return conn
}

func post(length int) string {
	return fmt.Sprintf("POST /v1/run HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer key\r\nContent-Length: %d\r\n\r\n", length)
}

func readReply(conn net.Conn) reply {
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return reply{text: err.Error()}
	}
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	return reply{res.StatusCode, res.Header, string(text)}
}

func TestSizesAreLimited(t *testing.T) {
	s := start(t)
	s.want(readReply(s.raw(post(wire.MaxLine+1))), 413, "COMPUTE_BAD_REQUEST", "64 MiB")
	s.want(s.run("key", `{"script": "1"}`+strings.Repeat(" ", 1<<20)), 200)
	s.want(s.ask("", "GET", "/healthz", "", "X", strings.Repeat("x", maxHeader/2)), 200)
	s.want(s.ask("", "GET", "/healthz", "", "X", strings.Repeat("x", 2*maxHeader)), 431)

	l := s.dial("key")
	l.send(`{"id": 1, "script": "` + strings.Repeat("x", wire.MaxLine+3*part) + `"}`)
	l.expect(`"id":1`, "COMPUTE_BAD_REQUEST", "64 MiB")
	l.send(`{"id": 2, "script": "1"}`)
	l.expect(`"id":2`, `"exited"`)
}

func TestWhatACallerHasSentIsBounded(t *testing.T) {
	a := newServer(Config{Callers: []Caller{{}}}).accounts[sha256.Sum256(nil)]
	a.received.limit, a.requests.limit = 100, 10
	read := func(size int) error {
		_, err := a.read(strings.NewReader(strings.Repeat("x", size)), func(time.Time) {})
		return err
	}
	first, err := a.admit(60)
	must(t, err)
	if _, err := a.admit(41); err == nil || read(41) == nil || read(40) != nil {
		t.Error("the limit is not at 100 bytes")
	}
	if first.release(); read(60) != nil || a.received.used.Load() != 100 || a.requests.used.Load() != 0 {
		t.Error("what was refused or answered still counts")
	}
}

func TestSlowClientsAreDropped(t *testing.T) {
	s := start(t, func(c *settings) {
		c.patience = 300 * time.Millisecond
		c.wrap = func(service.Doer) service.Doer { return talker{} }
	})
	silent, trickle := s.raw("GET /healthz HTTP/1.1\r\n"), s.raw(post(100)+"{")
	if rest, _ := io.ReadAll(silent); strings.Contains(string(rest), "200") {
		t.Errorf("half a header got %q", rest)
	}
	if got := readReply(trickle); got.status != 0 { // unless the machine was too busy to read its header in time
		s.want(got, 400, "more slowly")
	}

	// Neither reads, and each script prints until its writer fails.
	const request = `{"stream": true}`
	s.eventually("a reader over HTTP was dropped", func() bool {
		s.raw(post(len(request)) + request)
		time.Sleep(time.Second)
		return strings.Contains(s.ask("key", "GET", "/metrics", "").text, `reason="canceled"`)
	})
	s.eventually("a reader on a WebSocket was dropped", func() bool {
		if l, err := s.tryDial("key"); err == nil {
			_ = l.conn.Write(t.Context(), websocket.MessageText, []byte(`{"stream": true, "script": "socket"}`))
		}
		time.Sleep(time.Second)
		return strings.Contains(s.ask("key", "GET", "/metrics", "").text, `reason="output"`)
	})
	s.awaitMetric("key", `ijfw_connections{tenant="default"} 0`)
}

type talker struct{}

func (talker) Do(ctx context.Context, job *service.Job) (out service.Outcome, err error) {
	for text := []byte(strings.Repeat("x", 1<<16)); err == nil && ctx.Err() == nil; {
		_, err = job.Stdout.Write(text)
	}
	if out.Result = service.Canceled(); job.Script == "socket" {
		out.Reason = "output"
	}
	return out, nil
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install, func(c *settings) { c.Callers[0].MaxRuns, c.MaxQueue = 2, 2 })
	l := s.dial("key")
	var stalled []<-chan reply
	for range 4 {
		stalled = append(stalled, s.later("key", `{"script": "stall"}`))
	}
	s.awaitMetric("key", `ijfw_runs_active{tenant="default"} 4`)
	s.want(s.run("key", `{"script": "1"}`), 429, "COMPUTE_BUSY")
	s.want(s.rpc("key", "", toolCall("1", "")), 429, "COMPUTE_BUSY")
	l.send(`{"id": 1, "script": "1"}`)
	if l.expect(`"id":1`, "COMPUTE_BUSY"); len(stall.begun) > 2 {
		t.Errorf("%d scripts run in two places", len(stall.begun))
	}
	close(stall.resume)
	for _, got := range stalled {
		s.want(<-got, 200, `"exited"`)
	}
	s.awaitMetric("key", `ijfw_connections{tenant="default"} 1`)
	l.send(`{"id": 2, "script": "1"}`)
	l.expect(`"id":2`, `"exited"`)
}

func TestCallsThatWaitForTheirSessionHoldNoPlace(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install, func(c *settings) { c.Callers[0].MaxRuns = 2 })
	for range 3 {
		s.later("key", `{"script": "stall", "session": "s"}`)
	}
	s.awaitMetric("key", `ijfw_runs_active{tenant="default"} 3`)
	s.want(s.run("key", `{"script": "1"}`), 200)
	close(stall.resume)
}

func TestAClientThatLeavesCancelsItsRun(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install)
	const request = `{"script": "stall"}`
	conn := s.raw(post(len(request)) + request)
	<-stall.begun
	if must(t, conn.Close()); <-stall.ended != "canceled" {
		t.Error("the run went on")
	}
}

func TestConnectionsAreLimited(t *testing.T) {
	s := start(t, func(c *settings) { c.MaxConnections = 2 })
	oldest := s.raw("")
	for range spareConnections + 2 {
		s.raw("")
	}
	if _, err := oldest.Read(make([]byte, 1)); err == nil {
		t.Error("the connection that was silent for longest is still open")
	}
	first, _ := s.dial("key"), s.dial("key")
	s.want(s.run("key", `{"script": "1"}`), 429, "2 connections")
	s.want(s.ask("", "GET", "/healthz", ""), 200)
	must(t, first.conn.CloseNow())
	s.awaitMetric("key", `ijfw_connections{tenant="default"} 1`)
	s.want(s.run("key", `{"script": "1"}`), 200)
}

func TestAThousandConnectionsAreServed(t *testing.T) {
	if service.ClientDescriptors() < 1100 {
		t.Skip("the limit on open files is too low")
	}
	s := start(t, func(c *settings) { c.MaxQueue = 1000 })
	lines := make([]line, 1000)
	for i := range lines {
		lines[i] = s.dial("key")
		lines[i].send(fmt.Sprintf(`{"script": "console.log(%d + 1)"}`, i))
	}
	for i, l := range lines {
		l.expect(fmt.Sprintf(`"stdout":"%d\n"`, i+1))
	}
	s.awaitMetric("key", `ijfw_connections{tenant="default"} 1000`)
}

func TestStoppingDrains(t *testing.T) {
	for want, drain := range map[string]time.Duration{"exited": time.Minute, "canceled": time.Millisecond} {
		stall := newStall()
		s := start(t, stall.install, func(c *settings) { c.Drain = drain })
		l, stalled := s.dial("key"), s.later("key", `{"script": "stall"}`)
		l.send(`{"id": 1, "script": "stall"}`)
		<-stall.begun
		<-stall.begun
		if s.stop(); want == "exited" {
			s.eventually("the server is not ready", func() bool { return s.ask("", "GET", "/readyz", "").status == 503 })
			s.want(s.ask("", "GET", "/healthz", ""), 200)
			s.want(s.run("key", `{"script": "1"}`), 503, "COMPUTE_UNAVAILABLE")
			l.send(`{"id": 2, "script": "1"}`)
			l.expect(`"id":2`, "COMPUTE_UNAVAILABLE")
			close(stall.resume)
		}
		s.want(<-stalled, 200, want)
		l.expect(`"id":1`, want)
		if _, _, err := l.conn.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusGoingAway {
			t.Error(err)
		}
		must(t, s.served())
	}
}

func TestSilentConnectionsStayWithinTheDescriptors(t *testing.T) {
	s := start(t, func(c *settings) { c.MaxConnections, c.Descriptors = Fit(4096, 8) })
	oldest := s.raw("")
	for range 8 {
		s.raw("")
	}
	must(t, oldest.SetReadDeadline(time.Now().Add(50*time.Second))) // before the server's patience ends
	if _, err := oldest.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("nine connections are open, with eight descriptors")
	}
	s.want(s.run("key", `{"script": "1"}`), 200)
	if connections, descriptors := Fit(4096, 1<<20); connections != 4096 || descriptors != 4096+spareConnections {
		t.Error("a high limit gives", connections, descriptors)
	}
}

func TestAWebSocketIsReadBehindALongLineForASession(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install, func(c *settings) { c.MaxQueue = 2000 })
	l := s.dial("key")
	l.send(`{"id": "first", "script": "stall", "session": "s"}`)
	<-stall.begun
	for i := range 1025 {
		l.send(fmt.Sprintf(`{"id": %d, "script": "stall", "session": "s"}`, i))
	}
	l.expect(`"id":1024`, "COMPUTE_BUSY")
	l.send(`{"cancel": "first"}`)
	l.expect(`"id":"first"`, `"reason":"canceled"`)
}

func TestAClosingThatIsCancelledSaysSo(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install)
	stalled := s.later("key", `{"script": "stall", "session": "s"}`)
	<-stall.begun
	l := s.dial("key")
	l.send(`{"id": 1, "closeSession": "s"}`)
	l.send(`{"id": 2, "closeSession": "other"}`) // which starts after it
	l.expect(`"id":2`, `"closed":true`)
	l.send(`{"cancel": 1}`)
	l.expect(`"id":1`, "was not closed")
	close(stall.resume)
	s.want(<-stalled, 200)
}
