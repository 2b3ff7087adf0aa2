package advice

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
)

func words(a Audience, n engine.Notice) []string {
	var res engine.Result
	res.Note(n)
	return a.Warnings(&res)
}

func TestEachAudienceHasItsOwnWords(t *testing.T) {
	write := engine.Notice{Kind: engine.NeedsWrite, Fact: "it is read-only"}
	fuel := engine.Notice{Kind: engine.Unsupported, Setting: engine.Fuel, Fact: "no fuel"}
	for _, c := range []struct {
		to     Audience
		notice engine.Notice
		want   []string
	}{
		{Go, write, []string{"it is read-only: write to /scratch (which Request.OutDir keeps), or grant a folder with Policy.AllowedPaths"}},
		{Command, write, []string{"it is read-only: write to /scratch (which --out keeps), or grant a folder with --allow-path"}},
		{JSON, write, []string{"it is read-only: write to /scratch, or grant a folder with allowedPaths"}},
		{Model, write, []string{"it is read-only: write to /scratch, or grant a folder with --allow-path", OperatorNote}},
		{Go, fuel, []string{`no fuel: leave out Policy.Fuel, or use Request.Engine set to "wasm"`}},
		{Command, fuel, []string{"no fuel: leave out --fuel, or use --engine wasm"}},
		{JSON, fuel, []string{`no fuel: leave out fuel, or use engine set to "wasm"`}},
		{Model, engine.Notice{Fact: "nothing helps"}, []string{"nothing helps"}},
	} {
		if got := words(c.to, c.notice); !slices.Equal(got, c.want) {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestAModelHearsFirstWhatItCanDoItself(t *testing.T) {
	for _, kind := range []engine.NoticeKind{engine.NeedsProcess, engine.NeedsNetwork, engine.NeedsCompiled, engine.NeedsPackage,
		engine.NeedsSocket, engine.NeedsNode, engine.NeedsWrite, engine.NeedsRead, engine.WrongFolder} {
		got := words(Model, engine.Notice{Kind: kind, Fact: "fact"})
		remedies := strings.Split(strings.TrimPrefix(got[0], "fact: "), ", or ")
		if len(remedies) < 2 || strings.Contains(remedies[0], "--") || got[len(got)-1] != OperatorNote {
			t.Errorf("%s: %q", kind, got)
		}
		for _, a := range []Audience{Go, JSON} {
			if got := words(a, engine.Notice{Kind: kind, Fact: "fact"}); len(got) != 1 || regexp.MustCompile(`--[a-z]`).MatchString(got[0]) {
				t.Errorf("%s names a flag to a caller that has fields: %q", kind, got)
			}
		}
	}
}

func TestAnErrorKeepsItsCodeAndCause(t *testing.T) {
	refusal := engine.Errorf(engine.CodeNodeNotOnPath, "%w: %w", fs.ErrNotExist, engine.Notice{Kind: engine.NoNode, Fact: "no Node"})
	err := Command.Error(refusal)
	if !strings.HasSuffix(err.Error(), "no Node: install it, or give the path of a working one with --node") ||
		!errors.Is(err, engine.CodeNodeNotOnPath) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if plain := engine.Errorf(engine.CodeBadRequest, "plain"); !errors.Is(Model.Error(plain), plain) || Model.Error(nil) != nil {
		t.Error("an error without a notice was changed")
	}
}
