package service

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/hint"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
)

// A script can reach run.warn, so what it adds to the result is bounded.
const (
	maxWarnings    = 8
	maxWarningSize = 1024
)

// Script is the request as the guest sees it, and its account of what went wrong.
type Script struct {
	Source    []byte
	File, Cwd string
	Args, Env []string
	Imports   []string

	// Syntax is "typescript" or "either" for JavaScript that is, or may be, TypeScript.
	Syntax string

	// Call is empty in a run. In a session it is the call's number, and 0 for its opening.
	// It is "compile" for a [Job].
	Call string
	// Value is what the guest has made of a call's last expression, up to MaxValue bytes.
	Value    string
	MaxValue int
	// Changed has the open files that were written to by calls that have just been rolled back.
	Changed []string

	Data Data

	// What the guest has said of its troubles, for hints.
	Failure *hint.Trouble
	Lacked  []hint.Trouble
}

func init() { register(runHandlers) }

var runHandlers = map[string]handler{
	"run.source":  {0, func(s *Session, _ [][]byte) ([]byte, error) { return s.Script.Source, nil }},
	"run.file":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.File), nil }},
	"run.cwd":     {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.Cwd), nil }},
	"run.args":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Script.Args), nil }},
	"run.env":     {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Script.Env), nil }},
	"run.imports": {0, imports},
	"run.disk":    {0, disk},
	"run.busy":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return fmt.Appendf(nil, "%d", s.System.Busy()), nil }},
	"run.call":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.Call), nil }},
	"run.syntax":  {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.Syntax), nil }},
	"run.changed": {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Script.Changed), nil }},
	"run.value":   {1, value},
	"run.failed":  {2, failed},
	"run.lacked":  {2, lacked},
	"run.warn":    {1, warn},
}

func disk(s *Session, _ [][]byte) ([]byte, error) {
	limit, used := s.Files.DiskUsage()
	return fmt.Appendf(nil, "%d %d", limit, used), nil
}

func imports(s *Session, _ [][]byte) ([]byte, error) {
	return terminated(s.Functions.imports(s.Script.Imports)), nil
}

func terminated(list []string) (b []byte) {
	for _, s := range list {
		b = append(append(b, s...), 0)
	}
	return b
}

func value(s *Session, args [][]byte) ([]byte, error) {
	text := args[0][:min(len(args[0]), s.Script.MaxValue)]
	s.Charge(int64(len(text) / meter.BytesPerUnit))
	s.Script.Value = string(text)
	return nil, nil
}

func warn(s *Session, args [][]byte) ([]byte, error) {
	s.Warnings = appendNew(s.Warnings, line(args[0]))
	return nil, nil
}

func failed(s *Session, args [][]byte) ([]byte, error) {
	s.Script.Failure = new(s.trouble(args))
	return nil, nil
}

func lacked(s *Session, args [][]byte) ([]byte, error) {
	s.Script.Lacked = appendNew(s.Script.Lacked, s.trouble(args))
	return nil, nil
}

func (s *Session) trouble(args [][]byte) hint.Trouble {
	t := hint.Trouble{Kind: hint.Kind(line(args[0])), Detail: line(args[1])}
	if t.Kind == hint.Network && s.Hosts.Client != nil {
		t.Kind = hint.Socket
	}
	return t
}

func appendNew[T comparable](list []T, item T) []T {
	if len(list) == maxWarnings || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// line returns one line of valid text, fit for logs and terminals.
func line(text []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(text[:min(len(text), maxWarningSize)]))
}
