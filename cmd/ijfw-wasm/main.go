// Command ijfw-wasm runs untrusted Python and JavaScript in a WebAssembly sandbox.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/internal/advice"
)

// The exit statuses that are not the script's own.
const (
	statusTimeout     = 124
	statusCannotRun   = 125
	statusInterrupted = 130
	statusLimit       = 137
)

// exitStatus ends a command that has already said all it has to.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	ctx, stop := interruptible()
	defer stop()

	run := newRunCommand()
	root := &cobra.Command{
		Use:           "ijfw-wasm",
		Short:         "Run untrusted Python and JavaScript in a WebAssembly sandbox",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(run, newBatchCommand(), newMCPCommand(), newServeCommand(), newDoctorCommand(), newWarmCommand(), newCleanCommand(), newLicensesCommand(), newVersionCommand())
	root.AddCommand(newWorkerCommand(), newPackagesCommand(), newBenchCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return withHint(err, fmt.Sprintf("see '%s --help'", cmd.CommandPath()))
	})

	asJSON := false
	if len(args) > 0 && args[0] == run.Name() {
		var rest []string
		rest, asJSON = scanRunArgs(run.Flags(), args[1:])
		args = append([]string{run.Name()}, rest...)
	}
	root.SetArgs(args)

	err := root.ExecuteContext(advice.For(ctx, advice.Command))
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if ctx.Err() != nil || isClosedPipe(err) {
		return statusInterrupted
	}
	printError(err, asJSON)
	return statusCannotRun
}

// interruptible returns a context that the first signal ends, so that the run
// can clean up. Another, a second or more later, ends the process at once.
func interruptible() (context.Context, context.CancelFunc) {
	// With SIGPIPE caught, a write to a closed pipe is an error, not our death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// Not at once: timeout(1), for one, signals both its child and the group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx, stop
}
