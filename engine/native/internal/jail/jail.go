// Package jail turns a list of grants into a command line for each OS wrapper.
package jail

// Spec says what a confined process may reach. Its paths are absolute, exist, and
// have their links resolved. The longest that contains a file decides its access.
type Spec struct {
	// ReadOnly holds the system's folders, the interpreter, the project and the
	// like. It leaves out /dev, /proc and /sys, which each wrapper deals with.
	ReadOnly []string

	// Writable holds the run's own folders and the allowed paths.
	Writable []string

	// Masked holds files and folders inside those above that must stay out of reach,
	// but for any longer path that is granted inside them.
	Masked []string

	// Closed holds those of Masked that must give an error, and not seem empty: git would
	// report their files as deleted, and print them from its history.
	Closed []string

	// Pins says that a writable folder inside another must not be renamed.
	Pins bool

	// Views maps paths, such as /project, to granted folders that appear there too, each
	// with all its grants and masks. It is empty unless the wrapper has Mounts.
	Views map[string]string

	// Links maps the paths of symbolic links to their resolved targets. A wrapper
	// that builds a root of its own must make those that it would not show anyway.
	Links map[string]string

	Network bool

	// Dir is the folder to start in.
	Dir string

	// RulesFile is a path that no script can write, where a wrapper may put its rules.
	RulesFile string

	// TempBytes bounds each folder that a wrapper keeps in memory, such as a
	// private /tmp. Zero leaves the wrapper's own bound.
	TempBytes int64
}

// Wrapper is one way to confine a process.
type Wrapper struct {
	// Kind is the name in flags and results.
	Kind string

	// Command returns a command line that runs argv under spec. That command passes
	// on its environment and descriptors 0 to 4, and ends when argv does, with its
	// status or with 128 plus its signal. Command fails, saying why, when the wrapper
	// is absent or cannot enforce spec. argv may be made the first process of a PID
	// namespace. program finds an executable outside the project.
	Command func(spec *Spec, argv []string, program func(name string) (string, error)) ([]string, error)

	// Mounts reports that the wrapper builds a root of its own, and so honours Spec.Views.
	Mounts bool

	// Gap, if set, says what the wrapper leaves unconfined on this machine, which
	// makes its runs degraded. It returns nothing when there is no gap.
	Gap func() string

	// Fix says how to get the wrapper working.
	Fix string
}
