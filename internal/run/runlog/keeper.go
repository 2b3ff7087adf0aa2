package runlog

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Keeper prunes the roots that a runner logs to, in the background. Listing a root
// costs as much as it holds, so that is done once an eighth of a limit has gone by.
// A nil Keeper does nothing.
type Keeper struct {
	age  time.Duration
	size int64

	mu      sync.Mutex
	roots   map[string]Root
	live    map[string]bool // the logs being written
	latest  string          // and the last one finished, whose reader has had no time yet
	written int64           // since the last pruning

	wake, stop, done chan struct{}
}

// The stamp's time tells a process that has just started when another last pruned a
// crowded root, so that a command for each run does not list it each time.
const (
	stampName = ".pruned"
	crowded   = 1000
	patience  = time.Minute
)

// NewKeeper keeps logs for age, and within size bytes a root. Zero means no limit.
func NewKeeper(age time.Duration, size int64) *Keeper {
	if age == 0 && size == 0 {
		return nil
	}
	k := &Keeper{
		age: cmp.Or(age, math.MaxInt64), size: cmp.Or(size, math.MaxInt64), roots: map[string]Root{}, live: map[string]bool{},
		wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{}),
	}
	go k.work()
	return k
}

// Watch spares a log until it is closed, and then counts it.
func (k *Keeper) Watch(log *Log) {
	if k == nil {
		return
	}
	name := filepath.Base(log.path)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.live[name] = true
	log.closed = func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.live, name)
		k.latest = name
		if k.written += onDisk(log.size); log.alone {
			k.written += 2 * block
		}
		due := k.written > k.size/8
		if _, known := k.roots[log.Root()]; !known {
			k.roots[log.Root()] = log.root
			stamp, err := os.Lstat(filepath.Join(log.Root(), stampName))
			due = due || err != nil || time.Since(stamp.ModTime()).Abs() > min(patience, k.age/8)
		}
		if due {
			select {
			case k.wake <- struct{}{}:
			default:
			}
		}
	}
}

func (k *Keeper) work() {
	defer close(k.done)
	ticker := time.NewTicker(min(max(k.age/8, time.Second), patience))
	defer ticker.Stop()
	for {
		select {
		case <-k.wake:
		case <-ticker.C: // for the age, and for what others have written
		case <-k.stop:
			if len(k.wake) > 0 {
				k.prune()
			}
			return
		}
		k.prune()
	}
}

func (k *Keeper) prune() {
	k.mu.Lock()
	roots := make([]Root, 0, len(k.roots))
	for _, root := range k.roots {
		roots = append(roots, root)
	}
	k.written = 0
	k.mu.Unlock()
	for _, root := range roots {
		var c cleaner
		if c.prune(root, time.Now().Add(-k.age), k.size-k.size/8, k.spares) > crowded {
			stamp(root)
		}
	}
}

func (k *Keeper) spares(name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.live[name] || name == k.latest
}

func stamp(root Root) {
	dir, err := root.make()
	if err != nil {
		return
	}
	defer dir.Close()
	_ = dir.Remove(stampName)
	if file, err := dir.OpenFile(stampName, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
}

// Close finishes any pruning that is due.
func (k *Keeper) Close() {
	if k != nil {
		close(k.stop)
		<-k.done
	}
}
