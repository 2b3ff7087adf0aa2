package ijfw

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/jsonvalue"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// Reason says why a run ended. Later releases may add values.
type Reason = engine.Reason

// The reasons.
const (
	ReasonExited   Reason = engine.ReasonExited   // the script ended by itself, with any code
	ReasonTimeout  Reason = engine.ReasonTimeout  // Policy.Timeout passed
	ReasonCanceled Reason = engine.ReasonCanceled // the context ended, the runner closed or a writer failed
	ReasonFuel     Reason = engine.ReasonFuel     // Policy.Fuel was used up
	ReasonMemory   Reason = engine.ReasonMemory   // the script failed after a refused allocation
	ReasonDisk     Reason = engine.ReasonDisk     // the script failed after a refused write
	ReasonOutput   Reason = engine.ReasonOutput   // the script printed more than Policy.MaxOutput
	ReasonSignaled Reason = engine.ReasonSignaled // a signal that is not ours ended the script
	ReasonCrashed  Reason = engine.ReasonCrashed  // the interpreter failed
)

// Result describes a finished run. Its JSON form is the one that the command
// prints, in which null stands for each "none" and -1 below.
type Result struct {
	// Stdout and Stderr hold the first 1 MiB of each stream (see
	// [WithMaxCapture]), cut on a character boundary. They need not be UTF-8.
	Stdout, Stderr string

	// Truncated reports that a byte was left out of Stdout or Stderr.
	Truncated bool

	// ExitCode is the script's own code, or -1 if it was stopped.
	ExitCode int

	// Signal is "SIGKILL" if the script was stopped, the name of the signal if
	// another ended it, and empty for none.
	Signal string

	// TimedOut reports that Reason is [ReasonTimeout].
	TimedOut bool

	// Duration is the script's wall-clock time, without one-time preparation.
	Duration time.Duration

	// Queued is how long the script waited for room, before its start or as it grew.
	// That counts neither in Duration nor against its timeout.
	Queued time.Duration

	// LogPath is the run's log, and empty for none.
	LogPath string

	// Sandbox describes the confinement that the script had.
	Sandbox Sandbox

	// Reason says why the run ended.
	Reason Reason

	// Engine is the engine that ran the script. It may be empty if the run was
	// cancelled before it started.
	Engine Engine

	// FuelUsed is the work done, or -1 if the engine cannot tell.
	FuelUsed int64

	// PeakMemory is in bytes, native stacks included, or -1 if the engine cannot tell.
	PeakMemory int64

	// Warnings are for the caller, and include hints for the script's author.
	Warnings []string

	// HostCalls counts the calls to host functions and tools.
	HostCalls int64

	// Returned is the last expression as JSON, if Request.ReturnValue asked for it and
	// the script succeeded. It is null if there was none. See [Decode].
	Returned json.RawMessage

	// Exception is the uncaught error that ended the script, or nil. Only the wasm
	// engine can tell.
	Exception *Exception

	// Files has what Request.ReturnFiles asked for, by slash-separated name, however
	// the run ended. It holds up to 64 MiB, and a warning names what is left out.
	Files map[string][]byte

	// OutIncomplete reports that a file of the script's did not reach
	// Request.OutDir. A warning says which, and where it is. It has no JSON form.
	OutIncomplete bool

	// Changes lists, by path, the files that differ under Policy.Overlay, however
	// the run ended. It is nil without an overlay. In a session it covers all calls.
	Changes []Change

	// Patch makes those changes when it is given to "git apply" in the project.
	Patch string

	// PatchFailed reports that Patch is empty because it could not be made, as a
	// warning explains. Changes is then nil if that could not be made either.
	PatchFailed bool
}

// Exception describes an uncaught error by its Type, such as ValueError, its Message,
// and the Traceback that the language prints. A text beyond 64 KiB loses its middle.
type Exception = engine.Exception

// Decode returns the last expression of a run that had Request.ReturnValue set,
// decoded as the argument of a [Func] is. If the script failed, the error says how.
func Decode[T any](r Result) (value T, err error) {
	switch {
	case r.Exception != nil:
		return value, fmt.Errorf("the script failed: %s: %s", r.Exception.Type, r.Exception.Message)
	case !r.OK():
		return value, fmt.Errorf("the script failed, with the reason %s and the exit code %d", r.Reason, r.ExitCode)
	case r.Returned == nil:
		return value, errors.New("the result has no value: set ReturnValue in the request")
	}
	if value, err = jsonvalue.Decode[T](r.Returned); err != nil {
		err = fmt.Errorf("cannot decode the script's value: %w", err)
	}
	return value, err
}

// Change is a file or link that differs under Policy.Overlay. It has a Path, from
// the project's root, and a Kind.
type Change = engine.Change

// The kinds of [Change]. A file that was moved is deleted at one path and added at another.
const (
	Added    = engine.Added
	Modified = engine.Modified
	Deleted  = engine.Deleted
)

