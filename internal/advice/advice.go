// Package advice says what to do about an [engine.Notice], in the terms of whoever
// asked: flags for the command, fields for Go and JSON, and for a model first what
// it can do by itself.
package advice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
)

// Audience is who reads the advice.
type Audience int

// The audiences.
const (
	Go      Audience = iota // a program that calls package ijfw
	Command                 // a person at "ijfw-wasm run"
	JSON                    // the sender of a JSON request
	Model                   // a caller of tools, whose operator has the flags
)

// OperatorNote follows advice to a [Model] that names a flag.
const OperatorNote = "only the server's operator can pass --flags, and a call cannot"

type audienceKey struct{}

// For returns a context whose runs word their advice for a.
func For(ctx context.Context, a Audience) context.Context {
	return context.WithValue(ctx, audienceKey{}, a)
}

// From returns the audience of ctx, which is [Go] unless set.
func From(ctx context.Context) Audience {
	a, _ := ctx.Value(audienceKey{}).(Audience)
	return a
}

// Warnings returns those of res, with advice after each that states a notice.
func (a Audience) Warnings(res *engine.Result) []string {
	if len(res.Notices) == 0 {
		return res.Warnings
	}
	s, warnings := speaker{to: a}, slices.Clone(res.Warnings)
	for _, n := range res.Notices {
		if i := slices.Index(warnings, n.Fact); i >= 0 {
			warnings[i] += s.advise(n)
		}
	}
	if s.forOperator {
		warnings = append(warnings, OperatorNote)
	}
	return warnings
}

// Error returns err with advice, if it is an [*engine.Error] that wraps a notice.
func (a Audience) Error(err error) error {
	coded, isCoded := errors.AsType[*engine.Error](err)
	n, isNotice := errors.AsType[engine.Notice](err)
	if !isCoded || !isNotice {
		return err
	}
	s := speaker{to: a}
	text := s.advise(n)
	if s.forOperator {
		text += " (" + OperatorNote + ")"
	}
	return engine.Errorf(coded.Code, "%w%s", coded.Err, text)
}

type speaker struct {
	to          Audience
	forOperator bool // it has named a flag to a model
}

// advise returns what follows the notice's fact.
func (s *speaker) advise(n engine.Notice) string {
	remedies := slices.DeleteFunc(s.remedies(n), func(r string) bool { return r == "" })
	if len(remedies) == 0 {
		return ""
	}
	return ": " + strings.Join(remedies, ", or ")
}

// remedies lists first what a script's author can do alone.
func (s *speaker) remedies(n engine.Notice) []string {
	switch n.Kind {
	case engine.NeedsProcess:
		remedies := []string{"do the work in the script itself"}
		if n.Setting != "" {
			remedies = append(remedies, s.say("allow it with %s", n.Setting))
		}
		return append(remedies, s.say("run with %s", "engine=native"))
	case engine.Conflict:
		return []string{s.say("leave out %s", n.Setting)}
	case engine.NeedsNetwork:
		return []string{"put the data in the script or in a file", s.say("allow HTTP requests with %s", cmp.Or(n.Setting, engine.AllowHosts)),
			s.say("run with %s and %s", "engine=native", engine.AllowNet)}
	case engine.NeedsSocket:
		return []string{"use an HTTP client", s.say("run with %s and %s instead", "engine=native", engine.AllowNet)}
	case engine.NeedsHost:
		return []string{"use one that is", s.say("allow it with %s", n.Setting)}
	case engine.NeedsCompiled:
		return []string{"use the standard library", s.say("run with %s", "engine=native")}
	case engine.NeedsPackage:
		return []string{"use the standard library", s.say("pass the folder of a pure-Python package with %s", "pythonPaths"),
			s.say("run a compiled one with %s", "engine=native")}
	case engine.NeedsPack:
		install := "install it with 'ijfw-wasm packages install " + string(n.Setting) + "'"
		if s.to == Model {
			install = "ask the user to " + install
		}
		return []string{install, "use the standard library", s.say("run with %s", "engine=native")}
	case engine.NeedsNode:
		return []string{"do without it", s.say("run with %s", "engine=wasm")}
	case engine.NeedsWrite:
		return []string{"write to /scratch" + s.say(" (which %s keeps)", "out"), s.say("grant a folder with %s", engine.AllowedPaths),
			s.say("change a private copy of the project with %s", n.Setting)}
	case engine.NeedsRead:
		return []string{"look in the project, which is at IJFW_PROJECT_ROOT", s.say("grant more with %s", engine.ReadPaths)}
	case engine.WrongFolder:
		return []string{"build the path from the IJFW_PROJECT_ROOT variable", s.say("run with %s", "cwd=project")}
	case engine.Unsupported:
		use, other := "use %s", engines.Honouring(n.Setting)
		switch {
		case other == "wasm":
		case s.to == Go || s.to == JSON:
			use += ` or "auto"`
		default:
			use += " or auto"
		}
		return []string{s.say("leave out %s", n.Setting), s.say(use, engine.Setting("engine="+other))}
	case engine.NoSandbox:
		return []string{s.say("use %s", "engine=wasm"), s.say("accept the risk with %s", "allowDegraded")}
	case engine.NoPython:
		return []string{"install it", s.say("give the path of a working one with %s", "python")}
	case engine.NoNode:
		return []string{"install it", s.say("give the path of a working one with %s", "node")}
	case engine.OverBudget:
		return []string{"ask for less memory", s.say("raise the budget with %s", "memoryBudget")}
	case engine.HeldBySessions:
		if s.to == Model { // which cannot close one
			return []string{"ask for less", "work in the session that holds the data"}
		}
		return []string{"ask for less", "close a session"}
	case engine.TooWide:
		if s.to == JSON {
			return []string{"a request may only narrow what its server grants, unless that is batch with --trust-requests"}
		}
	}
	return nil
}

