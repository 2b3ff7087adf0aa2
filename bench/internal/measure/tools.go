package measure

import (
	"context"
	"slices"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
)

// NeedsTools reports whether cfg may measure the tools that are installed under a name.
func NeedsTools(cfg Config, name string) bool {
	return cfg.Script == "" && passes(cfg.Measures, report.Tools) && (len(cfg.Languages) == 0 || slices.ContainsFunc(cfg.Languages, func(given string) bool {
		lang, err := ijfw.ParseLanguage(given)
		return err == nil && subject.ToolsName(lang) == name
	}))
}

// findTools reports whether a language's tools are installed, which the result then says.
func (s *session) findTools(lang ijfw.Language) bool {
	entry := report.Engine{Name: subject.ToolsName(lang), Language: string(lang)}
	tools, err := s.finder.FindTools(lang)
	if err != nil {
		entry.Skipped = err.Error()
	}
	entry.Version, s.tools[lang] = tools.Version, tools
	s.result.Engines = append(s.result.Engines, entry)
	return err == nil
}

// tool is the time of a run with its imports, less that of starting the interpreter.
func (s *session) tool(ctx context.Context, c *cell) (float64, error) {
	job := subject.Job{Dir: s.Fixtures, InProject: true, Booted: true}
	if len(c.Samples) == 0 { // to fill the cache of compiled imports, and the system's
		if _, err := s.do(ctx, c, c.work, job); err != nil {
			return 0, err
		}
	}
	return s.compute(ctx, c, workload.OneLine(c.subject.Language), job)
}
