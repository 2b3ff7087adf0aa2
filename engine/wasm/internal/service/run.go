package service

import (
	"slices"
	"strings"
	"unicode"
)

// A script can reach run.warn, so what it adds to the result is bounded.
const (
	maxWarnings    = 8
	maxWarningSize = 1024
)

// Script is the request as the guest sees it.
type Script struct {
	Source    []byte
	File, Cwd string
	Args, Env []string
}

func init() { register(runHandlers) }

var runHandlers = map[string]handler{
	"run.source": {0, func(s *Session, _ [][]byte) ([]byte, error) { return s.Script.Source, nil }},
	"run.file":   {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.File), nil }},
	"run.cwd":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return []byte(s.Script.Cwd), nil }},
	"run.args":   {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Script.Args), nil }},
	"run.env":    {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Script.Env), nil }},
	"run.warn":   {1, warn},
}

func terminated(list []string) (b []byte) {
	for _, s := range list {
		b = append(append(b, s...), 0)
	}
	return b
}

// warn keeps a warning to one line of valid text, since it goes to logs and terminals.
func warn(s *Session, args [][]byte) ([]byte, error) {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(args[0][:min(len(args[0]), maxWarningSize)]))
	if len(s.Warnings) < maxWarnings && !slices.Contains(s.Warnings, text) {
		s.Warnings = append(s.Warnings, text)
	}
	return nil, nil
}
