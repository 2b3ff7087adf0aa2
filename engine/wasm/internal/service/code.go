package service

import (
	"errors"
	"fmt"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
)

// The most that may be compiled at once, and the longest name or options to go with it.
const (
	MaxSource  = 64 << 20
	maxOptions = 8 << 10
)

// Job asks for a source to be compiled.
type Job struct {
	TypeScript    bool // to JavaScript; else it goes to the interpreter's bytecode
	Name, Options string
	Source        []byte // in the guest's memory; if empty, that of bytecode is the named file
}

// Compiler does jobs in clean instances. An empty reply leaves the job to the guest.
type Compiler func(Job) ([]byte, error)

func init() {
	register(map[string]handler{
		"code.bytecode":   {3, func(s *Session, args [][]byte) ([]byte, error) { return compile(s, args, false) }},
		"code.typescript": {3, func(s *Session, args [][]byte) ([]byte, error) { return compile(s, args, true) }},
	})
}

func compile(s *Session, args [][]byte, typeScript bool) ([]byte, error) {
	name, options, source := args[0], args[1], args[2]
	switch tooLarge := len(source) > MaxSource || len(name) > maxOptions || len(options) > maxOptions; {
	case !typeScript && (tooLarge || s.Compile == nil):
		return nil, nil
	case tooLarge:
		return nil, fmt.Errorf("TypeScript may have %d MiB of source, and %d KiB of name and of options", MaxSource>>20, maxOptions>>10)
	case s.Compile == nil:
		return nil, errors.New("TypeScript cannot be compiled here")
	}
	s.Charge(int64((len(name) + len(options) + len(source)) / meter.BytesPerUnit))
	return s.Compile(Job{TypeScript: typeScript, Name: string(name), Options: string(options), Source: source})
}
