// Package wire is the one JSON form of a request, a result, an error and an event, for the
// library, the command and every server.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Result is a finished run. Null stands for none, and for what an engine cannot tell.
type Result struct {
	Stdout     string        `json:"stdout"`
	Stderr     string        `json:"stderr"`
	Truncated  bool          `json:"truncated"`
	ExitCode   *int          `json:"exitCode"`
	Signal     *string       `json:"signal"`
	TimedOut   bool          `json:"timedOut"`
	DurationMs int64         `json:"durationMs"`
	LogPath    *string       `json:"logPath"`
	Sandbox    Sandbox       `json:"sandbox"`
	Reason     engine.Reason `json:"reason"`
	Engine     *string       `json:"engine"`
	FuelUsed   *int64        `json:"fuelUsed"`
	PeakMemory *int64        `json:"peakMemoryBytes"`
	Warnings   []string      `json:"warnings"`
	QueuedMs   int64         `json:"queuedMs,omitempty"`
	HostCalls  int64         `json:"hostCalls,omitempty"`

	Returned  json.RawMessage   `json:"result,omitempty"`
	Exception *engine.Exception `json:"exception,omitempty"`
	Files     Files             `json:"files,omitzero"`
	*Overlay
}

// Overlay is what a run with one has done to the project. Null stands for what
// could not be made.
type Overlay struct {
	Changes []engine.Change `json:"changes"`
	Patch   *string         `json:"patch"`
}

// Sandbox is the confinement that a run had.
type Sandbox struct {
	Kind      *string `json:"kind"`
	Available bool    `json:"available"`
	Degraded  bool    `json:"degraded"`
}

// Call is a finished call of a session.
type Call struct {
	Result
	Value      *string `json:"value"`
	RolledBack bool    `json:"rolledBack"`
}

// Error says why a script did not run.
type Error struct {
	Error string      `json:"error"`
	Code  engine.Code `json:"code"`
}

// The codes that only a server gives.
const (
	CodeBusy         engine.Code = "COMPUTE_BUSY"         // too much is waiting, and the script was not run
	CodeUnavailable  engine.Code = "COMPUTE_UNAVAILABLE"  // nothing can run it now, and it was not run
	CodeWorkerLost   engine.Code = "COMPUTE_WORKER_LOST"  // a fleet has no result, and the script may have run
	CodeUnauthorized engine.Code = "COMPUTE_UNAUTHORIZED" // the token is missing or wrong
)

// ErrorOf describes err, under the given code if it has none of its own.
func ErrorOf(err error, code engine.Code) Error {
	if coded, ok := errors.AsType[*engine.Error](err); ok {
		code = coded.Code
	}
	return Error{err.Error(), code}
}

// Answer returns the line that answers a request: its id and place in the input,
// then err or else the result.
func Answer(id json.RawMessage, line int64, result any, err error) []byte {
	address := struct {
		ID   json.RawMessage `json:"id"`
		Line int64           `json:"line"`
	}{id, line}
	var text []byte
	if err == nil {
		text, err = Marshal(address, result)
	}
	if err != nil {
		text, _ = Marshal(address, ErrorOf(err, engine.CodeStartFailed)) // an id that was parsed, and strings
	}
	return append(text, '\n')
}

// Marshal writes the members of all the parts, which must not be empty, as one
// object. It leaves the escaping of HTML to whoever embeds that.
func Marshal(parts ...any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, part := range parts {
		joint := text.Len() - len("}")
		text.Truncate(max(joint, 0))
		if err := encoder.Encode(part); err != nil {
			return nil, err
		}
		if joint > 0 {
			text.Bytes()[joint] = ','
		}
		text.Truncate(text.Len() - len("\n"))
	}
	return text.Bytes(), nil
}
