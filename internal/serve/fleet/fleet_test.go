package fleet

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// The tests that need a NATS server are in tests/fleet.

// The sample must never change: it stands for what a released gateway has queued.
func TestAnOrderOfVersion1IsRead(t *testing.T) {
	text, err := os.ReadFile("testdata/order-v1.json")
	var sample struct {
		Header nats.Header
		Body   json.RawMessage
	}
	if err = errors.Join(err, json.Unmarshal(text, &sample)); err != nil || !canRead(sample.Header) {
		t.Fatalf("the sample cannot be read: %v", err)
	}
	o, job, audience, err := readOrder(sample.Body)
	if err != nil {
		t.Fatal(err)
	}
	new(run).connect(job, &o)
	if job.Tenant.Name != "shop" || job.Tenant.MaxSessions != 2 || job.Space != "Python client" || !job.Evictable || !job.AcceptTypeScript || audience != advice.Model ||
		job.Session != "s" || string(job.Files["a.bin"]) != "\x00\xff" || job.AllowHosts == nil || job.ReadPaths != nil || !job.Repeatable || !job.Tools[0].Async ||
		job.Stdout == nil || job.Stderr == nil || job.CallTool == nil || job.OwnTools["search"].Wait != 1500*time.Millisecond {
		t.Errorf("read %+v for %v", job, audience)
	}

	again, err := writeOrder(advice.For(t.Context(), audience), job)
	var got, want any
	if err = errors.Join(err, json.Unmarshal(again, &got), json.Unmarshal(sample.Body, &want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("this release writes it as %s (%v)", again, err)
	}
}

func TestAWorkerRefusesWhatItDoesNotKnow(t *testing.T) {
	for text, code := range map[string]error{
		`{"request": {"script": "1", "readPaths": []}}`:          nil,
		`{"request": {"script": "1"}, "stricter": true}`:         ijfw.ErrUnsupported,
		`{"request": {"script": "1"}, "tenant": {"maxCost": 1}}`: ijfw.ErrUnsupported,
		`{"request": {"script": "1", "stricter": true}}`:         ijfw.ErrBadRequest,
		`{"request": {"script": "1", "readPaths": ["/etc"]}}`:    ijfw.ErrBadRequest,
		`{"request": {"script": "1", "allowedPaths": ["out"]}}`:  ijfw.ErrBadRequest,
		`{"request": {"script": "1", "pythonPaths": ["lib"]}}`:   ijfw.ErrBadRequest,
		`{"request": {"script": "1", "projectRoot": "."}}`:       ijfw.ErrBadRequest,
	} {
		if _, _, _, err := readOrder([]byte(text)); !errors.Is(err, code) {
			t.Errorf("%s gives %v, not %v", text, err, code)
		}
	}
}

// A field that the seam gains must be carried, or be listed here as staying with the gateway.
func TestEveryFieldOfAJobIsAccountedFor(t *testing.T) {
	carried := map[string]bool{"CallTool": true, "Collect": true, "Queued": true}
	for field := range reflect.TypeFor[order]().Fields() {
		carried[field.Name] = true
	}
	for field := range reflect.TypeFor[service.Job]().Fields() {
		if !carried[field.Name] {
			t.Errorf("an order does not carry Job.%s", field.Name)
		}
	}
}

func TestARepeatedStreamGoesOnOnlyIfItIsTheSame(t *testing.T) {
	for _, c := range []struct {
		attempts, want string // with | between attempts, and a space between writes
		afresh         bool
	}{
		{"ab c|a bcd e", "abcde", false},
		{"|ab", "ab", false},
		{"abc|a|abcd", "abcd", false},
		{"ab|abc|ab cd", "abcd", false},
		{"abc|abx d", "abc!", false},
		{"abc|x", "abcx", true},
	} {
		var r relay
		var got strings.Builder
		for attempt := range strings.SplitSeq(c.attempts, "|") {
			for write := range strings.FieldsSeq(attempt) {
				fresh, err := r.fresh([]byte(write))
				if got.Write(fresh); err != nil {
					_, _ = io.WriteString(&got, "!")
					break
				}
			}
			r.rewind(c.afresh)
		}
		if got.String() != c.want {
			t.Errorf("%q gives %q, not %q", c.attempts, got.String(), c.want)
		}
	}
}

func TestNoTwoSessionsShareAKey(t *testing.T) {
	keys := map[string]bool{}
	names := [][3]string{{"", "", "a b"}, {"", "a", "b"}, {"a", "", "b"}, {"a", "b", ""}, {"a", `" "`, "b"}, {"", "", "*.>"}, {"", "", "\xff"}, {"", "", "\xfe"}}
	for _, name := range names {
		key := placeKey(&service.Job{Tenant: &service.Tenant{Name: name[0]}, Space: name[1]}, wire.Name(name[2]))
		keys[key] = isToken(key)
	}
	for key, safe := range keys {
		if !safe || len(keys) != len(names) {
			t.Errorf("%q is one of %d keys", key, len(keys))
		}
	}
}

func TestNoURLGivesAwayItsPassword(t *testing.T) {
	for urls, want := range map[string]string{
		"host":                                 "host",
		"nats://me:secret@a:1, tls://secret@b": "a:1, b",
		"nats://me:se%2Fcret@[::1]:4222":       "[::1]:4222",
		"nats://me:secret%@a":                  "",
		"nats://me:1/secret@a":                 "",
		"nats://me:1#secret@a":                 "",
		"nats://secret,secret@a":               "",
		"secret://a":                           "",
	} {
		got, err := addresses(urls)
		if got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %q and %v", urls, got, err)
		}
	}
}