// Sandbox describes the confinement of a run.
type Sandbox struct {
	Kind      string // such as "wasm", and empty for none; later releases may add values
	Available bool   // a sandbox was in use
	Degraded  bool   // files, network or processes were not fully confined
}

// OK reports whether the script ended by itself with exit code 0.
func (r Result) OK() bool { return r.Reason == ReasonExited && r.ExitCode == 0 }

// CallResult describes a finished call. Its JSON form is that of a [Result], with
// two more fields: value, which is null for none, and rolledBack.
type CallResult struct {
	Result

	// Value is the last expression as a notebook shows it: Python's repr, or Node's
	// util.inspect. It is empty for None, undefined or no expression. It is cut as
	// Stdout is, which also sets Truncated.
	Value string

	// RolledBack reports that the interpreter is as it was before the call. What
	// the call did to files, or through host functions, stays done.
	RolledBack bool
}

// MarshalJSON writes the fields up to warnings always, and the others when they apply.
// Invalid UTF-8 becomes U+FFFD, and the duration whole milliseconds.
func (r Result) MarshalJSON() ([]byte, error) { return wire.Marshal(r.toWire()) }

func (r Result) toWire() wire.Result {
	return wire.Result{
		Stdout:     r.Stdout,
		Stderr:     r.Stderr,
		Truncated:  r.Truncated,
		ExitCode:   nullIf(r.ExitCode, engine.Stopped),
		Signal:     nullIf(r.Signal, ""),
		TimedOut:   r.TimedOut,
		DurationMs: r.Duration.Milliseconds(),
		QueuedMs:   r.Queued.Milliseconds(),
		LogPath:    nullIf(r.LogPath, ""),
		Sandbox:    wire.Sandbox{Kind: nullIf(r.Sandbox.Kind, ""), Available: r.Sandbox.Available, Degraded: r.Sandbox.Degraded},
		Reason:     r.Reason,
		Engine:     nullIf(string(r.Engine), ""),
		FuelUsed:   nullIf(r.FuelUsed, engine.Unknown),
		PeakMemory: nullIf(r.PeakMemory, engine.Unknown),
		Warnings:   append([]string{}, r.Warnings...),
		HostCalls:  r.HostCalls,
		Returned:   r.Returned,
		Exception:  r.Exception,
		Files:      r.Files,
		Overlay:    r.overlayToWire(),
	}
}

func (r Result) overlayToWire() *wire.Overlay {
	switch {
	case r.PatchFailed:
		return &wire.Overlay{Changes: r.Changes}
	case r.Changes != nil:
		return &wire.Overlay{Changes: r.Changes, Patch: &r.Patch}
	}
	return nil
}

// UnmarshalJSON reads what [Result.MarshalJSON] writes.
func (r *Result) UnmarshalJSON(data []byte) error {
	var j *wire.Result
	if err := json.Unmarshal(data, &j); err != nil || j == nil {
		return err
	}
	*r = Result{
		Stdout:     j.Stdout,
		Stderr:     j.Stderr,
		Truncated:  j.Truncated,
		ExitCode:   orElse(j.ExitCode, engine.Stopped),
		Signal:     orElse(j.Signal, ""),
		TimedOut:   j.TimedOut,
		Duration:   time.Duration(j.DurationMs) * time.Millisecond,
		Queued:     time.Duration(j.QueuedMs) * time.Millisecond,
		LogPath:    orElse(j.LogPath, ""),
		Sandbox:    Sandbox{orElse(j.Sandbox.Kind, ""), j.Sandbox.Available, j.Sandbox.Degraded},
		Reason:     j.Reason,
		Engine:     Engine(orElse(j.Engine, "")),
		FuelUsed:   orElse(j.FuelUsed, engine.Unknown),
		PeakMemory: orElse(j.PeakMemory, engine.Unknown),
		Warnings:   append([]string(nil), j.Warnings...),
		HostCalls:  j.HostCalls,
		Returned:   j.Returned,
		Exception:  j.Exception,
		Files:      j.Files,
	}
	if o := j.Overlay; o != nil {
		r.Changes, r.Patch, r.PatchFailed = o.Changes, orElse(o.Patch, ""), o.Patch == nil
	}
	return nil
}

// MarshalJSON writes the fields as [Result.MarshalJSON] does.
func (r CallResult) MarshalJSON() ([]byte, error) {
	return wire.Marshal(wire.Call{Result: r.toWire(), Value: nullIf(r.Value, ""), RolledBack: r.RolledBack})
}

// UnmarshalJSON reads what [CallResult.MarshalJSON] writes.
func (r *CallResult) UnmarshalJSON(data []byte) error {
	var j *wire.Call
	if err := json.Unmarshal(data, &j); err != nil || j == nil {
		return err
	}
	r.Value, r.RolledBack = orElse(j.Value, ""), j.RolledBack
	return r.Result.UnmarshalJSON(data)
}

func nullIf[T comparable](value, none T) *T {
	if value == none {
		return nil
	}
	return &value
}

func orElse[T any](value *T, none T) T {
	if value == nil {
		return none
	}
	return *value
}
