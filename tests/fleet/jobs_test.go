//go:build unix

package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

func TestAWorkersFlagsAreTheCeiling(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	must(t, os.WriteFile(filepath.Join(s.dir, "note.txt"), []byte("the worker's"), 0o600))
	s.worker("--memory", "128MiB", "--env", "KEY=secret")
	g := s.gateway(patience, patience)

	do(t, g, job(t, `"script": "print(open('/project/note.txt').read())", "memoryBytes": 67108864, "readPaths": []`)).gives(t, "the worker's\n")
	do(t, g, job(t, `"script": "1", "memoryBytes": 268435456`)).fails(t, ijfw.ErrBadRequest, "memoryBytes")
	do(t, g, job(t, fmt.Sprintf(`"script": "1", "readPaths": [%q]`, s.dir))).fails(t, ijfw.ErrBadRequest, "names a host path")

	small := &service.Tenant{Name: "small", Policy: []byte(`{"memoryBytes": 67108864}`)}
	j := job(t, `"script": "print(1)", "memoryBytes": 100000000`)
	do(t, g, j).gives(t, "1\n")
	j.Tenant = small
	do(t, g, j).fails(t, ijfw.ErrBadRequest, "memoryBytes")

	terms, err := g.Terms(t.Context(), small)
	if err != nil || terms.Policy.Memory != 64<<20 || terms.Policy.Env != nil || terms.MaxSessions != 16 || terms.Engines.Usual().Name != "wasm" {
		t.Errorf("the tenant's terms are %+v (%v)", terms, err)
	}
	if _, err := g.Terms(t.Context(), &service.Tenant{Name: "wide", Policy: []byte(`{"allowNet": true}`)}); !errors.Is(err, ijfw.ErrBadRequest) {
		t.Errorf("a tenant beyond the flags gives %v", err)
	}

	for audience, words := range map[advice.Audience]string{advice.JSON: "allowHosts", advice.Model: "--allow-host"} {
		out, err := g.Do(advice.For(t.Context(), audience), job(t, `"script": "import socket; socket.socket()"`))
		if err != nil || !strings.Contains(strings.Join(out.Warnings, " "), words) {
			t.Errorf("the advice lacks %q: %q (%v)", words, out.Warnings, err)
		}
	}
}

func TestWhatIsLargeGoesThroughTheObjectStore(t *testing.T) {
	t.Parallel()
	s := newSite(t, "max_payload: 32768")
	s.worker()
	g := s.gateway(patience, patience)

	data := make([]byte, 2<<20)
	rand.Read(data)
	var streamed transcript
	j := job(t, `"script": "import host; open('out', 'wb').write(open('in', 'rb').read()[::-1][::-1]); print(host.twice('x' * 100000))", "returnFiles": true, "tools": [{"name": "twice"}]`)
	j.Script += "\n#" + strings.Repeat("-", 100_000)
	j.Files, j.Stdout = wire.Files{"in": data}, &streamed
	j.CallTool = func(_ context.Context, _ string, args []json.RawMessage) (any, error) {
		return strings.Repeat(strings.Trim(string(args[0]), `"`), 2), nil
	}
	e := do(t, g, j)
	if e.gives(t, strings.Repeat("x", 200_000)+"\n"); !bytes.Equal(e.Files["out"], data) || streamed.String() != e.Stdout {
		t.Errorf("%d bytes came back, and %d were streamed", len(e.Files["out"]), len(streamed.String()))
	}

	js, objects := s.stream(objectStream)
	s.awaitState(objects, func(state jetstream.StreamState) bool { return state.LastSeq > 100 && state.Bytes < 32<<10 })
	for info := range js.ListStreams(t.Context()).Info() {
		if info.Config.MaxAge <= 0 || info.Config.MaxBytes <= 0 {
			t.Errorf("%s is not bounded, or never expires", info.Config.Name)
		}
	}

	config := objects.CachedInfo().Config
	config.MaxBytes = 256 << 10
	_, err := js.UpdateStream(t.Context(), config)
	must(t, err)
	do(t, g, j).fails(t, wire.CodeBusy, "nothing was run")
	do(t, g, job(t, `"script": "print('x' * 900000)"`)).fails(t, wire.CodeWorkerLost, "NATS has no room")
}

func TestTheServersToolsAndFilesCrossTheFleet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	g := s.gateway(patience, patience)

	j := job(t, `"language": "js"`)
	j.AcceptTypeScript, j.Script = true, `const n: number[] = await Promise.all([host.meet(1), host.meet(2)]);
		console.log(n.join(), await host.fail().catch(e => e.message.includes("out of stock")), await host.hang().catch(() => "gave up"));
		(await import("node:fs")).writeFileSync("made.txt", "made");`
	meeting, abandoned := make(chan json.RawMessage), make(chan struct{})
	j.OwnTools = map[string]ijfw.Tool{
		"meet": {Async: true, Call: func(_ context.Context, args []json.RawMessage) (any, error) {
			select { // so the calls must overlap
			case meeting <- args[0]:
			case <-meeting:
			}
			return args[0], nil
		}},
		"fail": {Async: true, Call: func(context.Context, []json.RawMessage) (any, error) { return nil, errors.New("out of stock") }},
		"hang": {Async: true, Wait: 200 * time.Millisecond, Call: func(ctx context.Context, _ []json.RawMessage) (any, error) {
			<-ctx.Done()
			close(abandoned)
			return nil, ctx.Err()
		}},
	}
	var made []byte
	j.Collect = func(scratch fs.FS, names []string) { made, _ = fs.ReadFile(scratch, names[0]) }
	e := do(t, g, j)
	if e.gives(t, "1,2 true gave up\n"); string(made) != "made" || e.Files != nil {
		t.Errorf("collected %q, and returned %v", made, e.Files)
	}
	<-abandoned
}

