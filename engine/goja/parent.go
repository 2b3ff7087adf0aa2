package goja

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja/internal/vm"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
)

// startLimit bounds the child's start, which the script's timeout does not cover.
const startLimit = 30 * time.Second

// runChild runs the script in a new process, and leaves none behind. The zero
// outcome means that the supervisor's context ended it.
func (s *supervisor) runChild() (vm.Outcome, error) {
	script, limit := scriptOf(s.req), s.req.Policy.Memory
	cmd, err := reexec.Command(role, script.Name, strconv.Itoa(len(script.Source)),
		strconv.FormatInt(limit, 10), s.req.Policy.Env["TZ"])
	if err != nil {
		return vm.Outcome{}, err
	}
	var last lastWords
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &last, childAttributes(), time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return vm.Outcome{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return vm.Outcome{}, err
	}

	// Linux kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return vm.Outcome{}, err
	}
	kill := func() { _ = cmd.Process.Kill() }
	reap := func() { kill(); _ = cmd.Wait() }
	defer context.AfterFunc(s.ctx, kill)()
	release, err := confine(cmd.Process, limit)
	if err != nil {
		reap()
		return vm.Outcome{}, err
	}
	defer release()

	frames := bufio.NewReaderSize(stdout, headerSize+maxPayload)
	patience := time.AfterFunc(startLimit, kill)
	ready := awaitReady(frames)
	patience.Stop()
	if !ready {
		if reap(); s.ctx.Err() != nil {
			return vm.Outcome{}, nil
		}
		return vm.Outcome{}, fmt.Errorf("it ended before it was ready (%s)", cmp.Or(last.cause(), cmd.ProcessState.String()))
	}

	s.begin()
	done := budget.Followed(s.ctx).Follow(s.ctx, followed{cmd.Process}, func() { s.stop(nil) })
	_, _ = io.WriteString(stdin, script.Source) // if this fails the child is dead, which shows below
	outcome := readFrames(frames, s.write)
	s.paused, s.refusal = done()
	if outcome.Reason != "" {
		kill()
	}
	_ = cmd.Wait()
	if outcome.Reason != "" || s.ctx.Err() != nil {
		return outcome, nil
	}
	return s.explainDeath(cmd.ProcessState, &last), nil
}

// explainDeath is the outcome of a child that ended without reporting one.
func (s *supervisor) explainDeath(state *os.ProcessState, last *lastWords) vm.Outcome {
	cause := last.cause()
	switch {
	case last.outOfMemory():
		return vm.Stopped(engine.ReasonMemory)
	case cause == "stack overflow":
		return vm.Crashed("stack overflow in a built-in, as from a value that is nested too deeply or contains itself")
	}
	if s.signal = signalOf(state); s.signal != "" && cause == "" {
		return vm.Stopped(engine.ReasonSignaled)
	}
	return vm.Crashed(cmp.Or(cause, state.String()))
}

// followed is the child as a budget sees it. It is a [budget.Process] only on Linux.
type followed struct{ *os.Process }

// lastWords keeps the start of a child's stderr.
type lastWords struct{ text []byte }

func (l *lastWords) Write(p []byte) (int, error) {
	const keep = 8 << 10
	l.text = append(l.text, p[:min(len(p), keep-len(l.text))]...)
	return len(p), nil
}

// cause returns the line that says why the child died, without the stack dump.
func (l *lastWords) cause() string {
	text := string(l.text)
	if _, after, ok := strings.Cut(text, "fatal error: "); ok {
		text = after
	}
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// outOfMemory recognises the ways in which Go dies when the OS refuses memory.
func (l *lastWords) outOfMemory() bool {
	for _, sign := range []string{"out of memory", "cannot allocate memory", "failed to allocate", "address space collisions"} {
		if strings.Contains(string(l.text), sign) {
			return true
		}
	}
	return false
}
