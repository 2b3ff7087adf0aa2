// Package behaviour is the behaviour suite: tests and benchmarks that run real
// scripts through the public API. It has no code outside its tests.
//
// A case in testdata/scripts is a script NAME, with its expected stdout in
// NAME.out, and optionally NAME.stdin and NAME.exit. The expected files are the
// output of CPython and Node 20 on testdata/project. The cases in
// testdata/modules have the same form, and each goes through one module's API.
// Those in testdata/platforms do what processors and systems are apt to differ on.
//
// IJFW_TEST_WASM_ONLY=1 leaves out the native and goja engines, and
// IJFW_TEST_SLOWDOWN=N multiplies the timeouts of runs by N.
package behaviour
