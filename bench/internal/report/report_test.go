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
