package wasi

import (
	"context"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// checkpoint is the descriptors as [System.Save] found them.
type checkpoint struct {
	table         []*descriptor
	descriptors   map[*descriptor]descriptor
	pipes         map[*pipe]pipe
	listed, piped int

	// closed holds the files of those descriptors that the guest has since closed.
	// They stay open on the host, where they could not be opened again.
	closed []*vfs.File
}

// Resume readies the system for another call into its guest, which ends when ctx does.
func (s *System) Resume(ctx context.Context) { s.ctx = ctx }

// Save notes the descriptors, with their offsets, flags, locks and pipes, for [System.Restore].
func (s *System) Save() {
	for _, file := range s.saved.closed {
		file.Close()
	}
	s.saved = checkpoint{
		table: slices.Clone(s.table), listed: s.listed, piped: s.piped,
		descriptors: map[*descriptor]descriptor{}, pipes: map[*pipe]pipe{},
	}
	for _, d := range s.table {
		if d == nil {
			continue
		}
		s.saved.descriptors[d] = *d
		if d.pipe != nil {
			s.saved.pipes[d.pipe] = d.pipe.clone()
		}
	}
}

// Restore returns the descriptors to their state at the last Save. What is in
// files stays as it is, and clocks and random numbers go on.
func (s *System) Restore() {
	for _, d := range s.table {
		if _, saved := s.saved.descriptors[d]; d != nil && d.file != nil && !saved {
			d.file.Close()
		}
	}
	for d, was := range s.saved.descriptors {
		*d = was
	}
	for p, was := range s.saved.pipes {
		*p = was.clone()
	}
	s.table, s.listed, s.piped = slices.Clone(s.saved.table), s.saved.listed, s.saved.piped
	s.saved.closed = nil
}

func (s *System) closeFile(d *descriptor) Errno {
	if _, saved := s.saved.descriptors[d]; saved {
		s.saved.closed = append(s.saved.closed, d.file)
		return vfs.OK
	}
	return d.file.Close()
}

func (p pipe) clone() pipe {
	p.unread = slices.Clone(p.unread)
	return p
}
