package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Firejail confines with firejail. It starts from the host's root, so each folder
// there is either closed, or emptied of all but its grants.
var Firejail = Wrapper{
	Kind:    "firejail",
	Command: firejailCommand,
	Fix:     "install firejail 0.9.70 or later, and run as root or as a login user whom it accepts",
}

// firejailSpecials are the characters that firejail rejects in a path, or takes for a pattern or macro.
const firejailSpecials = "\\&!?\"'<>%^(){}[];,*$`|"

func firejailCommand(spec *Spec, argv []string, program func(string) (string, error)) ([]string, error) {
	path, err := program("firejail")
	if err != nil {
		return nil, err
	}
	args := []string{
		path, "--quiet", "--noprofile", "--caps.drop=all", "--nonewprivs", "--nogroups", "--ipc-namespace",
		"--private-dev", "--keep-fd=3,4", "--deterministic-shutdown", "--deterministic-exit-code",
	}
	if !spec.Network {
		args = append(args, "--net=none")
	}
	rules, err := firejailRules(spec)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		_, path, _ := strings.Cut(rule, "=")
		if strings.ContainsAny(path, firejailSpecials) || strings.ContainsFunc(path, unicode.IsControl) ||
			strings.Contains(path, "..") || strings.Contains(path, "  ") || strings.HasSuffix(path, " ") {
			return nil, fmt.Errorf("it cannot take the path %q: rename it, or use another sandbox", path)
		}
	}
	return slices.Concat(args, rules, []string{"--"}, argv), nil
}

// firejailRules returns the options that leave only the grants within reach.
func firejailRules(spec *Spec) ([]string, error) {
	layers := spec.layers()
	var shown []string
	for i, l := range layers {
		if l.kind != layerMasked && layerAt(layers[:i], l.path) == layerMasked {
			shown = append(shown, l.path)
		}
	}
	shown = append(shown, spec.unseenLinks()...)

	var rules []string
	// shut closes whatever is in dir but for the ways to what is shown.
	var shut func(dir string) error
	shut = func(dir string) error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			inner := slices.DeleteFunc(slices.Clone(shown), func(p string) bool { return !strings.HasPrefix(p, path+"/") })
			switch {
			case entry.Type()&os.ModeSymlink != 0, slices.Contains(shown, path):
			case path == "/proc", path == "/dev", path == "/run/firejail":
			case path == "/run": // firejail works from a folder in it
				rules = append(rules, "--read-only=/run")
				err = shut(path)
			case len(inner) == 0:
				rules = append(rules, "--blacklist="+path)
			case dir != "/":
				err = shut(path)
			default:
				for _, p := range inner {
					rules = append(rules, "--whitelist="+p)
				}
				if path != "/tmp" {
					rules = append(rules, "--read-only="+path)
				}
			}
			if err != nil {
				break
			}
		}
		return err
	}
	if layerAt(layers, "/") == layerMasked {
		if err := shut("/"); err != nil {
			return nil, err
		}
	}
	for _, l := range layers {
		switch l.kind {
		case layerReadOnly:
			rules = append(rules, "--read-only="+l.path)
		case layerWritable:
			rules = append(rules, "--read-write="+l.path)
		case layerMasked:
			if slices.ContainsFunc(shown, func(p string) bool { return strings.HasPrefix(p, l.path+"/") }) {
				return nil, fmt.Errorf("it cannot hide other runs' folders, in %s, inside a grant: grant a narrower path, or use another sandbox", l.path)
			}
			rules = append(rules, "--blacklist="+l.path)
		}
	}
	return rules, nil
}
