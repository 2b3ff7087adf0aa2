package needs

import (
	"bytes"
	"context"
	"iter"
	"regexp"
)

// match is a piece of text that a pattern found.
type match struct {
	rest   []byte // the text from the end of the last match
	bounds []int
}

func (m match) before() []byte { return m.rest[:m.bounds[0]] }
func (m match) after() []byte  { return m.rest[m.bounds[1]:] }

// group returns a submatch, or for 0 the whole match.
func (m match) group(i int) []byte {
	if m.bounds[2*i] < 0 {
		return nil
	}
	return m.rest[m.bounds[2*i]:m.bounds[2*i+1]]
}

// matches is FindAllSubmatch, for a pattern that matches no empty text, until ctx
// ends. Each search may read all the rest, as after a comment that never closes,
// so even a short script can take minutes.
func matches(ctx context.Context, pattern *regexp.Regexp, text []byte) iter.Seq[match] {
	return func(yield func(match) bool) {
		for {
			m := match{text, pattern.FindReaderSubmatchIndex(stoppable{ctx, bytes.NewReader(text)})}
			if m.bounds == nil || ctx.Err() != nil || !yield(m) {
				return
			}
			text = m.after()
		}
	}
}

type stoppable struct {
	ctx  context.Context
	text *bytes.Reader
}

func (s stoppable) ReadRune() (rune, int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return s.text.ReadRune()
}
