package engine

import (
	"slices"

	"github.com/ijfw/ijfw-wasm/policy"
)

// Declarer is an [Engine] that says what it can do. Callers decide by that, and
// never by an engine's name.
type Declarer interface {
	Engine

	// Capabilities does no work, and may be called on an engine's zero value.
	Capabilities() Capabilities
}

// Capabilities is what an engine can do.
type Capabilities struct {
	Name      string
	Languages []Language
	Reach     Reach

	// Settings are the optional grants and rules that the engine honours. It
	// refuses a request that asks for another.
	Settings []Setting

	// Mounts reports that scripts find the project at /project, their own folder at
	// /scratch, and Python paths under /lib/packages.
	Mounts bool

	// PinsGrants reports that a script can neither move nor remove its project, or
	// a path that it may read or write.
	PinsGrants bool

	// SealsPythonPaths reports that a Python path stays read-only inside a writable one.
	SealsPythonPaths bool
}

// Reach ranks engines by what a script can get at.
type Reach int

// The reaches, from the least.
const (
	ReachNothing Reach = iota + 1 // the language alone: no files and no modules
	ReachFiles                    // the granted files, on an embedded interpreter
	ReachHost                     // the host's own interpreters and programs, under a wrapper
)

// Setting is something that a caller can choose, by its name in a JSON request.
type Setting string

// The settings that not every engine honours.
const (
	Functions     Setting = "functions"
	Tools         Setting = "tools"
	Files         Setting = "files"
	Inputs        Setting = "inputs"
	ReturnValue   Setting = "returnValue"
	AllowNet      Setting = "allowNet"
	AllowedPaths  Setting = "allowedPaths"
	ReadPaths     Setting = "readPaths"
	AllowRun      Setting = "allowRun"
	AllowHosts    Setting = "allowHosts"
	Fuel          Setting = "fuel"
	Deterministic Setting = "deterministic"
	Hide          Setting = "hide"
	Overlay       Setting = "overlay"
	Wrapper       Setting = "sandbox"
)

// optional has a row for each of those settings. Since engines list what they
// honour, a new row is refused everywhere until one of them takes it up.
var optional = []struct {
	setting Setting

	// lack completes "the … engine" if the request asks for the setting.
	lack func(*Request) string

	// drop takes back a grant. A rule has none, as doing without it would widen the run.
	drop func(*policy.Policy)
}{
	{Functions, func(r *Request) string { return when(len(r.Functions) > 0, "cannot offer host functions") }, nil},
	{Tools, func(r *Request) string { return when(len(r.Tools) > 0, "cannot offer tools") }, nil},
	{Files, func(r *Request) string { return when(r.HasFiles, "has no files, so it cannot be given any") }, nil},
	{Inputs, func(r *Request) string { return when(r.Inputs != nil, "cannot set a script's variables") }, nil},
	{ReturnValue, func(r *Request) string { return when(r.ReturnValue, "cannot return the last expression") }, nil},
	{AllowNet, func(r *Request) string { return when(r.Policy.AllowNet, "has no network, so it cannot grant allowNet") },
		func(p *policy.Policy) { p.AllowNet = false }},
	{AllowedPaths, func(r *Request) string {
		return when(len(r.Policy.AllowedPaths) > 0, "has no files, so it cannot grant allowedPaths")
	},
		func(p *policy.Policy) { p.AllowedPaths = nil }},
	{ReadPaths, func(r *Request) string {
		return when(len(r.Policy.ReadPaths) > 0, "has no files, so it cannot grant readPaths")
	},
		func(p *policy.Policy) { p.ReadPaths = nil }},
	{AllowRun, func(r *Request) string {
		return when(len(r.Policy.AllowRun) > 0, "has no processes, so it cannot grant allowRun")
	},
		func(p *policy.Policy) { p.AllowRun = nil }},
	{AllowHosts, func(r *Request) string {
		return when(len(r.Policy.AllowHosts) > 0, "cannot keep a script to some hosts, so it cannot grant allowHosts")
	},
		func(p *policy.Policy) { p.AllowHosts = nil }},
	{Fuel, func(r *Request) string { return when(r.Policy.Fuel != 0, "cannot count fuel") }, nil},
	{Deterministic, func(r *Request) string { return when(r.Policy.Deterministic, "cannot make a run deterministic") }, nil},
	{Hide, func(r *Request) string { return when(len(r.Policy.Hide) > 0, "cannot hide files") }, nil},
	{Overlay, func(r *Request) string { return when(r.Policy.Overlay, "cannot put an overlay on the project") },
		func(p *policy.Policy) { p.Overlay = false }},
	{Wrapper, func(r *Request) string { // with AllowRun, it is that of the programs
		return when(r.Policy.Sandbox != "" && len(r.Policy.AllowRun) == 0, "has no OS wrapper, so it cannot use "+string(r.Policy.Sandbox))
	},
		func(p *policy.Policy) {
			if len(p.AllowRun) == 0 {
				p.Sandbox = ""
			}
		}},
}

func when(asked bool, lack string) string {
	if !asked {
		return ""
	}
	return lack
}

// Honours reports whether the engine lists s.
func (c Capabilities) Honours(s Setting) bool { return slices.Contains(c.Settings, s) }

// Refuse returns an [*Error] that names the language or first setting of req that
// the engine lacks, or nil.
func (c Capabilities) Refuse(req *Request) error {
	if req.Language == TypeScript && !slices.Contains(c.Languages, TypeScript) {
		return Errorf(CodeUnsupported, "the %s engine does not run TypeScript: use the wasm engine", c.Name)
	}
	for _, o := range optional {
		if lack := o.lack(req); lack != "" && !c.Honours(o.setting) {
			return &Error{Code: CodeUnsupported, Err: Notice{Kind: Unsupported, Setting: o.setting, Fact: "the " + c.Name + " engine " + lack}}
		}
	}
	return nil
}

// DropGrants takes back the grants of p that the engine would refuse. Rules and
// limits stay, so that an engine which cannot enforce one says so.
func (c Capabilities) DropGrants(p *policy.Policy) {
	for _, o := range optional {
		if o.drop != nil && !c.Honours(o.setting) {
			o.drop(p)
		}
	}
}
