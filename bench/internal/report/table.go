package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
)

// page is text whose tabs line up.
type page struct{ text strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *page) writeTo(w io.Writer) error {
	var aligned, trimmed strings.Builder
	tabs := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(tabs, p.text.String()) // a Builder does not fail
	_ = tabs.Flush()
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}

// sections splits the series wherever the measure or the language changes.
func (r *Result) sections() (all [][]*Series) {
	for i, s := range r.Series {
		if i == 0 || s.Measure != r.Series[i-1].Measure || s.Language != r.Series[i-1].Language {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], s)
	}
	return all
}

// WriteTable writes the result for people to read.
func (r *Result) WriteTable(w io.Writer) error {
	var p page
	p.line("%s; load %.1f at the start", r.Machine, r.Machine.Load)
	p.line("ijfw-wasm %s, %s, %s\n", r.Machine.Build, r.Machine.Go, r.Date.Format("2006-01-02"))
	for _, e := range r.Engines {
		if e.Skipped != "" {
			e.Version = "skipped: " + e.Skipped
		}
		p.line("%s\t%s\t%s", e.Language, e.Name, e.Version)
	}
	for _, section := range r.sections() {
		r.section(&p, section)
	}
	if slices.ContainsFunc(r.Goals, func(g Goal) bool { return g.Status != notTaken }) {
		p.line("\nGoals\n  measure\tgoal\tmeasured\tstatus\t")
		for _, g := range r.Goals {
			p.line("  %s\t%s\t%s\t%s\t%s", g.Name, g.Target, g.Shown, g.Status, g.Note)
		}
	}
	r.writeRuntimes(&p)
	if len(r.Notes) > 0 || r.Failures() > 0 {
		p.line("")
	}
	for _, note := range r.Notes {
		p.line("Note: %s", note)
	}
	for _, s := range r.Series {
		if s.Failure != "" {
			p.line("FAILED %s %s %s on %s: %s", s.Measure, s.Language, s.Workload, s.Engine, s.Failure)
		}
	}
	return p.writeTo(w)
}

func (r *Result) section(p *page, all []*Series) {
	measure, language := all[0].Measure, all[0].Language
	p.line("\n%s: %s\n  workload\tengine\tmedian\tspread\tsamples\tover wasm", heading(measure), title(language))
	var engines []string
	for i, s := range all {
		workload, samples, ratio := s.Workload, "", ""
		if i > 0 && workload == all[i-1].Workload {
			workload = ""
		}
		if len(s.Samples) > 0 {
			samples = fmt.Sprint(len(s.Samples))
		}
		if s.Ratio > 0 {
			ratio = times(s.Ratio)
		}
		p.line("  %s\t%s\t%s\t%s\t%s\t%s", workload, s.Engine, s.shown(), s.spread(), samples, ratio)
		if s.Engine != subject.Wasm && !slices.Contains(engines, s.Engine) {
			engines = append(engines, s.Engine)
		}
	}
	if !slices.Contains([]string{Kernels, Tasks, Operations, Untrained}, measure) || all[0].Workload == all[len(all)-1].Workload {
		return
	}
	label := "geometric mean"
	for _, engine := range engines {
		if mean, n, of := r.meanRatio(measure, language, engine, subject.Wasm); n > 0 {
			p.line("  %s\t%s\t\t\t\t%s%s", label, engine, times(mean), share(n, of))
			label = ""
		}
	}
}

// share marks a mean that leaves workloads out.
func share(n, of int) string {
	if n == of {
		return ""
	}
	return fmt.Sprintf(" (%d of %d)", n, of)
}

// WriteBenchstat writes each sample as a line of Go's benchmark format.
func (r *Result) WriteBenchstat(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "goos: %s\ngoarch: %s\ncpu: %s\n", r.Machine.OS, r.Machine.Arch, r.Machine.CPU)
	for _, s := range r.Series {
		name := fmt.Sprintf("Benchmark%s/lang=%s/workload=%s/engine=%s-%d",
			strings.ToUpper(s.Measure[:1])+s.Measure[1:], s.Language, strings.Join(strings.Fields(s.Workload), "_"), s.Engine, r.Machine.Cores)
		for _, sample := range s.Samples {
			switch s.Unit {
			case Seconds:
				fmt.Fprintf(&text, "%s 1 %.0f ns/op\n", name, sample*1e9)
			case Bytes:
				fmt.Fprintf(&text, "%s 1 %.0f B/instance\n", name, sample)
			default:
				fmt.Fprintf(&text, "%s 1 %.3f %s\n", name, sample, s.Unit)
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
