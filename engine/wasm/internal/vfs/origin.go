package vfs

import "bytes"

// Origin returns the host path of the granted file that a guest path names, if the
// guest can read it and it holds text, perhaps after a byte order mark. It is empty
// for any other file, such as one of the run's own.
func (f *FS) Origin(name string, text []byte) string {
	const mark = "\ufeff"
	file, errno := f.Open("/", name, Flags{Read: true, Follow: true})
	if errno != OK {
		return ""
	}
	defer file.Close()
	if file.host == nil || file.node.area != granted {
		return ""
	}
	held := make([]byte, len(mark)+len(text)+1)
	n, _ := file.ReadAt(held, 0)
	if held = held[:n]; !bytes.Equal(held, text) && !bytes.Equal(bytes.TrimPrefix(held, []byte(mark)), text) {
		return ""
	}
	return file.node.host
}
