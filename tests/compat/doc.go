// Package compat holds the command against the last release: its flags, JSON
// fields and MCP schemas. Each probe asks the built binary and writes down what
// it finds as facts, one a line. Every fact in testdata/released.txt must still
// be found, so an addition passes, and a removal or a change of type fails.
//
// scripts/apidiff.sh does the same for the Go API.
package compat
