package image

import (
	"bytes"
	"errors"
	"os"
)

// Checkpoint is a state to which a memory can return. Like an image, it leaves
// out the C stack, so it is saved only between calls into the guest.
type Checkpoint struct {
	memory *Memory
	size   int // of the memory, when it was saved
	store  store
}

// store keeps the bytes of a checkpoint. Its mem always begins at the same
// address, and is never shorter than at the last save.
type store interface {
	save(mem []byte) error
	restore(mem []byte) error // which is as long as at the last save
	close()
}

// NewCheckpoint saves the memory as it is now.
func (m *Memory) NewCheckpoint() (*Checkpoint, error) {
	c := &Checkpoint{memory: m, store: m.newStore()}
	if err := c.Save(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (m *Memory) newStore() store {
	if m.image.pages != nil {
		if file := anonymousFile(nil); file != nil {
			var shared []byte // saves are only slower without it
			if !m.Frugal {
				shared, _ = share(file, len(m.space))
			}
			return &backingFile{file: file, shared: shared, pages: m.image.pages}
		}
	}
	return &plainCopy{room: len(m.space)}
}

// Save moves the checkpoint to the memory's present state. After an error, both
// are fit only to be freed.
func (c *Checkpoint) Save() error {
	m := c.memory
	mem := m.Bytes()[m.image.start:]
	c.size = m.size
	err := c.store.save(mem)
	if errors.Is(err, errOutgrown) {
		c.store.close()
		c.store = m.newStore()
		err = c.store.save(mem)
	}
	if errors.Is(err, errNotStored) { // as under a limit on file sizes
		c.store.close()
		c.store = &plainCopy{room: len(m.space)}
		err = c.store.save(mem)
	}
	return err
}

// Restore puts back the saved bytes and size. After an error, the memory is fit
// only to be freed.
func (c *Checkpoint) Restore() error {
	m := c.memory
	for _, part := range [][]byte{m.space[:m.image.start], m.space[c.size:m.size]} {
		if len(part) > 0 {
			if err := wipe(part); err != nil {
				return err
			}
		}
	}
	m.size, m.refused = c.size, false
	return c.store.restore(m.Bytes()[m.image.start:])
}

// Copies returns how many times the memory's bytes are held, between calls.
func (c *Checkpoint) Copies() int {
	if _, copied := c.store.(*plainCopy); copied {
		return 2
	}
	return 1
}

// Close frees the checkpoint.
func (c *Checkpoint) Close() { c.store.close() }

// backingFile keeps a checkpoint in a file that the memory maps copy-on-write. What
// has not changed is thus held once, and the kernel knows what has.
type backingFile struct {
	file    *os.File
	shared  []byte // a view of it, or nil
	pages   *pageMap
	changes changes
	size    int
	saves   int // since the file was last mapped
}

// Pages stay mapped from one save to the next, which spares a short call their faults.
// But each is then scanned by every save, and stored if it was ever written. So
// they are dropped when they pass these bounds, and now and then.
const (
	maxWritten = 1 << 20
	maxMapped  = 16 << 20
	maxSaves   = 128
)

// errNotStored is a failure that has left the memory as it was.
var errNotStored = errors.New("the memory cannot be stored in a file")

func (b *backingFile) save(mem []byte) error {
	c := &b.changes
	if b.size == 0 { // the memory still maps its image, or the file that it shared
		*c = changes{spans: []span{{0, len(mem)}}}
	} else if !b.pages.find(mem, c) {
		return errNotStored
	}
	grown := len(mem) > b.size
	if grown && b.file.Truncate(int64(len(mem))) != nil {
		return errNotStored
	}
	// Small changes skip the system calls. A page that was copied from the file is
	// already in it, so that cannot run out of space, which would be fatal here.
	direct := b.shared != nil && !grown && c.written <= maxWritten
	for _, s := range c.spans {
		if direct {
			copy(b.shared[s.from:s.to], mem[s.from:s.to])
		} else if _, err := b.file.WriteAt(mem[s.from:s.to], int64(s.from)); err != nil {
			return errNotStored
		}
	}
	b.size = len(mem)
	if b.saves++; grown || c.written > maxWritten || c.mapped > maxMapped || b.saves > maxSaves {
		return b.restore(mem)
	}
	return nil
}

func (b *backingFile) restore(mem []byte) error {
	b.saves = 0
	return overlay(mem, b.file)
}

func (b *backingFile) close() {
	if b.shared != nil {
		release(b.shared)
	}
	_ = b.file.Close()
}

// plainCopy keeps a checkpoint as a second copy, where changed pages are not
// known. Its cost grows with the size of the memory.
type plainCopy struct {
	room  int
	space []byte
	size  int
}

func (p *plainCopy) save(mem []byte) (err error) {
	if p.space == nil {
		if p.space, err = reserve(p.room); err != nil {
			return err
		}
	}
	if err := commit(p.space[p.size:len(mem)]); err != nil {
		return err
	}
	p.size = len(mem)
	update(p.space, mem)
	return nil
}

func (p *plainCopy) restore(mem []byte) error {
	update(mem, p.space[:p.size])
	return nil
}

func (p *plainCopy) close() {
	if p.space != nil {
		release(p.space)
	}
}

// update copies only what differs, so that pages of zeros stay without memory.
func update(to, from []byte) {
	for at := 0; at < len(from); at += PageSize {
		if a, b := to[at:][:PageSize], from[at:][:PageSize]; !bytes.Equal(a, b) {
			copy(a, b)
		}
	}
}
