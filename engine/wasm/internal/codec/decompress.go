package codec

import (
	"bufio"
	"errors"
	"io"
	"iter"
)

// decompressor lets the libraries, which pull their input, be pushed to. They
// run in a coroutine, which hands control back whenever it has used up the
// little input or room that it was given. Fuel is charged outside it.
type decompressor struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	source *bufio.Reader

	in, out []byte // lent for one turn of the coroutine
	last    bool   // no input follows in
	starved bool   // the turn ended for want of input
	ended   bool
	err     error
}

var errClosed = errors.New("the stream is closed")

func newDecompressor(kind string, dict dictionary) *decompressor {
	d := &decompressor{}
	d.source = bufio.NewReaderSize(d, inputStep)
	d.resume, d.stop = iter.Pull(func(yield func(struct{}) bool) {
		d.yield = yield
		d.err = decode(kind, d.source, dict, d.drain)
		d.ended = true
	})
	return d
}

// Step takes Finish to mean that the input ends, and ignores the other modes.
func (d *decompressor) Step(out, in []byte, flush Flush, charge func(int64)) (p Progress, err error) {
	for !d.ended && p.Written < len(out) {
		offered, room := min(len(in)-p.Read, inputStep), min(len(out)-p.Written, outputStep)
		d.in, d.out = in[p.Read:][:offered], out[p.Written:][:room]
		d.last, d.starved = flush == Finish && p.Read+offered == len(in), false
		_, running := d.resume()
		read, written := offered-len(d.in), room-len(d.out)
		d.in, d.out = nil, nil
		p.Read, p.Written = p.Read+read, p.Written+written
		if !running {
			d.ended = true
			p.Read -= d.source.Buffered()
		}
		charge(int64(1 + 2*read + written/4))
		if d.starved && p.Read == len(in) && flush != Finish {
			break
		}
	}
	p.Ended = d.ended
	return p, d.err
}

// Read feeds the coroutine.
func (d *decompressor) Read(into []byte) (int, error) {
	for len(d.in) == 0 {
		if d.last {
			return 0, io.EOF
		}
		d.starved = true
		if !d.yield(struct{}{}) {
			return 0, errClosed
		}
	}
	n := copy(into, d.in)
	d.in = d.in[n:]
	return n, nil
}

// drain copies all of r to the caller. It reads into a buffer of its own,
// because the caller's is gone whenever r waits for input.
func (d *decompressor) drain(r io.Reader, buffer []byte) error {
	for {
		n, err := r.Read(buffer)
		for rest := buffer[:n]; len(rest) > 0; {
			if len(d.out) == 0 && !d.yield(struct{}{}) {
				return errClosed
			}
			copied := copy(d.out, rest)
			d.out, rest = d.out[copied:], rest[copied:]
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (d *decompressor) Close() {
	d.last = false
	d.stop()
}
