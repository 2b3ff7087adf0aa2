package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
)

const maxJobs = 4096

type batchCommand struct {
	runnerFlags
	sessionFlags
	toolWait string
	lang     string
	jobs     int
	trust    bool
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
	set.IntVarP(&c.jobs, "jobs", "j", 0, "run `N` scripts at once (default: one for each processor)")
	set.BoolVar(&c.trust, "trust-requests", false, "let a line ask for more than the flags grant")
	set.StringVar(&c.lang, "lang", "", "`LANG` of the lines that name none: python, js or ts")
	c.runnerFlags.register(cmd)
	c.sessionFlags.register(cmd)
	set.StringVar(&c.toolWait, "max-tool-wait", "", "let a client's tool wait up to `TIME` outside its script's timeout")
	c.registerBudget(cmd)

	completeValues(cmd, "jobs")
	completeValues(cmd, "lang", string(ijfw.Python), string(ijfw.JavaScript), string(ijfw.TypeScript))
	return cmd
}

func (c *batchCommand) run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	runner, err := c.newRunner(ijfw.WithMaxConcurrent(config.Jobs), ijfw.WithMaxSessions(config.MaxSessions), ijfw.WithSessionIdle(config.SessionIdle))
	if err != nil {
		return err
	}
	defer runner.Close()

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
	return batch.Serve(untilStdoutCloses(ctx), runner, config, os.Stdin, out)
}

func (c *batchCommand) config() (config batch.Config, err error) {
	config.Trust, config.Jobs = c.trust, c.jobs
	if !c.set.Changed("jobs") {
		config.Jobs = runtime.GOMAXPROCS(0)
	} else if c.jobs < 1 || c.jobs > maxJobs {
		return config, fmt.Errorf("--jobs %d is out of range: give a number from 1 to %d", c.jobs, maxJobs)
	}
	config.MaxSessions = c.maxSessions
	if config.SessionIdle, err = c.idle(); err != nil {
		return config, err
	}
	if c.set.Changed("max-tool-wait") {
		wait, err := parseTimeout(c.toolWait)
		if config.MaxToolWait = time.Duration(wait); err != nil {
			return config, fmt.Errorf("--max-tool-wait %q %w", c.toolWait, err)
		}
	}
	var warnings []string
	if config.Base, warnings, err = c.baseRequest(); err != nil {
		return config, err
	}
	printWarnings(warnings)
	if c.set.Changed("lang") {
		config.Base.Language, err = ijfw.ParseLanguage(c.lang)
	}
	return config, err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
