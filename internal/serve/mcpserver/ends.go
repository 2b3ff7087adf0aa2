package mcpserver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// ends is a writer that keeps the first and the last bytes of any amount of text.
type ends struct {
	mu         sync.Mutex // a write may outlast its run
	keep       int
	head, tail []byte // tail follows head, perhaps after a gap
	total      int
}

func newEnds(keep int) *ends { return &ends{keep: keep} }

func (e *ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += len(p)
	n := min(len(p), e.keep-len(e.head))
	e.head = append(e.head, p[:n]...)
	if e.tail = append(e.tail, p[n:]...); len(e.tail) > 2*e.keep {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-e.keep:])]
	}
	return len(p), nil
}

func (e *ends) size() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.total
}

// excerpt returns all the text if it has at most room bytes, which must not be
// more than keep. Otherwise it returns both ends, around a line that says how
// much is omitted. They are cut between lines if that costs little, and always
// between characters.
func (e *ends) excerpt(room int) (text string, omitted int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.total <= room {
		return valid(e.head), 0
	}
	kept := slices.Concat(e.head, e.tail)
	end, start := room/2, len(kept)-(room-room/2)
	if i := bytes.LastIndexByte(kept[:end], '\n'); i >= end*3/4 {
		end = i + 1
	}
	if i := bytes.IndexByte(kept[start:start+room/8], '\n'); i >= 0 && kept[start-1] != '\n' {
		start += i + 1
	}
	for n := 1; n < utf8.UTFMax && end > 0 && !utf8.RuneStart(kept[end]); n++ {
		end--
	}
	for n := 1; n < utf8.UTFMax && start < len(kept) && !utf8.RuneStart(kept[start]); n++ {
		start++
	}
	omitted = e.total - end - (len(kept) - start)
	return fmt.Sprintf("%s[... %d bytes omitted ...]\n%s", asLines(valid(kept[:end])), omitted, valid(kept[start:])), omitted
}

// shorten is excerpt for a string.
func shorten(text string, room int) (_ string, omitted int) {
	e := newEnds(room)
	_, _ = e.Write([]byte(text))
	return e.excerpt(room)
}

// share divides room among texts of the given sizes. Each gets an equal part,
// and what a short one leaves goes to the others.
func share(room int, sizes ...int) []int {
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	parts := make([]int, len(sizes))
	for done, i := range order {
		parts[i] = min(sizes[i], room/(len(sizes)-done))
		room -= parts[i]
	}
	return parts
}

func valid(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }

// asLines ends text with a newline, unless it is empty.
func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
