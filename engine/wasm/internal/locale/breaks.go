package locale

import (
	"bufio"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/sentences"
	"github.com/clipperhouse/uax29/v2/words"
)

// maxGap bounds the characters between two letters or digits, since the rules for sentences look back over them at each step.
const maxGap = 1000

// Breaks returns the end of each grapheme, word or sentence of the text, counted in UTF-16 units.
func Breaks(granularity string, text []byte) ([]uint32, error) {
	var found breaks
	switch granularity {
	case "grapheme":
		found.add(text, graphemes.SplitFunc)
	case "word":
		for len(text) > 0 {
			size := scriptRun(text)
			found.add(text[:size], words.SplitFunc)
			text = text[size:]
		}
	case "sentence":
		if longestGap(text) > maxGap {
			return nil, fmt.Errorf("cannot find sentences in a text with over %d characters in a row that are no letters or digits", maxGap)
		}
		found.add(text, sentences.SplitFunc)
	default:
		return nil, fmt.Errorf("there is no granularity named %.32q", granularity)
	}
	return found.ends, nil
}

type breaks struct {
	ends []uint32
	at   uint32
}

func (b *breaks) add(text []byte, split bufio.SplitFunc) {
	for len(text) > 0 {
		size, _, _ := split(text, true) // only a text that goes on can make it fail
		size = max(size, 1)
		for _, r := range string(text[:size]) {
			b.at += uint32(utf16.RuneLen(r)) //nolint:gosec // 1 or 2, since decoding gives no surrogate
		}
		b.ends = append(b.ends, b.at)
		text = text[size:]
	}
}

// scriptRun returns the size of the Hangul syllables, or of all else, at the start. ICU joins those only to each other.
func scriptRun(text []byte) int {
	isSyllable := func(r rune) bool { return r >= '가' && r <= '힣' }
	first, at := utf8.DecodeRune(text)
	for at < len(text) {
		r, size := utf8.DecodeRune(text[at:])
		isSkinTone := r >= 0x1F3FB && r <= 0x1F3FF
		if isSyllable(r) != isSyllable(first) && !unicode.In(r, unicode.M, unicode.Cf) && !isSkinTone {
			break
		}
		at += size
	}
	return at
}

func longestGap(text []byte) (longest int) {
	gap := 0
	for _, r := range string(text) {
		if gap++; unicode.IsLetter(r) || unicode.IsDigit(r) {
			gap = 0
		}
		longest = max(longest, gap)
	}
	return longest
}
