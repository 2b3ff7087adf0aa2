package machine

import "golang.org/x/sys/windows"

// tryExecutable does what wazero does with its code: it makes a written page executable.
func tryExecutable() error {
	page, err := windows.VirtualAlloc(0, 1, windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil // a lack of memory is no denial, and whatever needs some reports it
	}
	defer func() { _ = windows.VirtualFree(page, 0, windows.MEM_RELEASE) }()
	var old uint32
	return windows.VirtualProtect(page, 1, windows.PAGE_EXECUTE_READ, &old)
}
