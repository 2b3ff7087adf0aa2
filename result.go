package ijfw

import (
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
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

	// PeakMemory is in bytes, or -1 if the engine cannot tell.
	PeakMemory int64

	// Warnings are for the caller, and include hints for the script's author.
	Warnings []string
}

// Sandbox describes the confinement of a run.
type Sandbox struct {
	Kind      string // such as "wasm", and empty for none; later releases may add values
	Available bool   // a sandbox was in use
	Degraded  bool   // files, network or processes were not fully confined
}

// OK reports whether the script ended by itself with exit code 0.
func (r Result) OK() bool { return r.Reason == ReasonExited && r.ExitCode == 0 }
