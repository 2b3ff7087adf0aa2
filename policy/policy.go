// Package policy describes what a run may do.
package policy

import "time"

// Units for the byte limits of a [Policy].
const (
	KiB = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// The limits that apply where a [Policy] leaves a field zero.
const (
	DefaultTimeout   = 30 * time.Second
	DefaultMemory    = 512 * MiB
	DefaultDisk      = 1 * GiB
	DefaultMaxOutput = 100 * MiB

	DefaultMaxHostCalls   = 10_000
	DefaultMaxHostPayload = 4 * MiB
	DefaultMaxHostOverlap = 32

	DefaultMaxHTTPRequests = 1000
	DefaultMaxHTTPBytes    = 256 * MiB
)

// DefaultMaxTimeout is the longest timeout that a runner allows, unless its
// operator sets another cap.
const DefaultMaxTimeout = 300 * time.Second

// Cwd names the folder in which a script starts.
type Cwd string

// The folders in which a script can start.
const (
	CwdScratch Cwd = "scratch" // the run's own empty folder
	CwdProject Cwd = "project" // the project
)

// Sandbox names an OS wrapper for the native engine.
type Sandbox string

// The wrappers that can be asked for. Those for Linux are in order of preference.
const (
	Bwrap       Sandbox = "bwrap"
	Nsjail      Sandbox = "nsjail"
	Landlock    Sandbox = "landlock"
	Firejail    Sandbox = "firejail"
	SandboxExec Sandbox = "sandbox-exec" // macOS
)

// Policy lists a run's grants and limits. The zero value grants nothing and
// has the default limits.
type Policy struct {
	// ProjectRoot is a folder that the script can read and not change.
	// Empty means no project.
	ProjectRoot string

	// Overlay lets the script change the project, but only a private copy of it,
	// which counts against Disk. The result has the changes, and a patch. An
	// allowed or read-only path in the project keeps the access that it grants.
	// Only the wasm engine has an overlay.
	Overlay bool

	// Cwd is where the script starts. Empty means [CwdScratch].
	Cwd Cwd

	// AllowedPaths are files or folders that the script can read and change.
	// Links are resolved first, and a missing path is an error.
	AllowedPaths []string

	// ReadPaths are like AllowedPaths, but read-only.
	ReadPaths []string

	// PythonPaths are folders of pure-Python packages, such as the target of
	// pip install --target. A Python script can read them and import from them,
	// after the standard library.
	PythonPaths []string

	// Hide holds patterns in gitignore syntax, relative to ProjectRoot. The
	// script can neither open nor list what they match, by any spelling or
	// symbolic link. Hard links that already exist are not covered. Under a wrapper,
	// on the native engine or in a program of AllowRun, their names can still be seen.
	Hide []string

	// AllowRun names programs on the host's PATH, such as "git", that a script on the wasm
	// engine may start. Each runs under an OS wrapper, with the run's grants and no network.
	// The wrapper is the boundary, and not this list: a program can start any other that it
	// can read. The run is refused if no wrapper works, or if it is Deterministic.
	AllowRun []string

	// AllowHosts lists those that a script on the wasm engine may reach by HTTP or HTTPS, each as
	// HOST or HOST:PORT. Without a port, 80 and 443 are meant, and "*.example.com" covers
	// subdomains. A name that leads to an address which is not public is refused, unless that
	// address is listed too. The run is refused if it is Deterministic.
	AllowHosts []string

	// HostHeaders are added to the requests to some of those hosts, unseen by the script.
	HostHeaders []HostHeader

	// AllowNet grants the network. Only the native engine has one.
	AllowNet bool

	// Env holds variables for the script. They are passed as given.
	Env map[string]string

	// Timeout bounds the wall-clock time of the script, not counting one-time
	// preparation. Zero means [DefaultTimeout].
	Timeout time.Duration

	// Fuel is a work budget that is the same on every machine. Zero means
	// unlimited. Counts are stable within one release. Only the wasm engine
	// counts fuel.
	Fuel int64

	// Memory caps the interpreter's memory, in bytes. Zero means
	// [DefaultMemory]. A refused allocation is the language's ordinary error.
	Memory int64

	// Disk caps the bytes that the script may add, over all writable paths.
	// Zero means [DefaultDisk]. A refused write fails with ENOSPC.
	Disk int64

	// MaxOutput caps stdout plus stderr, in bytes; one more stops the run.
	// Zero means the runner's cap, which is [DefaultMaxOutput] unless changed.
	MaxOutput int64

	// MaxHostCalls caps the calls to host functions. Zero means
	// [DefaultMaxHostCalls]. A call beyond it raises HostError in the script.
	MaxHostCalls int64

	// MaxHostPayload caps the arguments of one such call, and again its result,
	// in bytes of JSON. Zero means [DefaultMaxHostPayload]. More raises HostError.
	MaxHostPayload int64

	// MaxHostOverlap caps the calls to tools that are under way at once, at 128 or
	// fewer. Zero means [DefaultMaxHostOverlap]. Further calls wait their turn.
	MaxHostOverlap int

	// MaxHTTPRequests caps the requests to AllowHosts, redirects and refused ones
	// included. Zero means [DefaultMaxHTTPRequests]. One more is an error in the script.
	MaxHTTPRequests int64

	// MaxHTTPBytes caps those requests and their responses together. Zero means
	// [DefaultMaxHTTPBytes]. More is an error in the script.
	MaxHTTPBytes int64

	// Deterministic fixes the clock and the random seed, and makes sleeps take
	// no real time: the same inputs give the same output and fuel. Only the
	// wasm engine can do this.
	Deterministic bool

	// Sandbox is the wrapper that the native engine must use. Empty means the
	// strongest that works here.
	Sandbox Sandbox

	// AllowDegraded lets the native engine run a script whose files, network or
	// processes are confined only in part, or not at all, when nothing better
	// works here.
	AllowDegraded bool
}
