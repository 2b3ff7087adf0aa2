package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

const (
	methodDeflate = 8
	hasDictionary = 0x20 // in a zlib header
)

var (
	errTruncated = &Error{"Z_BUF_ERROR", "unexpected end of file"}
	errHeader    = dataError("incorrect header check")
	errMethod    = dataError("unknown compression method")
	errChecksum  = dataError("incorrect data check")
)

func dataError(message string) *Error { return &Error{"Z_DATA_ERROR", message} }

// decode passes the contents of source to drain, with a buffer to read them into.
func decode(kind string, source *bufio.Reader, dict dictionary, drain func(io.Reader, []byte) error) error {
	buffer := make([]byte, windowSize)
	emit := func(r io.Reader) error { return drain(r, buffer) }
	if kind == "Unzip" {
		kind = "Inflate"
		if magic, _ := source.Peek(2); isGzip(magic) {
			kind = "Gunzip"
		}
	}
	switch kind {
	case "Gunzip", "GunzipMember":
		return translate(gunzip(source, kind == "GunzipMember", emit))
	case "Inflate":
		return translate(inflate(source, dict, emit))
	case "InflateRaw":
		return translate(inflateRaw(source, dict.tail, emit))
	default:
		return unbrotli(source, emit)
	}
}

func translate(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case errors.Is(err, gzip.ErrChecksum):
		return errChecksum
	case errors.Is(err, gzip.ErrHeader):
		return errHeader
	case errors.As(err, &corrupt):
		return dataError("invalid compressed data")
	}
	return err
}

func isGzip(magic []byte) bool { return string(magic) == "\x1f\x8b" }

// gunzip reads members until the input ends or, as Node does, goes on with a zero.
func gunzip(source *bufio.Reader, onlyOne bool, emit func(io.Reader) error) error {
	var member gzip.Reader
	for {
		if magic, err := source.Peek(2); err != nil {
			return err
		} else if !isGzip(magic) {
			return errHeader
		}
		if start, err := source.Peek(4); err == nil && start[2] != methodDeflate {
			return errMethod
		}
		if err := member.Reset(source); err != nil {
			return err
		}
		member.Multistream(false)
		if err := emit(&member); err != nil || onlyOne {
			return err
		}
		if next, _ := source.Peek(1); len(next) == 0 || next[0] == 0 {
			return nil
		}
	}
}

func inflate(source *bufio.Reader, dict dictionary, emit func(io.Reader) error) error {
	var header uint16
	if err := binary.Read(source, binary.BigEndian, &header); err != nil {
		return err
	}
	switch {
	case header%31 != 0:
		return errHeader
	case header>>8&0xf != methodDeflate:
		return errMethod
	case header>>12 > 7:
		return dataError("invalid window size")
	case header&hasDictionary == 0:
		dict.tail = nil
	case dict.tail == nil:
		return &Error{"Z_NEED_DICT", "Missing dictionary"}
	default:
		if err := expect(source, dict.sum, &Error{"Z_NEED_DICT", "Bad dictionary"}); err != nil {
			return err
		}
	}
	sum := adler32.New()
	if err := inflateRaw(source, dict.tail, func(r io.Reader) error { return emit(io.TeeReader(r, sum)) }); err != nil {
		return err
	}
	return expect(source, sum.Sum32(), errChecksum)
}

func expect(source io.Reader, want uint32, mismatch error) error {
	var got uint32
	if err := binary.Read(source, binary.BigEndian, &got); err != nil {
		return err
	}
	if got != want {
		return mismatch
	}
	return nil
}

func inflateRaw(source *bufio.Reader, dict []byte, emit func(io.Reader) error) error {
	const reservedType = 0b110
	if first, err := source.Peek(1); err != nil {
		return err
	} else if first[0]&reservedType == reservedType {
		return dataError("invalid block type")
	}
	return emit(flate.NewReaderDict(source, dict))
}

func unbrotli(source *bufio.Reader, emit func(io.Reader) error) error {
	if _, err := source.Peek(1); err != nil {
		return errTruncated
	}
	err := translate(emit(brotli.NewReader(source)))
	if err == nil || errors.Is(err, errTruncated) {
		return err
	}
	return &Error{"Z_DATA_ERROR", "Decompression failed"}
}
