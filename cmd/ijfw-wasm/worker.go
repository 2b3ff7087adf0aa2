package main

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/fleet"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

type workerCommand struct {
	serverFlags
	serviceFlags
	natsFlags
}

func newWorkerCommand() *cobra.Command {
	var c workerCommand
	cmd := &cobra.Command{
		Use:   "worker --nats URL [flags]",
		Short: "Run the scripts that 'serve --nats' and 'batch --nats' hand out",
		Long: `Take requests from a queue on NATS JetStream, as there is room for them, and run them.
These flags give each script its project, and are the most that a request may ask for.
Give all the workers of a fleet the same flags, since any of them may get any request.

SIGTERM stops the worker from taking more, and it exits with 0 when its scripts have ended.`,
		Args:                  cobra.NoArgs,
		RunE:                  func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
		ValidArgsFunction:     cobra.NoFileCompletions,
		DisableFlagsInUseLine: true,
	}
	set := cmd.Flags()
	set.SortFlags = false
	c.natsFlags.register(cmd, "take requests from the NATS at `URL`")
	c.serverFlags.register(cmd, "(default: one for each processor)")
	c.serviceFlags.register(cmd, &c.runnerFlags)
	return cmd
}

func (c *workerCommand) run(ctx context.Context) (err error) {
	var config fleet.WorkerConfig
	if config.Config, err = c.fleetConfig(); err != nil {
		return err
	}
	if config.Drain, err = c.drainTime(); err != nil {
		return err
	}
	if config.Jobs, err = c.jobCount(runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	observer, closeObserver, err := c.observer(ctx)
	if err != nil {
		return err
	}
	defer closeObserver()
	settings, err := c.settings()
	if err != nil {
		return err
	}
	runner, err := c.newRunner(ijfw.WithMaxConcurrent(config.Jobs), ijfw.WithMaxSessions(settings.MaxSessions), ijfw.WithSessionIdle(settings.SessionIdle),
		ijfw.WithObserver(observer.Audit))
	if err != nil {
		return err
	}
	defer runner.Close()
	if config.Service, err = service.New(runner, settings); err != nil {
		return err
	}
	if refusal := config.Service.Refusal; refusal != nil { // or it would take the fleet's requests only to refuse them
		return advice.From(ctx).Error(refusal)
	}
	config.Doer = observer.Wrap(config.Service)

	worker, err := fleet.DialWorker(ctx, config)
	if err != nil {
		return err
	}
	defer worker.Close()
	if config.Service.Engines.Usual().Reach == engine.ReachFiles {
		if err := runner.Warm(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return worker.Serve(ctx)
}

func (c *workerCommand) settings() (config service.Config, err error) {
	if _, err := timeWithin("session-idle", c.sessionIdle, time.Millisecond, fleet.MaxSessionIdle); err != nil {
		return config, err
	}
	if config, err = c.serviceConfig(); err != nil {
		return config, err
	}
	p := &config.Base.Policy
	return config, cmp.Or(keepFromScripts(p, "nats-creds", c.creds), keepFromScripts(p, "nats-nkey", c.nkey), keepFromScripts(p, "nats-key", c.key),
		keepFromScripts(p, "audit", c.auditFile))
}
