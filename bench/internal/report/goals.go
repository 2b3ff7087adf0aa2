package report

import (
	"fmt"
	"slices"

	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
)

// Goal is a target of the project's, and how one run stands against it.
type Goal struct {
	Name   string  `json:"name"`
	Target string  `json:"target"`
	Value  float64 `json:"value,omitempty"` // a ratio, or bytes
	Shown  string  `json:"shown,omitempty"`
	Status string  `json:"status"` // met, missed or not measured
	Note   string  `json:"note,omitempty"`
}

const (
	python, js = "python", "js"
	oneLine    = "one-line"
	notTaken   = "not measured"
)

// KernelCount is how many kernels a language has. A mean over fewer meets no goal.
const KernelCount = 8

// native is the interpreter that computing is measured against.
func native(language string) string {
	if language == python {
		return subject.CPython
	}
	return subject.QuickJS
}

// bulkNative is the same for tasks, for which QuickJS has no modules.
func bulkNative(language string) string {
	if language == python {
		return subject.CPython
	}
	return subject.Node
}

func bulkTasks() []string { return []string{"hash", "gzip-file"} }

// ForGoals reports whether a goal needs the series k.
func ForGoals(k Key) bool {
	is := func(engines ...string) bool { return slices.Contains(engines, k.Engine) }
	switch k.Measure {
	case First:
		return k.Language == python && is(subject.Wasm, subject.Compile)
	case Start, Warm:
		return is(subject.Wasm, subject.Logged, subject.Wazy, subject.WazyLogged, subject.Bwrap)
	case Pandas, Operations, Untrained:
		return is(subject.Wasm, subject.Bwrap)
	case Kernels:
		return is(subject.Wasm, subject.Unmetered, subject.Wazy, subject.Pyodide, native(k.Language))
	case Tools:
		return k.Workload == "tsc"
	case Tasks:
		if slices.Contains(everydayTasks(), k.Workload) {
			return is(subject.Wasm, subject.Wazy, subject.Pyodide, bulkNative(k.Language))
		}
		return slices.Contains(bulkTasks(), k.Workload) && is(subject.Wasm, bulkNative(k.Language))
	}
	return is(subject.Wasm)
}

func (r *Result) goals() (all []Goal) {
	add := func(name, target string, value float64, met bool, shown, note string) {
		g := Goal{Name: name, Target: target, Status: notTaken}
		if value > 0 {
			if g.Value, g.Shown, g.Note, g.Status = value, shown, note, "missed"; met {
				g.Status = "met"
			}
		}
		all = append(all, g)
	}
	atMost := func(name string, bound float64, of string, value float64, note string) {
		add(name, fmt.Sprintf("at most %g× %s", bound, of), value, value <= bound, times(value), note)
	}
	started := func(measure, language, over, under string) float64 {
		key := Key{measure, language, oneLine, over}
		return r.ratio(key, key.on(under))
	}
	kernels := func(language, under string) float64 {
		if mean, n, _ := r.meanRatio(Kernels, language, subject.Wasm, under); n == KernelCount {
			return mean
		}
		return 0
	}
	aside := func(value float64, words string) string {
		if value == 0 {
			return ""
		}
		return times(value) + " " + words
	}
	languages := []string{python, js}

	for i, language := range languages {
		bound, value := []float64{25, 120}[i], started(Warm, language, subject.Bwrap, subject.Wasm)
		add("Warm Run, "+title(language), fmt.Sprintf("%g× faster than bwrap", bound), value, value >= bound, times(value),
			aside(started(Warm, language, subject.Bwrap, subject.Logged), "with the log"))
	}
	// The command logs by default.
	atMost("Command, Python", 3.5, "bwrap", started(Start, python, subject.Logged, subject.Bwrap),
		aside(started(Start, python, subject.Wasm, subject.Bwrap), "without the log"))
	value := started(Start, js, subject.Logged, subject.Bwrap)
	add("Command, JavaScript", "under 1× bwrap", value, value < 1, times(value),
		aside(started(Start, js, subject.Wasm, subject.Bwrap), "without the log"))
	atMost("First run ever, Python", 1.5, "a bare compile", started(First, python, subject.Wasm, subject.Compile), "")
	atMost("Kernels, Python", 3.5, "CPython 3.13", kernels(python, subject.CPython), "")
	atMost("Kernels, JavaScript", 2.7, "QuickJS", kernels(js, subject.QuickJS), "")
	for _, language := range languages {
		value := kernels(language, subject.Unmetered)
		add("Metering, "+title(language), "at most +10%", value, value <= 1.1, change(value), "")
	}
	for i, task := range bulkTasks() {
		for _, language := range languages {
			key := Key{Tasks, language, task, subject.Wasm}
			atMost([]string{"Hashing", "Gzip of"}[i]+" 100 MB, "+title(language), 1.5, bulkNative(language), r.ratio(key, key.on(bulkNative(language))), "")
		}
	}
	for _, language := range languages {
		// The goal is 1.8× for two cores, and the same share of each on more.
		bound := 0.9 * float64(max(r.Machine.Cores, 2))
		value := r.ratio(Key{Throughput, language, AllCores, subject.Wasm}, Key{Throughput, language, OneCore, subject.Wasm})
		add("All cores against one, "+title(language), fmt.Sprintf("at least %.1f×", bound), value, value >= bound, times(value), "")
	}
	for _, language := range languages {
		value := r.find(Key{Memory, language, oneLine, subject.Wasm}).Median
		add("Memory of an instance, "+title(language), "at most 3 MiB", value, value <= 3<<20, quantity(value, Bytes), "")
	}

	small, large := Key{Pandas, python, "small", subject.Bwrap}, Key{Pandas, python, "csv-group", subject.Wasm}
	value = r.ratio(small, small.on(subject.Wasm))
	add("Warm Run, a small pandas script", "10× faster than bwrap", value, value >= 10, times(value), "")
	atMost("Grouping a CSV of 100,000 rows", 1, "bwrap", r.ratio(large, large.on(subject.Bwrap)), "")
	mean, worst, slowest := r.untrained()
	atMost("Untrained operations, in the mean", 15, "native", mean, "")
	atMost("Untrained operations, the slowest", 100, "native", worst, slowest)
	return all
}

// OperationCount is how many untrained operations there are. Fewer meet no goal.
const OperationCount = 12

// untrained returns the geometric mean and the largest of their times over native, and which has that.
func (r *Result) untrained() (mean, worst float64, slowest string) {
	mean, n, _ := r.meanRatio(Untrained, python, subject.Wasm, subject.Bwrap)
	if n != OperationCount {
		return 0, 0, ""
	}
	for _, s := range r.Series {
		if ratio := r.ratio(s.Key, s.on(subject.Bwrap)); s.Measure == Untrained && ratio > worst {
			worst, slowest = ratio, s.Workload
		}
	}
	return mean, worst, slowest
}
