package wasi

import "github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"

// Function is an import that returns an error number as an i32.
type Function struct {
	Module, Name string

	// Params has a letter for each parameter: "i" for i32, "I" for i64.
	Params string

	// Call runs the function on the guest's memory. It ignores the upper half
	// of an i32 argument, and does not change args.
	Call func(s *System, mem []byte, args []uint64) Errno
}

// Functions lists all of wasi_snapshot_preview1 but proc_exit, and our additions.
var Functions = []Function{
	preview1("args_get", "ii", succeed),
	preview1("args_sizes_get", "ii", noStrings),
	preview1("environ_get", "ii", succeed),
	preview1("environ_sizes_get", "ii", noStrings),
	preview1("clock_res_get", "ii", clockResGet),
	preview1("clock_time_get", "iIi", clockTimeGet),
	preview1("fd_advise", "iIIi", onDescriptor(fdAdvise)),
	preview1("fd_allocate", "iII", onDescriptor(fdAllocate)),
	preview1("fd_close", "i", onDescriptor(fdClose)),
	preview1("fd_datasync", "i", onDescriptor(fdSync)),
	preview1("fd_fdstat_get", "ii", onDescriptor(fdFdstatGet)),
	preview1("fd_fdstat_set_flags", "ii", onDescriptor(fdFdstatSetFlags)),
	preview1("fd_fdstat_set_rights", "iII", onDescriptor(refuse(vfs.ENOTSUP))),
	preview1("fd_filestat_get", "ii", onDescriptor(fdFilestatGet)),
	preview1("fd_filestat_set_size", "iI", onDescriptor(fdFilestatSetSize)),
	preview1("fd_filestat_set_times", "iIIi", onDescriptor(fdFilestatSetTimes)),
	preview1("fd_pread", "iiiIi", onDescriptor(fdPread)),
	preview1("fd_prestat_get", "ii", onDescriptor(fdPrestatGet)),
	preview1("fd_prestat_dir_name", "iii", onDescriptor(fdPrestatDirName)),
	preview1("fd_pwrite", "iiiIi", onDescriptor(fdPwrite)),
	preview1("fd_read", "iiii", onDescriptor(fdRead)),
	preview1("fd_readdir", "iiiIi", onDescriptor(fdReaddir)),
	preview1("fd_renumber", "ii", onDescriptor(fdRenumber)),
	preview1("fd_seek", "iIii", onDescriptor(fdSeek)),
	preview1("fd_sync", "i", onDescriptor(fdSync)),
	preview1("fd_tell", "ii", onDescriptor(fdTell)),
	preview1("fd_write", "iiii", onDescriptor(fdWrite)),
	preview1("path_create_directory", "iii", onPath((*vfs.FS).Mkdir)),
	preview1("path_filestat_get", "iiiii", pathFilestatGet),
	preview1("path_filestat_set_times", "iiiiIIi", pathFilestatSetTimes),
	preview1("path_link", "iiiiiii", pathLink),
	preview1("path_open", "iiiiiIIii", pathOpen),
	preview1("path_readlink", "iiiiii", pathReadlink),
	preview1("path_remove_directory", "iii", onPath((*vfs.FS).Rmdir)),
	preview1("path_rename", "iiiiii", pathRename),
	preview1("path_symlink", "iiiii", pathSymlink),
	preview1("path_unlink_file", "iii", onPath((*vfs.FS).Unlink)),
	preview1("poll_oneoff", "iiii", pollOneoff),
	preview1("proc_raise", "i", noSignals),
	preview1("random_get", "ii", randomGet),
	preview1("sched_yield", "", succeed),
	preview1("sock_accept", "iii", onDescriptor(refuse(vfs.ENOTSOCK))),
	preview1("sock_recv", "iiiiii", onDescriptor(refuse(vfs.ENOTSOCK))),
	preview1("sock_send", "iiiii", onDescriptor(refuse(vfs.ENOTSOCK))),
	preview1("sock_shutdown", "ii", onDescriptor(refuse(vfs.ENOTSOCK))),
	define("ijfw", "chmod", "iiii", chmod),
	define("ijfw", "disk_usage", "i", diskUsage),
	define("ijfw", "dup", "iii", onDescriptor(duplicate)),
	define("ijfw", "flock", "ii", onDescriptor(flock)),
	define("ijfw", "pipe", "i", openPipe),
	define("ijfw", "writable", "iii", onPath((*vfs.FS).Writable)),
}

type handler func(s *System, c call) Errno

// descriptorHandler serves a call whose first argument is an open descriptor.
type descriptorHandler func(s *System, d *descriptor, c call) Errno

func preview1(name, params string, h handler) Function {
	return define("wasi_snapshot_preview1", name, params, h)
}

func define(module, name, params string, h handler) Function {
	return Function{module, name, params, func(s *System, mem []byte, args []uint64) Errno {
		s.cfg.Charge(callCost)
		s.Pump()
		errno := h(s, call{mem, args})
		s.Pump()
		return errno
	}}
}

func onDescriptor(h descriptorHandler) handler {
	return func(s *System, c call) Errno {
		d := s.lookup(c.u32(0))
		if d == nil {
			return vfs.EBADF
		}
		return h(s, d, c)
	}
}

func refuse(errno Errno) descriptorHandler {
	return func(*System, *descriptor, call) Errno { return errno }
}

func succeed(*System, call) Errno { return vfs.OK }

func noSignals(*System, call) Errno { return vfs.ENOSYS }

func noStrings(_ *System, c call) Errno {
	if errno := c.put32(0, 0); errno != vfs.OK {
		return errno
	}
	return c.put32(1, 0)
}
