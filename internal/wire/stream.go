package wire

import (
	"sync"
	"unicode/utf8"
)

// maxEventData keeps one script's output from holding up the lines of others.
const maxEventData = 64 << 10

// Stream is a writer that sends output as events, which end between characters.
type Stream struct {
	Name string
	Send func(Event) error

	mu   sync.Mutex
	held []byte // the start of a character
}

func (s *Stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	text := append(s.held, p...)
	whole := wholeCharacters(text)
	s.held = append([]byte(nil), text[whole:]...)
	s.mu.Unlock()
	for text = text[:whole]; len(text) > 0; {
		n := len(text)
		if n > maxEventData {
			n = wholeCharacters(text[:maxEventData])
		}
		if err := s.Send(Event{Event: s.Name, Data: string(text[:n])}); err != nil {
			return 0, err
		}
		text = text[n:]
	}
	return len(p), nil
}

// Rest returns the last event, if the output has ended inside a character.
func (s *Stream) Rest() (_ Event, held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Event{Event: s.Name, Data: string(s.held)}, len(s.held) > 0
}

// wholeCharacters returns the length of text without a character that it ends inside.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
