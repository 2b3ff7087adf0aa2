package engine

import "fmt"

// Code classifies an [Error]. Later releases may add values. A Code is itself
// an error, so that errors.Is(err, code) tests for it.
type Code string

// The codes.
const (
	CodeBadLanguage Code = "COMPUTE_BAD_LANGUAGE"
	CodeBadRequest  Code = "COMPUTE_BAD_REQUEST"
	CodeUnsupported Code = "COMPUTE_UNSUPPORTED"
	CodeStartFailed Code = "COMPUTE_START_FAILED"
	CodeVMOnlyJS    Code = "VM_ONLY_JS_ONLY"

	CodeSessionClosed   Code = "COMPUTE_SESSION_CLOSED"
	CodeTooManySessions Code = "COMPUTE_TOO_MANY_SESSIONS"

	CodeSandboxUnavailable   Code = "COMPUTE_SANDBOX_UNAVAILABLE"
	CodePythonNotOnPath      Code = "PYTHON_NOT_ON_PATH"
	CodePythonBundledMissing Code = "PYTHON_BUNDLED_MISSING"
	CodePythonHostPath       Code = "PYTHON_HOST_PATH_INVALID"
	CodeNodeNotOnPath        Code = "NODE_NOT_ON_PATH"
)

func (c Code) Error() string { return string(c) }

// Error says why a script could not be run.
type Error struct {
	Code Code
	Err  error // names the value at fault and the fix
}

// Errorf returns an [*Error] whose message is formatted as by [fmt.Errorf].
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the code and the cause.
func (e *Error) Unwrap() []error { return []error{e.Code, e.Err} }
