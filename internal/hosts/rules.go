// Package hosts makes HTTP requests for a script, to the hosts that its policy lists.
package hosts

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	maxRules   = 256
	maxName    = 253
	maxSpelled = 1024 // a name before it is normalised
	maxSecret  = 8 << 10
)

var errName = errors.New("is not a host name or address")

// Target is a normalised host name or address, with a port.
type Target struct {
	Host string
	Port int
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// Entry is the shortest entry of a list that allows t.
func (t Target) Entry() string {
	if slices.Contains(usualPorts, t.Port) && !strings.Contains(t.Host, ":") {
		return t.Host
	}
	return t.String()
}

// NewTarget normalises a host and port as a script spelled them.
func NewTarget(host, port string) (t Target, err error) {
	if t.Host, err = normalise(host); err == nil {
		t.Port, err = parsePort(port)
	}
	return t, err
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("does not have a port from 1 to 65535")
	}
	return int(port), nil
}

// normalise gives the one spelling of a host: an address in its canonical form, or
// a name in lower-case ASCII without its last dot.
func normalise(host string) (string, error) {
	if len(host) > maxSpelled {
		return "", errName
	}
	if strings.Contains(host, ":") {
		address, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"))
		if err != nil || address.Zone() != "" {
			return "", errName
		}
		return address.Unmap().String(), nil
	}
	// As browsers do, this takes underscores, and hyphens anywhere.
	name, err := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	if err != nil || len(name) > maxName || slices.Contains(labels, "") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", errName
	}
	last := labels[len(labels)-1]
	if digits, hex := strings.CutPrefix(last, "0x"); strings.Trim(last, "0123456789") == "" || hex && strings.Trim(digits, "0123456789abcdef") == "" {
		return numericAddress(labels)
	}
	return name, nil
}

// numericAddress reads an IPv4 address as URLs and inet_aton do: up to four numbers, in
// decimal, octal or hexadecimal, of which the last fills the bytes that are left.
func numericAddress(parts []string) (string, error) {
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		if len(parts) > 4 || strings.ContainsAny(part, "_o") || strings.HasPrefix(part, "0b") { // which only Go reads as numbers
			return "", errName
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return "", errName
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}).String(), nil
}

var usualPorts = []int{80, 443}

// rule is one entry of a list. The host of a wildcard starts with "*.".
type rule struct {
	host  string
	ports []int
}

func parseRule(entry string) (r rule, err error) {
	switch {
	case strings.Contains(entry, "/"):
		return r, errors.New("is not a host: leave out the scheme and the path")
	case strings.ContainsAny(entry, ", "):
		return r, errors.New("is not one host: allow each by itself")
	}
	r.ports = usualPorts
	if host, port, err := net.SplitHostPort(entry); err == nil {
		number, err := parsePort(port)
		if entry, r.ports = host, []int{number}; err != nil {
			return r, err
		}
	}
	entry, wild := strings.CutPrefix(entry, "*.")
	r.host, err = normalise(entry)
	if _, notAddress := netip.ParseAddr(r.host); err != nil || wild && notAddress == nil {
		return r, errors.New("is not a host: write it as api.example.com, *.example.com, 127.0.0.1:8000 or [::1]:8000")
	}
	if wild {
		r.host = "*." + r.host
	}
	return r, nil
}

// covers takes a wildcard too, which only itself or a wider one covers.
func (r rule) covers(t Target) bool {
	suffix, wild := strings.CutPrefix(r.host, "*")
	return slices.Contains(r.ports, t.Port) && (t.Host == r.host || wild && strings.HasSuffix(t.Host, suffix))
}

// List is the hosts that a script may reach.
type List []rule

// Parse checks the entries of [policy.Policy.AllowHosts].
func Parse(entries []string) (list List, _ error) {
	if len(entries) > maxRules {
		return nil, fmt.Errorf("%d hosts are allowed, and %d is the most: cover subdomains with a wildcard", len(entries), maxRules)
	}
	for _, entry := range entries {
		r, err := parseRule(entry)
		if err != nil {
			return nil, fmt.Errorf("the allowed host %.80q %w", entry, err)
		}
		list = append(list, r)
	}
	return list, nil
}

// Allows reports whether an entry covers t.
func (l List) Allows(t Target) bool {
	return slices.ContainsFunc(l, func(r rule) bool { return r.covers(t) })
}

// Beyond returns the index of an entry that allows something which most does not, or -1.
func (l List) Beyond(most List) int {
	return slices.IndexFunc(l, func(r rule) bool {
		return slices.ContainsFunc(r.ports, func(port int) bool { return !most.Allows(Target{r.host, port}) })
	})
}

// Meets reports whether some host and port is on both lists.
func (l List) Meets(other List) bool {
	reaches := func(a, b List) bool {
		return slices.ContainsFunc(a, func(r rule) bool {
			return slices.ContainsFunc(r.ports, func(port int) bool { return b.Allows(Target{r.host, port}) })
		})
	}
	return reaches(l, other) || reaches(other, l)
}

// secret is a header that the operator has attached to a host.
type secret struct {
	rule
	name, value string
}

// parseSecrets quotes nothing of a faulty header, since any part may be the misplaced secret.
func parseSecrets(headers []policy.HostHeader) (secrets []secret, _ error) {
	if len(headers) > maxRules {
		return nil, fmt.Errorf("there are %d host headers, and %d is the most", len(headers), maxRules)
	}
	for i, h := range headers {
		r, err := parseRule(h.Host)
		name, value := http.CanonicalHeaderKey(h.Name), strings.TrimSpace(h.Value)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the host of host header %d %w", i+1, err)
		case name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~") != "":
			return nil, fmt.Errorf("host header %d does not have a header's name, such as Authorization", i+1)
		case name == "Host" || name == "Content-Length" || slices.Contains(hopHeaders, name):
			return nil, fmt.Errorf("host header %d is %s, which belongs to the connection: leave it out", i+1, name)
		case value == "" || len(value) > maxSecret || strings.ContainsFunc(value, unicode.IsControl):
			return nil, fmt.Errorf("the value of host header %d is not one line of 1 to %d bytes", i+1, maxSecret)
		}
		secrets = append(secrets, secret{r, name, value})
	}
	return secrets, nil
}

// Check returns the first fault in the hosts and headers of p.
func Check(p *policy.Policy) error {
	_, err := NewClient(p)
	return err
}
