package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/ijfw/ijfw-wasm/policy"
)

// MaxLine is the length of the longest line, in bytes: room for the largest
// script with its escapes, and for stdin.
const MaxLine = 64 * policy.MiB

// bufferSize is how far the reader looks ahead, and how much it keeps of an
// overlong line, in which to find the id.
const bufferSize = 64 * policy.KiB

// Line is one line of input that is not blank.
type Line struct {
	Number  int64 // from 1, counting blank lines
	Text    []byte
	TooLong bool // Text is only its start
}

// Lines splits a stream into messages, and skips an overlong one in bounded memory.
type Lines struct {
	in     *bufio.Reader
	limit  int
	number int64
	err    error // ends the input, once the line before it is delivered
}

// NewLines reads lines of up to limit bytes.
func NewLines(in io.Reader, limit int) *Lines {
	return &Lines{in: bufio.NewReaderSize(in, bufferSize), limit: limit}
}

// Next returns the next line, or [io.EOF] after the last.
func (r *Lines) Next() (Line, error) {
	for r.err == nil {
		l := r.read()
		if r.err != nil && !errors.Is(r.err, io.EOF) {
			break // the line may be incomplete
		}
		// On any line, since files are joined with cat.
		l.Text = bytes.TrimPrefix(l.Text, []byte("\ufeff"))
		if l.TooLong || len(bytes.Trim(l.Text, " \t\r")) > 0 {
			return l, nil
		}
	}
	return Line{}, r.err
}

func (r *Lines) read() Line {
	r.number++
	var parts [][]byte // joined at the end, as growing one slice would leave several times its size behind
	size := 0
	for {
		part, err := r.in.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		if size <= r.limit {
			size += len(part)
			parts = append(parts, bytes.Clone(part))
		}
		if size > r.limit {
			clear(parts[1:])
			parts = parts[:1]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			r.err = err
			return Line{r.number, bytes.Join(parts, nil), size > r.limit}
		}
	}
}
