package jail

import (
	"slices"
	"strings"
	"testing"
)

func TestSandboxExecProfile(t *testing.T) {
	const odd = "/w/a\"b) (allow default"
	spec := &Spec{ReadOnly: []string{odd}, Writable: []string{odd + "/logs/run", "/w"}, Masked: []string{odd + "/logs"}}
	args := sandboxExecArgs(spec)
	profile := args[len(args)-1]

	want := []string{"-D", "P0=/w", "-D", "P1=" + odd, "-D", "P2=" + odd + "/logs", "-D", "P3=" + odd + "/logs/run"}
	if !slices.Equal(args[:len(want)], want) {
		t.Errorf("parameters are %q", args[:len(want)])
	}
	rest := profile
	for _, rule := range []string{
		"(deny default)",
		"(deny system-fcntl (fcntl-command 80 110))",
		`(sysctl-name-prefix "kern.sysv.sem")`,
		`(allow file-read* file-map-executable file-write* (subpath (param "P0")))`,
		`(allow file-read* file-map-executable (subpath (param "P1")))`,
		`(deny file-write* (subpath (param "P1")))`,
		`(deny file-read* file-map-executable file-write* (subpath (param "P2")))`,
		`(allow file-read* file-map-executable file-write* (subpath (param "P3")))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("%s is missing or out of order in\n%s", rule, profile)
		}
	}
	for _, text := range []string{"allow default", "(allow file-read*)", "network"} {
		if strings.Contains(profile, text) {
			t.Errorf("%q is in\n%s", text, profile)
		}
	}
	if strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("unbalanced profile:\n%s", profile)
	}

	spec.Network = true
	if args := sandboxExecArgs(spec); !strings.Contains(args[len(args)-1], "(allow network-outbound (remote ip") {
		t.Error("the network was granted and the profile does not allow it")
	}
}
