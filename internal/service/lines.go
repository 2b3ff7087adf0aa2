package service

import (
	"container/list"
	"context"
	"slices"
	"sync"
)

// Lines lets the jobs of a session take turns, in the order in which they came. The zero value is ready.
type Lines struct {
	mu  sync.Mutex
	all map[string]*list.List // of *waiter, and never empty
}

type waiter struct {
	left int           // lines in which it is not yet the first
	turn chan struct{} // closed when there are none
}

func (w *waiter) advance() {
	if w.left--; w.left == 0 {
		close(w.turn)
	}
}

// Join takes a place in the line of each key at once, so that no two wait for each other. wait
// reports false if ctx ended first. Call leave either way: nothing of the job is kept after that.
func (ls *Lines) Join(keys ...string) (wait func(context.Context) bool, leave func()) {
	keys = slices.Compact(keys)
	if len(keys) == 0 {
		return func(context.Context) bool { return true }, func() {}
	}
	w, places := &waiter{left: len(keys), turn: make(chan struct{})}, make([]*list.Element, len(keys))
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.all == nil {
		ls.all = map[string]*list.List{}
	}
	for i, key := range keys {
		if ls.all[key] == nil {
			ls.all[key] = list.New()
			w.advance()
		}
		places[i] = ls.all[key].PushBack(w)
	}
	first := w.left == 0
	wait = func(ctx context.Context) bool {
		if !first {
			select {
			case <-w.turn:
			case <-ctx.Done():
				return false
			}
		}
		return true
	}
	return wait, func() {
		ls.mu.Lock()
		defer ls.mu.Unlock()
		for i, key := range keys {
			line, led := ls.all[key], places[i].Prev() == nil
			if line.Remove(places[i]); line.Len() == 0 {
				delete(ls.all, key)
			} else if led {
				line.Front().Value.(*waiter).advance()
			}
		}
	}
}
