package image

import "fmt"

// maxKept bounds the private memory that Reset leaves with an idle Memory.
const maxKept = 2 << 20

// Memory is one instance's linear memory. It implements wazero's
// experimental.LinearMemory, and never moves.
type Memory struct {
	// Ask, if set, may refuse growth to a size within the limit.
	Ask func(size int) bool

	// Frugal makes a checkpoint spare address space, and be slower to save.
	Frugal bool

	image     *Image
	space     []byte // all that is reserved
	size      int    // what the guest can address
	committed int
	limit     int
	refused   bool
	changes   changes // as last found
	onlyFault bool    // no page becomes private but by a fault
	foundAt   int64   // the process's count of faults when changes was last known to hold, or 0
}

// NewMemory returns a copy of the image that can grow to limit bytes.
func (img *Image) NewMemory(limit int) (*Memory, error) {
	if limit < img.Size() {
		return nil, fmt.Errorf("%d bytes cannot hold an image of %d", limit, img.Size())
	}
	space, err := reserve(limit)
	if err != nil {
		return nil, fmt.Errorf("reserving %d MiB of address space: %w", limit>>20, err)
	}
	m := &Memory{image: img, space: space, committed: img.Size(), limit: limit}
	if err = commit(space[:img.Size()]); err == nil {
		err = m.load()
	}
	if err != nil {
		m.Release()
		return nil, fmt.Errorf("loading the memory image: %w", err)
	}
	return m, nil
}

func (m *Memory) load() error {
	part := m.space[m.image.start:m.image.Size()]
	if m.image.file == nil {
		copy(part, m.image.data)
		return nil
	}
	err := overlay(part, m.image.file)
	m.foundAt, m.onlyFault = 0, m.image.pages.keepSmall(m.space[:m.image.Size()])
	return err
}

// Reallocate grows the memory, or returns nil if that would pass its limit.
func (m *Memory) Reallocate(size uint64) []byte {
	if size <= uint64(m.limit) && m.Ask != nil && !m.Ask(int(size)) {
		return nil
	}
	if size > uint64(m.limit) || (int(size) > m.committed && commit(m.space[m.committed:size]) != nil) {
		m.refused = true
		return nil
	}
	m.size, m.committed = int(size), max(m.committed, int(size))
	return m.Bytes()
}

// Free does nothing: wazero may call it while guest code still runs, and
// unmapping then would kill the process. See [Memory.Release].
func (*Memory) Free() {}

// Bytes returns what the guest can address. It is valid until Release.
func (m *Memory) Bytes() []byte { return m.space[:m.size:m.size] }

// Reserved returns the address space that the memory takes.
func (m *Memory) Reserved() int { return len(m.space) }

// Resident returns how much of the memory is its own and not the image's, or else its size.
func (m *Memory) Resident() int {
	if m.foundAt = 0; m.image.pages.find(m.Bytes(), &m.changes) {
		return m.changes.written
	}
	return m.size
}

// Refused reports whether the guest has asked for more than the limit.
func (m *Memory) Refused() bool { return m.refused }

// ForgetRefusal makes [Memory.Refused] tell only of requests from now on.
func (m *Memory) ForgetRefusal() { m.refused = false }

// SetLimit changes the limit, and reports whether it could.
func (m *Memory) SetLimit(limit int) bool {
	if limit < m.size || limit > len(m.space) {
		return false
	}
	m.limit = limit
	return true
}

// Reset makes the memory equal to its image again, and reports whether it could.
// It cannot once the memory has grown, because wazero's never shrinks.
func (m *Memory) Reset() bool {
	if m.size != m.image.Size() {
		return false
	}
	m.refused = false
	return m.restoreChanged() || (wipe(m.Bytes()) == nil && m.load() == nil)
}

// Untouched says that nothing has used the memory since it was reset. The faults
// that the process has had meanwhile then do not cost the next reset a scan.
func (m *Memory) Untouched() {
	if m.foundAt != 0 {
		m.foundAt = countFaults()
	}
}

// restoreChanged copies back just the pages that have been written, if they are
// known and few. They stay private, which spares the next run their faults.
func (m *Memory) restoreChanged() bool {
	if !m.findChanges() || m.changes.written > maxKept {
		return false
	}
	start := m.image.start
	for _, s := range m.changes.spans {
		clear(m.space[min(s.from, start):min(s.to, start)])
		if from := max(s.from, start); from < s.to {
			copy(m.space[from:s.to], m.image.data[from-start:])
		}
	}
	return true
}

// findChanges brings m.changes up to date, and reports whether it could. The first write
// to a page is a fault, whichever thread makes it and even inside a system call. So while
// the whole process has had none, the private pages are those that were found last time.
func (m *Memory) findChanges() bool {
	var faults int64
	if m.onlyFault {
		faults = countFaults()
	}
	if faults != 0 && faults == m.foundAt {
		return true
	}
	if m.foundAt = 0; !m.image.pages.find(m.Bytes(), &m.changes) {
		return false
	}
	m.foundAt = faults
	return true
}

// Release returns the memory to the OS. No guest code may be running on it.
func (m *Memory) Release() {
	if m.space != nil {
		release(m.space)
		m.space, m.size = nil, 0
	}
}

// span is a range of a memory's bytes.
type span struct{ from, to int }

// changes lists the pages of a memory that have been written.
type changes struct {
	spans   []span // in order, and none adjacent
	written int    // their bytes
	mapped  int    // and those of the pages that were only read
}

// add notes mapped pages, which lie after all that were added before.
func (c *changes) add(s span, written bool) {
	c.mapped += s.to - s.from
	if !written {
		return
	}
	c.written += s.to - s.from
	if last := len(c.spans) - 1; last >= 0 && c.spans[last].to == s.from {
		c.spans[last].to = s.to
	} else {
		c.spans = append(c.spans, s)
	}
}
