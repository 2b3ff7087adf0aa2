package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
)

const maxBrotliWindowBits = 20

// levels gives, for each of zlib's levels, the library's quickest that compresses about as well.
var levels = [...]int{0, 2, 3, 4, 5, 7, 7, 8, 8, 8}

type encoder interface {
	io.WriteCloser
	Flush() error
}

type compressor struct {
	encoder encoder
	pending bytes.Buffer // output that the caller has had no room for
	cost    int          // fuel for a byte of input
	flushed Flush        // what has been done since the last input
}

func (c *compressor) Step(out, in []byte, flush Flush, charge func(int64)) (p Progress, err error) {
	for err == nil {
		n := copy(out[p.Written:], c.pending.Bytes())
		c.pending.Next(n)
		p.Written += n
		switch {
		case c.pending.Len() > 0:
			return p, nil
		case c.flushed == Finish:
			p.Ended = true
			return p, nil
		case p.Read < len(in):
			part := in[p.Read:min(len(in), p.Read+inputStep)]
			charge(int64(len(part) * c.cost))
			_, err = c.encoder.Write(part)
			p.Read += len(part)
			c.flushed = NoFlush
		case flush == NoFlush || flush == c.flushed:
			return p, nil
		default:
			charge(inputStep)
			err = c.flush(flush)
		}
	}
	return p, err
}

func (c *compressor) flush(mode Flush) error {
	c.flushed = mode
	if mode == Finish {
		return c.encoder.Close()
	}
	err := c.encoder.Flush()
	if d, ok := c.encoder.(*deflater); ok && mode == FullFlush {
		d.ResetDict(d.out, nil)
	}
	return err
}

func (*compressor) Close() {}

func newBrotliCompressor(o Options) (Stream, error) {
	if o.Level < 0 || o.Level > 11 || o.WindowBits < 10 || o.WindowBits > 24 {
		return nil, fmt.Errorf("brotli has no quality %d with a window of %d bits", o.Level, o.WindowBits)
	}
	c := &compressor{cost: 4}
	c.encoder = brotli.NewWriterOptions(&c.pending, brotli.WriterOptions{
		Quality: min(o.Level, MaxBrotliQuality),
		LGWin:   min(o.WindowBits, maxBrotliWindowBits),
	})
	return c, nil
}

// deflater frames DEFLATE data itself, because the library's gzip and zlib
// writers offer neither a full flush nor a small window.
type deflater struct {
	*flate.Writer
	out  *bytes.Buffer
	kind string
	sum  hash.Hash32
	size uint32
}

func newDeflater(o Options, charge func(int64)) (Stream, error) {
	if o.Level < 0 || o.Level > 9 || o.WindowBits < 8 || o.WindowBits > 15 {
		return nil, fmt.Errorf("deflate has no level %d with a window of %d bits", o.Level, o.WindowBits)
	}
	c := &compressor{cost: 1 + o.Level/2}
	d := &deflater{out: &c.pending, kind: o.Kind, sum: adler32.New()}
	c.encoder = d
	var dict dictionary
	if o.Kind != "Gzip" {
		dict = newDictionary(o.Dictionary, charge)
	}
	var err error
	if o.WindowBits < 15 && o.Level > 0 {
		d.Writer, err = flate.NewWriterWindow(d.out, 1<<o.WindowBits)
	} else {
		d.Writer, err = flate.NewWriterDict(d.out, levels[o.Level], dict.tail)
	}
	switch o.Kind {
	case "Gzip":
		d.sum = crc32.NewIEEE()
		d.out.Write(gzipHeader(o.Level))
	case "Deflate":
		d.out.Write(zlibHeader(o, dict))
	}
	return c, err
}

func gzipHeader(level int) []byte {
	const unix = 3
	effort := [...]byte{0: 4, 1: 4, 9: 2}[level]
	return []byte{0x1f, 0x8b, methodDeflate, 0, 0, 0, 0, 0, effort, unix}
}

func zlibHeader(o Options, dict dictionary) []byte {
	effort := [...]int{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}[o.Level]
	bits := (max(o.WindowBits, 9)-8)<<12 | methodDeflate<<8 | effort<<6
	if dict.tail != nil {
		bits |= hasDictionary
	}
	header := binary.BigEndian.AppendUint16(nil, uint16(bits+31-bits%31))
	if dict.tail != nil {
		header = binary.BigEndian.AppendUint32(header, dict.sum)
	}
	return header
}

func (d *deflater) Write(data []byte) (int, error) {
	d.sum.Write(data)
	d.size += uint32(len(data))
	return d.Writer.Write(data)
}

func (d *deflater) Close() error {
	err := d.Writer.Close()
	switch d.kind {
	case "Gzip":
		d.out.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, d.sum.Sum32()), d.size))
	case "Deflate":
		d.out.Write(d.sum.Sum(nil))
	}
	return err
}

// dictionary is what matters of a preset dictionary. Its zero value is none.
type dictionary struct {
	tail []byte // as much as a match can reach
	sum  uint32 // Adler-32 of the whole
}

func newDictionary(data []byte, charge func(int64)) dictionary {
	if len(data) == 0 {
		return dictionary{}
	}
	sum := adler32.New()
	for part := range slices.Chunk(data, outputStep) {
		charge(int64(len(part) / 8))
		sum.Write(part)
	}
	return dictionary{bytes.Clone(data[max(0, len(data)-windowSize):]), sum.Sum32()}
}
