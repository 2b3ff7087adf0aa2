package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
)

// Row is one measure of speed, with a goal for each runtime.
type Row struct {
	Name    string  `json:"name"`
	Default Goal    `json:"default"`
	Wazy    Goal    `json:"wazy"`
	Pyodide float64 `json:"pyodide,omitempty"` // its own ratio
}

// everydayTasks are those that spend their time in the interpreter.
func everydayTasks() []string { return []string{"logs", "csv-join", "tree-walk"} }

// over returns the geometric mean of an engine's times over another's, or 0 unless both did every workload.
func (r *Result) over(measure, language string, workloads []string, engine, base string) float64 {
	var logs float64
	for _, name := range workloads {
		key := Key{measure, language, name, engine}
		logs += math.Log(r.ratio(key, key.on(base)))
	}
	return math.Exp(logs / float64(len(workloads)))
}

// ratios gives an engine's figure in one row, or 0.
type ratios func(engine string) float64

func (r *Result) runtimes() (all []Row) {
	add := func(name, relation string, of ratios, bounds ...float64) *Row {
		row := Row{Name: name, Pyodide: of(subject.Pyodide)}
		for i, g := range []*Goal{&row.Default, &row.Wazy} {
			engine := []string{subject.Wasm, subject.Wazy}[i]
			*g = Goal{Name: engine, Target: fmt.Sprintf("%s %g×", relation, bounds[i]), Value: of(engine), Status: notTaken}
			if g.Value > 0 {
				if g.Shown, g.Status = times(g.Value), "missed"; g.Value == bounds[i] || (g.Value < bounds[i]) == (relation == "at most") {
					g.Status = "met"
				}
			}
		}
		all = append(all, row)
		return &all[len(all)-1]
	}
	kernels := func(language string) ratios {
		return func(engine string) float64 {
			if mean, n, _ := r.meanRatio(Kernels, language, engine, native(language)); n == KernelCount {
				return mean
			}
			return 0
		}
	}
	mean := func(measure, language, base string, workloads ...string) ratios {
		return func(engine string) float64 { return r.over(measure, language, workloads, engine, base) }
	}

	row := add("Python kernels, over CPython", "at most", kernels(python), 2, 1.6)
	row.Default.mustLead("", row.Default.Value/row.Pyodide)

	row = add("Python logs, CSV join and tree walk, over CPython", "at most", mean(Tasks, python, subject.CPython, everydayTasks()...), 3.8, 2.8)
	row.Default.mustLead("", row.Default.Value/row.Pyodide)
	var each []float64
	for _, task := range everydayTasks() {
		each = append(each, mean(Tasks, python, subject.Pyodide, task)(subject.Wazy))
	}
	row.Wazy.mustLead("each ", each...)

	add("JavaScript kernels, over QuickJS", "at most", kernels(js), 1.4, 1.2)
	add("JavaScript logs, CSV join and tree walk, over Node", "at most", mean(Tasks, js, subject.Node, everydayTasks()...), 2.7, 2)
	add("A tsc check, over Node", "at most", mean(Tools, js, subject.Node, "tsc"), 2.8, 2.2)
	add("Command, Python, over bwrap", "at most", func(engine string) float64 {
		return mean(Start, python, subject.Bwrap, oneLine)(subject.WithLog(engine))
	}, 2, 1.2)
	for i, language := range []string{python, js} {
		bound := []float64{60, 200}[i]
		add("Warm Run, "+title(language)+", times faster than bwrap", "at least", func(engine string) float64 {
			return r.over(Warm, language, []string{oneLine}, subject.Bwrap, engine)
		}, bound, bound)
	}
	return all
}

// mustLead adds to a goal that each of some times over Pyodide's is under 1.
func (g *Goal) mustLead(which string, ratios ...float64) {
	g.Target += ", " + which + "ahead of Pyodide"
	unknown := func(ratio float64) bool { return ratio == 0 || math.IsInf(ratio, 0) }
	switch {
	case g.Status != "met":
	case slices.ContainsFunc(ratios, unknown):
		g.Status = "needs Pyodide"
	case slices.Max(ratios) >= 1:
		g.Status = "missed"
	}
}

// writeRuntimes writes the rows, if any has a figure.
func (r *Result) writeRuntimes(p *page) {
	if !slices.ContainsFunc(r.Runtimes, func(row Row) bool { return row.Default.Value+row.Wazy.Value > 0 }) {
		return
	}
	p.line("\nGoals of each runtime\n  measure\t%s\tgoal\tstatus\t%s\tgoal\tstatus\t%s", subject.Wasm, subject.Wazy, subject.Pyodide)
	for _, row := range r.Runtimes {
		pyodide := ""
		if row.Pyodide > 0 {
			pyodide = times(row.Pyodide)
		}
		p.line("  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", row.Name,
			row.Default.Shown, row.Default.Target, row.Default.Status, row.Wazy.Shown, row.Wazy.Target, row.Wazy.Status, pyodide)
	}
}
