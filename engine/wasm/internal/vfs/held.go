package vfs

// HoldFolders lowers the number of host folders that are kept open.
func (f *FS) HoldFolders(most int) { f.spared = maxHeld - most }

// OpenFiles returns how many files are open, each of which may hold a host descriptor.
func (f *FS) OpenFiles() int { return len(f.files) }

// Held estimates the host memory that records the files which the guest has made,
// moved or removed.
func (f *FS) Held() int {
	const perFile = 400
	held := perFile*len(f.disk.accounts) + 2*MaxPath*f.links.count
	if f.overlay != nil {
		held += perFile * f.overlay.count
	}
	return held
}
