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
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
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
	"host.names": {0, func(s *Session, _ [][]byte) ([]byte, error) { return s.Functions.names(), nil }},
	"host.call":  {2, callFunction},
}

// Functions is the caller's host functions and tools, and what one run has made of them.
type Functions struct {
	ctx        context.Context
	byName     map[string]engine.Function
	tools      map[string]engine.Tool
	maxCalls   int64
	maxPayload int64
	calls      int64

	language      engine.Language
	deterministic bool

	// The calls' goroutines share these. They may outlive the run.
	places  chan struct{} // a token for each call to a tool that is under way
	patient *patience     // those that have a time limit of their own
	broken  chan string   // warnings
}

// NewFunctions offers those of req. They receive ctx, which must end with the run.
func NewFunctions(ctx context.Context, req *engine.Request) Functions {
	f := Functions{ctx: ctx, byName: req.Functions, tools: req.Tools, maxCalls: req.Policy.MaxHostCalls, maxPayload: req.Policy.MaxHostPayload}
	if f.any() {
		f.language, f.deterministic = req.Language, req.Policy.Deterministic
		f.places, f.patient = make(chan struct{}, max(req.Policy.MaxHostOverlap, 1)), new(patience)
		f.broken = make(chan string, maxWarnings)
	}
	return f
}

func (f *Functions) any() bool { return len(f.byName)+len(f.tools) > 0 }

// Report returns the number of calls, and adds a warning for each that did not return.
func (f *Functions) Report(warnings []string) (calls int64, _ []string) {
	for range len(f.broken) {
		warnings = appendNew(warnings, <-f.broken)
	}
	return f.calls, warnings
}

// names marks a tool's with "+" at its end, or with "*" if it is asynchronous.
func (f *Functions) names() []byte {
	if !f.any() {
		return nil
	}
	names := slices.Collect(maps.Keys(f.byName))
	for name, tool := range f.tools {
		if tool.Async {
			names = append(names, name+"*")
		} else {
			names = append(names, name+"+")
		}
	}
	slices.Sort(names)
	return terminated(names)
}

// imports puts the module host first among folders, if there is anything to call.
func (f *Functions) imports(folders []string) []string {
	if !f.any() {
		return folders
	}
	return append([]string{hostModuleFolder}, folders...)
}

// hostCall is one that has been admitted. It may outlive the run, so it has a copy
// of the payload and knows nothing of the session.
type hostCall struct {
	engine.Tool
	name       string
	payload    []byte
	maxPayload int64
	places     chan struct{} // nil for a function
	broken     chan<- string
}

func (s *Session) admitCall(rawName, payload []byte) (*hostCall, error) {
	f := &s.Functions
	c := &hostCall{name: shortName(rawName), maxPayload: f.maxPayload, places: f.places, broken: f.broken}
	if c.Tool = f.tools[c.name]; c.Call == nil {
		c.Call, c.places = f.byName[c.name], nil
	}
	switch {
	case c.Call == nil || len(c.name) < len(rawName):
		return nil, fmt.Errorf("there is no host function %q", c.name)
	case f.calls >= f.maxCalls:
		return nil, fmt.Errorf("the limit of %d calls to host functions is used up", f.maxCalls)
	case int64(len(payload)) > f.maxPayload:
		return nil, c.tooLarge("the arguments are", len(payload))
	}
	s.Charge(functionCost + int64(len(payload)/payloadBytesPerUnit))
	c.payload = bytes.Clone(payload)
	return c, f.ctx.Err()
}

func callFunction(s *Session, args [][]byte) ([]byte, error) {
	c, err := s.admitCall(args[0], args[1])
	if err != nil {
		return nil, err
	}
	s.Functions.calls++
	resume := func() {}
	if c.Wait > 0 {
		resume = budget.From(s.Functions.ctx).Pause()
	}
	result, err := c.run(s.Functions.ctx)
	resume()
	s.Charge(int64(len(result) / payloadBytesPerUnit))
	return result, err
}

// run returns the result as JSON, or gives up when the script's context ends.
func (c *hostCall) run(script context.Context) ([]byte, error) {
	ctx, free := script, func() {}
	if c.Wait > 0 { // without the script's deadline
		var cancel func()
		ctx, cancel = context.WithTimeout(context.WithoutCancel(script), c.Wait)
		defer cancel()
		defer context.AfterFunc(script, cancel)()
	}
	if c.places != nil {
		select {
		case c.places <- struct{}{}:
			free = func() { <-c.places }
		case <-ctx.Done():
			return nil, c.givenUp(script)
		}
	}
	done := make(chan outcome, 1)
	go func() {
		defer free()
		invoke(ctx, c.Call, c.payload, done)
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
	}
	if o.broke {
		select {
		case c.broken <- line(fmt.Appendf(nil, "the host function %s: %s", c.name, o.failure)):
		default:
		}
	}
	switch {
	case o.result == nil && ctx.Err() != nil:
		return nil, c.givenUp(script)
	case o.result == nil:
		return nil, errors.New(strings.ToValidUTF8(o.failure[:min(len(o.failure), maxFunctionError)], "\ufffd"))
	case int64(len(o.result)) > c.maxPayload:
		return nil, c.tooLarge("the result is", len(o.result))
	}
	return o.result, nil
}

func (c *hostCall) givenUp(script context.Context) error {
	if script.Err() == nil {
		return fmt.Errorf("it gave no answer within its limit of %v", c.Wait)
	}
	return errors.New("it was cancelled, as the code that called it had ended")
}

func (c *hostCall) tooLarge(what string, size int) error {
	return fmt.Errorf("%s %d bytes of JSON, and the limit is %d", what, size, c.maxPayload)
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
