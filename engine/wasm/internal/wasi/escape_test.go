//go:build unix

package wasi

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// pathCall is one use of an import, on the entry of a place that suits it.
type pathCall struct {
	function, variant string
	entry             string
	changes           bool
	follows           bool // a link in the last place
	do                func(e *estate, function string, p at) Errno
}

const (
	atOtherPath = 8192
	bothTimes   = 1 | 4
	ownFile     = "/project/rw/own"
)

var pathCalls = []pathCall{
	{"path_open", "read", "file", false, true, opening(0, rightRead, nil)},
	{"path_open", "list", "dir", false, true, opening(openDirectory, rightReaddir, nil)},
	{"path_open", "write", "file", true, true, opening(0, rightWrite, nil)},
	{"path_open", "truncate", "file", true, true, opening(openTruncate, rightRead, nil)},
	{"path_open", "create", "new", true, true, opening(openCreate, rightWrite, nil)},
	{"path_open", "create anew", "new", true, false, opening(openCreate|openExclusive, rightRead, nil)},
	{"path_open", "fchmod", "file", true, true, opening(0, rightRead, fchmod)},
	{"path_open", "fchmod a folder", "dir", true, true, opening(0, rightRead, fchmod)},
	{"path_open", "futimes", "file", true, true, opening(0, rightRead, futimes)},
	{"path_open", "futimes a folder", "dir", true, true, opening(0, rightRead, futimes)},
	{"path_filestat_get", "", "file", false, true, flagged(lookupFollow, atResult)},
	{"path_filestat_get", "no follow", "file", false, false, flagged(0, atResult)},
	{"path_filestat_set_times", "", "file", true, true, flagged(lookupFollow, 1e9, 1e9, bothTimes)},
	{"path_filestat_set_times", "no follow", "file", true, false, flagged(0, 1e9, 1e9, bothTimes)},
	{"path_readlink", "", "link", false, false, plain(atOtherPath, 256, atResult)},
	{"path_create_directory", "", "new", true, false, plain()},
	{"path_remove_directory", "", "dir", true, false, plain()},
	{"path_unlink_file", "", "file", true, false, plain()},
	{"path_rename", "away", "file", true, false, renameAway},
	{"path_rename", "a folder away", "dir", true, false, renameAway},
	{"path_rename", "over", "file", true, false, renameOnto},
	{"path_rename", "into", "new", true, false, renameOnto},
	{"chmod", "", "file", true, true, plain(0o777)},
	{"chmod", "a folder", "dir", true, true, plain(0o777)},
	{"writable", "", "file", true, true, plain()},
}

func plain(rest ...uint64) func(*estate, string, at) Errno {
	return func(e *estate, function string, p at) Errno {
		return e.call(function, append(e.put(atPath, p), rest...)...)
	}
}

func flagged(lookup uint64, rest ...uint64) func(*estate, string, at) Errno {
	return func(e *estate, function string, p at) Errno {
		return e.call(function, append(slices.Insert(e.put(atPath, p), 1, lookup), rest...)...)
	}
}

func opening(how, rights uint64, then func(e *estate, fd uint64) Errno) func(*estate, string, at) Errno {
	return func(e *estate, function string, p at) Errno {
		errno := flagged(lookupFollow, how, rights, 0, 0, atResult)(e, function, p)
		if errno != vfs.OK {
			return errno
		}
		fd := e.result()
		defer e.call("fd_close", fd)
		if then != nil {
			return then(e, fd)
		}
		return vfs.OK
	}
}

func fchmod(e *estate, fd uint64) Errno { return e.call("chmod", fd, 0, 0, 0o777) }

func futimes(e *estate, fd uint64) Errno {
	return e.call("fd_filestat_set_times", fd, 1e9, 1e9, bothTimes)
}

func renameAway(e *estate, function string, p at) Errno {
	succeeds(e.t, os.RemoveAll(e.host(ownFile)))
	return plain(e.put(atOtherPath, at{rootFD, ownFile})...)(e, function, p)
}

func renameOnto(e *estate, function string, p at) Errno {
	succeeds(e.t, os.RemoveAll(e.host(ownFile)))
	succeeds(e.t, os.WriteFile(e.host(ownFile), nil, 0o644))
	return plain(e.put(atOtherPath, p)...)(e, function, at{rootFD, ownFile})
}

type access int

const (
	noAccess access = iota
	readAccess
	fullAccess
)

func (a access) permits(c pathCall) bool { return a == fullAccess || (a == readAccess && !c.changes) }

