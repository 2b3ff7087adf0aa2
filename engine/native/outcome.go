package native

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/proc"
)

// The kernel tells only the script that it refused an allocation or a write, so the
// interpreter's last words are all there is to go by. They decide nothing but the reason.
const (
	memoryWords = "MemoryError|Cannot allocate memory|out of memory|llocation failed|bad_alloc|Failed to allocate memory|Fatal process OOM"
	diskWords   = "File too large|EFBIG|No space left on device|ENOSPC"
)

// outcome says why a run ended. cause is why we stopped it, if we did.
func outcome(exit proc.Exit, cause error, stderr string) engine.Result {
	res := engine.Result{ExitCode: engine.Stopped, FuelUsed: engine.Unknown, PeakMemory: engine.Unknown}
	if exit.PeakMemory > 0 {
		res.PeakMemory = exit.PeakMemory
	}
	says := func(words string) bool {
		return slices.ContainsFunc(strings.Split(words, "|"), func(word string) bool { return strings.Contains(stderr, word) })
	}
	switch {
	case exit.Limit == proc.LimitMemory:
		res.Reason = engine.ReasonMemory
	case exit.Limit == proc.LimitProcesses:
		res.Reason = engine.ReasonSignaled
		res.Warnings = []string{fmt.Sprintf("the script was stopped for having more than %d processes or %d threads", proc.MaxProcesses, proc.MaxThreads)}
	case errors.Is(cause, errTimeout):
		res.Reason = engine.ReasonTimeout
	case errors.Is(cause, engine.ErrOutputLimit):
		res.Reason = engine.ReasonOutput
	case cause != nil:
		res.Reason = engine.ReasonCanceled
	case exit.Failure != "":
		res.Reason, res.Warnings = engine.ReasonCrashed, []string{exit.Failure}
	case exit.Signal == "":
		res.Reason, res.ExitCode = engine.ReasonExited, exit.Code
		switch stderr = lastError(stderr); {
		case exit.Code == 0:
		case says(memoryWords):
			res.Reason = engine.ReasonMemory
		case says(diskWords):
			res.Reason = engine.ReasonDisk
		}
	case exit.Signal == "SIGXFSZ":
		res.Reason = engine.ReasonDisk
	case !slices.Contains([]string{"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS"}, exit.Signal):
		res.Reason, res.Signal = engine.ReasonSignaled, exit.Signal
	case says(memoryWords):
		res.Reason = engine.ReasonMemory
	default:
		res.Reason, res.Signal = engine.ReasonCrashed, exit.Signal
	}
	return res
}

// lastError returns the last line that states an error, as both languages print them:
// at the margin, unlike the source that a traceback quotes.
func lastError(stderr string) string {
	for _, line := range slices.Backward(strings.Split(stderr, "\n")) {
		name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimRight(line, "\r"), "["), ":")
		if !strings.ContainsAny(name, " \t") && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) {
			return line
		}
	}
	return ""
}
