package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

type runCommand struct {
	runnerFlags
	dataFlags
	lang, code, outDir string
	patchFile          string
	asJSON             bool
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use: `run [flags] FILE [ARG...]
  ijfw-wasm run [flags] --lang LANG -c CODE [ARG...]
  ijfw-wasm run [flags] --lang LANG - [ARG...]`,
		Short: "Run a script",
		Long: `Run a script from a file, from -c, or from stdin. What follows it is its arguments.
It can read the project at /project, write to /scratch and /tmp, and has no network.

Exit status: the script's own; 124 timeout; 137 another limit or a crash;
130 interrupted; 125 could not run, or could not keep a file for --out.`,
		RunE:                  func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
		ValidArgsFunction:     completeScript,
		DisableFlagsInUseLine: true,
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.SetInterspersed(false)
	set.StringVar(&c.lang, "lang", "", "`LANG` is python, js or ts (default: by extension)")
	set.StringVarP(&c.code, "code", "c", "", "run `CODE`; must be the last flag")
	c.runnerFlags.register(cmd)
	c.dataFlags.register(cmd)
	set.StringVar(&c.outDir, "out", "", "keep the files left in /scratch in `DIR`")
	set.StringVar(&c.patchFile, "patch", "", "save the changes to the project in `FILE`, for git apply; implies --overlay")
	set.BoolVar(&c.asJSON, "json", false, "print the result as one JSON object")

	completeValues(cmd, "lang", string(ijfw.Python), string(ijfw.JavaScript), string(ijfw.TypeScript))
	completeValues(cmd, "code")
	completeFolders(cmd, "out")
	return cmd
}

func completeScript(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return []cobra.Completion{"py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"}, cobra.ShellCompDirectiveFilterFileExt
}

func (c *runCommand) run(ctx context.Context, args []string) error {
	delayFirstCollection()
	req, warnings, err := c.request(args)
	if err != nil {
		return err
	}
	stdout, stderr := &pipe{file: os.Stdout}, &pipe{file: os.Stderr}
	if !c.asJSON {
		req.Stdout, req.Stderr = stdout, stderr
		printWarnings(warnings) // now, since they may explain an error or a long wait
		warnings = nil
	}
	var discarded []string
	if c.outDir == "" && !c.returnFiles && isTerminal(os.Stderr) {
		req.Collect = func(_ fs.FS, made []string) { discarded = made }
	}
	res, err := c.execute(ctx, req)
	if err != nil {
		return err
	}
	res.Warnings = slices.Concat(warnings, res.Warnings, warnOfDiscarded(discarded))
	var unsaved error
	if c.patchFile != "" {
		if unsaved = savePatch(c.patchFile, res); unsaved != nil {
			res.Warnings = append(res.Warnings, unsaved.Error())
		}
	} else if len(res.Changes) > 0 && !c.asJSON {
		res.Warnings = append(res.Warnings, discardedChanges(res.Changes))
	}

	switch {
	case c.asJSON:
		if err := printJSON(res); err != nil {
			return fmt.Errorf("cannot print the result: %w", err)
		}
	case stdout.closed.Load(), stderr.closed.Load():
		return exitStatus(statusInterrupted)
	default:
		if res.Returned != nil && string(res.Returned) != "null" {
			if _, err := fmt.Printf("%s\n", res.Returned); err != nil {
				return fmt.Errorf("cannot print the value: %w", err)
			}
		}
		printOutcome(res, req.Policy)
	}
	if unsaved != nil {
		return exitStatus(statusCannotRun)
	}
	return statusOf(res)
}

// delayFirstCollection lets the heap reach 16 MiB, not 4, before Go first collects
// garbage. A short run is then over without a collection, and a long one goes on as usual.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// request builds the request, but for a script that is still to be read.
func (c *runCommand) request(args []string) (req ijfw.Request, warnings []string, err error) {
	if err := c.refuseEmptyFolder("out"); err != nil {
		return req, nil, err
	}
	if req, warnings, err = c.baseRequest(); err != nil {
		return req, nil, err
	}
	if err := c.apply(&req, c.asJSON); err != nil {
		return req, nil, err
	}
	if c.set.Changed("patch") {
		if err := checkPatchFile(c.patchFile); err != nil {
			return req, nil, err
		}
		req.Policy.Overlay = true
	}
	req.Script, req.Args, req.Stdin, req.OutDir = c.code, args, os.Stdin, c.outDir
	if !c.set.Changed("code") {
		if len(args) == 0 || args[0] == "" {
			return req, nil, errors.New("no script was given: pass a FILE, -c CODE, or - to read it from stdin")
		}
		req.FileName, req.Args = args[0], args[1:]
	}
	if req.Language, err = resolve.Language(c.lang, req.FileName); err != nil {
		return req, nil, withHint(err, "pass --lang python or --lang js, before the script: what follows FILE or -c CODE is its arguments")
	}
	return req, warnings, nil
}

func (c *runCommand) execute(ctx context.Context, req ijfw.Request) (res ijfw.Result, err error) {
	if req.FileName != "" {
		if req.Script, err = readScript(ctx, req.FileName); ctx.Err() != nil {
			return service.Canceled(), nil
		} else if err != nil {
			return res, fmt.Errorf("cannot read the script %q (%w): check its path", req.FileName, hostfs.Cause(err))
		}
	}
	if req.FileName == engine.StdinFile {
		req.Stdin = nil
	}
	runner, err := c.newRunner(ijfw.WithMaxConcurrent(1), ijfw.WithMemoryBudget(math.MaxInt64)) // it shares with no one
	if err != nil {
		return res, err
	}
	defer runner.Close()
	return runner.Run(ctx, req)
}

// readScript reads a file or stdin, either of which may block for ever. It
// stops one byte past the largest script, for the runner to refuse.
func readScript(ctx context.Context, name string) (string, error) {
	var source []byte
	err := unlessDone(ctx, func() (err error) {
		file := os.Stdin
		if name != engine.StdinFile {
			if file, err = os.Open(name); err != nil {
				return err
			}
			defer file.Close()
		}
		source, err = io.ReadAll(io.LimitReader(file, resolve.MaxScript+1))
		return err
	})
	if err != nil {
		return "", err
	}
	return string(source), nil
}

// unlessDone waits for work, or leaves it behind when ctx ends.
func unlessDone(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func statusOf(res ijfw.Result) exitStatus {
	if res.OutIncomplete {
		return statusCannotRun
	}
	switch res.Reason {
	case ijfw.ReasonExited:
		return exitStatus(res.ExitCode)
	case ijfw.ReasonTimeout:
		return statusTimeout
	case ijfw.ReasonCanceled:
		return statusInterrupted
	default:
		return statusLimit
	}
}
