package wasi

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// checkpoint is the descriptors as [System.Save] found them.
type checkpoint struct {
	table         []*descriptor
	descriptors   map[*descriptor]descriptor
	pipes         map[*pipe]pipe
	listed, piped int

	// linked holds the descriptor of each link, which cannot go back.
	linked []*descriptor

	// closed holds the files of those descriptors that the guest has since closed.
	// They stay open on the host, where they could not be opened again.
	closed []*vfs.File

	// changed tells, for the path of each of those files, whether it has since been written to.
	changed map[string]bool

	// A deterministic guest's clock and random numbers.
	virtual, slept time.Duration
	seeded         *rand.ChaCha8
}

// Resume readies the system for another call into its guest, which ends when ctx
// does. It has the standard streams again, if the last call closed them.
func (s *System) Resume(ctx context.Context) {
	s.ctx = ctx
	for fd, device := range [...]vfs.Device{vfs.Stdin, vfs.Stdout, vfs.Stderr} {
		if s.table[fd] == nil {
			s.table[fd] = &descriptor{device: device, read: fd == 0, write: fd > 0}
		}
	}
}

// Save notes the descriptors, with their offsets, flags, locks and pipes, for [System.Restore].
func (s *System) Save() {
	for _, file := range s.saved.closed {
		file.Close()
	}
	s.saved = checkpoint{
		table: slices.Clone(s.table), listed: s.listed, piped: s.piped,
		descriptors: map[*descriptor]descriptor{}, pipes: map[*pipe]pipe{}, changed: map[string]bool{},
		virtual: s.virtual, slept: s.slept, seeded: cloneSource(s.seeded),
	}
	for _, l := range s.links.all {
		s.saved.linked = append(s.saved.linked, l.d)
	}
	for _, d := range slices.Concat(s.table, s.saved.linked) {
		if d == nil {
			continue
		}
		s.saved.descriptors[d] = *d
		if d.file != nil {
			name, _ := withoutJournal(d.file.Path())
			s.saved.changed[name] = false
		}
		if d.pipe != nil {
			s.saved.pipes[d.pipe] = d.pipe.clone()
		}
	}
}

// Restore returns the descriptors to their state at the last Save. What is in
// files stays as it is, and real clocks go on. Deterministic ones go back, with
// the random numbers, or they would tell how far a timeout let the call get.
// Every link ends, and a pipe that had one at the Save fails after what it held then.
func (s *System) Restore() {
	s.unlinkAll(errRolledBack)
	if s.cfg.Deterministic {
		s.virtual, s.slept, s.seeded = s.saved.virtual, s.saved.slept, cloneSource(s.saved.seeded)
	}
	s.saved.revokeJournaled()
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
	for _, d := range s.saved.linked {
		if d.pipe != nil {
			d.pipe.failure = errRolledBack
		}
		s.drop(d)
	}
}

var errForked = errors.New("the session was forked while this stream was open, and the stream stayed with the original")

// CopyFrom makes a new system, and its files, a saved copy of one that is between
// calls. Links stay with the original, and end in the copy as they do in a rollback.
func (s *System) CopyFrom(ctx context.Context, src *System) error {
	all, open := slices.Clone(src.table), map[*vfs.File]vfs.Flags{}
	for _, l := range src.links.all {
		all = append(all, l.d)
	}
	for _, d := range all {
		if d != nil && d.file != nil {
			open[d.file] = vfs.Flags{Read: d.read || !d.write, Write: d.write}
		}
	}
	files, err := s.fs.CopyFrom(ctx, src.fs, open)
	if err != nil {
		return err
	}
	descriptors, pipes := map[*descriptor]*descriptor{nil: nil}, map[*pipe]*pipe{nil: nil}
	for i, d := range all {
		if _, seen := descriptors[d]; !seen {
			if _, seen := pipes[d.pipe]; !seen {
				pipes[d.pipe] = new(d.pipe.clone())
			}
			copied := *d
			copied.file, copied.pipe, descriptors[d] = files[d.file], pipes[d.pipe], &copied
		}
		all[i] = descriptors[d]
	}
	s.table, s.listed, s.piped = slices.Clone(all[:len(src.table)]), src.listed, src.piped
	s.started, s.slept, s.virtual, s.seeded = src.started, src.slept, src.virtual, cloneSource(src.seeded)
	for _, d := range all[len(src.table):] {
		if d.pipe != nil {
			d.pipe.failure = errForked
		}
		s.drop(d)
	}
	s.Save()
	maps.Copy(s.saved.changed, src.saved.changed)
	return nil
}

func (s *System) closeFile(d *descriptor) Errno {
	if _, saved := s.saved.descriptors[d]; saved {
		if _, isJournal := withoutJournal(d.file.Path()); isJournal { // its transaction has ended
			s.noteChange(d)
		}
		s.saved.closed = append(s.saved.closed, d.file)
		return vfs.OK
	}
	return d.file.Close()
}

func cloneSource(source *rand.ChaCha8) *rand.ChaCha8 {
	if source == nil {
		return nil
	}
	return new(*source)
}

func (p pipe) clone() pipe {
	p.unread = slices.Clone(p.unread)
	return p
}
