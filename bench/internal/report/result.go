// Package report holds the result of a benchmark, and prints it in every form.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
)

// format changes when an older reader would misread a result.
const format = 1

// The measures.
const (
	First      = "first"
	Start      = "start"
	Warm       = "warm"
	Throughput = "throughput"
	Memory     = "memory"
	Kernels    = "kernels"
	Tasks      = "tasks"
	Tools      = "tools"
	Pandas     = "pandas"
	Operations = "operations"
	Untrained  = "untrained"
	Script     = "script"
)

// The workloads of [Throughput].
const (
	OneCore  = "one-core"
	AllCores = "all-cores"
)

// The units.
const (
	Seconds = "s"
	Rate    = "runs/s"
	Bytes   = "B"
)

// Result is one run of the harness.
type Result struct {
	Format   int       `json:"format"`
	Date     time.Time `json:"date"`
	Machine  Machine   `json:"machine"`
	Engines  []Engine  `json:"engines"`
	Series   []*Series `json:"series"`
	Goals    []Goal    `json:"goals"`
	Runtimes []Row     `json:"runtimes"`
	Notes    []string  `json:"notes,omitempty"`
}

// Engine is one of ours or a peer, for one language.
type Engine struct {
	Name     string `json:"name"`
	Language string `json:"language"`
	Version  string `json:"version,omitempty"`
	Skipped  string `json:"skipped,omitempty"` // why, and how to get it
}

// Key names a [Series].
type Key struct {
	Measure  string `json:"measure"`
	Language string `json:"language"`
	Workload string `json:"workload"`
	Engine   string `json:"engine"`
}

func (k Key) on(engine string) Key {
	k.Engine = engine
	return k
}

// Series is the samples of one workload on one engine. It has none if it is
// unsupported, or if any run failed.
type Series struct {
	Key
	Unit    string    `json:"unit"`
	Samples []float64 `json:"samples,omitempty"`

	Median float64 `json:"median,omitempty"`
	Spread float64 `json:"spread,omitempty"` // half the range of the middle half of the samples, over the median
	Ratio  float64 `json:"ratio,omitempty"`  // the median over the wasm engine's

	Unsupported string `json:"unsupported,omitempty"`
	Failure     string `json:"failure,omitempty"`
}

// middle returns the bounds of the samples, less the lowest and the highest quarter.
func (s *Series) middle() (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(s.Samples)), len(s.Samples)
	return sorted[n/4], sorted[n-1-n/4]
}

// Summarise works out all that follows from the samples.
func (r *Result) Summarise() {
	r.Format = format
	for _, s := range r.Series {
		s.Median, s.Spread = 0, 0
		if n := len(s.Samples); n > 0 {
			sorted := slices.Sorted(slices.Values(s.Samples))
			s.Median = (sorted[(n-1)/2] + sorted[n/2]) / 2
			low, high := s.middle()
			s.Spread = (high - low) / 2 / s.Median
		}
	}
	for _, s := range r.Series {
		s.Ratio = r.ratio(s.Key, s.on(subject.Wasm))
	}
	r.Goals, r.Runtimes = r.goals(), r.runtimes()
}

// Failures counts the series with a run that failed, or printed the wrong thing.
func (r *Result) Failures() (n int) {
	for _, s := range r.Series {
		if s.Failure != "" {
			n++
		}
	}
	return n
}

func (r *Result) find(key Key) *Series {
	for _, s := range r.Series {
		if s.Key == key {
			return s
		}
	}
	return &Series{Key: key}
}

// ratio divides two medians. It is 0 if either is missing.
func (r *Result) ratio(over, under Key) float64 {
	if divisor := r.find(under).Median; divisor > 0 {
		return r.find(over).Median / divisor
	}
	return 0
}

// meanRatio is the geometric mean of one engine over another, on the n workloads
// of a measure that both completed, of all those that over was given.
func (r *Result) meanRatio(measure, language, over, under string) (mean float64, n, all int) {
	var logs float64
	for _, s := range r.Series {
		if s.Measure != measure || s.Language != language || s.Engine != over {
			continue
		}
		all++
		if ratio := r.ratio(s.Key, s.on(under)); ratio > 0 {
			logs, n = logs+math.Log(ratio), n+1
		}
	}
	if n == 0 {
		return 0, 0, all
	}
	return math.Exp(logs / float64(n)), n, all
}

// WriteJSON writes what [Load] reads.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Load reads a result file.
func Load(path string) (*Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Result
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is not a benchmark result: %w", path, err)
	}
	if r.Format != format {
		return nil, fmt.Errorf("%s is not a benchmark result of format %d", path, format)
	}
	for _, s := range r.Series {
		if s == nil || s.Measure == "" || slices.ContainsFunc(s.Samples, func(v float64) bool { return v <= 0 }) {
			return nil, fmt.Errorf("%s is damaged: a series has no measure, or a sample is not positive", path)
		}
	}
	r.Summarise()
	return &r, nil
}
