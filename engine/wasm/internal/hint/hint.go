// Package hint finds out why a script failed, when the cause is something that the
// sandbox lacks or refuses.
package hint

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hosts"
)

// Kind is a class of trouble that a guest can report.
type Kind string

// The kinds, with what each takes as its detail.
const (
	Process  Kind = "process"
	Program  Kind = "program" // the name of one that the run does not allow
	Network  Kind = "network"
	Socket   Kind = "socket"   // the network, in a run that allows hosts
	NoHosts  Kind = "no-hosts" // the entry that would allow a host, in a run that allows none
	Host     Kind = "host"     // the same, in a run that allows others
	Memory   Kind = "memory"   // an allocation failed, perhaps one too large to reach the host
	Disk     Kind = "disk"     // a write found no room
	Compiled Kind = "compiled" // the package's name
	Package  Kind = "package"  // the name of a Python module that was not found
	Module   Kind = "module"   // the same, in JavaScript
	Database Kind = "database" // SQLite would not write to a read-only database
	File     Kind = "file"     // an absolute guest path
)

func (k Kind) isNetwork() bool { return k == Network || k == Socket }

// Trouble is a guest's report. Its text is the script's to choose.
type Trouble struct {
	Kind   Kind
	Detail string
}

const maxHints = 3

var none engine.Notice

func notice(kind engine.NoticeKind, format string, args ...any) engine.Notice {
	return engine.Notice{Kind: kind, Fact: fmt.Sprintf(format, args...)}
}

// Explain returns hints for a run that has failed. failure is the error that
// ended it, if the guest knew its kind. Otherwise the script may have caught an
// error and given up later, so what it lacked or was refused is explained.
func Explain(files *vfs.FS, failure *Trouble, lacked []Trouble) (hints []engine.Notice) {
	// The run is over and its fuel counted, and looking at a path can cost as much as the hide patterns make it.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = files.Unmetered(ctx, func() error {
		hints = explain(files, failure, lacked)
		return nil
	})
	return hints
}

