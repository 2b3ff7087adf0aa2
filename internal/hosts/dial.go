package hosts

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// attemptTime is how long one address is given while there are others to try.
const attemptTime = 3 * time.Second

// outside is all that a client uses to reach the world, so that tests can stand in for it.
type outside struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	roots  *x509.CertPool // nil for the machine's own
}

// special has the blocks of IANA's special-purpose registries that netip does not know, and
// the one address at which Azure serves its machines.
var special = sync.OnceValue(func() (blocks []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
		198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		blocks = append(blocks, netip.MustParsePrefix(text))
	}
	return blocks
})

func isPublic(a netip.Addr) bool {
	if bytes := a.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(a) { // NAT64 leads to the address inside
		a = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return a.IsGlobalUnicast() && !a.IsPrivate() && (a.Is4() || netip.MustParsePrefix("2000::/3").Contains(a)) &&
		!slices.ContainsFunc(special(), func(block netip.Prefix) bool { return block.Contains(a) })
}

// addresses returns those of t that may be dialled.
func (c *Client) addresses(ctx context.Context, t Target) (allowed []netip.Addr, _ error) {
	if literal, err := netip.ParseAddr(t.Host); err == nil {
		return []netip.Addr{literal}, nil // no wildcard covers one, so it is listed
	}
	found, err := c.outside.lookup(ctx, "ip", t.Host)
	if err != nil || len(found) == 0 {
		if dns, ok := errors.AsType[*net.DNSError](err); ok && !dns.IsNotFound {
			return nil, fail("EAI_AGAIN", "%s cannot be looked up at present", t.Host)
		}
		return nil, fail("ENOTFOUND", "%s has no address", t.Host)
	}
	for _, a := range found {
		if a = a.Unmap(); isPublic(a) || c.list.Allows(Target{a.String(), t.Port}) {
			allowed = append(allowed, a)
		}
	}
	if allowed == nil {
		return nil, fail(denied, "%s leads to %s, which is not a public address and is not itself among the allowed hosts",
			t.Host, Target{found[0].Unmap().String(), t.Port})
	}
	return allowed, nil
}

// dial looks t up once, and dials only what it has checked. It reports whether that is public.
func (c *Client) dial(ctx context.Context, t Target) (_ net.Conn, public bool, err error) {
	addresses, err := c.addresses(ctx, t)
	for i, a := range addresses {
		attempt, cancel := ctx, func() {}
		if i < len(addresses)-1 {
			attempt, cancel = context.WithTimeout(ctx, attemptTime)
		}
		var conn net.Conn
		conn, err = c.outside.dial(attempt, "tcp", Target{a.String(), t.Port}.String())
		if cancel(); err == nil {
			return conn, isPublic(a), nil
		}
	}
	return nil, false, err
}

// secure closes conn if it fails.
func (c *Client) secure(ctx context.Context, conn net.Conn, t Target) (net.Conn, error) {
	secured := tls.Client(conn, &tls.Config{ServerName: t.Host, RootCAs: c.outside.roots})
	err := secured.HandshakeContext(ctx)
	if err == nil {
		return secured, nil
	}
	_ = conn.Close()
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fail("CERTIFICATE_VERIFY_FAILED", "certificate verify failed for %s, and the sandbox always verifies: %v", t.Host, invalid.Err)
	}
	return nil, fail("EPROTO", "the TLS handshake with %s failed: %v", t, err)
}

// describeTLS returns the version and the certificate as JSON, in the terms of Python's ssl
// module, since some clients compare the names again. It is "{}" if that would be too long.
func describeTLS(conn net.Conn) string {
	secured, ok := conn.(*tls.Conn)
	if !ok {
		return ""
	}
	state := secured.ConnectionState()
	cert := state.PeerCertificates[0]
	var names [][2]string
	for _, name := range cert.DNSNames {
		names = append(names, [2]string{"DNS", name})
	}
	for _, address := range cert.IPAddresses {
		names = append(names, [2]string{"IP Address", address.String()})
	}
	const layout = "Jan _2 15:04:05 2006 GMT"
	text, err := json.Marshal(map[string]any{
		"tls": strings.Replace(tls.VersionName(state.Version), " ", "v", 1), "der": cert.Raw,
		"subject": attributes(cert.Subject), "issuer": attributes(cert.Issuer), "subjectAltName": names,
		"version": cert.Version, "serialNumber": fmt.Sprintf("%X", cert.SerialNumber.Bytes()),
		"notBefore": cert.NotBefore.UTC().Format(layout), "notAfter": cert.NotAfter.UTC().Format(layout),
	})
	if err != nil || len(text) >= maxHead {
		return "{}"
	}
	return string(text)
}

func attributes(name pkix.Name) (list [][1][2]string) {
	labels := map[string]string{
		"2.5.4.3": "commonName", "2.5.4.6": "countryName", "2.5.4.7": "localityName",
		"2.5.4.8": "stateOrProvinceName", "2.5.4.10": "organizationName", "2.5.4.11": "organizationalUnitName",
	}
	for _, a := range name.Names {
		list = append(list, [1][2]string{{cmp.Or(labels[a.Type.String()], a.Type.String()), fmt.Sprint(a.Value)}})
	}
	return list
}
