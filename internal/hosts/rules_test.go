package hosts

import (
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/policy"
)

func list(t *testing.T, entries string) List {
	t.Helper()
	l, err := Parse(strings.Fields(entries))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestHostsAreComparedInOneSpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"api.example.com":       {"API.Example.COM", "api.example.com.", "ａｐｉ。example.com"},
		"xn--bcher-kva.example": {"Bücher.example", "bu\u0308cher.example", "XN--BCHER-KVA.example"},
		"r3---a_b.example":      {"r3---a_b.example"},
		"127.0.0.1":             {"127.0.0.1.", "2130706433", "0x7f.1", "0177.0.0.01", "127.1", "0X7F000001", "１２７.0.0.1", "[::ffff:127.0.0.1]", "::FFFF:7f00:1"},
		"::1":                   {"[::1]", "0:0:0:0:0:0:0:1"},
		"": {"", ".", "a..b", "a.b..", "a/b", "a@b", "a b", "a\n", "a\x00.b", "*.a", "a%2eb", "fe80::1%eth0", "1.2.3.4.5", "256.0.0.1", "08.0.0.1",
			"4294967296", "a.1", "0b1.1", "1_0.1", strings.Repeat("a.", 130) + "b"},
	} {
		for _, spelled := range spellings {
			if got, err := normalise(spelled); got != want || (err == nil) == (want == "") {
				t.Errorf("%q gives %q, %v; want %q", spelled, got, err, want)
			}
		}
	}
}

func TestAListCoversItsHostsAndPortsAndNoMore(t *testing.T) {
	most := list(t, "API.example.com. *.example.org *.example.net:8443 127.1:8000 [::1]:8000")
	for entries, within := range map[string]bool{
		"api.example.com api.example.com:80 api.example.com:443":                true,
		"a.example.org a.b.example.org:443 *.example.org *.a.example.org":       true,
		"a.example.net:8443 127.0.0.1:8000 [::ffff:127.0.0.1]:8000 [0::1]:8000": true,

		"api.example.com:8443": false, "example.com": false, "a.api.example.com": false, "*.api.example.com": false, "*.example.com": false,
		"api.example.com.a.example": false, "example.org": false, "badexample.org": false, "*.org": false, "a.example.net": false,
		"127.0.0.1": false, "127.0.0.2:8000": false, "localhost:8000": false, "::1": false,
	} {
		if got := list(t, entries).Beyond(most) < 0; got != within {
			t.Errorf("%s is within the list: %t", entries, got)
		}
	}
	if list(t, "a.example").Beyond(list(t, "a.example:443")) < 0 {
		t.Error("a host without a port is within one of its two ports")
	}
}

func TestFaultyEntriesAndHeadersAreRefused(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", "a.*.com", "*a.com", "*.0.0.1", "https://a.com", "a.com/v1", "a.com,b.com", "a.com:0", "a.com:65536", "a.com:", "a.com:*"} {
		if _, err := Parse([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
	check := func(host, name, value string) error {
		return Check(&policy.Policy{HostHeaders: []policy.HostHeader{{Host: host, Name: name, Value: value}}})
	}
	for _, h := range [][3]string{{"s3cret/", "A", "b"}, {"a.com", "Bearer s3cret", "b"}, {"a.com", "host", "s3cret"}, {"a.com", "A", "s3cret\r\nB: c"}, {"a.com", "A", " "}} {
		if err := check(h[0], h[1], h[2]); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", h, err)
		}
	}
	if err := check("*.a.com:8443", "x-key", "Bearer s3cret\n"); err != nil {
		t.Error(err)
	}
}
