package ijfw

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// WithObserver has observe called after each run and each call of a session, with the
// caller's context and before the caller gets the result. It is the place for metrics,
// traces and an audit log. It may be called from many goroutines at once.
func WithObserver(observe func(context.Context, Record)) Option {
	return func(c *config) { c.observe = observe }
}

// Record describes a run or a call that has ended. Given to [log/slog], it is an audit
// line, which has no script, output, variable's value or header.
type Record struct {
	Began, Ended time.Time

	// ScriptSHA256 is the hash of the script as it was given, in hexadecimal.
	ScriptSHA256 string

	// Language and Policy have their defaults and real paths, unless Err is about them.
	Language Language
	Policy   policy.Policy

	// Tools names the host functions and tools that the script could call.
	Tools []string

	// InSession says that it was a call of a session.
	InSession bool

	// Result and Err are what the caller gets.
	Result Result
	Err    error
}

// report completes a record, and hands it to the observer.
func (r *Runner) report(ctx context.Context, record Record, script string, job *engine.Request) {
	sum := sha256.Sum256([]byte(script))
	record.Ended, record.ScriptSHA256 = time.Now(), hex.EncodeToString(sum[:])
	if job != nil {
		record.Language, record.Policy = job.Language, job.Policy
		record.Tools = slices.AppendSeq(slices.Collect(maps.Keys(job.Functions)), maps.Keys(job.Tools))
		slices.Sort(record.Tools)
	}
	r.config.observe(ctx, record)
}

// LogValue implements [slog.LogValuer].
func (r Record) LogValue() slog.Value {
	if r.Err != nil { // whose text may quote the request
		return slog.GroupValue(slog.String("scriptSha256", r.ScriptSHA256), slog.String("code", string(wire.ErrorOf(r.Err, ErrStartFailed).Code)))
	}
	p, res := &r.Policy, &r.Result
	grants := slices.DeleteFunc([]slog.Attr{
		slog.String("projectRoot", p.ProjectRoot), slog.Bool("overlay", p.Overlay),
		slog.Any("allowedPaths", p.AllowedPaths), slog.Any("readPaths", p.ReadPaths), slog.Any("pythonPaths", p.PythonPaths),
		slog.Any("allowRun", p.AllowRun), slog.Any("allowHosts", p.AllowHosts), slog.Bool("allowNet", p.AllowNet),
		slog.Bool("allowDegraded", p.AllowDegraded), slog.Any("tools", r.Tools),
	}, func(a slog.Attr) bool {
		if list, ok := a.Value.Any().([]string); ok {
			return len(list) == 0
		}
		return a.Value.Any() == "" || a.Value.Any() == false
	})
	return slog.GroupValue(
		slog.String("scriptSha256", r.ScriptSHA256), slog.String("language", string(r.Language)), slog.String("engine", string(res.Engine)),
		slog.Bool("inSession", r.InSession), slog.GroupAttrs("grants", grants...),
		slog.String("reason", string(res.Reason)), slog.Int("exitCode", res.ExitCode),
		slog.Float64("durationMs", float64(res.Duration.Microseconds())/1000), slog.Int64("fuelUsed", res.FuelUsed),
		slog.Int64("peakMemoryBytes", res.PeakMemory), slog.Int64("hostCalls", res.HostCalls),
	)
}
