// Package vm runs one script on a fresh goja runtime, in this process. It does
// not contain the script: that is the job of the process around it.
package vm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/ijfw/ijfw-wasm/engine"
)

// maxCallDepth is close to what Node allows.
const maxCallDepth = 10_000

// Exit statuses, as in Node.
const (
	statusFailed    = 1
	statusUnsettled = 13
)

// Script is a program and its name in stack traces.
type Script struct {
	Name, Source string

	// Finished, if set, is called when the script has ended and its values are still alive.
	Finished func()
}

// Outcome is how a run ended. Its zero Reason means that the context ended it.
type Outcome struct {
	Reason   engine.Reason
	ExitCode int
	Warnings []string
	Notices  []engine.Notice
}

// Stopped is the outcome of a script that did not end by itself.
func Stopped(reason engine.Reason, warnings ...string) Outcome {
	return Outcome{Reason: reason, ExitCode: engine.Stopped, Warnings: warnings}
}

// Crashed is the outcome of a fault in the interpreter.
func Crashed(cause any) Outcome {
	return Stopped(engine.ReasonCrashed, fmt.Sprintf("the goja interpreter crashed: %.200s", fmt.Sprint(cause)))
}

// run is the state of one script.
type run struct {
	ctx     context.Context
	rt      *goja.Runtime
	script  Script
	program *program
	write   func(engine.Stream, string)
	started time.Time

	rejections rejections
	topLevel   *goja.Promise // set if the script was wrapped in an async function
	failure    *Outcome
}

// Run runs a script, its promises and its timers, until they or ctx end. Some
// built-ins do not notice the end of ctx.
func Run(ctx context.Context, script Script, write func(engine.Stream, string)) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome = Crashed(cause)
		}
	}()
	r := &run{ctx: ctx, script: script, write: write, started: time.Now()}
	var bad *syntaxError
	if r.program, bad = compile(script); bad != nil {
		r.fail(bad.report(script), bad.hints()...)
		return *r.failure
	}
	r.rt = goja.New()
	r.rt.SetParserOptions(parser.WithDisableSourceMaps)
	r.rt.SetMaxCallStackSize(maxCallDepth)
	r.rt.SetPromiseRejectionTracker(r.rejections.track)
	defer context.AfterFunc(ctx, func() { r.rt.Interrupt(nil) })()
	outcome = r.conclude(r.loop())
	if script.Finished != nil {
		script.Finished()
		runtime.KeepAlive(r.rt)
	}
	return outcome
}

// loop drives the steps of guest/js/goja/boot.js.
func (r *run) loop() error {
	layer, err := newModules(r.rt, r.host()).boot()
	if err != nil {
		return err
	}
	start, _ := goja.AssertFunction(layer.Get("start"))
	step, _ := goja.AssertFunction(layer.Get("step"))
	fail, _ := goja.AssertFunction(layer.Get("fail"))

	_, err = start(nil)
	for err == nil && r.failure == nil {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if promise := r.rejections.first(); promise != nil {
			_, err = fail(nil, promise.Result())
			break
		}
		var more goja.Value
		if more, err = step(nil); err == nil && !more.ToBoolean() {
			break
		}
	}
	return err
}

func (r *run) conclude(err error) Outcome {
	var overflow *goja.StackOverflowError
	var thrown *goja.Exception
	switch {
	case r.failure != nil:
	case r.ctx.Err() != nil:
		return Stopped("")
	case errors.As(err, &overflow):
		r.fail("RangeError: Maximum call stack size exceeded\n"+r.frames(overflow.Stack()),
			engine.Notice{Kind: engine.NeedsNode, Fact: "the goja engine ends a script that recurses too deeply, even inside try, where the wasm engine throws a RangeError"})
	case errors.As(err, &thrown): // the script broke a built-in that the layer needs
		r.fail("Uncaught exception, which could not be described\n" + r.frames(thrown.Stack()))
	case err != nil:
		return Crashed(err)
	case r.topLevel != nil && r.topLevel.State() == goja.PromiseStatePending:
		return Outcome{Reason: engine.ReasonExited, ExitCode: statusUnsettled, Warnings: []string{"the script ended while a top-level await was still waiting"}}
	default:
		return Outcome{Reason: engine.ReasonExited}
	}
	return *r.failure
}

// fail prints the report of an uncaught error, after which nothing is printed.
func (r *run) fail(report string, notices ...engine.Notice) {
	r.print(engine.Stderr, report)
	if r.failure == nil {
		r.failure = &Outcome{Reason: engine.ReasonExited, ExitCode: statusFailed, Notices: notices}
	}
}

func (r *run) print(stream engine.Stream, text string) {
	if r.failure == nil {
		r.write(stream, text)
	}
}

// rejections holds the rejected promises that have no handler yet.
type rejections struct {
	order map[*goja.Promise]int
	count int
}

func (r *rejections) track(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionHandle {
		delete(r.order, promise)
		return
	}
	if r.order == nil {
		r.order = map[*goja.Promise]int{}
	}
	r.count++
	r.order[promise] = r.count
}

// first returns the earliest, or nil.
func (r *rejections) first() (first *goja.Promise) {
	for promise, order := range r.order {
		if first == nil || order < r.order[first] {
			first = promise
		}
	}
	return first
}
