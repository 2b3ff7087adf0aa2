package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"strings"
	"testing"
)

func result(series ...*Series) *Result {
	r := &Result{Machine: Machine{CPU: "A & B", Cores: 2}, Series: series}
	r.Summarise()
	return r
}

func series(measure, workload, engine string, samples ...float64) *Series {
	return &Series{Key: Key{measure, python, workload, engine}, Unit: Seconds, Samples: samples}
}

func goal(t *testing.T, r *Result, name string) Goal {
	for _, g := range r.Goals {
		if g.Name == name {
			return g
		}
	}
	t.Fatalf("no goal %q", name)
	return Goal{}
}

func TestSummary(t *testing.T) {
	peer := series(Warm, oneLine, "bwrap", 70, 40, 50, 30)
	result(series(Warm, oneLine, "wasm", 3, 9, 1), peer)
	if peer.Median != 45 || peer.Ratio != 15 || math.Abs(peer.Spread-5.0/45) > 1e-9 {
		t.Errorf("%+v", peer)
	}
}

func TestGoalIsMetOrMissed(t *testing.T) {
	for bwrap, want := range map[float64]string{25: "met", 24.9: "missed"} {
		r := result(series(Warm, oneLine, "wasm", 1), series(Warm, oneLine, "bwrap", bwrap))
		if g := goal(t, r, "Warm Run, Python"); g.Status != want || g.Value != bwrap {
			t.Errorf("%+v, want %s", g, want)
		}
	}
}

func TestKernelGoalNeedsEveryKernel(t *testing.T) {
	var all []*Series
	for i := range KernelCount {
		all = append(all, series(Kernels, fmt.Sprint(i), "wasm", []float64{2, 8}[i%2]), series(Kernels, fmt.Sprint(i), "cpython", 1))
	}
	if g := goal(t, result(all...), "Kernels, Python"); g.Status != "missed" || g.Shown != "4.00×" {
		t.Errorf("with all: %+v", g)
	}
	all[2].Samples, all[2].Failure = nil, "wrong output"
	if g := goal(t, result(all...), "Kernels, Python"); g.Status != notTaken {
		t.Errorf("with one failed: %+v", g)
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		unit    string
		samples []float64
		want    string
	}{
		{Seconds, []float64{4, 5, 6}, "-50.0% better"},
		{Rate, []float64{4, 5, 6}, "-50.0% worse"},
		{Seconds, []float64{19, 20, 21}, "+100.0% worse"},
		{Seconds, []float64{10, 12, 14}, "+20.0% (within noise)"},
		{Seconds, []float64{5}, "-50.0% (too few samples)"},
	} {
		old, now := series(Warm, oneLine, "wasm", 9, 10, 11), series(Warm, oneLine, "wasm", c.samples...)
		now.Unit = c.unit
		result(old, now)
		if got := verdict(old, now); got != c.want {
			t.Errorf("%s %v: %q, want %q", c.unit, c.samples, got, c.want)
		}
	}
}

func TestChartIsWellFormedAndSorted(t *testing.T) {
	var svg strings.Builder
	if err := result(series(Warm, oneLine, "wasm", 0.002), series(Warm, oneLine, "monty", 0.00001)).WriteChart(&svg); err != nil {
		t.Fatal(err)
	}
	var chart struct {
		Labels []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &chart); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(chart.Labels, "|"); got != "Monty|10.0 µs|ijfw-wasm|2.00 ms" {
		t.Errorf("got %s", got)
	}
}

func TestARuntimeMeetsItsGoalOnlyAheadOfPyodide(t *testing.T) {
	for _, c := range []struct {
		pyodide         []float64
		byDefault, wazy string
	}{
		{[]float64{4, 4, 4}, "met", "met"},
		{[]float64{1, 8, 8}, "met", "missed"},
		{[]float64{2.5, 2.5, 2.5}, "missed", "met"},
		{[]float64{4, 4}, "needs Pyodide", "needs Pyodide"},
	} {
		var all []*Series
		for i, task := range everydayTasks() {
			all = append(all, series(Tasks, task, "cpython", 1), series(Tasks, task, "wasm", 3), series(Tasks, task, "wasm-wazy", 2))
			if i < len(c.pyodide) {
				all = append(all, series(Tasks, task, "pyodide", c.pyodide[i]))
			}
		}
		row := result(all...).Runtimes[1]
		if row.Default.Shown != "3.00×" || row.Wazy.Shown != "2.00×" || row.Default.Status != c.byDefault || row.Wazy.Status != c.wazy {
			t.Errorf("beside %v: %+v", c.pyodide, row)
		}
	}
}

func TestEachRuntimeHasItsOwnColumn(t *testing.T) {
	r := result(series(Warm, oneLine, "bwrap", 100), series(Warm, oneLine, "wasm", 2), series(Warm, oneLine, "wasm-wazy", 1),
		series(Start, oneLine, "bwrap", 10), series(Start, oneLine, "wasm-logged", 19), series(Start, oneLine, "wasm-wazy-logged", 13))
	var text strings.Builder
	if err := r.WriteTable(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Command, Python, over bwrap 1.90× at most 2× met 1.30× at most 1.2× missed",
		"Python, times faster than bwrap 50.0× at least 60× missed 100× at least 60× met",
		"JavaScript kernels, over QuickJS at most 1.4× not measured at most 1.2× not measured",
	} {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}
