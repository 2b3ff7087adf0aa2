package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// version is that of the orders which this release writes, and of all that follows one. Every
// later release must read it: testdata has a sample. A new field that is left out when it is
// unused needs no new version, since a worker refuses a field that it does not know.
const version = 1

// The headers. They, the start of a link and an answer's error mean the same in every version,
// so that a worker can refuse an order that it cannot read.
const (
	versionHeader = "Ijfw-Version"
	fromHeader    = "Ijfw-From"       // the address of the sender's end of the link
	silenceHeader = "Ijfw-Silence-Ms" // after which each end takes the other for dead
	opensHeader   = "Ijfw-Opens"      // set on an order that opens a session
	kindHeader    = "Ijfw-Kind"
	numberHeader  = "Ijfw-Number"
	objectHeader  = "Ijfw-Object" // names the body, if that is in the object store
	sizeHeader    = "Ijfw-Size"   // of that object
	codeHeader    = "Ijfw-Code"   // of the error that a worker gives in place of its terms
)

// The kinds of [event].
const (
	// From a worker.
	kindStart   = "start"   // may I?
	kindEffects = "effects" // the run that is about to start could change something outside itself
	kindStdout  = "stdout"
	kindStderr  = "stderr"
	kindCall    = "call"
	kindAbandon = "abandon" // the script has stopped waiting for that call
	kindAnswer  = "answer"

	// From a gateway.
	kindReply  = "reply"
	kindCancel = "cancel"

	// From either.
	kindProbe = "probe"
	kindFault = "fault"
)

// order is a [service.Job] on its way to a worker.
type order struct {
	Request          json.RawMessage      `json:"request"`
	Tenant           *service.Tenant      `json:"tenant,omitzero"`
	Space            string               `json:"space,omitzero"`
	Evictable        bool                 `json:"evictable,omitzero"`
	AcceptTypeScript bool                 `json:"acceptTypeScript,omitzero"`
	Audience         string               `json:"audience"`
	Stdout           bool                 `json:"stdout,omitzero"` // is wanted as it is written
	Stderr           bool                 `json:"stderr,omitzero"`
	Calls            bool                 `json:"calls,omitzero"` // can be made to the request's tools
	OwnTools         map[string]wire.Tool `json:"ownTools,omitzero"`
}

var audiences = []string{advice.Go: "go", advice.Command: "command", advice.JSON: "json", advice.Model: "model"}

func writeOrder(ctx context.Context, job *service.Job) (_ []byte, err error) {
	o := order{
		Tenant: job.Tenant, Space: job.Space, Evictable: job.Evictable, AcceptTypeScript: job.AcceptTypeScript, Audience: audiences[advice.From(ctx)],
		Stdout: job.Stdout != nil, Stderr: job.Stderr != nil, Calls: job.CallTool != nil,
	}
	if job.OwnTools != nil {
		o.OwnTools = map[string]wire.Tool{}
	}
	for name, t := range job.OwnTools {
		o.OwnTools[name] = wire.Tool{
			Name: name, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema, Async: t.Async, WaitMs: uint32(t.Wait.Milliseconds()),
		}
	}
	request := job.Request
	request.ReturnFiles = request.ReturnFiles || job.Collect != nil
	if o.Request, err = wire.Format(&request); err != nil {
		return nil, engine.Errorf(ijfw.ErrBadRequest, "the request cannot be written as JSON: %w", err)
	}
	return wire.Marshal(o)
}

// readOrder returns the job without its writers and tools.
func readOrder(text []byte) (o order, job *service.Job, audience advice.Audience, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o); err != nil {
		return o, nil, 0, engine.Errorf(ijfw.ErrUnsupported, "the worker cannot read the request (%.200w): upgrade the workers before the gateways", err)
	}
	job = &service.Job{Tenant: o.Tenant, Space: o.Space, Evictable: o.Evictable, AcceptTypeScript: o.AcceptTypeScript}
	if job.Request, err = wire.Parse(o.Request); err == nil {
		err = refusePaths(&job.Request)
	}
	return o, job, advice.Audience(max(slices.Index(audiences, o.Audience), 0)), err
}

// refusePaths lets an empty list through, which takes a worker's grants away.
func refusePaths(r *wire.Request) error {
	field := ""
	switch {
	case r.ProjectRoot != "":
		field = "projectRoot"
	case len(r.AllowedPaths) > 0:
		field = "allowedPaths"
	case len(r.ReadPaths) > 0:
		field = "readPaths"
	case len(r.PythonPaths) > 0:
		field = "pythonPaths"
	default:
		return nil
	}
	return engine.Errorf(ijfw.ErrBadRequest, "%s names a host path, which a request to a fleet cannot: leave it out for the worker's own, or send the data as files", field)
}

// answer is what became of an order.
type answer struct {
	Error      *wire.Error      `json:"error,omitzero"`
	Result     *ijfw.CallResult `json:"result,omitzero"`
	DurationNs time.Duration    `json:"durationNs,omitzero"` // which the result rounds
	NewSession bool             `json:"newSession,omitzero"`
	Notes      []string         `json:"notes,omitzero"`
	Again      bool             `json:"again,omitzero"` // nothing ran, and the order should be made anew
}

// errAgain is for a session that is on another worker, and for an object that NATS has lost.
var errAgain = errors.New("the request did not reach a worker that could serve it")

func writeAnswer(out service.Outcome, err error) []byte {
	a := answer{Notes: out.Notes, Again: errors.Is(err, errAgain)}
	if err == nil {
		a.Result, a.DurationNs, a.NewSession = &out.CallResult, out.Duration, out.NewSession
	} else {
		a.Error = new(wire.ErrorOf(err, ijfw.ErrStartFailed))
	}
	text, err := wire.Marshal(a)
	if err != nil {
		return writeAnswer(service.Outcome{}, err)
	}
	return text
}

func (a *answer) outcome() (out service.Outcome, err error) {
	out.Notes, out.NewSession = a.Notes, a.NewSession
	switch {
	case a.Again:
		return out, errAgain
	case a.Error != nil:
		return out, engine.Errorf(a.Error.Code, "%s", a.Error.Error)
	}
	out.CallResult = *cmp.Or(a.Result, &out.CallResult)
	out.Duration = a.DurationNs
	return out, nil
}

// toolCall is the body of a call, its reply and its abandonment.
type toolCall struct {
	Number int64 `json:"call"`

	Name string            `json:"name,omitzero"`
	Own  bool              `json:"own,omitzero"` // the tool is the gateway's, and not its client's
	Args []json.RawMessage `json:"args,omitzero"`

	Result json.RawMessage `json:"result,omitempty"`
	Error  *string         `json:"error,omitzero"`
}

func (c toolCall) event(kind string) event {
	text, _ := wire.Marshal(c) // strings, and JSON that has been checked
	return event{kind, text}
}
