package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// say prints one of our own lines. Stdout belongs to the script.
func say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "ijfw-wasm: "+format+"\n", args...)
}

func printWarnings(warnings []string) {
	for _, warning := range warnings {
		say("warning: %s", warning)
	}
}

func printPrepareNotice(language ijfw.Language) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		say("preparing the %s interpreter; this takes a few seconds, once", language)
	}
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func withHint(err error, hint string) error {
	return fmt.Errorf("%w\nhint: %s", err, hint)
}

// printError reports a command that could not run. An error without a code is
// about the command line, and so a bad request.
func printError(err error, asJSON bool) {
	report := wire.ErrorOf(err, ijfw.ErrBadRequest)
	report.Error = strings.TrimSpace(report.Error)
	if !asJSON || printJSON(report) != nil {
		say("%s", report.Error)
	}
}

// printOutcome prints the warnings, and the limit that stopped the script.
func printOutcome(res ijfw.Result, p policy.Policy) {
	ctx := context.Background()
	if res.TimedOut || res.Reason == ijfw.ReasonCanceled {
		// Stderr may be the very pipe that nobody reads.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
	}
	_ = unlessDone(ctx, func() error {
		printWarnings(res.Warnings)
		if line := explainStop(res, p); line != "" {
			say("%s", line)
		}
		return nil
	})
}

func explainStop(res ijfw.Result, p policy.Policy) string {
	switch res.Reason {
	case ijfw.ReasonExited, ijfw.ReasonCanceled:
		return ""
	case ijfw.ReasonTimeout:
		if p.Timeout >= policy.DefaultMaxTimeout {
			return fmt.Sprintf("stopped at the time limit of %v, which is the most that --timeout allows", policy.DefaultMaxTimeout)
		}
		return fmt.Sprintf("stopped at the time limit of %v; raise it with --timeout", cmp.Or(p.Timeout, policy.DefaultTimeout))
	case ijfw.ReasonFuel:
		return fmt.Sprintf("stopped at the fuel limit of %d; raise it with --fuel", p.Fuel)
	case ijfw.ReasonMemory:
		return fmt.Sprintf("failed at the memory limit of %s; raise it with --memory", size.Format(cmp.Or(p.Memory, policy.DefaultMemory)))
	case ijfw.ReasonDisk:
		return fmt.Sprintf("failed at the disk limit of %s; raise it with --disk", size.Format(cmp.Or(p.Disk, policy.DefaultDisk)))
	case ijfw.ReasonOutput:
		return fmt.Sprintf("stopped at the output limit of %s; write a file and keep it with --out", size.Format(policy.DefaultMaxOutput))
	case ijfw.ReasonCrashed:
		return "the interpreter crashed"
	case ijfw.ReasonSignaled:
		return "the script was ended by " + res.Signal
	default:
		return fmt.Sprintf("stopped: %s", res.Reason)
	}
}

// pipe is an output stream that remembers whether its reader went away.
type pipe struct {
	file   *os.File
	closed atomic.Bool
}

func (p *pipe) Write(data []byte) (int, error) {
	n, err := p.file.Write(data)
	if isClosedPipe(err) {
		p.closed.Store(true)
	}
	return n, err
}

func isClosedPipe(err error) bool {
	const brokenPipe, pipeClosing = syscall.Errno(109), syscall.Errno(232) // Windows error codes
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, pipeClosing))
}
