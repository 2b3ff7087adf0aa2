package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/science"
)

const installScience = "ijfw-wasm packages install " + science.Name

func withScience() ijfw.Option { return ijfw.WithPack(science.Pack("")) }

func newPackagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "packages",
		Short: "Install numpy, pandas and matplotlib for the wasm engine",
		Long: "Manage the science pack, which gives scripts on the wasm engine\n" + science.Contents +
			".\nIt is kept under $IJFW_WASM_PACKAGES, or else in your data folder.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newInstallCommand(), newListCommand(), &cobra.Command{
		Use:       "remove science",
		Short:     "Delete the pack",
		Args:      namesThePack,
		ValidArgs: []cobra.Completion{science.Name},
		RunE: func(*cobra.Command, []string) error {
			freed, err := science.Remove("")
			if err == nil {
				_, err = fmt.Printf("%s: freed %s\n", science.Name, size.Format(freed))
			}
			return err
		},
	})
	return cmd
}

func namesThePack(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] != science.Name {
		return fmt.Errorf("the only pack is %s, which has %s: run '%s %[1]s'", science.Name, science.Contents, cmd.CommandPath())
	}
	return nil
}

func newInstallCommand() *cobra.Command {
	var from science.Source
	cmd := &cobra.Command{
		Use:   "install science",
		Short: "Download the pack, check it, and prepare it for scripts",
		Long: `Download the pack's pinned Debian packages, check the SHA-256 of each, and prepare them for scripts.
Without a flag they come from the system's apt mirror, or else from Debian's snapshot archive.`,
		Args:      namesThePack,
		ValidArgs: []cobra.Completion{science.Name},
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, name := range []string{"mirror", "from"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
				}
			}
			bar := newProgressBar(os.Stderr)
			from.Progress = func(done, total int64, name string) { bar.show(int(done>>10), int(total>>10), name) }
			err := science.Install(cmd.Context(), "", from)
			if bar.clear(); err != nil {
				return err
			}
			if hostfs.CacheDir() != "" {
				if err := warmScience(cmd.Context()); cmd.Context().Err() != nil {
					return err
				} else if err != nil {
					say("warning: the pack is installed, but not prepared: %v", err)
				}
			}
			return printPack(science.Check(""))
		},
	}
	cmd.Flags().StringVar(&from.Mirror, "mirror", "", "download only from the Debian mirror at `URL`")
	cmd.Flags().StringVar(&from.From, "from", "", "take the .deb files from `DIR`, without the network")
	completeValues(cmd, "mirror")
	completeFolders(cmd, "from")
	return cmd
}

func warmScience(ctx context.Context) error {
	runner, err := ijfw.New(withScience())
	if err != nil {
		return err
	}
	defer runner.Close()
	bar := newProgressBar(os.Stderr)
	defer bar.clear()
	return runner.WarmPack(ctx, func(done, total int) { bar.show(done, total, "preparing the science pack, once") })
}

func newListCommand() *cobra.Command {
	var asJSON, files bool
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "Say whether the pack is installed, and check its files",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			switch {
			case files:
				_, err := fmt.Println(strings.Join(science.Files(), "\n"))
				return err
			case asJSON:
				return printJSON([]science.Status{science.Check("")})
			}
			return printPack(science.Check(""))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	cmd.Flags().BoolVar(&files, "files", false, "print the paths on a Debian mirror of the files that 'install --from' needs")
	cmd.MarkFlagsMutuallyExclusive("json", "files")
	return cmd
}

func printPack(status science.Status) error {
	_, err := fmt.Printf("%s: %s\n  %s\n", status.Name, describePack(status), science.Contents)
	return err
}

func describePack(status science.Status) string {
	switch {
	case status.Installed:
		return fmt.Sprintf("installed in %s (%s)", status.Path, size.Format(status.Size))
	case status.Problem != "":
		return fmt.Sprintf("unusable, as %s; '%s' repairs it", status.Problem, installScience)
	}
	return fmt.Sprintf("not installed; '%s' gets it", installScience)
}
