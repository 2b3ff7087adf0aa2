package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/science"
)

func newDoctorCommand() *cobra.Command {
	var interpreters interpreterFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "doctor",
		Short:             "Try every engine and wrapper, and say how to fix what is missing",
		Long:              "Try every engine and wrapper, and say how to fix what is missing.\nExit status: 1 if the wasm engine does not work.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runner, err := ijfw.New(interpreters.options()...)
			if err != nil {
				return err
			}
			defer runner.Close()
			report := doctorReport{Packs: []science.Status{science.Check("")}}
			report.Report, err = runner.Doctor(cmd.Context())
			switch {
			case err != nil:
			case asJSON:
				err = printJSON(report)
			default:
				err = printReport(os.Stdout, report)
			}
			if err == nil && !report.Engines[0].Works {
				return exitStatus(1)
			}
			return err
		},
	}
	interpreters.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as one JSON object")
	return cmd
}

type doctorReport struct {
	ijfw.Report
	Packs []science.Status `json:"packs"`
}

func printReport(out io.Writer, report doctorReport) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { _, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) }
	var problems []string
	note := func(subject, problem, fix string) {
		if fix != "" {
			problem += "\n  fix: " + fix
		}
		if problem != "" {
			problems = append(problems, subject+": "+problem)
		}
	}

	row("ENGINE", "SANDBOX", "STATUS", "ENFORCES")
	for _, check := range report.Engines {
		status := "unavailable"
		if check.Works && check.Degraded {
			status = "degraded"
		} else if check.Works {
			status = "works"
		}
		row(check.Engine, check.Sandbox, status, cmp.Or(strings.Join(check.Enforces, ", "), "-"))
		note(check.Sandbox, check.Problem, check.Fix)
	}
	row()
	row("ENGINE", "LANGUAGE", "INTERPRETER", "PATH")
	for _, found := range report.Interpreters {
		version, path := found.Version, cmp.Or(found.Path, "embedded")
		if found.Problem != "" {
			version, path = "not found", "-"
		}
		row(found.Engine, string(found.Language), version, path)
		note(string(found.Language), found.Problem, "")
	}
	row()
	row("platform", report.Platform)
	row("runtime", report.Runtime)
	row("cache", cmp.Or(report.Cache.Path, "none"))
	row("logs", cmp.Or(report.Logs.Path, "none"))
	for _, pack := range report.Packs {
		row(pack.Name, describePack(pack))
	}
	note("cache", report.Cache.Problem, "")
	note("logs", report.Logs.Problem, "")

	if err := table.Flush(); err != nil || len(problems) == 0 {
		return err
	}
	_, err := fmt.Fprintf(out, "\n%s\n", strings.Join(problems, "\n"))
	return err
}
