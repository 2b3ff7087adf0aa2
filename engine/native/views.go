package native

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// The paths at which a script on the wasm engine finds its folders.
const (
	projectView = "/project"
	scratchView = "/scratch"
	tempView    = "/tmp"
)

// wantedViews returns the folders that should appear at those paths. A script of this
// engine has its temp folder only at TMPDIR.
func (r *run) wantedViews() map[string]string {
	views := map[string]string{scratchView: r.scratch}
	if r.Policy.ProjectRoot != "" {
		views[projectView] = r.Policy.ProjectRoot
	}
	if r.forPrograms {
		views[tempView] = r.temp
	}
	return views
}

// possibleViews leaves out each view that would cover a host path of the grants.
func (r *run) possibleViews(spec *jail.Spec) map[string]string {
	granted := slices.Concat(spec.ReadOnly, spec.Writable, slices.Collect(maps.Keys(spec.Links)))
	views := r.wantedViews()
	maps.DeleteFunc(views, func(view, _ string) bool {
		return slices.ContainsFunc(granted, func(path string) bool {
			// Too much lives in the host's /tmp to do without. See [programs.anchor].
			return hostfs.Within(view, path) || view != tempView && hostfs.Within(path, view)
		})
	})
	return views
}

// missingViews returns those that a process under spec, which may be nil, does not have.
func (r *run) missingViews(spec *jail.Spec) map[string]string {
	views := r.wantedViews()
	maps.DeleteFunc(views, func(view, dir string) bool {
		return view == dir || spec != nil && (spec.Views[view] != "" || spec.Links[view] == dir)
	})
	return views
}

// names reports whether text has view as the start of a path.
func names(text []byte, view string) bool {
	return bytes.Contains(text, []byte(view)) && regexp.MustCompile(`(^|[^\w./~})-])`+view+`($|[^\w.-])`).Match(text)
}

// viewWarnings is for a script that names a path which it will not find, and may take for empty.
func (r *run) viewWarnings(w *jail.Wrapper, spec *jail.Spec) (warnings []string) {
	why := "a granted path is in its way"
	switch {
	case w == nil:
		why = "the run has no wrapper"
	case !w.Mounts:
		why = w.Kind + " cannot mount folders"
	}
	missing, args := r.missingViews(spec), []byte(strings.Join(r.Args, " "))
	for _, view := range [][2]string{{projectView, "IJFW_PROJECT_ROOT"}, {scratchView, "HOME"}} {
		if missing[view[0]] != "" && (names(r.Source, view[0]) || names(args, view[0])) {
			warnings = append(warnings, fmt.Sprintf(
				"the script names %s, which the native engine could not give it because %s: use the variable %s", view[0], why, view[1]))
		}
	}
	return warnings
}
