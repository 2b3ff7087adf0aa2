package ijfw

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
)

type resultJSON struct {
	Stdout     string      `json:"stdout"`
	Stderr     string      `json:"stderr"`
	Truncated  bool        `json:"truncated"`
	ExitCode   *int        `json:"exitCode"`
	Signal     *string     `json:"signal"`
	TimedOut   bool        `json:"timedOut"`
	DurationMs int64       `json:"durationMs"`
	LogPath    *string     `json:"logPath"`
	Sandbox    sandboxJSON `json:"sandbox"`
	Reason     Reason      `json:"reason"`
	Engine     *Engine     `json:"engine"`
	FuelUsed   *int64      `json:"fuelUsed"`
	PeakMemory *int64      `json:"peakMemoryBytes"`
	Warnings   []string    `json:"warnings"`
}

type sandboxJSON struct {
	Kind      *string `json:"kind"`
	Available bool    `json:"available"`
	Degraded  bool    `json:"degraded"`
}

// MarshalJSON writes every field, always. Invalid UTF-8 becomes U+FFFD, and the
// duration whole milliseconds.
func (r Result) MarshalJSON() ([]byte, error) { return marshal(r.toJSON()) }

func marshal(value any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false) // left to the caller's encoder
	err := encoder.Encode(value)
	return bytes.TrimSpace(buf.Bytes()), err
}

func (r Result) toJSON() resultJSON {
	return resultJSON{
		Stdout:     r.Stdout,
		Stderr:     r.Stderr,
		Truncated:  r.Truncated,
		ExitCode:   nullIf(r.ExitCode, engine.Stopped),
		Signal:     nullIf(r.Signal, ""),
		TimedOut:   r.TimedOut,
		DurationMs: r.Duration.Milliseconds(),
		LogPath:    nullIf(r.LogPath, ""),
		Sandbox:    sandboxJSON{nullIf(r.Sandbox.Kind, ""), r.Sandbox.Available, r.Sandbox.Degraded},
		Reason:     r.Reason,
		Engine:     nullIf(r.Engine, ""),
		FuelUsed:   nullIf(r.FuelUsed, engine.Unknown),
		PeakMemory: nullIf(r.PeakMemory, engine.Unknown),
		Warnings:   append([]string{}, r.Warnings...),
	}
}

// UnmarshalJSON reads what [Result.MarshalJSON] writes.
func (r *Result) UnmarshalJSON(data []byte) error {
	var j *resultJSON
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
		LogPath:    orElse(j.LogPath, ""),
		Sandbox:    Sandbox{orElse(j.Sandbox.Kind, ""), j.Sandbox.Available, j.Sandbox.Degraded},
		Reason:     j.Reason,
		Engine:     orElse(j.Engine, ""),
		FuelUsed:   orElse(j.FuelUsed, engine.Unknown),
		PeakMemory: orElse(j.PeakMemory, engine.Unknown),
		Warnings:   append([]string(nil), j.Warnings...),
	}
	return nil
}

type callJSON struct {
	resultJSON
	Value      *string `json:"value"`
	RolledBack bool    `json:"rolledBack"`
}

// MarshalJSON writes every field, always.
func (r CallResult) MarshalJSON() ([]byte, error) {
	return marshal(callJSON{r.toJSON(), nullIf(r.Value, ""), r.RolledBack})
}

// UnmarshalJSON reads what [CallResult.MarshalJSON] writes.
func (r *CallResult) UnmarshalJSON(data []byte) error {
	var j *callJSON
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