// say fills format with settings, each of which may have a value after "=". It
// says nothing if the audience has no way to choose one of them.
func (s *speaker) say(format string, settings ...engine.Setting) string {
	words := make([]any, len(settings))
	for i, setting := range settings {
		name, value, hasValue := strings.Cut(string(setting), "=")
		word := s.spell(name)
		switch {
		case word == "", hasValue && value == "":
			return ""
		case hasValue && strings.HasPrefix(word, "--"):
			word += " " + value
		case hasValue:
			word += fmt.Sprintf(" set to %q", value)
		}
		words[i] = word
		s.forOperator = s.forOperator || s.to == Model && strings.HasPrefix(word, "--")
	}
	return fmt.Sprintf(format, words...)
}

// irregular has the names that do not follow the rule in spell, in the order of
// the audiences. Where a request has no field, the server's flag stands in.
var irregular = map[string][4]string{
	"allowedPaths": {"Policy.AllowedPaths", "--allow-path", "allowedPaths", "--allow-path"},
	"readPaths":    {"Policy.ReadPaths", "--read-path", "readPaths", "--read-path"},
	"pythonPaths":  {"Policy.PythonPaths", "--python-path", "pythonPaths", "--python-path"},
	"allowHosts":   {"Policy.AllowHosts", "--allow-host", "allowHosts", "--allow-host"},
	"engine":       {"Request.Engine", "--engine", "engine", "--engine"},
	"python":       {"WithPython", "--python", "--python", "--python"},
	"node":         {"WithNode", "--node", "--node", "--node"},
	"memoryBudget": {"WithMemoryBudget", "", "--memory-budget", "--memory-budget"},
	"out":          {"Request.OutDir", "--out"},
	"files":        {"Request.Files", "--file", "files", "files"},
	"inputs":       {"Request.Inputs", "--input", "inputs", "inputs"},
	"returnValue":  {"Request.ReturnValue", "--return-value", "returnValue", "returnValue"},
	"tools":        {"Request.Tools", "", "tools", "--upstream"},
	"functions":    {"Request.Functions"},
}

// spell writes allowNet as Policy.AllowNet, --allow-net or itself.
func (s *speaker) spell(name string) string {
	if name == "" {
		return ""
	}
	if names, ok := irregular[name]; ok {
		return names[s.to]
	}
	switch s.to {
	case Go:
		return "Policy." + strings.ToUpper(name[:1]) + name[1:]
	case JSON:
		return name
	}
	flag := []rune("--")
	for _, c := range name {
		if unicode.IsUpper(c) {
			flag = append(flag, '-')
		}
		flag = append(flag, unicode.ToLower(c))
	}
	return string(flag)
}
