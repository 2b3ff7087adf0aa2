package hosts

import (
	"bytes"
	"io"
	"strings"
)

// leastMasked is the length below which a value is likelier to be a coincidence than an echo.
const leastMasked = 8

// mask holds the texts that are starred out of whatever a server sends back.
type mask []string

// newMask takes the last word of a value such as "Bearer TOKEN", since servers quote that alone.
func newMask(secrets []secret) (m mask) {
	for _, s := range secrets {
		if word := s.value[strings.LastIndexByte(s.value, ' ')+1:]; len(word) >= leastMasked {
			m = append(m, word)
		} else if len(s.value) >= leastMasked {
			m = append(m, s.value)
		}
	}
	return m
}

func (m mask) text(text string) string {
	for _, word := range m {
		text = strings.ReplaceAll(text, word, strings.Repeat("*", len(word)))
	}
	return text
}

// masked applies a mask to a stream. It holds back the end of an unfinished line whatever that
// holds: to hold back only the start of a secret would confirm a guess.
type masked struct {
	from  io.Reader
	mask  mask
	held  []byte
	ready int // of held
	err   error
}

func (m *masked) Read(p []byte) (int, error) {
	for m.ready == 0 && m.err == nil {
		var n int
		n, m.err = m.from.Read(p)
		m.held = []byte(m.mask.text(string(m.held) + string(p[:n])))
		longest := 0
		for _, word := range m.mask {
			longest = max(longest, len(word))
		}
		if m.ready = max(len(m.held)-longest, bytes.LastIndexByte(m.held, '\n')+1); m.err == io.EOF { //nolint:errorlint // as io.Reader says
			m.ready = len(m.held)
		}
	}
	n := copy(p, m.held[:m.ready])
	if m.held, m.ready = m.held[n:], m.ready-n; m.ready > 0 {
		return n, nil
	}
	return n, m.err
}