func TestStreamsToolsAndCancelsInABatch(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker("-j", "1")
	b := s.batch("--nats-silence", "3m")
	_, queue := s.stream(queueStream)

	b.send(`"id": 1, "script": "import host, time; print(host.quote()); time.sleep(999)", "stream": true, "tools": [{"name": "quote"}]`)
	b.send(`"reply": %d, "result": 450`, b.next(t).Call)
	for printed := ""; printed != "450\n"; {
		l := b.next(t)
		if printed += l.Data; l.Event != "stdout" {
			t.Fatalf("got %+v", l)
		}
	}

	// The worker has no room, so this one stays in the queue.
	b.send(`"id": 2, "script": "print(2)"`)
	s.awaitState(queue, func(state jetstream.StreamState) bool { return state.FirstSeq > 1 && state.Msgs > 0 })
	consumer, err := queue.Consumer(t.Context(), "workers")
	if must(t, err); consumer.CachedInfo().Delivered.Consumer != 1 {
		t.Errorf("a full worker has pulled: %+v", consumer.CachedInfo())
	}
	for id, stdout := range []string{"", "450\n"} {
		b.send(`"cancel": %d`, 2-id)
		if l := b.next(t); l.ID != 2-id || l.Reason != "canceled" || l.Stdout != stdout {
			t.Fatalf("got %+v", l)
		}
	}
	b.send(`"id": 3, "script": "print(3)"`)
	if l := b.next(t); l.Stdout != "3\n" {
		t.Errorf("got %+v", l)
	}
	b.finish(t)
}

func TestAFleetWithoutRoomRefuses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hasty, g := s.gateway(patience, time.Second), s.gateway(patience, patience)
	if g.Ready(t.Context()) == nil {
		t.Error("ready without a worker")
	}
	do(t, hasty, job(t, `"script": "1"`)).fails(t, wire.CodeUnavailable, "nothing was run")

	s.worker("-j", "1")
	if !eventually(func() bool { return g.Ready(t.Context()) == nil }) {
		t.Error("not ready with a worker")
	}
	var printed transcript
	hog := job(t, `"script": "import time; print('started'); time.sleep(999)"`)
	hog.Stdout = &printed
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = g.Do(ctx, hog) }()
	printed.await(t, "started")
	if !eventually(func() bool { return errors.Is(do(t, hasty, job(t, `"script": "1"`)).err, wire.CodeBusy) }) {
		t.Error("a busy fleet does not say so")
	}

	js, queue := s.stream(queueStream)
	must(t, queue.Purge(t.Context()))
	config := queue.CachedInfo().Config
	config.MaxMsgs = 1
	_, err := js.UpdateStream(t.Context(), config)
	must(t, err)
	first, second := begin(t, g, job(t, `"script": "print(1)"`)), begin(t, g, job(t, `"script": "print(1)"`))
	var refused ending
	select {
	case refused = <-first:
		first = second
	case refused = <-second:
	}
	refused.fails(t, wire.CodeBusy, "NATS has no room")
	cancel()
	(<-first).gives(t, "1\n")
}

// This plays a gateway of another release, so it spells out the protocol.
func TestAWorkerServesVersion1AndRefusesALaterOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	js, _ := s.stream(queueStream)
	link, err := js.Conn().SubscribeSync("ijfw.default.link.GATEWAY.*")
	must(t, err)
	text, err := os.ReadFile("../../internal/serve/fleet/testdata/order-v1.json")
	must(t, err)
	var sample struct {
		Header nats.Header
		Body   json.RawMessage
	}
	must(t, json.Unmarshal(text, &sample))

	_, err = js.Publish(t.Context(), "ijfw.default.queue", []byte("not an order"))
	must(t, err)
	for version, want := range map[string]string{"1": `"result":42`, "2": `upgrade the workers before the gateways","code":"COMPUTE_UNSUPPORTED"`} {
		sample.Header.Set("Ijfw-Version", version)
		sample.Header.Set("Ijfw-From", "GATEWAY.LINK"+version)
		_, err := js.PublishMsg(t.Context(), &nats.Msg{Subject: "ijfw.default.queue", Header: sample.Header, Data: sample.Body})
		must(t, err)
		for worker := ""; ; {
			msg, err := link.NextMsg(patience)
			must(t, err)
			if worker == "" && msg.Header.Get("Ijfw-Kind") == "start" && strings.HasSuffix(msg.Subject, version) {
				worker = msg.Header.Get("Ijfw-From")
			}
			if msg.Header.Get("Ijfw-From") != worker {
				must(t, msg.Respond([]byte("gone")))
				continue
			}
			if must(t, msg.Respond([]byte("ok"))); msg.Header.Get("Ijfw-Kind") == "answer" {
				if !strings.Contains(string(msg.Data), want) {
					t.Errorf("version %s gets %s", version, msg.Data)
				}
				break
			}
		}
	}
}
