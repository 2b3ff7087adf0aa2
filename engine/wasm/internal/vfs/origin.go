package vfs

// ReadGranted returns the contents and host path of the granted file at a guest path,
// if the guest can read it and it has at most limit bytes. The path is empty for any
// other file, such as one of the run's own, or one that it has changed under an overlay.
// A file of a large library counts as granted, under a path that no host has.
func (f *FS) ReadGranted(name string, limit int) (data []byte, origin string) {
	file, errno := f.Open("/", name, Flags{Read: true, Follow: true})
	if errno != OK {
		return nil, ""
	}
	defer file.Close()
	stored := file.node
	if stored.overlaid {
		stored = stored.backing
	}
	var size int64
	if file.host != nil && stored.area == granted {
		size, origin = stored.info.Size(), stored.host
	} else if file.data != nil && stored.entry.large {
		size, origin = stored.entry.size, "library:"+stored.guest
	}
	if origin == "" || size > int64(limit) {
		return nil, ""
	}
	data = make([]byte, size)
	if n, _ := file.ReadAt(data, 0); n < len(data) {
		return nil, ""
	}
	return data, origin
}
