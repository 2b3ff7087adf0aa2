// Package ijfw runs untrusted Python and JavaScript in a WebAssembly sandbox.
// The interpreters are embedded, so the host needs neither Python nor Node.
//
// Make one [Runner] with [New] and share it. Each [Runner.Run] gets a fresh
// interpreter, which reaches only what the request's [policy.Policy] grants.
//
// An error means that the script could not be run; test it with [errors.Is]
// against a [Code]. A script that fails, is cancelled or meets a limit gives a
// [Result] and no error.
package ijfw
