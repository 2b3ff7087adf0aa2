package engine

import (
	"context"
	"io"
)

// Launcher starts the host's programs for a script that runs on another engine.
type Launcher interface {
	// OpenPrograms gets ready to start those that req's policy allows, with its grants and
	// folders. It returns an [*Error] if they could not be confined.
	OpenPrograms(ctx context.Context, req *Request) (_ Programs, warnings []string, _ error)
}

// Programs starts the programs of one run or session. It is not safe for concurrent use.
type Programs interface {
	// Start returns once the program is confined. It ends, with all that it has started, when
	// ctx does. An error that the script should see as ENOENT wraps [io/fs.ErrNotExist].
	Start(ctx context.Context, p *Program) (Child, error)

	// Close frees what is held, once every program has ended.
	Close()
}

// Program is one to start. Its paths are as the script sees them.
type Program struct {
	// Name is one of the policy's AllowRun, and Args are those that follow it.
	Name string
	Args []string
	Env  map[string]string
	Dir  string

	// NoStdin gives it the null device, and OneOutput makes its stderr its stdout.
	NoStdin, OneOutput bool

	// FileSize bounds each file that it writes.
	FileSize int64

	// Holds is told from time to time, on any goroutine, how much memory the program and its
	// own children hold. They are killed if it returns false.
	Holds func(bytes int64) bool

	// Warn receives, during Start, what the caller of the run should know.
	Warn func(text string)
}

// Child is a running program.
type Child interface {
	// Streams returns the ends of its pipes, which the caller closes.
	Streams() (stdin io.WriteCloser, stdout, stderr io.ReadCloser)

	// Signal sends one, by a name such as "SIGTERM", to the program or to its whole group.
	// It reports whether the name is known, and may be called at any time.
	Signal(name string, group bool) bool

	// Wait must be called once. It returns when the program and all that it started have ended.
	Wait() Exit
}

// Exit says how a [Child] ended.
type Exit struct {
	Code   int
	Signal string // set instead of Code

	// Limit says for which one the program was killed, if it was.
	Limit string

	// Unread is what was still in the pipe of its stdin, which Wait has closed.
	Unread []byte
}
