package image

import (
	"errors"
	"os"
	"slices"
	"sync/atomic"
)

// maxApart bounds the changes that a memory keeps beside a file that it shares.
const maxApart = 8 << 20

// errOutgrown says that a memory is better off with a file of its own. It is as it was.
var errOutgrown = errors.New("the memory has changed too much since it was forked")

// Fork makes m, which has the size of c's memory and its image, a copy of that, and
// returns its checkpoint. Nothing may have changed since c was saved or restored.
// Where c is kept in a file, no page is copied until one of the two changes it.
func (c *Checkpoint) Fork(m *Memory) (*Checkpoint, error) {
	ours, theirs := c.memory.Bytes()[m.image.start:], m.Bytes()[m.image.start:]
	if b, ok := c.store.(*backingFile); ok {
		if b.shared != nil {
			release(b.shared)
		}
		s := &sharedFile{file: b.file, users: new(atomic.Int32), size: len(ours), pages: b.pages}
		s.users.Add(1)
		c.store = s
	}
	s, ok := c.store.(*sharedFile)
	if !ok {
		update(theirs, ours)
		return m.NewCheckpoint()
	}
	s.users.Add(1)
	fork := &Checkpoint{memory: m, size: m.size, store: &sharedFile{
		file: s.file, users: s.users, size: s.size, pages: s.pages, spans: slices.Clone(s.spans), apart: slices.Clone(s.apart),
	}}
	if err := fork.Restore(); err != nil {
		fork.Close()
		return nil, err
	}
	return fork, nil
}

// sharedFile keeps a checkpoint as a file that nobody writes any more, and the pages
// that differ from it. The kernel cannot say which of those a call has changed, so
// each save copies them all, until that has cost as much as a file of its own would.
type sharedFile struct {
	file  *os.File
	users *atomic.Int32
	size  int // of the memory that it holds
	pages *pageMap

	spans []span
	apart []byte // their bytes, one after another
	spent int
}

func (s *sharedFile) save(mem []byte) error {
	var c changes
	if !s.pages.find(mem, &c) {
		return errNotStored
	}
	if s.spent += c.mapped/64 + c.written; c.written > maxApart || s.spent > len(mem) {
		return errOutgrown
	}
	s.spans, s.apart = c.spans, s.apart[:0]
	for _, part := range s.spans {
		s.apart = append(s.apart, mem[part.from:part.to]...)
	}
	return nil
}

func (s *sharedFile) restore(mem []byte) error {
	err := overlay(mem[:s.size], s.file)
	if err == nil && len(mem) > s.size {
		err = wipe(mem[s.size:])
	}
	if err != nil {
		return err
	}
	rest := s.apart
	for _, part := range s.spans {
		rest = rest[copy(mem[part.from:part.to], rest):]
	}
	return nil
}

func (s *sharedFile) close() {
	if s.users.Add(-1) == 0 {
		_ = s.file.Close()
	}
}
