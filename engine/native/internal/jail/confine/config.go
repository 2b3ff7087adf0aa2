// Package confine restricts Linux processes with Landlock and seccomp.
//
// [Config.Args] starts a broker, which starts a confined child and answers the
// system calls that neither mechanism can judge alone. [Harden] adds the part of
// the same restrictions that namespaces do not give.
//
// The kernel is called directly: restrictions must apply to one thread, seccomp
// must return a listener, and nothing may be set up while packages initialise.
package confine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// Roles of this executable.
const (
	brokerRole = "landlock"
	childRole  = "landlock-child"
	initRole   = "init"

	sealRole      = "devices"
	sealChildRole = "devices-child"
)

// Config says what a confined process may reach. Paths are absolute and resolved.
type Config struct {
	ReadOnly, Writable, Masked []string

	Network bool
	Dir     string

	// ABI is the version of Landlock to use, at most the kernel's.
	ABI int
}

// Check refuses what Landlock cannot express. Its rules only ever add rights, so
// nothing inside a writable folder can have fewer.
func (c *Config) Check() error {
	protected := c.masks()
	for _, path := range c.ReadOnly {
		if !slices.Contains(c.Writable, path) {
			protected = append(protected, path)
		}
	}
	for _, folder := range c.Writable {
		for _, path := range protected {
			if within(path, folder) {
				return fmt.Errorf("cannot protect %q inside the writable %q: allow a narrower path, or use bwrap", path, folder)
			}
		}
	}
	return nil
}

// masks returns the folders that a grant above them does not reach.
func (c *Config) masks() []string {
	return slices.Concat(c.Masked, []string{"/dev", "/proc", "/sys"})
}

// Args returns the arguments that make this executable run argv under c.
func (c *Config) Args(argv []string) []string {
	return reexec.Args(brokerRole, c.encode(argv)...)
}

// InitArgs returns the arguments that make this executable the first process of a
// PID namespace, with argv as its child. The first process ignores fatal signals
// and inherits orphans, which no interpreter expects.
func InitArgs(argv []string) []string {
	return reexec.Args(initRole, argv...)
}

// SealArgs returns the arguments that make this executable run argv in a mount namespace
// where the modes and times of /dev/null and its like cannot be changed. If the system
// allows no such namespace, argv runs without, unless its user owns the devices.
func SealArgs(argv []string) []string {
	return reexec.Args(sealRole, argv...)
}

// encode uses one argument for each value, since a path may hold any bytes.
func (c *Config) encode(argv []string) []string {
	args := []string{"abi=" + strconv.Itoa(c.ABI), "net=" + strconv.FormatBool(c.Network), "dir=" + c.Dir}
	add := func(key string, paths []string) {
		for _, path := range paths {
			args = append(args, key+"="+path)
		}
	}
	add("ro", c.ReadOnly)
	add("rw", c.Writable)
	add("mask", c.Masked)
	return slices.Concat(args, []string{"--"}, argv)
}

func decode(args []string) (c *Config, argv []string, err error) {
	end := slices.Index(args, "--")
	if end < 0 || end == len(args)-1 {
		return nil, nil, errors.New("no command to run")
	}
	c = new(Config)
	for _, arg := range args[:end] {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "abi":
			c.ABI, err = strconv.Atoi(value)
		case "net":
			c.Network, err = strconv.ParseBool(value)
		case "dir":
			c.Dir = value
		case "ro":
			c.ReadOnly = append(c.ReadOnly, value)
		case "rw":
			c.Writable = append(c.Writable, value)
		case "mask":
			c.Masked = append(c.Masked, value)
		default:
			err = errors.ErrUnsupported
		}
		if err != nil {
			return nil, nil, fmt.Errorf("argument %q: %w", arg, err)
		}
	}
	return c, args[end+1:], c.Check()
}

// within reports whether path is folder or lies below it.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// longest returns the length of the longest of folders that holds path, or -1.
func longest(path string, folders []string) int {
	length := -1
	for _, folder := range folders {
		if within(path, folder) {
			length = max(length, len(folder))
		}
	}
	return length
}

func (c *Config) writable(path string) bool {
	return longest(path, c.Writable) >= 0
}

func (c *Config) readable(path string) bool {
	return c.writable(path) || longest(path, c.ReadOnly) > longest(path, c.masks())
}
