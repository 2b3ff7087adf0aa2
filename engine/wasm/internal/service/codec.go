package service

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/codec"
)

// streamBytesPerUnit prices the setting up of a stream by its footprint.
const streamBytesPerUnit = 64

func init() { register(codecHandlers) }

var codecHandlers = map[string]handler{
	"codec.open":  {4, openStream},
	"codec.step":  {4, stepStream},
	"codec.close": {1, closeStream},
}

type heldStream struct {
	codec.Stream
	footprint int
	used      bool // since the last [Session.Save]
}

// streamTable holds a run's compression streams, by handle.
type streamTable struct {
	open   map[int]heldStream
	last   int
	memory int
}

func (t *streamTable) close(handle int) {
	if stream, ok := t.open[handle]; ok {
		stream.Close()
		t.memory -= stream.footprint
		delete(t.open, handle)
	}
}

func (t *streamTable) closeAll() {
	for handle := range t.open {
		t.close(handle)
	}
}

// Held returns the host memory of the open streams.
func (s *Session) Held() int { return s.streams.memory }

// Save ends a call of a session whose effects are kept.
func (s *Session) Save() {
	for handle, stream := range s.streams.open {
		stream.used = false
		s.streams.open[handle] = stream
	}
}

// Restore ends a call that is rolled back. A stream cannot go back, so it closes
// those that the call used. Their handles are never given out again.
func (s *Session) Restore() {
	for handle, stream := range s.streams.open {
		if stream.used {
			s.streams.close(handle)
		}
	}
}

// ForkedFrom keeps the handles of another session's streams from being given out here.
func (s *Session) ForkedFrom(original *Session) { s.streams.last = original.streams.last }

func openStream(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[1:3])
	if err != nil {
		return nil, err
	}
	o := codec.Options{Kind: shortName(args[0]), Level: n[0], WindowBits: n[1], Dictionary: args[3]}
	t, footprint := &s.streams, codec.Footprint(o.Kind)
	if t.memory+footprint > s.StreamMemory {
		return nil, &codec.Error{Code: "Z_MEM_ERROR", Message: fmt.Sprintf(
			"%d compression streams are open, which is too many for the memory limit; end or destroy some first", len(t.open))}
	}
	s.Charge(int64(footprint / streamBytesPerUnit))
	stream, err := codec.Open(o, s.Charge)
	if err != nil {
		return nil, err
	}
	if o.Kind == "BrotliCompress" && o.Level > codec.MaxBrotliQuality {
		s.Warnings = appendNew(s.Warnings, fmt.Sprintf(
			"Brotli compressed at quality %d, the most that the wasm engine offers, so sizes are larger than Node's",
			codec.MaxBrotliQuality))
	}
	if t.open == nil {
		t.open = map[int]heldStream{}
	}
	t.last++
	t.open[t.last] = heldStream{stream, footprint, true}
	t.memory += footprint
	return strconv.AppendInt(nil, int64(t.last), 10), nil
}

// stepStream reports a fault in the data in its reply, beside the output that came before it.
func stepStream(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[:2])
	if err != nil {
		return nil, err
	}
	stream, ok := s.streams.open[n[0]]
	if !ok {
		return nil, fmt.Errorf("the compression stream %d is closed, was used by a call that was rolled back, or stayed with the session that was forked: make a new one", n[0])
	}
	stream.used = true
	s.streams.open[n[0]] = stream
	p, err := stream.Step(args[2], args[3], codec.Flush(n[1]), s.Charge)
	if fault := (*codec.Error)(nil); errors.As(err, &fault) {
		return fmt.Appendf(nil, "[%d,%d,true,%q]", p.Read, p.Written, fault), nil
	}
	return fmt.Appendf(nil, "[%d,%d,%t]", p.Read, p.Written, p.Ended), err
}

func closeStream(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[:1])
	if err != nil {
		return nil, err
	}
	s.streams.close(n[0])
	return nil, nil
}
