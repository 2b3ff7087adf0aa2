// Package service holds the Go functions that a guest reaches by name through
// ijfw.call. docs/contributing/guest-abi.md lists them.
//
// A service trusts nothing in its arguments, charges fuel for the work that it
// does, in steps short enough for a stop to land, and bounds the host memory
// that it takes.
package service

import (
	"fmt"
	"maps"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasi"
)

// MaxArgs is the most arguments that a call may have, its name included.
const MaxArgs = 32

// A handler serves one name. args point into guest memory and are valid only
// until it returns. The reply may be kept until the next call.
type handler struct {
	args int // how many it needs
	call func(s *Session, args [][]byte) (reply []byte, err error)
}

// handlers is filled by each group's file, at initialisation.
var handlers = map[string]handler{}

func register(group map[string]handler) { maps.Copy(handlers, group) }

// Session is the services' state for one run.
type Session struct {
	// Script is what the run.* services tell the guest.
	Script Script

	// Functions is what the host.* services offer.
	Functions Functions

	// Programs is what the program.* services offer.
	Programs Programs

	// Hosts is what the http.* services offer.
	Hosts Hosts

	// System holds the guest's descriptors, for services that link them to streams on the host.
	System *wasi.System

	// Compile serves the code.* services. It is nil in an instance that is itself compiling.
	Compile Compiler

	// Files and Request are the run's, for services that look at the project.
	Files   *vfs.FS
	Request *engine.Request

	// Charge pays fuel. It panics when the run must stop.
	Charge func(units int64)

	// StreamMemory bounds the host memory of open compression streams, in bytes.
	StreamMemory int

	// Warnings holds what the guest has passed to run.warn.
	Warnings []string

	streams streamTable
}

// Close frees what the services hold for the run.
func (s *Session) Close() { s.streams.closeAll() }

// Call runs the named service.
func (s *Session) Call(name []byte, args [][]byte) ([]byte, error) {
	h, ok := handlers[string(name)]
	if !ok {
		return nil, fmt.Errorf("there is no host service %.64q", name)
	}
	if len(args) < h.args {
		return nil, fmt.Errorf("%s needs %d arguments, not %d", name, h.args, len(args))
	}
	return h.call(s, args)
}
