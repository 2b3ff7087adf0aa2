package vfs

import "io/fs"

// entryCost is the least that a new file or folder counts for: the block that
// it takes on most hosts.
const entryCost = 4096

// ledger counts the bytes that a guest has added. A file counts by its length,
// holes included, until it has neither a name nor a descriptor. Removing what
// was there before the run earns nothing.
type ledger struct {
	limit, used int64
	refused     bool
	accounts    map[fileID]*account
}

type account struct {
	charged int64
	floor   int64 // the entry's cost, if the guest created it
	base    int64 // the length before the run
	holes   int64 // how much of base took no space
	filled  int64 // how much of holes may have been written since
	aliases int64 // the hard links that the guest has made to it
	opens   int
	removed bool
}

// take adds n bytes, or returns them when n is negative.
func (l *ledger) take(n int64) Errno {
	if n > l.limit-l.used {
		l.refused = true
		return ENOSPC
	}
	l.used += n
	return OK
}

// entry is entryCost, lowered so that even a tiny limit admits one file.
func (l *ledger) entry() int64 { return max(1, min(entryCost, l.limit)) }

// created opens the account of a new entry, whose cost is already taken.
func (l *ledger) created(id fileID) *account {
	a := &account{charged: l.entry(), floor: l.entry()}
	l.accounts[id] = a
	return a
}

func (l *ledger) existing(id fileID, info fs.FileInfo) *account {
	a := l.accounts[id]
	if a == nil {
		a = &account{base: info.Size(), holes: max(0, info.Size()-detailsOf(info).allocated)}
		l.accounts[id] = a
	}
	return a
}

// resize charges for a file's new length, and for bytes written over its
// original extent.
func (l *ledger) resize(a *account, size, overwritten int64) Errno {
	filled := min(a.holes, a.filled+overwritten)
	cost := max(a.floor, max(0, size-a.base)+filled)
	if a.aliases > 0 {
		each := max(l.entry(), size)
		cost += a.aliases * min(each, l.limit/a.aliases+1) // which is over the limit, and cannot overflow
	}
	if errno := l.take(cost - a.charged); errno != OK {
		return errno
	}
	a.charged, a.filled = cost, filled
	return OK
}

// alias charges for one more name of a file, or with -1 for one less.
func (l *ledger) alias(a *account, more, size int64) Errno {
	a.aliases += more
	errno := l.resize(a, size, 0)
	if errno != OK && more > 0 {
		a.aliases -= more
	}
	return errno
}

// removed notes that a file has lost its last name.
func (l *ledger) removed(id fileID) {
	if a := l.accounts[id]; a != nil {
		delete(l.accounts, id)
		a.removed = true
		l.settle(a)
	}
}

func (l *ledger) settle(a *account) {
	if a.removed && a.opens == 0 {
		l.used -= a.charged
		a.charged = 0
	}
}
