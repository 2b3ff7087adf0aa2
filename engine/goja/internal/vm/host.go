package vm

import (
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/ijfw/ijfw-wasm/engine"
)

// maxFrames is the length of a stack trace, as in Node.
const maxFrames = 10

// host returns the module ijfw:goja, which guest/js/types/goja.d.ts describes.
func (r *run) host() *goja.Object {
	rt := r.rt
	return object(rt, map[string]any{
		"script":    object(rt, map[string]any{"name": r.script.Name, "source": r.script.Source, "shift": r.program.shift}),
		"runScript": r.runScript,
		"fail": func(report, missing string) {
			r.fail(report, explainMissing(missing)...)
			rt.Interrupt(nil)
		},
		"write": func(call goja.FunctionCall) goja.Value {
			r.print(engine.Stream(call.Argument(0).ToInteger()), call.Argument(1).String())
			return goja.Undefined()
		},
		"now": func(goja.FunctionCall) goja.Value {
			return rt.ToValue(float64(time.Since(r.started)) / float64(time.Millisecond))
		},
		"sleep":          r.sleep,
		"classOf":        classOf,
		"promiseDetails": func(promise *goja.Promise) goja.Value { return promiseDetails(rt, promise) },
		"proxyDetails":   func(value goja.Value) goja.Value { return proxyDetails(rt, value) },
		"namedKeys":      func(array *goja.Object) goja.Value { return rt.NewArray(namedKeys(array)...) },
		"markIterator":   func(iterator *goja.Object) goja.Value { return rt.NewArray(markIterator(iterator)) },
	})
}

func object(rt *goja.Runtime, properties map[string]any) *goja.Object {
	o := rt.CreateObject(nil)
	for name, value := range properties {
		_ = o.Set(name, value) // a new object has no setter to throw
	}
	return o
}

func (r *run) runScript(goja.FunctionCall) goja.Value {
	value, err := r.rt.RunProgram(r.program.code)
	if err == nil && r.program.wrapped() {
		body, _ := goja.AssertFunction(value)
		if value, err = body(r.rt.GlobalObject()); err == nil {
			r.topLevel, _ = value.Export().(*goja.Promise)
		}
	}
	if err != nil {
		panic(err) // how a Go function throws
	}
	return goja.Undefined()
}

func (r *run) sleep(milliseconds float64) {
	timer := time.NewTimer(time.Duration(milliseconds * float64(time.Millisecond)))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-r.ctx.Done():
		r.rt.Interrupt(nil) // now, so that the timer's callback cannot start early
	}
}

// frames renders the script's own part of a stack.
func (r *run) frames(stack []goja.StackFrame) string {
	var lines []string
	for _, frame := range stack {
		at := frame.Position()
		if at.Filename != r.script.Name {
			continue
		}
		if at.Line == 1 {
			at.Column = max(at.Column-r.program.shift, 1)
		}
		place := at.String()
		if name := frame.FuncName(); name != "<anonymous>" {
			place = name + " (" + place + ")"
		}
		if lines = append(lines, "    at "+place+"\n"); len(lines) == maxFrames {
			break
		}
	}
	return strings.Join(lines, "")
}

// explainMissing returns a hint if the name is a global of Node's.
func explainMissing(name string) []engine.Notice {
	fact := "the goja engine has only standard JavaScript, console and timers, so no " + name
	switch name {
	case "fetch":
		return []engine.Notice{{Kind: engine.NeedsNetwork, Fact: fact + ", and the wasm engine has no sockets either"}}
	case "require", "process", "module", "exports", "global", "__dirname", "__filename", "Buffer", "Intl", "URL",
		"URLSearchParams", "TextEncoder", "TextDecoder", "structuredClone", "performance", "crypto", "atob", "btoa",
		"AbortController", "WeakRef", "FinalizationRegistry":
		return []engine.Notice{{Kind: engine.NeedsNode, Fact: fact + ", which the wasm engine has"}}
	}
	return nil
}
