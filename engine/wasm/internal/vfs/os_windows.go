package vfs

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

var hostErrnos = map[syscall.Errno]Errno{
	syscall.EISDIR:                     EISDIR,
	syscall.ELOOP:                      ELOOP,
	windows.ERROR_DIRECTORY:            ENOTDIR,
	windows.ERROR_DIR_NOT_EMPTY:        ENOTEMPTY,
	windows.ERROR_DISK_FULL:            ENOSPC,
	windows.ERROR_FILENAME_EXCED_RANGE: ENAMETOOLONG,
	windows.ERROR_HANDLE_DISK_FULL:     ENOSPC,
	windows.ERROR_INVALID_NAME:         EINVAL,
	windows.ERROR_NOT_SAME_DEVICE:      EXDEV,
	windows.ERROR_SHARING_VIOLATION:    EBUSY,
	windows.ERROR_TOO_MANY_OPEN_FILES:  EMFILE,
	windows.ERROR_WRITE_PROTECT:        EROFS,
}

// detailsOf leaves the identity zero: only an open file can tell it.
func detailsOf(info fs.FileInfo) details {
	modified := info.ModTime().UnixNano()
	d := details{links: 1, allocated: info.Size(), accessed: modified, changed: modified}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		d.accessed = data.LastAccessTime.Nanoseconds()
		if data.FileAttributes&windows.FILE_ATTRIBUTE_SPARSE_FILE != 0 {
			d.allocated = 0
		}
	}
	return d
}

func idOfFile(file *os.File, _ fs.FileInfo) fileID {
	var data windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &data) != nil {
		return fileID{}
	}
	return fileID{uint64(data.VolumeSerialNumber), uint64(data.FileIndexHigh)<<32 | uint64(data.FileIndexLow)}
}

func (f *FS) idOf(n *node) fileID {
	if n.kind != Regular && n.kind != Directory {
		return fileID{}
	}
	root, name, errno := f.locate(n)
	if errno != OK {
		return fileID{}
	}
	file, err := root.Open(name)
	if err != nil {
		return fileID{}
	}
	defer func() { _ = file.Close() }()
	return idOfFile(file, nil)
}

func statPath(path string) (fs.FileInfo, error) { return os.Stat(path) }

func sameFile(a, b fs.FileInfo) bool { return os.SameFile(a, b) }
