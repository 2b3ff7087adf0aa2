package service

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

const (
	textStep        = 16 << 10
	textFuelPerByte = 8
)

func init() { register(textHandlers) }

var textHandlers = map[string]handler{
	"text.encoding": {1, textEncoding},
	"text.decode":   {4, textDecode},
}

// textEncoding replies with the WHATWG name for a label, or with nothing.
func textEncoding(_ *Session, args [][]byte) ([]byte, error) {
	return []byte(encodingName(shortName(args[0]))), nil
}

func encodingName(label string) string {
	enc, err := htmlindex.Get(label)
	if err != nil {
		return ""
	}
	name, err := htmlindex.Name(enc)
	if err != nil || name == "replacement" || name == "x-user-defined" {
		return ""
	}
	return name
}

// textDecode stores UTF-8 in the guest's own memory, three bytes at most for each
// one used, and replies with the numbers of bytes used and stored. If more input
// is to come, it leaves an unfinished character unused.
func textDecode(s *Session, args [][]byte) ([]byte, error) {
	name, out, input, more := encodingName(shortName(args[0])), args[1], args[2], shortName(args[3]) == "1"
	enc, err := htmlindex.Get(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("there is no encoding %q", shortName(args[0]))
	case more && name == "iso-2022-jp":
		return nil, errors.New("iso-2022-jp cannot be decoded as a stream: decode it in one call")
	}
	decoder := enc.NewDecoder()
	buffer := make([]byte, 4*min(len(input), textStep)+16)
	var text []byte
	used, stored := 0, 0
	for last := false; !last; {
		end := min(used+textStep, len(input))
		last = end == len(input)
		s.Charge(int64(end-used+1) * textFuelPerByte)
		written, read, err := decoder.Transform(buffer, input[used:end], last && !more)
		if err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return nil, fmt.Errorf("decoding %s: %w", name, err)
		}
		if strings.HasPrefix(name, "iso-8859-") || strings.HasPrefix(name, "windows-") {
			text = appendWithControls(text[:0], buffer[:written], input[used:])
		} else {
			text = buffer[:written]
		}
		if len(text) > len(out)-stored {
			return nil, fmt.Errorf("decoding %s: the text is longer than %d bytes", name, len(out))
		}
		used, stored = used+read, stored+copy(out[stored:], text)
	}
	return fmt.Appendf(nil, "[%d,%d]", used, stored), nil
}

// appendWithControls appends what a single-byte encoding made of input. Where
// x/text leaves a byte from 0x80 to 0x9F undefined, WHATWG has the C1 control.
func appendWithControls(text, decoded, input []byte) []byte {
	for _, char := range string(decoded) {
		if char == utf8.RuneError && input[0] >= 0x80 && input[0] <= 0x9F {
			char = rune(input[0])
		}
		text = utf8.AppendRune(text, char)
		input = input[1:]
	}
	return text
}
