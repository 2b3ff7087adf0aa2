package jsdate

import (
	"bytes"
	"unicode"
)

type kind int

const (
	end kind = iota
	number
	word
	space
	other
)

type token struct {
	kind kind
	// A number has a count of digits, a value, and the value that it has after a decimal point.
	digits, value, thousandths int
	// start is the first four bytes of a word, in lower case.
	start  string
	symbol byte
}

func (t token) sign() int {
	switch t.symbol {
	case '+':
		return 1
	case '-':
		return -1
	}
	return 0
}

type scanner struct {
	rest []byte
	next token
}

func (s *scanner) take() token {
	t := s.next
	s.next = s.scan()
	return t
}

func (s *scanner) skip(symbol byte) bool { return s.next.symbol == symbol && s.take().kind == other }

func (s *scanner) skipWord(text string) bool { return s.next.start == text && s.take().kind == word }

// span takes the characters up to the first that does not belong.
func (s *scanner) span(belongs func(rune) bool) []byte {
	rest := bytes.TrimLeftFunc(s.rest, belongs)
	taken := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return taken
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func (s *scanner) scan() token {
	if len(s.rest) == 0 || s.rest[0] == 0 {
		return token{}
	}
	if digits := s.span(func(r rune) bool { return r >= '0' && r <= '9' }); len(digits) > 0 {
		return numberToken(digits)
	}
	if letters := s.span(func(r rune) bool { return r >= 'A' && !isSpace(r) }); len(letters) > 0 {
		return token{kind: word, start: string(bytes.ToLower(letters[:min(len(letters), 4)]))}
	}
	if len(s.span(isSpace)) > 0 {
		return token{kind: space}
	}
	first := s.rest[0]
	s.rest = s.rest[1:]
	if first == '(' {
		s.skipComment()
	}
	return token{kind: other, symbol: first}
}

func (s *scanner) skipComment() {
	for depth := 1; depth > 0 && len(s.rest) > 0; s.rest = s.rest[1:] {
		switch s.rest[0] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
}

// numberToken keeps nine significant digits, as V8 does.
func numberToken(digits []byte) token {
	t := token{kind: number, digits: len(digits)}
	for _, digit := range digits {
		if t.value < 1e8 {
			t.value = t.value*10 + int(digit-'0')
		}
	}
	for i := range 3 {
		t.thousandths *= 10
		if i < len(digits) {
			t.thousandths += int(digits[i] - '0')
		}
	}
	return t
}
