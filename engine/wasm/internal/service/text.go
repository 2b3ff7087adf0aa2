package service

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

const (
	maxTextInput    = 32 << 20 // the reply is at most three times as long
	textStep        = 16 << 10
	textFuelPerByte = 8
)

func init() { register(textHandlers) }

var textHandlers = map[string]handler{
	"text.encoding": {1, textEncoding},
	"text.decode":   {3, textDecode},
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

// textDecode replies with the number of bytes used, a space, and their text in
// UTF-8. If more input is to come, it leaves an unfinished character unused.
func textDecode(s *Session, args [][]byte) ([]byte, error) {
	name, input, more := encodingName(shortName(args[0])), args[1], string(args[2]) == "1"
	enc, err := htmlindex.Get(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("there is no encoding %q", shortName(args[0]))
	case more && name == "iso-2022-jp":
		return nil, errors.New("iso-2022-jp cannot be decoded as a stream: decode it in one call")
	case len(input) > maxTextInput:
		return nil, fmt.Errorf("cannot decode more than %d bytes of %s at once: pass pieces, with {stream: true}", maxTextInput, name)
	}
	decoder := enc.NewDecoder()
	buffer := make([]byte, 4*min(len(input), textStep)+16)
	var text []byte
	used := 0
	for last := false; !last; {
		end := min(used+textStep, len(input))
		last = end == len(input)
		s.Charge(int64(end-used+1) * textFuelPerByte)
		written, read, err := decoder.Transform(buffer, input[used:end], last && !more)
		if err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return nil, fmt.Errorf("decoding %s: %w", name, err)
		}
		if strings.HasPrefix(name, "iso-8859-") || strings.HasPrefix(name, "windows-") {
			text = appendWithControls(text, buffer[:written], input[used:])
		} else {
			text = append(text, buffer[:written]...)
		}
		used += read
	}
	return append([]byte(strconv.Itoa(used)+" "), text...), nil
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
