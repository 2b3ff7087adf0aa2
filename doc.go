// Package ijfw runs untrusted Python and JavaScript in a WebAssembly sandbox.
// The interpreters are embedded, so the host needs neither Python nor Node,
// and the package needs no cgo.
//
// # Running a script
//
// Make one [Runner] with [New] and share it. Each [Runner.Run] takes a
// [Request] and gives its script a fresh interpreter:
//
//	runner, err := ijfw.New()
//	if err != nil {
//		return err
//	}
//	defer runner.Close()
//
//	res, err := runner.Run(ctx, ijfw.Request{
//		Language: ijfw.Python,
//		Script:   "print(6 * 7)",
//		Policy:   policy.Policy{ProjectRoot: dir, Timeout: 5 * time.Second},
//	})
//
// The first run of a language on a machine compiles its interpreter, which
// takes a few seconds and is cached. [Runner.Warm] does that ahead of time.
// Each [Option] of New sets something that all runs share, such as that cache.
//
// # Saying what it may do
//
// A script reaches only what the request's [policy.Policy] grants. The zero
// policy gives it an empty folder of its own, no other files, no network, and
// the default limits on time, memory, disk and output. A project, as above, is
// a folder that it can read at /project.
//
// # Reading the outcome
//
// An error means that the script could not be run. It is an [*Error]; test it
// with [errors.Is] against a [Code], such as [ErrBadRequest]. A script that
// fails, is cancelled or meets a limit gives a [Result] and no error:
// [Result.OK] says whether it succeeded, and its [Reason] why it ended.
//
// # Going further
//
// A [Function] lets a script call your own code, such as a search or one web
// API. [Func] makes one from an ordinary Go function.
//
// A [Session], from [Runner.Open], keeps its variables from one [Call] to the
// next as a notebook does, and undoes a call that is stopped. It has nothing to
// do with a request's SessionID, which only names a folder of logs.
//
// An [Engine] is what runs the script. [EngineWasm] is the default.
// [EngineNative] runs the host's own Python or Node under a sandbox of the
// operating system, for compiled packages, subprocesses and the network.
// [Runner.Doctor] reports what works on this machine.
//
// # What to read next
//
// The manual is in the repository's docs folder. Start with docs/tasks/go.md,
// and read docs/security.md for what the sandbox promises and what it does not.
// Most programs need only this package and [policy].
package ijfw
