package service

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
)

// maxExceptionText bounds each part of an exception.
const maxExceptionText = 64 << 10

// Data is what goes into a script as variables, and comes out as JSON.
type Data struct {
	Inputs      []byte // a JSON object, or nil
	ReturnValue bool

	Returned  json.RawMessage
	Exception *engine.Exception
}

func init() {
	register(map[string]handler{"run.data": {0, data}, "run.return": {1, returned}, "run.exception": {3, exception}})
}

func data(s *Session, _ [][]byte) ([]byte, error) {
	d := &s.Script.Data
	s.Charge(int64(len(d.Inputs) / meter.BytesPerUnit))
	if d.ReturnValue {
		return append([]byte("="), d.Inputs...), nil
	}
	return d.Inputs, nil
}

func returned(s *Session, args [][]byte) ([]byte, error) {
	text := args[0]
	if len(text) > engine.MaxJSON {
		return nil, errors.New("it has more than 16 MiB of JSON: write it to a file")
	}
	s.Charge(int64(len(text)))
	if !utf8.Valid(text) || !json.Valid(text) || depth(text) > maxDepth {
		return nil, errors.New("it is nested more than 1,000 deep, or is not JSON")
	}
	if s.Script.Data.ReturnValue {
		s.Script.Data.Returned = append(s.Script.Data.Returned[:0], text...)
	}
	return nil, nil
}

// maxDepth leaves room for the answer around the value, within what readers of JSON accept.
const maxDepth = 1000

// depth returns how deeply valid JSON is nested.
func depth(text []byte) (deepest int) {
	for i, open, quoted := 0, 0, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[', c == '{':
			open++
			deepest = max(deepest, open)
		case c == ']', c == '}':
			open--
		}
	}
	return deepest
}

func exception(s *Session, args [][]byte) ([]byte, error) {
	text := func(part []byte) string {
		if half := maxExceptionText / 2; len(part) > maxExceptionText {
			part = []byte(string(part[:half]) + "\n[...]\n" + string(part[len(part)-half:]))
		}
		s.Charge(int64(len(part) / meter.BytesPerUnit))
		return strings.ToValidUTF8(string(part), "\uFFFD")
	}
	s.Script.Data.Exception = &engine.Exception{Type: line(args[0]), Message: text(args[1]), Traceback: text(args[2])}
	return nil, nil
}
