package report

import (
	"errors"
	"io"
)

// minSamples is how many each side needs before a change is called real.
const minSamples = 3

// Compare writes how the series that two results share, and the goals, have changed.
func Compare(w io.Writer, before, after *Result) error {
	var p page
	p.line("before: ijfw-wasm %s on %s", before.Machine.Build, before.Machine)
	p.line("after:  ijfw-wasm %s on %s", after.Machine.Build, after.Machine)
	if before.Machine.String() != after.Machine.String() {
		p.line("The machines differ: trust only the goals, which are ratios within each run.")
	}
	shared := 0
	for _, section := range after.sections() {
		titled := false
		for _, s := range section {
			old := before.find(s.Key)
			if old.Unit == "" {
				continue
			}
			if shared++; !titled {
				p.line("\n%s: %s\n  workload\tengine\tbefore\t\tafter\t\tchange", heading(s.Measure), title(s.Language))
				titled = true
			}
			p.line("  %s\t%s\t%s\t%s\t%s\t%s\t%s", s.Workload, s.Engine, old.shown(), old.spread(), s.shown(), s.spread(), verdict(old, s))
		}
	}
	if shared == 0 {
		return errors.New("the two results have no measurement in common")
	}
	titled := false
	for i, g := range after.Goals {
		if old := before.Goals[i]; old.Status != notTaken || g.Status != notTaken {
			if !titled {
				p.line("\nGoals\n  measure\tgoal\tbefore\t\tafter\t")
				titled = true
			}
			p.line("  %s\t%s\t%s\t%s\t%s\t%s", g.Name, g.Target, old.Shown, old.Status, g.Shown, g.Status)
		}
	}
	if a, b := len(before.Series)-shared, len(after.Series)-shared; a+b > 0 {
		p.line("\nLeft out: %d series that only the first has, and %d that only the second has.", a, b)
	}
	return p.writeTo(w)
}

// verdict calls a change better or worse only if the middle halves of the two sets of samples do not overlap.
func verdict(old, now *Series) string {
	if len(old.Samples) == 0 || len(now.Samples) == 0 {
		return ""
	}
	text := change(now.Median / old.Median)
	oldLow, oldHigh := old.middle()
	low, high := now.middle()
	higher, lower := low > oldHigh, high < oldLow
	switch {
	case min(len(old.Samples), len(now.Samples)) < minSamples:
		return text + " (too few samples)"
	case !higher && !lower:
		return text + " (within noise)"
	case higher == (now.Unit == Rate):
		return text + " better"
	}
	return text + " worse"
}