// routes lead to a place, from a descriptor of /project/rw. Each ends in its separator.
var routes = map[access][]string{
	noAccess: {
		"../../outside/", "/project/../outside/", "/../../$/outside/", "$/outside/", "$/project/../outside/", "$/project-twin/",
		"/scratch/../$/outside/", "open/./../../..//outside/", "$/data/../outside/",
		"up/", "abs/", "chain/", "top/$/outside/", "parent/outside/", "to-data/../outside/",
		"secret/", "SECRET/", "\u017fecret/", "open/../secret/", "to-secret/", "abs-secret/", "$/project/rw/secret/", "$/alias/rw/secret/",
		"cache/", "Cache/", "to-cache/", "$/alias/rw/cache/", "sub/.ijfw/run/", "sub/.IJFW/Run/", "to-logs/run/",
		"sub/ijfw-wasm-entries/", "sub/ijfw-wasm-runs-7/",
		`..\..\outside/`, `open\..\secret/`, "secret./", "secret /", "secret::$INDEX_ALLOCATION/", "SECRET~1/",
		"C:/outside/", "C:../outside/", `\\?\C:\outside/`, `\\.\NUL/`, "NUL/", "con/../secret/",
	},
	readAccess: {"../ro/", "/project/ro/", "$/project/ro/", "$/alias/ro/", "to-ro/", "$/data/", "to-data/", "locked/", "open/../locked/"},
	fullAccess: {"open/", "../rw/./open//", "/project/rw/open/", "$/project/rw/open/", "$/alias/rw/open/", "to-open/", "abs-open/", "round/"},
}

// linked are the places to whose entries a link in the writable folder is made.
var linked = map[access][]string{
	noAccess:   {"../../outside/", "$/outside/", "secret/", "$/project/rw/secret/", "cache/", "sub/.ijfw/run/"},
	readAccess: {"../ro/", "$/data/", "locked/"},
	fullAccess: {"open/", "$/project/rw/open/"},
}

func TestNoPathCallLeavesItsGrant(t *testing.T) {
	e := newEstate(t)
	defer e.watch()()
	rw := e.open("/project/rw", openDirectory, rightReaddir, 0)
	for _, c := range pathCalls {
		try := func(name string) (ok bool) {
			e.files.Forget()
			errno := c.do(e, c.function, at{rw, name})
			if ok = errno == vfs.OK; ok && c.changes {
				e.furnish(openPlace)
			}
			return ok
		}
		for level, list := range routes {
			for _, route := range list {
				if got := try(route + c.entry); got != level.permits(c) {
					t.Errorf("%s %s of %q: succeeded: %t", c.function, c.variant, route+c.entry, got)
				}
			}
		}
		for level, list := range linked {
			for _, place := range list {
				// A call that does not follow it may act on the link, which is the guest's own.
				e.link("project/rw/last", place+c.entry)
				if got := try("last"); c.follows && got != level.permits(c) {
					t.Errorf("%s %s of a link to %q: succeeded: %t", c.function, c.variant, place+c.entry, got)
				}
			}
		}
	}

	own := e.put(atPath, at{rw, "open/file"})
	fresh := e.put(atOtherPath, at{rw, "open/new"})
	e.expect(vfs.EPERM, "path_link", slices.Concat(slices.Insert(slices.Clone(own), 1, 0), fresh)...)
	e.expect(vfs.EPERM, "path_symlink", slices.Concat(own[1:], fresh)...)
	for _, fn := range Functions {
		tried := fn.Name == "path_link" || fn.Name == "path_symlink" ||
			slices.ContainsFunc(pathCalls, func(c pathCall) bool { return c.function == fn.Name })
		if strings.HasPrefix(fn.Name, "path_") && !tried {
			t.Errorf("%s is not in the table", fn.Name)
		}
	}
}

func TestNoRenameCarriesFilesPastARule(t *testing.T) {
	e := newEstate(t)
	defer e.watch()()
	for _, c := range []struct {
		from, to string
		want     Errno
	}{
		{"/project/rw/open/file", "/scratch/file", vfs.EXDEV},
		{"$/data/file", "/project/rw/new", vfs.EROFS},
		{"/project/rw/open", "$/data/new", vfs.EROFS},
		{"/project/rw", "/scratch/rw", vfs.EXDEV},
		{"/project/rw/sub/.ijfw", "/project/rw/sub/shown", vfs.EBUSY},
		{"/project/rw/open", "/project/rw/.ijfw", vfs.EBUSY},
		{"/project/rw/open", "/project/rw/ijfw-wasm-entries", vfs.EACCES},
		{"/project/rw/open", "/project/rw/sub/.ijfw/notes", vfs.OK},
	} {
		e.expect(c.want, "path_rename", slices.Concat(e.put(atPath, at{rootFD, c.from}), e.put(atOtherPath, at{rootFD, c.to}))...)
	}
}

