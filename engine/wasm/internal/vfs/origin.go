package vfs

// ReadGranted returns the contents and host path of the granted file at a guest path,
// if the guest can read it and it has at most limit bytes. The path is empty for any
// other file, such as one of the run's own.
func (f *FS) ReadGranted(name string, limit int) (data []byte, origin string) {
	file, errno := f.Open("/", name, Flags{Read: true, Follow: true})
	if errno != OK {
		return nil, ""
	}
	defer file.Close()
	if file.host == nil || file.node.area != granted || file.node.info.Size() > int64(limit) {
		return nil, ""
	}
	data = make([]byte, file.node.info.Size())
	if n, _ := file.ReadAt(data, 0); n < len(data) {
		return nil, ""
	}
	return data, file.node.host
}
