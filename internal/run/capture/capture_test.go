package capture

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func mustWrite(ctx context.Context, t *testing.T, o *Output, to engine.Stream, text string) {
	t.Helper()
	if err := o.Write(ctx, to, []byte(text)); err != nil {
		t.Fatalf("Write: %v", err)
	}
}

func TestHeadIsCutExactly(t *testing.T) {
	for name, c := range map[string]struct {
		writes    []string
		want      string
		truncated bool
	}{
		"below the cap":         {[]string{"abc"}, "abc", false},
		"at the cap":            {[]string{"ab", "cd", ""}, "abcd", false},
		"one more, later":       {[]string{"abcd", "e"}, "abcd", true},
		"inside a character":    {[]string{"ab€"}, "ab", true},
		"three bytes of four":   {[]string{"a\xf0", "\x9f\x98\x80"}, "a", true},
		"after a character":     {[]string{"a€b"}, "a€", true},
		"invalid bytes stay":    {[]string{"ab\xff\xfez"}, "ab\xff\xfe", true},
		"the script's own half": {[]string{"a\xe2\x82"}, "a\xe2\x82", false},
	} {
		t.Run(name, func(t *testing.T) {
			o := New(Config{Keep: 4, Limit: 100})
			for _, text := range c.writes {
				mustWrite(t.Context(), t, o, engine.Stdout, text)
			}
			mustWrite(t.Context(), t, o, engine.Stderr, "err")
			if got := o.Summary(); got.Stdout != c.want || got.Truncated != c.truncated || got.Stderr != "err" {
				t.Errorf("got %+v, want %q, truncated %v and stderr intact", got, c.want, c.truncated)
			}
		})
	}
}

func TestLimitKeepsExactlyItsBytes(t *testing.T) {
	var log, live bytes.Buffer
	o := New(Config{Keep: 100, Limit: 6, Log: &log, Stdout: &live, Stderr: &live})
	mustWrite(t.Context(), t, o, engine.Stdout, "1234")
	if err := o.Write(t.Context(), engine.Stderr, []byte("567")); !errors.Is(err, engine.ErrOutputLimit) {
		t.Fatalf("got %v, want the limit", err)
	}
	got := o.Summary()
	if log.String() != "123456" || live.String() != "123456" || got.Stderr != "56" || !got.Truncated {
		t.Errorf("log %q, live %q, summary %+v", &log, &live, got)
	}

	o = New(Config{Keep: 100, Limit: 6})
	mustWrite(t.Context(), t, o, engine.Stdout, "123456")
	if o.Summary().Truncated {
		t.Error("output that only reaches the limit is truncated")
	}
}

func TestFloodIsNotBuffered(t *testing.T) {
	o := New(Config{Keep: 1024, Limit: 1 << 30, Stderr: io.Discard})
	mustWrite(t.Context(), t, o, engine.Stderr, strings.Repeat("x", 8<<20))
	if s := &o.streams[1]; s.head.Cap() > 2048 || cap(s.live.chunk) > chunkSize {
		t.Errorf("holds %d + %d bytes", s.head.Cap(), cap(s.live.chunk))
	}
}

func TestStalledWriterIsLeftAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		var seen []string
		stuck := writerFunc(func(p []byte) (int, error) {
			<-release
			seen = append(seen, string(p))
			return len(p), nil
		})
		var stderr bytes.Buffer
		o := New(Config{Keep: 100, Limit: 100, Stdout: stuck, Stderr: &stderr})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		start, first := time.Now(), []byte("first")
		if err := o.Write(ctx, engine.Stdout, first); err != nil || time.Since(start) != time.Second {
			t.Errorf("returned %v after %v on the fake clock", err, time.Since(start))
		}
		copy(first, "XXXXX")
		mustWrite(ctx, t, o, engine.Stdout, " second")
		mustWrite(ctx, t, o, engine.Stderr, "other")
		close(release)
		synctest.Wait()

		got := o.Summary()
		if len(seen) != 1 || seen[0] != "first" || stderr.String() != "other" {
			t.Errorf("the writers saw %q and %q", seen, &stderr)
		}
		if got.Stdout != "first second" || !got.Stalled || len(got.Warnings) != 1 {
			t.Errorf("summary %+v", got)
		}
	})
}

func TestSlowWriterGetsTheLastOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var live bytes.Buffer
		o := New(Config{Keep: 100, Limit: 100, Stdout: writerFunc(func(p []byte) (int, error) {
			time.Sleep(grace / 2)
			return live.Write(p)
		})})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		mustWrite(ctx, t, o, engine.Stdout, "last words")
		if live.String() != "last words" || o.Summary().Stalled {
			t.Errorf("live %q, summary %+v", &live, o.Summary())
		}
	})
}

func TestFailedWriterEndsTheRun(t *testing.T) {
	calls := 0
	o := New(Config{Keep: 100, Limit: 100, Stdout: writerFunc(func([]byte) (int, error) {
		calls++
		return 0, io.ErrClosedPipe
	})})
	for range 2 {
		if err := o.Write(t.Context(), engine.Stdout, []byte("x")); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
	if got := o.Summary(); calls != 1 || got.Stdout != "xx" || len(got.Warnings) != 1 {
		t.Errorf("%d calls, summary %+v", calls, got)
	}
}
