// Package manual tests the documentation: its examples run and print what they
// show, its links resolve, and the tests that it names exist. "Writing docs" in
// CONTRIBUTING.md has the conventions.
package manual
