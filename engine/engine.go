// Package engine is the contract between a runner and the engines that execute
// scripts. It is plumbing: programs use package ijfw.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/ijfw/ijfw-wasm/policy"
)

// Engine executes scripts. Its methods are safe for concurrent use.
type Engine interface {
	// Run executes one script and starts its timeout once prepared. An error,
	// always an [*Error], means that the script did not start. A script that
	// fails, meets a limit or is cancelled gives a Result.
	Run(ctx context.Context, req *Request) (Result, error)

	// Close frees what the engine holds. No Run may be in progress.
	Close() error
}

// Opener is an [Engine] that also has sessions.
type Opener interface {
	// OpenSession starts one with the language, policy and folders of req. A
	// call's Value is cut to maxValue bytes.
	OpenSession(ctx context.Context, req *Request, maxValue int) (Session, error)
}

// Session is an interpreter that lives on between calls. It is not safe for
// concurrent use, and must be closed before its engine.
type Session interface {
	// Execute runs req.Source with the Output, Functions and limits of req. The
	// grants, memory and disk are the session's.
	Execute(ctx context.Context, req *Request) Call

	// Close frees the session. No call may be in progress.
	Close()
}

// Forker is a [Session] that can be copied.
type Forker interface {
	// Fork returns a copy, for a request that differs from the session's only in its
	// Folders. No call may be in progress.
	Fork(ctx context.Context, req *Request) (Session, error)
}

// Call is what became of one call of a [Session].
type Call struct {
	Result
	Value      string // the last expression's, as text
	RolledBack bool

	// Lost, if set, says why the session can take no more calls.
	Lost error
}

// Function is a Go function that a script can call; see ijfw.Function.
type Function func(ctx context.Context, args []json.RawMessage) (any, error)

// Tool is a function that describes itself, and whose calls may overlap; see ijfw.Tool.
type Tool struct {
	Description               string
	InputSchema, OutputSchema json.RawMessage
	Async                     bool
	Wait                      time.Duration
	Call                      Function
}

// Language is a script's language, in its one canonical spelling.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "js"
	TypeScript Language = "ts"
)

// Request is a checked request, with nothing left to default or resolve.
type Request struct {
	Language Language

	// AcceptTypeScript lets an engine that has TypeScript take Source for that,
	// if Language is JavaScript and Source is not.
	AcceptTypeScript bool

	// Source is UTF-8, or Python in the encoding that it declares. Python that
	// was converted starts with a byte order mark; JavaScript never has one.
	Source []byte

	Args []string

	// File is where Source came from: an absolute host path with links
	// resolved, or a bare name that stands for no host file. It is
	// [StdinFile] for a script read from stdin, and empty for inline code.
	File string

	// Stdin may be nil, and may block for ever.
	Stdin  io.Reader
	Output Output

	// Policy has every limit filled in, and absolute paths with links
	// resolved. Its Env is complete but for the variables that name paths,
	// which the engine adds unless set: HOME, TMPDIR, TEMP, TMP and
	// IJFW_PROJECT_ROOT.
	Policy policy.Policy

	// Aliases maps a path as the caller spelled it, made absolute, to its
	// resolved form in Policy, where the two differ.
	Aliases map[string]string

	// Protected lists absolute host folders that stay out of the script's
	// reach even inside a grant: the cache, the logs and the run folders.
	// They need not exist yet.
	Protected []string

	Folders Folders

	// Functions and Tools have valid names, each its own. An engine that cannot offer them refuses.
	Functions map[string]Function
	Tools     map[string]Tool

	// Launcher starts the programs of Policy.AllowRun, for an engine that cannot itself.
	Launcher Launcher

	// Inputs is nil, or a JSON object whose members become global variables.
	Inputs []byte

	// ReturnValue asks for [Result.Returned].
	ReturnValue bool

	// HasFiles reports that the caller has put files into the scratch folder.
	HasFiles bool

	// KeepsFiles reports that the caller will take what is left in the scratch folder.
	KeepsFiles bool

	// Starting, if set, must be called before any output by an engine whose run
	// can be degraded or have the network, so that the log can say so first.
	Starting func(Sandbox)

	// Log, if set, adds a line to the run's log. It is safe for concurrent use, until the run ends.
	Log func(line string)
}

// MaxJSON caps [Request.Inputs], and again [Result.Returned].
const MaxJSON = 16 * policy.MiB

// StdinFile is the [Request.File] of a script that was read from stdin.
const StdinFile = "-"

// Folders makes a run's private folders on first use and returns their host
// paths. The runner removes them.
type Folders interface {
	Scratch() (string, error)
	Temp() (string, error)
}

// OverlayFolders are [Folders] with one more, for what is written under an overlay.
type OverlayFolders interface {
	Overlay() (string, error)
}

// Stream is an output stream, numbered as its file descriptor.
type Stream int

// The output streams.
const (
	Stdout Stream = 1
	Stderr Stream = 2
)

// Output receives what a script prints. It is safe for concurrent use.
type Output interface {
	// Write records p and does not keep the slice. It records p even when ctx
	// has ended, but then waits only briefly for a stalled reader. Any error
	// ends the run: [ErrOutputLimit] with [ReasonOutput], and others, such as
	// a closed pipe, with [ReasonCanceled].
	Write(ctx context.Context, stream Stream, p []byte) error
}

// ErrOutputLimit is how an [Output] reports a byte beyond its limit.
var ErrOutputLimit = errors.New("output limit passed")

// Reason says why a run ended. Later releases may add values.
type Reason string

// The reasons.
const (
	ReasonExited   Reason = "exited"
	ReasonTimeout  Reason = "timeout"
	ReasonCanceled Reason = "canceled"
	ReasonFuel     Reason = "fuel"
	ReasonMemory   Reason = "memory"
	ReasonDisk     Reason = "disk"
	ReasonOutput   Reason = "output"
	ReasonSignaled Reason = "signaled"
	ReasonCrashed  Reason = "crashed"
)

// Stopped is the exit code of a script that did not end by itself.
const Stopped = -1

// Unknown stands for a measure that an engine cannot take.
const Unknown = -1

// Sandbox describes the confinement that a run had.
type Sandbox struct {
	Kind      string // empty when there was none
	Available bool
	Degraded  bool
}

// Result is what an engine knows about a finished run.
type Result struct {
	Reason Reason

	// ExitCode is the script's own code, or [Stopped]. A script that fails
	// after a refused allocation or write has its own code, with
	// [ReasonMemory] or [ReasonDisk].
	ExitCode int

	// Signal names the one that ended the script, such as "SIGSEGV", for
	// [ReasonSignaled] and [ReasonCrashed]. It is empty for a stop of ours.
	Signal string

	Duration   time.Duration
	FuelUsed   int64 // or Unknown
	PeakMemory int64 // in bytes, or Unknown
	Sandbox    Sandbox
	Warnings   []string
	Notices    []Notice // what lies behind some of the warnings; see [Result.Note]

	// What was done under an overlay; see ijfw.Result.
	Changes     []Change
	Patch       string
	PatchFailed bool

	HostCalls int64           // to functions and tools
	Returned  json.RawMessage // the last expression, if it was asked for and there is one
	Exception *Exception      // or nil, also where an engine cannot tell
}

// Exception is the error that ended a script; see ijfw.Exception.
type Exception struct {
	Type      string `json:"type"`
	Message   string `json:"message"`
	Traceback string `json:"traceback"`
}

// Change is a file or link that differs under an overlay.
type Change struct {
	Path string     `json:"path"` // slash-separated, from the project's root
	Kind ChangeKind `json:"kind"`
}

// ChangeKind says how a file differs.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
)
