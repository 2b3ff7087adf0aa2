// Package sdk compares the speed of the Python and Node packages with the library's.
// Their tests are in sdk/, and sdk/check.sh runs them.
package sdk
