package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// firejailSpecials are the characters that firejail rejects in a path, or takes for a pattern, macro or comment.
const firejailSpecials = "\\&!?\"'<>%^(){}[];,*$`|#"

// firejailNothing names no file. To whitelist it is to empty its folder.
const firejailNothing = "/.ijfw-wasm-nothing"

func firejailCommand(spec *Spec, argv []string, program func(string) (string, error)) ([]string, error) {
	path, err := program("firejail")
	if err != nil {
		return nil, err
	}
	if err := spec.checkCovers(); err != nil {
		return nil, err
	}
	args := []string{
		path, "--quiet", "--profile=" + spec.RulesFile, "--caps.drop=all", "--nonewprivs", "--nogroups", "--ipc-namespace",
		"--private-dev", "--keep-fd=3,4", "--deterministic-shutdown", "--deterministic-exit-code",
		"--no3d", "--nodvd", "--noinput", "--nosound", "--notv", "--nou2f", "--novideo",
		// Firejail would put stand-ins over grants in these, or lock them.
		"--keep-var-tmp", "--writable-var", "--writable-var-log",
	}
	if !spec.Network {
		args = append(args, "--net=none")
	}
	rules, err := firejailRules(spec)
	if err != nil {
		return nil, err
	}
	// It copies these even into an emptied home folder.
	rules = append(rules, "blacklist ${HOME}/.Xauthority", "blacklist ${HOME}/.asoundrc", "blacklist ${HOME}/.inputrc")
	// It takes at most 128 arguments, and there is a rule for each entry of / and /run.
	if err := os.WriteFile(spec.RulesFile, []byte(strings.Join(rules, "\n")+"\n"), 0o600); err != nil {
		return nil, err
	}
	return slices.Concat(args, []string{"--"}, argv), nil
}

// firejailPattern returns path, with a wildcard for whatever firejail would not take literally.
func firejailPattern(path string) string {
	path = strings.NewReplacer("..", ".?", "  ", " ?").Replace(path)
	if trimmed, ok := strings.CutSuffix(path, " "); ok {
		path = trimmed + "?"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar || strings.ContainsRune(firejailSpecials, r) {
			return '?'
		}
		return r
	}, path)
}

// firejailRules returns the lines of a profile that leave only the grants within reach.
func firejailRules(spec *Spec) ([]string, error) {
	if spec.Pins {
		return nil, errors.New("it cannot keep a hidden or read-only path from being moved with its writable folder: allow a narrower path, or use bwrap")
	}
	layers := spec.layers()
	var shown []string
	for i, l := range layers {
		if l.kind != layerMasked && layerAt(layers[:i], l.path) == layerMasked {
			shown = append(shown, l.path)
		}
	}
	shown = append(shown, spec.unseenLinks()...)

	for _, path := range slices.Concat(shown, spec.ReadOnly, spec.Writable, spec.Masked) {
		if strings.Contains(firejailPattern(path), "?") {
			return nil, fmt.Errorf("it cannot take the path %q: rename it, or use another sandbox", path)
		}
	}

	// Even without capabilities, root could change the folders that it owns, and the modes in /proc.
	var rules []string
	root := os.Getuid() == 0
	if root {
		rules = []string{"read-only /", "read-only /proc", "read-only /run", "read-write /run/firejail/mnt"}
		// These two are the host's, in folders that are otherwise the jail's own.
		rules = append(rules, "read-only /run/firejail/mnt/dev", "read-only /dev/log")
	}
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
				err = shut(path)
			case len(inner) == 0:
				rules = append(rules, "blacklist "+firejailPattern(path))
			case dir != "/":
				err = shut(path)
			default:
				for _, p := range append(inner, path+firejailNothing) {
					rules = append(rules, "whitelist "+p)
				}
				if root && path != "/tmp" {
					rules = append(rules, "read-only "+path)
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
	// Firejail keeps the home folder, wherever that is, unless told to empty it too.
	if layerAt(layers, passwdHome()) == layerMasked {
		rules = append(rules, "whitelist ${HOME}"+firejailNothing)
	}
	for _, l := range layers {
		switch l.kind {
		case layerReadOnly:
			rules = append(rules, "read-only "+l.path)
		case layerWritable:
			rules = append(rules, "read-write "+l.path)
		case layerMasked:
			if slices.ContainsFunc(shown, func(p string) bool { return strings.HasPrefix(p, l.path+"/") }) {
				return nil, fmt.Errorf("it cannot hide other runs' folders, in %s, inside a grant: grant a narrower path, or use another sandbox", l.path)
			}
			rules = append(rules, "blacklist "+l.path)
		}
	}
	return rules, nil
}

// passwdHome returns the user's home folder as /etc/passwd has it, or nothing.
// Package os/user would link the C library.
func passwdHome() string {
	passwd, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(passwd)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			home, _ := filepath.EvalSymlinks(fields[5])
			return home
		}
	}
	return ""
}
