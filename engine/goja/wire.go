package goja

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja/internal/vm"
)

// The host writes the script's source to the child's stdin, and keeps that open
// for as long as it lives. The child's stdout carries readyMark and then frames:
// a kind, a 16-bit length and the bytes. One pipe for both streams keeps their
// order. The child's stderr has only what the Go runtime says as it dies.
const (
	// readyMark follows whatever the program's other packages print as they initialise.
	readyMark = "ijfw-wasm goja is ready\n"

	headerSize = 3
	maxPayload = 1<<16 - 1

	// outcomeKind is the last frame, a vm.Outcome in JSON. The other kinds are the streams.
	outcomeKind = 0
)

// frameWriter is the child's end. It holds nothing back, so that whatever kills
// the child, all that was printed is in the pipe.
type frameWriter struct {
	mu     sync.Mutex
	to     io.Writer
	buffer []byte
}

func (w *frameWriter) print(stream engine.Stream, text string) {
	for text != "" {
		n := min(len(text), maxPayload)
		w.send(byte(stream), text[:n])
		text = text[n:]
	}
}

func (w *frameWriter) end(outcome vm.Outcome) {
	text, _ := json.Marshal(outcome) // strings and a number cannot fail
	w.send(outcomeKind, string(text))
}

func (w *frameWriter) send(kind byte, payload string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buffer = binary.LittleEndian.AppendUint16(append(w.buffer[:0], kind), uint16(len(payload)))
	w.buffer = append(w.buffer, payload...)
	_, _ = w.to.Write(w.buffer) // it fails only when the host is gone, which ends the child too
}

// awaitReady reads up to the end of readyMark.
func awaitReady(from *bufio.Reader) bool {
	for {
		next, err := from.Peek(len(readyMark))
		if err != nil {
			return false
		}
		if string(next) == readyMark {
			_, _ = from.Discard(len(readyMark))
			return true
		}
		_, _ = from.Discard(1)
	}
}

// readFrames passes output on, joining frames that have arrived together. It
// returns the outcome, or the zero value if the pipe ends without one.
func readFrames(from *bufio.Reader, write func(engine.Stream, []byte)) (outcome vm.Outcome) {
	var pending []byte
	var stream engine.Stream
	flush := func() {
		if len(pending) > 0 {
			write(stream, pending)
			pending = pending[:0]
		}
	}
	peek := func(n int) ([]byte, error) {
		if from.Buffered() < n {
			flush() // before a read that may wait
		}
		return from.Peek(n)
	}
	defer flush()
	for {
		frame, err := peek(headerSize)
		if err == nil {
			frame, err = peek(headerSize + int(binary.LittleEndian.Uint16(frame[1:])))
		}
		if err != nil {
			return outcome
		}
		kind, payload := engine.Stream(frame[0]), frame[headerSize:]
		if kind != engine.Stdout && kind != engine.Stderr {
			if kind != outcomeKind || json.Unmarshal(payload, &outcome) != nil {
				return vm.Crashed("its process sent a malformed message")
			}
			return outcome
		}
		if kind != stream {
			flush()
		}
		stream, pending = kind, append(pending, payload...)
		_, _ = from.Discard(len(frame))
	}
}
