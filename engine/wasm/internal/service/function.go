package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/jsonvalue"
)

const (
	// functionCost and payloadBytesPerUnit price a call. What the function itself does is free.
	functionCost        = 1000
	payloadBytesPerUnit = 4

	// maxFunctionArgs keeps a payload of tiny arguments from taking many times its size.
	maxFunctionArgs = 255

	maxFunctionError = 4096

	// hostModuleFolder holds Python's host.py, and is on the path only in a run with functions.
	hostModuleFolder = "/lib/ijfw/importable"
)

func init() { register(functionHandlers) }

var functionHandlers = map[string]handler{
	"host.names": {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Functions.names()), nil }},
	"host.call":  {2, callFunction},
}

// Functions is the caller's host functions, and what one run has made of them.
type Functions struct {
	ctx        context.Context
	byName     map[string]engine.Function
	maxCalls   int64
	maxPayload int64
	calls      int64
}

// NewFunctions offers those of req. They receive ctx, which must end with the run.
func NewFunctions(ctx context.Context, req *engine.Request) Functions {
	return Functions{ctx: ctx, byName: req.Functions, maxCalls: req.Policy.MaxHostCalls, maxPayload: req.Policy.MaxHostPayload}
}

func (f *Functions) names() []string {
	if len(f.byName) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(f.byName))
}

// imports puts the module host first among folders, if there is anything to call.
func (f *Functions) imports(folders []string) []string {
	if len(f.byName) == 0 {
		return folders
	}
	return append([]string{hostModuleFolder}, folders...)
}

func callFunction(s *Session, args [][]byte) ([]byte, error) {
	f, name, payload := &s.Functions, shortName(args[0]), args[1]
	function := f.byName[name]
	switch {
	case function == nil || len(name) < len(args[0]):
		return nil, fmt.Errorf("there is no host function %q", name)
	case f.calls >= f.maxCalls:
		return nil, fmt.Errorf("the limit of %d calls to host functions is used up", f.maxCalls)
	case int64(len(payload)) > f.maxPayload:
		return nil, f.tooLarge("the arguments are", len(payload))
	}
	s.Charge(functionCost + int64(len(payload)/payloadBytesPerUnit))
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	f.calls++

	// The function may outlive the run, so it gets a copy and knows nothing of s.
	done := make(chan outcome, 1)
	go invoke(f.ctx, function, bytes.Clone(payload), done)
	var o outcome
	select {
	case o = <-done:
	case <-f.ctx.Done():
		return nil, f.ctx.Err()
	}

	if o.broke {
		s.Warnings = appendNew(s.Warnings, line(fmt.Appendf(nil, "the host function %s: %s", name, o.failure)))
	}
	if o.result == nil {
		return nil, errors.New(strings.ToValidUTF8(o.failure[:min(len(o.failure), maxFunctionError)], "\ufffd"))
	}
	if int64(len(o.result)) > f.maxPayload {
		return nil, f.tooLarge("the result is", len(o.result))
	}
	s.Charge(int64(len(o.result) / payloadBytesPerUnit))
	return o.result, nil
}

func (f *Functions) tooLarge(what string, size int) error {
	return fmt.Errorf("%s %d bytes of JSON, and the limit is %d", what, size, f.maxPayload)
}

// outcome is how a call ended. It holds none of the caller's values, whose methods could block or panic.
type outcome struct {
	result  []byte // JSON, or nil after a failure
	failure string
	broke   bool // the function did not return
}

func invoke(ctx context.Context, function engine.Function, payload []byte, done chan<- outcome) {
	o := outcome{failure: "ended its goroutine without returning", broke: true}
	defer func() { done <- o }()
	defer func() {
		if cause := recover(); cause != nil {
			o.failure = fmt.Sprint("panic: ", cause)
		}
	}()
	result, err := apply(ctx, function, payload)
	if err != nil {
		o = outcome{failure: err.Error()}
	} else {
		o = outcome{result: result}
	}
}

// apply takes one line of JSON for each argument.
func apply(ctx context.Context, function engine.Function, payload []byte) ([]byte, error) {
	var args []json.RawMessage
	for arg := range bytes.Lines(payload) {
		if len(args) == maxFunctionArgs {
			return nil, fmt.Errorf("a host function takes at most %d arguments", maxFunctionArgs)
		}
		if !utf8.Valid(arg) || !json.Valid(arg) {
			return nil, fmt.Errorf("argument %d is not JSON, or is nested too deeply", len(args)+1)
		}
		args = append(args, slices.Clip(bytes.TrimSpace(arg)))
	}
	value, err := function(ctx, args)
	if err != nil {
		return nil, err
	}
	result, err := jsonvalue.Encode(value)
	if err != nil {
		return nil, fmt.Errorf("the result cannot be sent as JSON: %w", err)
	}
	return result, nil
}
