//go:build unix

package fleet

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

const count = `"script": "n = globals().get('n', 0) + 1; n"`

func TestASessionStaysOnItsWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	s.worker()
	one, other := s.gateway(patience, patience), s.gateway(patience, patience)

	// Two gateways race to open it, and each keeps its own order.
	var ended [2][]<-chan ending
	for range 10 {
		for i, g := range []service.Doer{one, other} {
			j, queued := job(t, count+`, "session": "a.b *>"`), make(chan struct{})
			j.Queued = func() { close(queued) }
			ended[i] = append(ended[i], begin(t, g, j))
			<-queued
		}
	}
	seen := map[int]bool{}
	for _, inOrder := range ended {
		last := 0
		for _, ending := range inOrder {
			e := <-ending
			n, _ := strconv.Atoi(e.Value)
			if n <= last || seen[n] || e.NewSession != (n == 1) {
				t.Fatalf("got %q after %d (%v)", e.Value, last, e.err)
			}
			last, seen[n] = n, true
		}
	}

	do(t, other, job(t, count+`, "session": "copy", "forkFrom": "a.b *>"`)).gives(t, "21")
	do(t, one, job(t, count+`, "session": "copy"`)).gives(t, "22")
	do(t, one, job(t, count+`, "session": "copy", "forkFrom": "a.b *>"`)).fails(t, ijfw.ErrBadRequest, "exists")
	do(t, one, job(t, count+`, "session": "x", "forkFrom": "none"`)).fails(t, ijfw.ErrSessionClosed, "not open")
	do(t, one, job(t, count+`, "forkFrom": "copy"`)).fails(t, ijfw.ErrBadRequest, "forkFrom needs")

	for _, stranger := range []service.Job{{Tenant: &service.Tenant{Name: "a"}}, {Tenant: &service.Tenant{Name: "b"}}, {Space: "Python"}} {
		stranger.Request = job(t, count+`, "session": "x", "forkFrom": "copy"`).Request
		do(t, one, &stranger).fails(t, ijfw.ErrSessionClosed, "not open")
		stranger.Request = job(t, `"closeSession": "copy"`).Request
		must(t, do(t, one, &stranger).err)
		stranger.Request = job(t, count+`, "session": "copy"`).Request
		do(t, one, &stranger).gives(t, "1")
	}
	do(t, one, job(t, count+`, "session": "copy"`)).gives(t, "23")
	must(t, do(t, other, job(t, `"closeSession": "copy"`)).err)
	do(t, one, job(t, count+`, "session": "copy"`)).gives(t, "1")

	// The gateway's language is for a session's first request.
	do(t, one, job(t, `"script": "let a = 1", "session": "js", "language": "js"`)).gives(t, "")
	do(t, one, job(t, `"script": "++a", "session": "js"`)).gives(t, "2")
}

func TestSessionsGoWhereThereIsRoom(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker("--max-sessions", "1")
	s.worker("--max-sessions", "3")
	g := s.gateway(patience, patience)
	for i := range 4 {
		// A worker that is slow to ask for more can be passed over.
		if !eventually(func() bool { return do(t, g, job(t, count+fmt.Sprintf(`, "session": "%d"`, i))).Value == "1" }) {
			t.Fatalf("no room for session %d", i)
		}
	}
	do(t, g, job(t, count+`, "session": "4"`)).fails(t, ijfw.ErrTooManySessions, "close one")
}

func TestAnExpiredSessionSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker("--session-idle", "1s")
	g := s.gateway(patience, patience)
	do(t, g, job(t, count+`, "session": "a"`)).gives(t, "1")
	time.Sleep(time.Second)
	do(t, g, job(t, count+`, "session": "a"`)).fails(t, ijfw.ErrSessionClosed, "expired")
	do(t, g, job(t, count+`, "session": "a"`)).gives(t, "1")
}

func TestABatchKeepsItsSessionsToItself(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker("--max-sessions", "2")
	counts := func(b *batch, want string) *batch {
		t.Helper()
		b.send(`%s, "session": "a"`, count)
		if l := b.next(t); l.Value != want {
			t.Fatalf("got %+v, not %s", l, want)
		}
		return b
	}
	first, second := counts(s.batch("--nats-silence", "3m"), "1"), counts(s.batch("--nats-silence", "3m"), "1")
	counts(first, "2").finish(t)
	counts(second, "2").finish(t)
	for _, want := range []string{"1", "2"} { // for which those two have left room
		counts(s.batch("--nats-silence", "3m", "--nats-share-sessions"), want).finish(t)
	}
}
