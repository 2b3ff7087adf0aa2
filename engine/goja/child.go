package goja

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja/internal/vm"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

const role = "goja"

// maxStack is enough for the deepest recursion that a script is allowed. Go's
// default would let a built-in use a gigabyte before it fails.
const maxStack = 64 << 20

// maxProcs bounds the collector's threads, each of which takes address space.
const maxProcs = 4

func init() {
	reexec.Handle(role, func(args []string) int {
		if err := serve(args); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	})
}

// serve is the child's main. Its arguments are the script's name and length, the
// memory limit and the time zone.
func serve(args []string) error {
	if len(args) != 4 {
		return fmt.Errorf("got %d arguments, want 4", len(args))
	}
	length, err := strconv.ParseUint(args[1], 10, 31)
	if err != nil {
		return err
	}
	limit, err := strconv.ParseInt(args[2], 10, 64)
	if err != nil {
		return err
	}
	warnings := setZone(args[3])
	debug.SetMaxStack(maxStack)
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), maxProcs))
	out := &frameWriter{to: os.Stdout}
	memory := newMemoryWatch(limit, func() {
		out.end(vm.Stopped(engine.ReasonMemory))
		os.Exit(0)
	})
	if err := capMemory(limit); err != nil {
		return fmt.Errorf("cannot limit memory: %w", err)
	}
	if _, err := os.Stdout.WriteString(readyMark); err != nil {
		return err
	}

	source := make([]byte, length)
	if _, err := io.ReadFull(os.Stdin, source); err != nil {
		return err
	}
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1)) // returns when the host is gone
		os.Exit(1)
	}()
	go memory.watch()

	// Package initialisation is tied to the main thread, which makes scheduling slow.
	done := make(chan vm.Outcome)
	script := vm.Script{Name: args[0], Source: string(source), Finished: memory.checkLast}
	go func() { done <- vm.Run(context.Background(), script, out.print) }()
	outcome := <-done
	outcome.Warnings = append(warnings, outcome.Warnings...)
	out.end(outcome)
	return nil
}

// setZone gives dates the zone that the request names, or UTC, and never the host's own.
func setZone(name string) (warnings []string) {
	zone, err := time.LoadLocation(strings.TrimPrefix(name, ":"))
	if err != nil || zone == time.Local {
		zone = time.UTC
		warnings = []string{fmt.Sprintf("the goja engine does not know the time zone TZ=%.100q, and used UTC", name)}
	}
	time.Local = zone
	return warnings
}
