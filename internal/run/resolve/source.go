package resolve

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/ijfw/ijfw-wasm/engine"
)

const byteOrderMark = "\ufeff"

// sampleSize is how much of a script is examined to tell text from binary.
const sampleSize = 4096

// codingLine is Python's declaration of an encoding, on one of the first two lines.
var codingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A((?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*)[-\w.]+`)
})

// Source returns a script, as an editor or shell saved it, in the form that
// [engine.Request.Source] describes. name is for messages.
func Source(script, name string, lang engine.Language) ([]byte, error) {
	subject := "the script"
	if name != "" && name != engine.StdinFile {
		subject = fmt.Sprintf("the script %q", name)
	}
	source := []byte(script)
	if wide := wideEncoding(script); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(source)
		if err != nil {
			return nil, badRequest("cannot decode %s: %w; save it as UTF-8", subject, err)
		}
		source = append([]byte(byteOrderMark), bytes.TrimPrefix(decoded, []byte(byteOrderMark))...)
	}
	text, marked := bytes.CutPrefix(source, []byte(byteOrderMark))
	switch {
	case len(text) == 0:
		return nil, badRequest("%s is empty: give it code to run", subject)
	case isBinary(text[:min(len(text), sampleSize)]):
		return nil, badRequest("%s is a binary file, not source text: give a Python or JavaScript script that reads it", subject)
	case marked && lang == engine.Python:
		// The mark says how the file was saved, whatever a line written earlier declares.
		return append([]byte(byteOrderMark), codingLine().ReplaceAll(text, []byte("${1}utf-8"))...), nil
	}
	return text, nil
}

// wideEncoding recognises UTF-16 and UTF-32 by their marks, and UTF-16 also by
// the zeros in its first characters. It returns nil for anything else.
func wideEncoding(s string) encoding.Encoding {
	switch {
	case strings.HasPrefix(s, "\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case strings.HasPrefix(s, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case len(s)%2 != 0:
		return nil
	case strings.HasPrefix(s, "\xff\xfe"), zerosAt(s, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(s, "\xfe\xff"), zerosAt(s, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// zerosAt reports whether the first pairs of bytes each have one zero, at the given place.
func zerosAt(s string, place int) bool {
	return len(s) >= 4 && s[place] == 0 && s[1-place] != 0 && s[2+place] == 0 && s[3-place] != 0
}

// isBinary tolerates a few control characters in valid text, where a string
// literal may hold them, and legacy encodings, which have none.
func isBinary(sample []byte) bool {
	controls := 0
	for _, b := range sample {
		if b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", rune(b)) {
			controls++
		}
	}
	if controls == 0 {
		return false
	}
	for i := 1; i < utf8.UTFMax && len(sample) > sampleSize-utf8.UTFMax && !utf8.Valid(sample); i++ {
		sample = sample[:len(sample)-1] // the sample may end inside a character
	}
	return controls*10 > len(sample) || !utf8.Valid(sample)
}
