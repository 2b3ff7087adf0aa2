package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
)

func measures() []string {
	return []string{report.First, report.Start, report.Warm, report.Throughput, report.Memory, report.Kernels, report.Tasks, report.Tools, report.Pandas, report.Operations, report.Untrained}
}

func passes(filter []string, name string) bool {
	return len(filter) == 0 || slices.Contains(filter, name)
}

// check refuses a name that means nothing, and settles the languages.
func (s *session) check() (err error) {
	if s.Rounds < 0 {
		return fmt.Errorf("cannot run %d rounds", s.Rounds)
	}
	for _, name := range s.Languages {
		lang, err := ijfw.ParseLanguage(name)
		if err != nil {
			return err
		}
		if !slices.Contains(s.languages, lang) {
			s.languages = append(s.languages, lang)
		}
	}
	if s.Script != "" {
		err = s.checkScript()
	} else if s.languages == nil {
		s.languages = []ijfw.Language{ijfw.Python, ijfw.JavaScript}
	}
	var workloads []string
	for _, measure := range measures() {
		for _, lang := range []ijfw.Language{ijfw.Python, ijfw.JavaScript} {
			all, _ := s.workloads(measure, lang) // plan reports an error
			for _, w := range all {
				workloads = append(workloads, w.Name)
			}
		}
	}
	return cmp.Or(err, known("measure", s.Measures, measures()), known("workload", s.Workloads, workloads), CheckEngines(s.Engines))
}

// CheckEngines refuses a name that is neither an engine's nor a peer's.
func CheckEngines(names []string) error {
	return known("engine", names, append(subject.Names(ijfw.Python), subject.Names(ijfw.JavaScript)...))
}

func known(kind string, names, choices []string) error {
	for _, name := range names {
		if !slices.Contains(choices, name) {
			return fmt.Errorf("unknown %s %q; use %s", kind, name, strings.Join(slices.Compact(slices.Sorted(slices.Values(choices))), ", "))
		}
	}
	return nil
}

func (s *session) workloads(measure string, lang ijfw.Language) ([]workload.Workload, error) {
	line := workload.OneLine(lang)
	switch measure {
	case report.Kernels, report.Tasks, report.Tools:
		return workload.Load(s.files, measure, lang)
	case report.Pandas, report.Operations, report.Untrained:
		return s.scienceWorkloads(measure, lang)
	case report.Script:
		script, err := os.ReadFile(s.Script)
		return []workload.Workload{{Name: filepath.Base(s.Script), Script: string(script)}}, err
	case report.Throughput:
		one, all := line, line
		one.Name, all.Name = report.OneCore, report.AllCores
		return []workload.Workload{one, all}, nil
	}
	return []workload.Workload{line}, nil
}

// takesPart reports whether a measure means anything for a subject.
func takesPart(measure, name string) bool {
	if needsPack(measure) {
		return name == subject.Wasm || name == subject.Bwrap
	}
	if measure == report.Tools { // which the others cannot run, or not in a fresh interpreter
		return slices.Contains([]string{subject.Wasm, subject.Wazy, subject.CPython, subject.Node}, name)
	}
	switch name {
	case subject.Wasm, subject.Wazy:
		return true
	case subject.Logged, subject.WazyLogged:
		return measure == report.Start || measure == report.Warm
	case subject.Unmetered:
		return measure == report.Kernels
	case subject.Compile:
		return measure == report.First
	}
	return measure != report.First || name == subject.Wazero // the others prepare nothing
}

func (s *session) wants(k report.Key) bool {
	switch {
	case !takesPart(k.Measure, k.Engine), !passes(s.Engines, k.Engine), !passes(s.Workloads, k.Workload):
		return false
	case len(s.Engines) == 0 && s.Wazy == "" && (k.Engine == subject.Wazy || k.Engine == subject.WazyLogged):
		return false
	case len(s.Engines) > 0, k.Measure == report.Script:
		return true
	case s.Quick:
		return report.ForGoals(k)
	}
	// Less its start, bwrap is the bare interpreter again.
	return k.Engine != subject.Bwrap || (k.Measure != report.Kernels && k.Measure != report.Tasks)
}

// plan makes the groups, and finds the subjects that they need.
func (s *session) plan(ctx context.Context) error {
	chosen := slices.DeleteFunc(measures(), func(measure string) bool { return !passes(s.Measures, measure) })
	if s.Script != "" {
		chosen = []string{report.Script}
	}
	chosen, err := s.withoutMissingPack(chosen)
	if err != nil {
		return err
	}
	for _, measure := range chosen {
		for _, lang := range s.languages {
			all, err := s.workloads(measure, lang)
			if err != nil {
				return err
			}
			var g group
			for _, work := range all {
				for _, name := range subject.Names(lang) {
					key := report.Key{Measure: measure, Language: string(lang), Workload: work.Name, Engine: name}
					if s.wants(key) && s.find(ctx, name, lang) != nil {
						g = append(g, &cell{Series: &report.Series{Key: key, Unit: unit(measure)}, subject: *s.find(ctx, name, lang), work: work})
					}
				}
			}
			if g == nil || (measure == report.Tools && !s.findTools(lang)) {
				continue
			}
			s.groups = append(s.groups, g)
			for _, c := range g {
				s.result.Series = append(s.result.Series, c.Series)
			}
		}
	}
	if len(s.subjects) == 0 {
		return errors.New("the filters leave nothing to measure")
	}
	slices.SortStableFunc(s.result.Engines, func(a, b report.Engine) int {
		names := append(subject.Names(ijfw.Language(a.Language)), subject.ToolsName(ijfw.Language(a.Language)))
		return cmp.Or(strings.Compare(b.Language, a.Language), slices.Index(names, a.Name)-slices.Index(names, b.Name))
	})
	return ctx.Err()
}

// find returns nil for a subject that is missing, which the result then says.
func (s *session) find(ctx context.Context, name string, lang ijfw.Language) *subject.Subject {
	key := report.Engine{Name: name, Language: string(lang)}
	if found, ok := s.subjects[key]; ok {
		return found
	}
	s.progress(0, "looking for "+name)
	entry := key
	if found, err := s.finder.Find(ctx, name, lang); err != nil {
		s.subjects[key], entry.Skipped = nil, s.brief(err)
	} else {
		s.subjects[key], entry.Version = &found, found.Version
	}
	s.result.Engines = append(s.result.Engines, entry)
	return s.subjects[key]
}

func unit(measure string) string {
	switch measure {
	case report.Throughput:
		return report.Rate
	case report.Memory:
		return report.Bytes
	}
	return report.Seconds
}
