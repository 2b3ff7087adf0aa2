package image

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
