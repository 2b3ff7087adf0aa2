package vfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

// CopyFrom gives f, which is new and has the same mounts, a copy of all that is src's
// own: its private folders, links, overlay and use of the disk. It opens the given files of
// src again, and returns what each has become.
func (f *FS) CopyFrom(ctx context.Context, src *FS, open map[*File]Flags) (copies map[*File]*File, err error) {
	ids := map[fileID]fileID{}
	for guest, n := range src.fixed {
		if err := copyPrivate(ctx, f.fixed[guest], n, ids); err != nil {
			return nil, err
		}
	}
	if o := src.overlay; o != nil {
		if err := copyPrivate(ctx, f.overlay.store, o.store, ids); err != nil {
			return nil, err
		}
		f.overlay.edits, f.overlay.count, f.overlay.stored = *o.edits.clone(), o.count, o.stored
	}
	f.disk.used, f.links = src.disk.used, src.links.clone()
	for id, a := range src.disk.accounts {
		copied := *a
		copied.opens, f.disk.accounts[cmp.Or(ids[id], id)] = 0, &copied
	}
	if err := f.Unmetered(ctx, func() (err error) {
		copies, err = f.reopen(open, ids)
		return err
	}); err != nil {
		return nil, err
	}
	// Only now, since a file may have been made read-only after it was opened.
	for id, set := range src.overrides {
		f.overrides[cmp.Or(ids[id], id)] = set
	}
	// SQLite stops writing to a database whose inode has changed.
	for was, now := range copies {
		if set := f.overrides[now.id]; was.id != now.id && set.guise == nil {
			st, _ := was.Stat()
			set.guise = &guise{st.Device, st.Inode, st.Mode}
			f.overrides[now.id] = set
		}
	}
	return copies, nil
}

func (e *edit) clone() *edit {
	copied := *e
	copied.children = maps.Clone(e.children)
	for name, child := range e.children {
		copied.children[name] = child.clone()
	}
	return &copied
}

func (f *FS) reopen(open map[*File]Flags, ids map[fileID]fileID) (map[*File]*File, error) {
	copies, revived := map[*File]*File{}, map[fileID]string{}
	for was, flags := range open {
		name, errno := was.path, OK
		if nameless := was.account != nil && was.account.removed || was.original != nil && was.original.host == ""; nameless {
			if name = revived[was.id]; name == "" {
				name = fmt.Sprintf("/tmp/.removed-%d-%d", was.id.device, was.id.inode)
				revived[was.id], errno = name, f.revive(was, name, ids)
			}
		}
		var now *File
		if flags.Append = was.appends; errno == OK {
			now, errno = f.Open("/", name, flags)
		}
		if errno != OK {
			return nil, fmt.Errorf("its open file %q cannot be opened again: close that first", was.path)
		}
		now.path, copies[was] = was.path, now
	}
	for _, name := range revived {
		f.Unlink("/", name)
	}
	return copies, nil
}

// revive copies a file that is open and has no name, such as a temporary one.
func (f *FS) revive(was *File, name string, ids map[fileID]fileID) Errno {
	if was.account != nil {
		f.disk.used -= was.account.charged
	}
	file, errno := f.Open("/", name, Flags{Write: true, Create: true, Exclusive: true})
	if errno != OK {
		return errno
	}
	defer file.Close()
	ids[was.id] = file.id
	buffer := make([]byte, copyStep)
	for at, n := int64(0), len(buffer); errno == OK && n == len(buffer); at += int64(n) {
		f.charge(1)
		if n, errno = was.ReadAt(buffer, at); errno == OK {
			_, _, errno = file.WriteAt(buffer[:n], at)
		}
	}
	return errno
}

// copyPrivate copies a mount's folder, if it is private and has been made.
func copyPrivate(ctx context.Context, to, from *node, ids map[fileID]fileID) error {
	if from.area != private || from.unborn {
		return nil
	}
	c := folderCopier{ctx: ctx, ids: ids, names: map[fileID]string{}}
	for n, root := range map[*node]**os.Root{from: &c.from, to: &c.to} {
		host, err := n.top()
		if err == nil {
			*root, err = os.OpenRoot(host)
		}
		if err != nil {
			return err
		}
		defer (*root).Close()
	}
	to.unborn = false
	return c.copy(".", fs.ModeDir)
}

type folderCopier struct {
	ctx      context.Context
	from, to *os.Root
	ids      map[fileID]fileID // what each file has become
	names    map[fileID]string // and where, so that hard links stay so
}

func (c *folderCopier) copy(name string, kind fs.FileMode) error {
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case kind&fs.ModeSymlink != 0: // which a program may have made
		target, err := c.from.Readlink(name)
		return cmp.Or(err, c.to.Symlink(target, name))
	case !kind.IsDir() && !kind.IsRegular():
		return fmt.Errorf("%q is a pipe or a socket: remove that first", name)
	}
	in, err := c.from.Open(name)
	if err != nil {
		return err
	}
	info, err := in.Stat()
	if err != nil {
		return errors.Join(err, in.Close())
	}
	id := idOfFile(in, info)
	if first, linked := c.names[id]; linked {
		return errors.Join(c.to.Link(first, name), in.Close())
	}
	c.names[id] = name
	if kind.IsDir() {
		err = c.folder(name, in, id)
	} else {
		err = errors.Join(c.file(name, in, id), in.Close())
	}
	return cmp.Or(err, c.to.Chmod(name, info.Mode().Perm()), c.to.Chtimes(name, time.Time{}, info.ModTime()))
}

// folder closes in before it goes deeper.
func (c *folderCopier) folder(name string, in *os.File, id fileID) error {
	entries, err := in.ReadDir(-1)
	if err = cmp.Or(err, in.Close(), c.to.MkdirAll(name, 0o700)); err != nil {
		return err
	}
	out, err := c.to.Open(name)
	if err == nil {
		err = c.note(id, out)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		err = c.copy(filepath.Join(name, entries[i].Name()), entries[i].Type())
	}
	return err
}

func (c *folderCopier) file(name string, in *os.File, id fileID) error {
	out, err := c.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for err == nil {
		_, err = io.CopyN(out, in, 64*copyStep)
		err = cmp.Or(context.Cause(c.ctx), err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cmp.Or(err, c.note(id, out))
}

// note records what a file has become, and closes that.
func (c *folderCopier) note(was fileID, now *os.File) error {
	info, err := now.Stat()
	if err == nil {
		c.ids[was] = idOfFile(now, info)
	}
	return cmp.Or(err, now.Close())
}
