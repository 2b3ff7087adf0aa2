package mcpserver

import (
	"fmt"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// maxChanges bounds the files that a reply names.
const maxChanges = 200

// patchReply is the part of a reply that tells what was done under the overlay.
type patchReply struct {
	Changes        []ijfw.Change `json:"changes,omitempty" jsonschema:"the files changed in the private copy of the project; the real one is untouched"`
	OmittedChanges int           `json:"omittedChanges,omitempty" jsonschema:"how many more were changed"`
	Patch          string        `json:"patch,omitempty" jsonschema:"those changes for git apply, unless that is too long to show"`
	PatchPath      string        `json:"patchPath,omitempty" jsonschema:"a file on the host with the whole patch, for git apply in the project"`
}

// reportPatch never shows part of a patch, which could be applied as if it were the whole.
func (s *server) reportPatch(c *call) (r patchReply) {
	r.Changes = c.Changes[:min(len(c.Changes), maxChanges)]
	r.OmittedChanges = len(c.Changes) - len(r.Changes)
	if c.Patch == "" {
		return r
	}
	if len(c.Patch) <= s.MaxText {
		r.Patch = c.Patch
	}
	var err error
	if r.PatchPath, err = c.SavePatch(); err != nil && r.Patch == "" {
		c.warnings = append(c.warnings, fmt.Sprintf("the patch is too long to show, and could not be saved (%v): change less in one call", err))
	}
	return r
}

func (r patchReply) text() string {
	if len(r.Changes) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("[changed in the private copy; the real project is untouched]\n")
	for _, change := range r.Changes {
		fmt.Fprintf(&b, "%s %q\n", change.Kind, change.Path)
	}
	if r.OmittedChanges > 0 {
		fmt.Fprintf(&b, "and %d more\n", r.OmittedChanges)
	}
	if r.PatchPath != "" {
		fmt.Fprintf(&b, "[to make these changes, run git apply in the project on the host's file %s]\n", r.PatchPath)
	}
	if r.Patch != "" {
		b.WriteString("[patch]\n" + r.Patch + "[end of patch]\n")
	}
	return b.String()
}
