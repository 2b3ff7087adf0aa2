package jail

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

const sandboxExecPath = "/usr/bin/sandbox-exec"

// SandboxExec confines a process on macOS, with a profile that denies by default.
var SandboxExec = Wrapper{
	Kind:    "sandbox-exec",
	Command: sandboxExecCommand,
	Fix:     "run on macOS, outside any other sandbox",
}

// seatbeltBase lets an interpreter start. It names sysctls because some give other
// processes' arguments, and Mach services because most act for their clients. Python's
// process pools read kern.sysv.sem*, through sysconf. The default does not deny fcntl,
// whose F_MAKECOMPRESSED (80) and F_TRANSFEREXTENTS (110) change a file that is open for reading.
const seatbeltBase = `(version 1)
(deny default)
(deny system-fcntl (fcntl-command 80 110))
(allow process-fork process-exec)
(allow signal (target same-sandbox))
(deny process-info*)
(allow process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.sysv.sem")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups"
    "kern.secure_kernel" "kern.usrstack64" "kern.version" "sysctl.proc_translated" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem (ipc-posix-name-prefix "/mp-"))
(allow file-read* (literal "/")
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/usr/lib") (subpath "/usr/share") (subpath "/Library/Apple")
  (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone")
  (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read-metadata (literal "/dev") (literal "/etc") (literal "/tmp") (literal "/var")
  (literal "/private") (literal "/private/var") (literal "/private/etc/localtime"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd")
  (literal "/dev/stdin") (literal "/dev/stdout") (literal "/dev/stderr"))
`

// seatbeltNetwork grants IP, name lookup and certificate checks.
const seatbeltNetwork = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow sysctl-read (sysctl-name-prefix "net.routetable."))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration"
  "com.apple.SystemConfiguration.configd" "com.apple.networkd" "com.apple.trustd.agent"))
`

func sandboxExecCommand(spec *Spec, argv []string, _ func(string) (string, error)) ([]string, error) {
	if runtime.GOOS != "darwin" {
		return nil, errors.New("sandbox-exec exists only on macOS")
	}
	if _, err := os.Stat(sandboxExecPath); err != nil {
		return nil, err
	}
	// sandbox-exec has no option for the folder to start in, and macOS's env gained one late.
	enter := []string{"/bin/sh", "-c", `cd -- "$0" && unset OLDPWD && exec "$@"`, spec.Dir, sandboxExecPath}
	return slices.Concat(enter, sandboxExecArgs(spec), []string{"--"}, argv), nil
}

// sandboxExecArgs returns the profile for spec and its parameters. Paths appear only
// as parameters, so no name can be taken for a rule.
func sandboxExecArgs(spec *Spec) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if spec.Network {
		profile.WriteString(seatbeltNetwork)
	}
	add := func(path, rules string) {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		profile.WriteString(strings.ReplaceAll(rules, "PATH", fmt.Sprintf("(param %q)", name)) + "\n")
	}

	rules := map[string]string{}
	for _, path := range spec.ReadOnly {
		rules[path] = "(allow file-read* file-map-executable (subpath PATH))\n(deny file-write* (subpath PATH))"
	}
	for _, path := range spec.Writable {
		rules[path] = "(allow file-read* file-map-executable file-write* (subpath PATH))"
	}
	for _, path := range spec.Masked {
		rules[path] = "(deny file-read* file-map-executable file-write* (subpath PATH))"
	}
	// The last rule that matches decides, and a folder sorts before what it holds.
	paths := slices.Sorted(maps.Keys(rules))
	for _, path := range paths {
		add(path, rules[path])
	}
	// Rules go by name, so renaming a folder above a path would take it out of its rule.
	for _, path := range slices.Concat(paths, slices.Sorted(maps.Keys(spec.Links))) {
		add(path, "(allow file-read-metadata (literal PATH) (path-ancestors PATH))\n(deny file-write-unlink (path-ancestors PATH))")
	}
	return append(args, "-p", profile.String())
}
