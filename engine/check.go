package engine

// Check is the outcome of trying one way to run scripts.
type Check struct {
	// Engine is wasm, goja or native.
	Engine string `json:"engine"`

	// Sandbox is the kind that a run would report.
	Sandbox string `json:"sandbox"`

	// Works reports that a trial run succeeded.
	Works bool `json:"works"`

	// Degraded reports that files, network or processes are not fully confined.
	Degraded bool `json:"degraded"`

	// Enforces lists which of files, network, processes, time, memory, disk and
	// fuel are confined or limited. It is empty unless Works is set.
	Enforces []string `json:"enforces"`

	// Problem says what is wrong or missing, and Fix what to do about it.
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Interpreter describes what an engine would run a language on.
type Interpreter struct {
	Engine   string   `json:"engine"`
	Language Language `json:"language"`

	// Version has the name too, as in "CPython 3.13.5". It is empty if none was found.
	Version string `json:"version,omitempty"`

	// Path is empty for an embedded interpreter.
	Path string `json:"path,omitempty"`

	// Problem says why there is none, with the fix.
	Problem string `json:"problem,omitempty"`

	// Cause is the error behind Problem, from which the runner words the fix.
	Cause error `json:"-"`
}
