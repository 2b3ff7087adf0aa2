package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/science"
)

func newWarmCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "warm [LANG...]",
		Short:     "Prepare the interpreters now, so that no run waits for it",
		ValidArgs: []cobra.Completion{string(ijfw.Python), string(ijfw.JavaScript), string(ijfw.TypeScript)},
		RunE: func(cmd *cobra.Command, args []string) error {
			if hostfs.CacheDir() == "" {
				return errors.New("there is no cache folder to prepare into: set IJFW_WASM_CACHE")
			}
			runner, err := ijfw.New(ijfw.WithPrepareNotice(printPrepareNotice))
			if err != nil {
				return err
			}
			defer runner.Close()
			var languages []ijfw.Language
			for _, arg := range args {
				languages = append(languages, ijfw.Language(arg))
			}
			if err = runner.Warm(cmd.Context(), languages...); err == nil && len(args) == 0 && science.Pack("").Installed() {
				err = warmScience(cmd.Context())
			}
			return err
		},
	}
}

func newCleanCommand() *cobra.Command {
	var olderThan string
	var keepCache bool
	cmd := &cobra.Command{
		Use:               "clean",
		Short:             "Delete the cache, old logs and the folders of killed runs",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			age, err := parseAge(olderThan)
			if err != nil {
				return fmt.Errorf("--older-than %q %w", olderThan, err)
			}
			if !keepCache {
				err = cleanCache()
			}
			return errors.Join(err, cleanLogs(age), cleanRuns())
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "7d", "delete the logs older than `AGE`, such as 12h; 0 for all")
	cmd.Flags().BoolVar(&keepCache, "keep-cache", false, "leave the cache alone")
	completeValues(cmd, "older-than", "0", "1d", "7d", "30d")
	return cmd
}

func cleanCache() (err error) {
	var freed int64
	if dir := hostfs.CacheDir(); dir != "" {
		freed, err = wasm.Clean(dir)
	}
	fmt.Printf("cache: freed %s\n", size.Format(freed))
	return err
}

func cleanLogs(age time.Duration) error {
	project, _ := hostfs.Real(".") // without a current folder there is no project
	removed, err := runlog.Clean(runlog.FindRoots().For(project), time.Now().Add(-age))
	fmt.Printf("logs: deleted %d, freed %s\n", removed.Logs, size.Format(removed.Bytes))
	return err
}

func cleanRuns() error {
	parent, err := rundir.NewParent(os.TempDir())
	if err != nil {
		return err
	}
	defer parent.Close()
	removed, err := parent.Sweep()
	fmt.Printf("folders of killed runs: deleted %d\n", removed)
	return err
}
