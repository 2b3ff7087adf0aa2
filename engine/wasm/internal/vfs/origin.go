package vfs

// ReadGranted returns the contents and host path of the granted file at a guest path,
// if the guest can read it and it has at most limit bytes. The path is empty for any
// other file, such as one of the run's own, or one that it has changed under an overlay.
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
	if file.host == nil || stored.area != granted || stored.info.Size() > int64(limit) {
		return nil, ""
	}
	data = make([]byte, stored.info.Size())
	if n, _ := file.ReadAt(data, 0); n < len(data) {
		return nil, ""
	}
	return data, stored.host
}
