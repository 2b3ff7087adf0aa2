package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
)

// checkScript settles the path and the language of the user's script.
func (s *session) checkScript() error {
	if len(s.Measures)+len(s.Workloads) > 0 || len(s.languages) > 1 {
		return errors.New("a script has one language and one measure, and is the only workload: drop those filters")
	}
	script, err := os.ReadFile(s.Script)
	if err != nil {
		return err
	}
	if len(script) == 0 {
		return fmt.Errorf("%s is empty", s.Script)
	}
	if s.languages == nil {
		lang, err := resolve.Language("", s.Script)
		if err != nil {
			return err
		}
		s.languages = []ijfw.Language{lang}
	}
	s.Script, err = filepath.Abs(s.Script)
	return err
}

func (s *session) scriptJob() subject.Job {
	return subject.Job{File: s.Script, Dir: s.Project, InProject: true}
}

// learnOutput takes as right what the bare interpreter prints, or without that the first engine.
func (s *session) learnOutput(ctx context.Context, g group) {
	judge := g[0]
	for _, c := range g {
		if c.Engine == subject.Python || c.Engine == subject.Node {
			judge = c
		}
	}
	var outputs [2]string
	s.varies = true // until the output is known, there is nothing to check it against
	for i := range outputs {
		batch, err := s.do(ctx, judge, judge.work, s.scriptJob())
		if err != nil {
			s.note("the script fails on %s, so only its exit status is checked", judge.Engine)
			return
		}
		outputs[i] = batch.Output
	}
	if s.varies = outputs[0] != outputs[1]; s.varies {
		s.note("the script prints something else on each run, so only its exit status is checked")
		return
	}
	s.note("outputs are checked against that of %s", judge.Engine)
	for _, c := range g {
		c.work.Want = outputs[0]
	}
}

func (s *session) note(format string, args ...any) {
	s.result.Notes = append(s.result.Notes, fmt.Sprintf(format, args...))
}
