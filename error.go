package ijfw

import "github.com/ijfw/ijfw-wasm/engine"

// Error says why a script could not be run. Every error from [New],
// [ParseLanguage], [Runner.Run], [Runner.Warm], [Runner.Open] and [Session.Run]
// is an *Error, whose Code field classifies it and whose message names the
// value at fault.
type Error = engine.Error

// Code classifies an [Error]. It is itself an error, so that
// errors.Is(err, ijfw.ErrBadRequest) works. Later releases may add values.
type Code = engine.Code

// The codes.
const (
	// ErrBadLanguage is COMPUTE_BAD_LANGUAGE: a missing or unknown language.
	ErrBadLanguage Code = engine.CodeBadLanguage

	// ErrBadRequest is COMPUTE_BAD_REQUEST: an empty script, a missing path, a
	// negative limit and the like.
	ErrBadRequest Code = engine.CodeBadRequest

	// ErrUnsupported is COMPUTE_UNSUPPORTED: the engine cannot enforce a rule
	// or provide a grant that the request asks for.
	ErrUnsupported Code = engine.CodeUnsupported

	// ErrStartFailed is COMPUTE_START_FAILED: the interpreter did not start, or
	// the runner is closed.
	ErrStartFailed Code = engine.CodeStartFailed

	// ErrSessionClosed is COMPUTE_SESSION_CLOSED: the session was closed, or has
	// expired. Its state is gone.
	ErrSessionClosed Code = engine.CodeSessionClosed

	// ErrTooManySessions is COMPUTE_TOO_MANY_SESSIONS: see [WithMaxSessions].
	ErrTooManySessions Code = engine.CodeTooManySessions

	// ErrSandboxUnavailable is COMPUTE_SANDBOX_UNAVAILABLE: no OS wrapper works
	// here, and the policy does not accept a degraded run.
	ErrSandboxUnavailable Code = engine.CodeSandboxUnavailable

	// ErrVMOnlyJS is VM_ONLY_JS_ONLY: Python was given to the goja engine.
	ErrVMOnlyJS Code = engine.CodeVMOnlyJS

	// ErrPythonNotOnPath is PYTHON_NOT_ON_PATH: the native engine found no Python 3.
	ErrPythonNotOnPath Code = engine.CodePythonNotOnPath

	// ErrPythonBundledMissing is PYTHON_BUNDLED_MISSING: IJFW_HOST is wayland,
	// and that host's own Python is not there.
	ErrPythonBundledMissing Code = engine.CodePythonBundledMissing

	// ErrPythonHostPathInvalid is PYTHON_HOST_PATH_INVALID: IJFW_HOST is
	// wayland, and that host's folder is not an absolute path.
	ErrPythonHostPathInvalid Code = engine.CodePythonHostPath

	// ErrNodeNotOnPath is NODE_NOT_ON_PATH: the native engine found no Node.
	ErrNodeNotOnPath Code = engine.CodeNodeNotOnPath
)
