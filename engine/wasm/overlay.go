package wasm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/patch"
)

// patchGrace is how long the making of a patch may go on after the time limit or a
// cancellation, since a script that was stopped has a patch too.
const patchGrace = 10 * time.Second

// reportChanges adds to res what has been done under the overlay so far.
func reportChanges(caller context.Context, files *vfs.FS, limit time.Duration, res *engine.Result) {
	if !files.HasOverlay() {
		return
	}
	late := fmt.Errorf("making it would take more than %v beyond the end of the run's time", patchGrace)
	ctx, giveUp := context.WithCancelCause(context.Background())
	defer giveUp(nil)
	allowed, cancel := context.WithTimeout(caller, limit-res.Duration)
	defer cancel()
	defer context.AfterFunc(allowed, func() {
		select {
		case <-time.After(patchGrace):
			giveUp(late)
		case <-ctx.Done():
		}
	})()

	changes, err := files.Changes(ctx)
	if err == nil {
		res.Changes = listChanges(changes.Files)
		res.Patch, err = patch.Make(ctx, changes.Files)
	}
	if res.PatchFailed = err != nil; res.PatchFailed {
		res.Warnings = append(res.Warnings, fmt.Sprintf("there is no patch, because %v", err))
	}
	if changes.InGit {
		res.Warnings = append(res.Warnings, "what the script changed under .git is not in the patch")
	}
}

// listChanges counts a file that was moved as one deleted and one added.
func listChanges(files []patch.Change) []engine.Change {
	list := make([]engine.Change, 0, len(files))
	for _, c := range files {
		if path := cmp.Or(c.Old, c.New).Path; c.Old != nil && c.New != nil && c.New.Path == path {
			list = append(list, engine.Change{Path: path, Kind: engine.Modified})
			continue
		}
		if c.Old != nil {
			list = append(list, engine.Change{Path: c.Old.Path, Kind: engine.Deleted})
		}
		if c.New != nil {
			list = append(list, engine.Change{Path: c.New.Path, Kind: engine.Added})
		}
	}
	slices.SortFunc(list, func(a, b engine.Change) int { return strings.Compare(a.Path, b.Path) })
	return list
}
