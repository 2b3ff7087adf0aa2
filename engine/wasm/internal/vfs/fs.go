// Package vfs is the file system that a guest sees: a table of mounts over
// host folders and read-only libraries, with an overlay on the project if the
// run has one.
//
// It resolves every path itself, a name at a time, and checks each step against
// the run's [Rules]. The host is only asked about one name in a folder that is
// already open, by a call that cannot leave it: that is the backstop against escapes.
//
// A name is any UTF-8 text of up to 255 bytes without "/" or NUL, on every OS.
// Guests can make links only in their private folders, and can open only regular
// files, folders and the devices mounted for them.
package vfs

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Epoch is the time of files that have none of their own, and of all files in
// a deterministic run: 2025-01-01 00:00:00 UTC.
const Epoch = 1735689600 * int64(time.Second)

// Config describes a file system.
type Config struct {
	Mounts []Mount // which the file system takes over
	Rules  Rules

	// Overlay, if set, lets the guest change a private copy of the project. It is
	// called for the host folder that holds what is written, when that is first needed.
	Overlay func() (string, error)

	// Disk caps the bytes that the guest may add.
	Disk int64

	// Links lets the guest make links in its [Private] folders.
	Links bool

	// Deterministic replaces whatever metadata depends on the host.
	Deterministic bool
}

// FS is one run's file system. It is not safe for concurrent use.
//
// Its methods take a path and the folder, as an absolute guest path without
// links, from which a relative path starts.
type FS struct {
	cfg      Config
	charge   func(units int64)
	compiled *guard

	fixed map[string]*node    // mounts and their parents, by guest path
	inner map[string][]string // the names of those in each folder, once one is listed
	tops  []*node             // the mounts of granted host paths
	known map[string]*node    // folders already resolved, by guest path
	held  []*node             // folders with an open root, oldest first
	files map[*File]struct{}

	listed  listedNames
	overlay *overlay
	links   ownLinks

	spared int // see HoldFolders

	disk      ledger
	overrides map[fileID]override
	refusals  []Refusal
}

// New returns a file system without touching the host's.
func New(cfg Config) *FS {
	f := &FS{
		cfg:       cfg,
		charge:    func(int64) {},
		fixed:     make(map[string]*node, len(cfg.Mounts)+3),
		known:     map[string]*node{},
		files:     map[*File]struct{}{},
		disk:      ledger{limit: cfg.Disk, accounts: map[fileID]*account{}},
		overrides: map[fileID]override{},
	}
	f.mountAll(cfg.Mounts)
	if cfg.Overlay != nil {
		f.mountOverlay()
	}
	return f
}

// Meter sets the function that is told of work on paths and listings. It may
// panic to stop the run; Close still releases everything.
func (f *FS) Meter(charge func(units int64)) { f.charge = charge }

// Unmetered does work of the host's own, such as after the run has ended. It
// charges nothing, and gives the work up when ctx ends.
func (f *FS) Unmetered(ctx context.Context, work func() error) (err error) {
	type stopped struct{}
	defer f.Meter(f.charge)
	defer func() {
		if cause := recover(); cause == (stopped{}) {
			err = context.Cause(ctx)
		} else if cause != nil {
			panic(cause)
		}
	}()
	f.Meter(func(int64) {
		if ctx.Err() != nil {
			panic(stopped{})
		}
	})
	return work()
}

// Close releases every host descriptor, those of open files included.
func (f *FS) Close() error {
	var errs []error
	for file := range f.files {
		errs = append(errs, file.release())
	}
	f.Forget()
	return errors.Join(errs...)
}

// Rest releases the folders and forgets the refusals, as between the calls of a
// session. Open files stay open.
func (f *FS) Rest() {
	f.Forget()
	f.refusals, f.disk.refused = nil, false
	for _, n := range f.tops {
		if n.kind == Directory {
			n.info = nil // it may be made anew, and is then inspected as by a new run
		}
	}
	if f.overlay != nil {
		f.overlay.project.info = nil
	}
}

// Filled says that somebody else has made the [Private] folder at guest, and put files there.
func (f *FS) Filled(guest string) { f.fixed[guest].unborn = false }

// DiskRefused reports whether a write met the disk limit.
func (f *FS) DiskRefused() bool { return f.disk.refused }

// DiskUsage returns the disk limit, and the bytes counted against it.
func (f *FS) DiskUsage() (limit, used int64) { return f.disk.limit, f.disk.used }

// Why is the cause of a [Refusal].
type Why string

// The causes.
const (
	ReadOnly Why = "read-only"
	Hidden   Why = "hidden"
	NotFound Why = "not found"
	NoLinks  Why = "no links"
)

// Refusal is a guest path that could not be used.
type Refusal struct {
	Path string
	Why  Why
}

const maxRefusals = 16

// Refusals returns the last few distinct refusals, oldest first. Misses in a
// library, which every import causes, are left out. A Hidden refusal does not
// mean that the file exists.
func (f *FS) Refusals() []Refusal { return slices.Clone(f.refusals) }

func (f *FS) refuse(path string, why Why) {
	refusal := Refusal{path, why}
	f.refusals = slices.DeleteFunc(f.refusals, func(r Refusal) bool { return r == refusal })
	if len(f.refusals) == maxRefusals {
		f.refusals = slices.Delete(f.refusals, 0, 1)
	}
	f.refusals = append(f.refusals, refusal)
}
