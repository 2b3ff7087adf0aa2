package service

import (
	"context"
	"slices"
	"sync"
)

// Lines lets the jobs of a session take turns, in the order in which they came. The zero value is ready.
type Lines struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// Join takes a place in the line of each key at once, so that no two wait for each other. wait
// reports false if ctx ended first. Call leave either way.
func (ls *Lines) Join(keys ...string) (wait func(context.Context) bool, leave func()) {
	var ahead []chan struct{}
	done := make(chan struct{})
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.last == nil {
		ls.last = map[string]chan struct{}{}
	}
	for _, key := range slices.Compact(keys) {
		if last := ls.last[key]; last != nil {
			ahead = append(ahead, last)
		}
		ls.last[key] = done
	}
	wait = func(ctx context.Context) bool {
		for ; len(ahead) > 0; ahead = ahead[1:] {
			select {
			case <-ahead[0]:
			case <-ctx.Done():
				return false
			}
		}
		return true
	}
	pass := func() {
		wait(context.Background())
		ls.mu.Lock()
		defer ls.mu.Unlock()
		close(done)
		for _, key := range keys {
			if ls.last[key] == done {
				delete(ls.last, key)
			}
		}
	}
	return wait, func() {
		if len(ahead) > 0 { // those behind must still wait for those ahead
			go pass()
		} else {
			pass()
		}
	}
}
