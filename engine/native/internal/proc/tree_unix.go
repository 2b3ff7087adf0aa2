//go:build unix

package proc

import (
	"cmp"
	"os"
	"time"
)

// member is a process, as seen at one moment.
type member struct {
	pid, parent int
	born        uint64 // tells it from a later process with the same pid
	threads     int
	ended       bool
}

// tree follows a process's descendants.
type tree struct {
	root int // or 0 for this process

	// known maps the pid of each to its birth, for an OS that lets orphans go.
	known map[int]uint64
}

// members returns the descendants, parents first.
func (t *tree) members() []member {
	root := cmp.Or(t.root, os.Getpid())
	var found []member
	children := map[int][]member{}
	for _, m := range candidates(root) {
		if born, ok := t.known[m.pid]; m.parent == root || ok && born == m.born {
			found = append(found, m)
		} else {
			children[m.parent] = append(children[m.parent], m)
		}
	}
	t.known = map[int]uint64{}
	for i := 0; i < len(found); i++ {
		m := found[i]
		t.known[m.pid] = m.born
		found = append(found, children[m.pid]...)
		delete(children, m.pid)
	}
	return found
}

// measure returns the memory that the tree holds, and the limit that it has passed, if any.
func (t *tree) measure(memory int64) (used int64, passed Limit) {
	members := t.members()
	threads := 0
	for _, m := range members {
		threads += m.threads
	}
	if len(members) > MaxProcesses || threads > MaxThreads {
		return 0, LimitProcesses
	}
	for _, m := range members {
		used += privateMemory(m, false)
	}
	if used > memory { // that counted twice what a fork shares, and the exact figure is slow
		used = 0
		for _, m := range members {
			used += privateMemory(m, true)
		}
	}
	if used > memory {
		passed = LimitMemory
	}
	return used, passed
}

// end kills descendants until none is left. reaped is closed once this process has no children.
func (t *tree) end(reaped <-chan struct{}) {
	for pause := time.Millisecond; ; pause = min(2*pause, watchEvery) {
		if adoptsOrphans {
			select {
			case <-reaped:
				return
			default:
			}
		}
		alive := false
		for _, m := range t.members() {
			alive = alive || !m.ended
			kill(m)
		}
		select {
		case <-reaped:
			if adoptsOrphans || !alive {
				return
			}
			time.Sleep(pause)
		case <-time.After(pause):
		}
	}
}
