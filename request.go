package ijfw

import (
	"io"
	"io/fs"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Language is a script's language.
type Language = engine.Language

// The languages.
const (
	Python     Language = engine.Python
	JavaScript Language = engine.JavaScript
	TypeScript Language = engine.TypeScript // on the wasm engine; types are not checked
)

// ParseLanguage accepts python, py and python3; js, javascript and node; or ts and
// typescript, in any case. Anything else gives [ErrBadLanguage].
func ParseLanguage(name string) (Language, error) {
	return resolve.Language(name, "")
}

// Request describes one run.
type Request struct {
	// Language takes any spelling that [ParseLanguage] does. If it is empty,
	// the extension of FileName decides: .py; .js, .mjs or .cjs; or .ts, .mts, .cts,
	// .tsx or .jsx.
	Language Language

	// AcceptTypeScript makes the wasm engine run a [JavaScript] script as
	// TypeScript if it is not valid JavaScript.
	AcceptTypeScript bool

	// Script is the source text: not empty, and at most 16 MiB. It may be a
	// file's bytes as saved: UTF-8, UTF-16, or what a Python coding line names.
	Script string

	// FileName names the script in tracebacks; the file is never read. If it is
	// the host path of a file in the project, the script can import its
	// neighbours. Empty means inline code, and "-" a script from stdin.
	FileName string

	// Args are the script's arguments, without its own name.
	Args []string

	// Stdin is the script's standard input; nil means empty. A Read that blocks
	// does not hold up a stop, and may still be pending when Run returns.
	Stdin io.Reader

	// Stdout and Stderr, if set, receive all output as it is produced. They are
	// called one at a time and may be the same writer. A failed Write ends the
	// run with [ReasonCanceled]. One that blocks holds the script until its
	// timeout; that Write alone may still be pending when Run returns.
	Stdout, Stderr io.Writer

	// Policy lists the run's grants and limits.
	Policy policy.Policy

	// Functions are what the script can call, by name: in Python's module host,
	// and on JavaScript's global host. Only the wasm engine offers them. A name
	// is an ASCII letter, then letters, digits and underscores, and no keyword of Python's.
	Functions map[string]Function

	// Tools are offered like Functions, and named by the same rule.
	Tools map[string]Tool

	// Files, if set, is copied into the scratch folder before the script starts. It
	// may hold up to 10,000 regular files and folders, within Policy.Disk bytes.
	Files fs.FS

	// Inputs become the script's global variables. Each is encoded as by
	// [encoding/json.Marshal], and together they may have 16 MiB. Only the wasm engine can set them.
	Inputs map[string]any

	// ReturnValue asks for the script's last expression, in Result.Returned. One that
	// JSON cannot carry fails the script with a TypeError. Only the wasm engine can do this.
	ReturnValue bool

	// ReturnFiles asks for the files that the script made or changed in the scratch
	// folder, in Result.Files.
	ReturnFiles bool

	// Collect, if set, is called like Inspect if the script made or changed any files
	// there, with their names. It suits files that are too large for ReturnFiles.
	Collect func(scratch fs.FS, made []string)

	// SessionID names the log folder; see [WithLog]. Empty means 16 random hex
	// digits. An id that is not a safe folder name is changed into one.
	SessionID string

	// OutDir, if set, is a folder that receives the files left in the scratch
	// folder, however the run ends. It is made, if missing, before the script
	// starts. Nothing in it is replaced: if report.csv is taken, the new file
	// is report.1.csv, and a warning says so.
	OutDir string

	// Inspect, if set, is called once the script has ended, however it did, with
	// a read-only view of the scratch folder that lasts until Inspect returns.
	// Nothing is copied. On the native engine a script can leave links and named
	// pipes there, so open only what a listing shows to be a regular file.
	Inspect func(scratch fs.FS)

	// Engine executes the script. Empty means [EngineWasm].
	Engine Engine
}
