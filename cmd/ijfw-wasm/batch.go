package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// fleetJobs is how many requests a batch keeps with a fleet, whose size it does not know.
const fleetJobs = 64

type batchCommand struct {
	serverFlags
	gatewayFlags
	trust, shareSessions bool
}

func newBatchCommand() *cobra.Command {
	var c batchCommand
	cmd := &cobra.Command{
		Use:   "batch [flags] < REQUESTS",
		Short: "Run one JSON request for each line of stdin",
		Long: `Read one JSON request a line, and write each result with its id as soon as it is ready:

  {"id": 1, "language": "python", "script": "print(6 * 7)"}

A line may also have args, stdin, files, inputs, returnValue and returnFiles,
and any of these, which replace or add to the flags:
engine, vmOnly, projectRoot, cwd, allowedPaths, readPaths, pythonPaths, hide, allowRun, allowHosts,
allowNet, env, timeoutMs, fuel, memoryBytes, diskBytes, deterministic, sandbox, allowDegraded, sessionId.
One that asks for more than the flags grant gets an error line, unless --trust-requests is set.

With session, stream and tools, a request shares an interpreter, sends its output as events, and calls
back into the client, which can also send {"reply": N, "result": ...}, {"cancel": ID} and {"closeSession": NAME}.

With --nats, the scripts run on a fleet of 'ijfw-wasm worker' processes, under their flags.

Exit status: 0 every line was answered, even if with an error; 130 interrupted, or stdout
was closed; 125 bad flags, or stdin or stdout failed.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return withHint(fmt.Errorf("batch takes no arguments, and got %q", args[0]), "pass the requests on stdin: ijfw-wasm batch < FILE")
			}
			return nil
		},
		RunE:                  func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
		ValidArgsFunction:     cobra.NoFileCompletions,
		DisableFlagsInUseLine: true,
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&c.trust, "trust-requests", false, "let a line ask for more than the flags grant")
	c.serverFlags.register(cmd, fmt.Sprintf("(default: one for each processor); %d with --nats", fleetJobs))
	c.gatewayFlags.register(cmd)
	set.BoolVar(&c.shareSessions, "nats-share-sessions", false, "use the fleet's sessions, which others can name and which outlast the batch")
	return cmd
}

func (c *batchCommand) run(ctx context.Context) error {
	switch usesFleet, err := c.usesFleet("trust-requests"); {
	case err != nil:
		return err
	case usesFleet:
		return c.runOnFleet(ctx)
	}
	jobs, err := c.jobCount(runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	config, err := c.serviceConfig()
	if err != nil {
		return err
	}
	runner, err := c.newRunner(ijfw.WithMaxConcurrent(jobs), ijfw.WithMaxSessions(config.MaxSessions), ijfw.WithSessionIdle(config.SessionIdle))
	if err != nil {
		return err
	}
	defer runner.Close()
	config.Trust = c.trust
	core, err := service.New(runner, config)
	if err != nil {
		return err
	}
	return carryStdin(ctx, core, jobs)
}

func (c *batchCommand) runOnFleet(ctx context.Context) error {
	jobs, err := c.jobCount(fleetJobs)
	if err != nil {
		return err
	}
	language, err := c.language()
	if err != nil {
		return err
	}
	gateway, err := c.dial(ctx, language)
	if err != nil {
		return err
	}
	defer gateway.Close()
	if err := gateway.Ready(ctx); err != nil && isTerminal(os.Stderr) {
		say("%v: each request waits up to %s for one", err, c.wait)
	}
	if c.shareSessions {
		return carryStdin(ctx, gateway, jobs)
	}
	private := service.NewPrivate()
	defer private.Close(gateway, nil)
	return carryStdin(ctx, private.On(gateway), jobs)
}

func carryStdin(ctx context.Context, doer service.Doer, jobs int) error {
	config := batch.Config{Jobs: jobs}
	var out io.Writer = os.Stdout
	switch {
	case !isTerminal(os.Stderr):
	case isTerminal(os.Stdin): // progress would overwrite what is being typed
		say("reading one JSON request a line from the terminal; see 'ijfw-wasm batch --help'")
	default:
		meter := startProgress(os.Stderr)
		defer meter.finish()
		config.Progress = meter.update
		if isTerminal(os.Stdout) {
			out = meter.above(os.Stdout)
		}
	}
	return batch.Carry(untilStdoutCloses(ctx), doer, config, wire.NewLines(os.Stdin, wire.MaxLine), out)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