func explain(files *vfs.FS, failure *Trouble, lacked []Trouble) (hints []engine.Notice) {
	refusals := files.Refusals()
	slices.Reverse(refusals)
	add := func(hint engine.Notice) {
		if hint != none && len(hints) < maxHints && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	wanted := slices.IndexFunc(lacked, func(t Trouble) bool { return t.Kind == Host || t.Kind == NoHosts })
	switch {
	case failure == nil:
		for _, trouble := range lacked {
			if trouble.Kind.isNetwork() && wanted >= 0 { // the hint that names the host says more
				continue
			}
			add(forLack(trouble))
		}
		for _, refusal := range refusals {
			_, probed := probedDatabase(files, refusal)
			if !probed && !isLoaderProbe(refusal.Path) && !leadsToAnother(files, refusal, refusals) {
				add(forRefusal(files, refusal))
			}
		}
	case failure.Kind.isNetwork() && wanted >= 0:
		add(forLack(lacked[wanted]))
	case failure.Kind == Database:
		add(forDatabase(files, refusals))
	case failure.Kind == Package:
		add(forPackage(files, failure.Detail))
	case failure.Kind == File:
		add(forFile(files, refusals, path.Clean(failure.Detail)))
	default:
		add(forLack(*failure))
	}
	return hints
}

func forLack(t Trouble) engine.Notice {
	switch t.Kind {
	case Process:
		return notice(engine.NeedsProcess, "the wasm engine cannot start processes")
	case Program:
		n := notice(engine.NeedsProcess, "the wasm engine cannot start processes that the run has not allowed, such as %.80q", t.Detail)
		// The name is the script's, and the advice may be pasted into a shell.
		if isPlainName(t.Detail) {
			n.Setting = engine.AllowRun + "=" + engine.Setting(t.Detail)
		}
		return n
	case Network:
		return notice(engine.NeedsNetwork, "the wasm engine has no network")
	case Socket:
		return notice(engine.NeedsSocket, "the script can make HTTP requests, but has no sockets")
	case Host, NoHosts:
		return forHost(t)
	case Compiled:
		return notice(engine.NeedsCompiled, "%s needs compiled code, which the wasm engine cannot load", t.Detail)
	case Module:
		if t.Detail != "" && t.Detail[0] != '.' && t.Detail[0] != '/' {
			return notice("", "%s is not a builtin module or in the project's node_modules: install it there, as the script cannot", t.Detail)
		}
	}
	return none
}

func forHost(t Trouble) engine.Notice {
	// A guest can report any text, and the advice may be pasted into a shell.
	if _, err := hosts.Parse([]string{t.Detail}); err != nil || strings.Trim(t.Detail, "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") != "" {
		return forLack(Trouble{Kind: Network})
	}
	n := notice(engine.NeedsNetwork, "the wasm engine has no network, so the script cannot reach %s", t.Detail)
	if t.Kind == Host {
		n = notice(engine.NeedsHost, "%s is not among the hosts that the script may reach", t.Detail)
	}
	n.Setting = engine.AllowHosts + "=" + engine.Setting(t.Detail)
	return n
}

func isPlainName(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-"
	return name != "" && len(name) <= 80 && name[0] != '-' && strings.Trim(name, plain) == ""
}

// isLoaderProbe reports whether an interpreter looks for a path of its own accord.
func isLoaderProbe(name string) bool {
	for ; name != "/" && name != "."; name = path.Dir(name) {
		if base := path.Base(name); base == "node_modules" || base == "package.json" || base == "tsconfig.json" || base == "__pycache__" {
			return true
		}
	}
	return false
}

// leadsToAnother reports whether a missing folder is only a step towards a path with a hint of its own.
func leadsToAnother(files *vfs.FS, r vfs.Refusal, all []vfs.Refusal) bool {
	return r.Why == vfs.NotFound && slices.ContainsFunc(all, func(other vfs.Refusal) bool {
		rest, below := vfs.Below(other.Path, r.Path)
		return below && rest != "" && forRefusal(files, other) != none
	})
}

// forFile explains the error on one path.
func forFile(files *vfs.FS, refusals []vfs.Refusal, name string) engine.Notice {
	// A refused mkdir is often followed by a look at whether the folder is there anyway.
	i := slices.Index(refusals, vfs.Refusal{Path: name, Why: vfs.ReadOnly})
	if i < 0 {
		i = slices.IndexFunc(refusals, func(r vfs.Refusal) bool { return r.Path == name })
	}
	if i < 0 { // a link, or the second path of a rename or copy
		if len(refusals) == 0 || refusals[0].Why == vfs.NotFound {
			return none
		}
		i = 0
	}
	if hint := forRefusal(files, refusals[i]); hint != none {
		return hint
	}
	if top := topFolder(name); !exists(files, top) {
		return notice(engine.NeedsRead, "%q is outside the sandbox", name)
	}
	return none
}

func forRefusal(files *vfs.FS, r vfs.Refusal) engine.Notice {
	switch r.Why {
	case vfs.ReadOnly:
		if files.HasOverlay() {
			return notice(engine.NeedsWrite, "%q is read-only", r.Path)
		}
		hint := notice(engine.NeedsWrite, "%q is read-only, as the whole project is", r.Path)
		if _, ok := vfs.Below(r.Path, "/project"); ok && exists(files, "/project") {
			hint.Setting = engine.Overlay
		}
		return hint
	case vfs.NoLinks:
		return notice("", "a link can be made only in /scratch and /tmp, so make %q a copy", r.Path)
	case vfs.Hidden:
		return notice("", "%q is hidden from this run: work without it", r.Path)
	}
	if rel, ok := vfs.Below(r.Path, "/scratch"); ok && rel != "" && !exists(files, r.Path) && inProject(files, rel) {
		return notice(engine.WrongFolder, "%q is in the project, but the script starts in an empty folder", rel)
	}
	return none
}

func inProject(files *vfs.FS, rel string) bool { return exists(files, path.Join("/project", rel)) }

func exists(files *vfs.FS, name string) bool {
	_, errno := files.Stat("/", name, true)
	return errno == vfs.OK
}

func topFolder(name string) string {
	for parent := path.Dir(name); parent != "/" && parent != "."; parent = path.Dir(name) {
		name = parent
	}
	return name
}

const databaseMagic = "SQLite format 3\x00"

// probedDatabase returns the database that a refusal concerns, if SQLite may have
// met it by only reading: it asks to write to a database and its log before it
// settles for less.
func probedDatabase(files *vfs.FS, r vfs.Refusal) (name string, ok bool) {
	if r.Why != vfs.ReadOnly {
		return "", false
	}
	name = strings.TrimSuffix(r.Path, "-wal")
	if stat, errno := files.Stat("/", name, true); errno != vfs.OK || stat.Size < int64(len(databaseMagic)) {
		return "", false
	}
	file, errno := files.Open("/", name, vfs.Flags{Read: true, Follow: true})
	if errno != vfs.OK {
		return "", false
	}
	defer file.Close()
	head := make([]byte, len(databaseMagic))
	n, _ := file.ReadAt(head, 0)
	return name, string(head[:n]) == databaseMagic
}

// forDatabase explains a refused write by the read-only database opened last.
func forDatabase(files *vfs.FS, refusals []vfs.Refusal) engine.Notice {
	for _, refusal := range refusals {
		if name, ok := probedDatabase(files, refusal); ok {
			return forRefusal(files, vfs.Refusal{Path: name, Why: vfs.ReadOnly})
		}
	}
	return none
}