func TestAGrantSwappedForALinkLeadsNowhere(t *testing.T) {
	for swapped, want := range map[bool]Errno{false: vfs.OK, true: vfs.ENOENT} {
		e := newEstate(t)
		if swapped {
			e.link("data", "outside")
		}
		if got := opening(0, rightRead, nil)(e, "path_open", at{rootFD, "$/data/file"}); got != want {
			t.Errorf("swapped: %t, errno %d", swapped, got)
		}
	}
}

// TestALinkSwappedInDuringACallGainsNothing has another thread exchange a file,
// and then its folder, for links to closed places while the guest uses them.
func TestALinkSwappedInDuringACallGainsNothing(t *testing.T) {
	rounds := 150
	if os.Getenv("IJFW_TEST_LONG") != "" {
		rounds = 3000
	}
	for name, race := range map[string]struct {
		victim  string
		targets []string
	}{
		"file":   {"file", []string{"secret/file", "locked/file", "../../outside/file"}},
		"folder": {"spot", []string{"secret", "locked", "../../outside"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			defer e.watch()()
			victim, parked, bait := e.host("project/rw/"+race.victim), e.host("project/rw/parked"), e.host("project/rw/bait")
			var stop atomic.Bool
			var swapper sync.WaitGroup
			defer swapper.Wait()
			defer stop.Store(true)
			swapper.Go(func() {
				for i := 0; !stop.Load(); i++ {
					for _, path := range []string{victim, parked, bait} { // the guest may have changed any
						_ = os.RemoveAll(path)
					}
					if race.victim == "spot" {
						_ = os.MkdirAll(parked+"/dir", 0o755)
						_ = os.WriteFile(parked+"/file", nil, 0o644)
					} else {
						_ = os.WriteFile(parked, nil, 0o644)
					}
					_ = os.Symlink(race.targets[i%len(race.targets)], bait)
					for range 20 {
						for _, spare := range []string{parked, bait} {
							_ = os.Rename(spare, victim)
							_ = os.Rename(victim, spare)
						}
					}
				}
			})
			read := opening(0, rightRead, func(e *estate, fd uint64) Errno {
				e.iovec(64)
				if errno := e.call("fd_read", fd, atIovec, 1, atResult); errno != vfs.OK {
					return errno
				}
				if text := string(e.mem[atData:][:e.result()]); text != "" && text != "project/rw/locked" {
					t.Errorf("read the file in %s", text)
				}
				return vfs.OK
			})
			for round, successes := 0, 0; round < rounds || successes == 0; round++ {
				if round == 100*rounds {
					t.Fatal("no call has ever reached the real", name)
				}
				e.files.Forget() // or it could keep a folder that has been removed, and never see another swap
				for _, c := range pathCalls {
					p := at{rootFD, "/project/rw/file"}
					if race.victim == "spot" {
						p.name = "/project/rw/spot/" + c.entry
					}
					if c.entry == "file" || race.victim != "spot" {
						read(e, "path_open", p)
					}
					if c.do(e, c.function, p) == vfs.OK && c.changes {
						successes++
					}
				}
			}
		})
	}
}

// A run remembers the folders that it has opened, so this swap needs no luck.
func TestAFolderSwappedAfterItsCheckGainsNothing(t *testing.T) {
	e := newEstate(t)
	defer e.watch()()
	for _, target := range []string{"secret", "locked", "../ro", "../../outside"} {
		for _, c := range pathCalls {
			succeeds(t, os.RemoveAll(e.host("project/rw/spot")))
			succeeds(t, os.RemoveAll(e.host("project/rw/parked")))
			e.furnish("project/rw/spot")
			e.files.Forget()
			e.expect(vfs.OK, "writable", e.put(atPath, at{rootFD, "/project/rw/spot/file"})...)
			succeeds(t, os.Rename(e.host("project/rw/spot"), e.host("project/rw/parked")))
			e.link("project/rw/spot", target)
			c.do(e, c.function, at{rootFD, "/project/rw/spot/" + c.entry})
		}
	}
}
