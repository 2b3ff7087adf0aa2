//go:build unix

package fleet

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nkeys"
)

const password = "hunter2-right"

func save(t *testing.T, dir, name, text string) string {
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

// identity is an nkey.
type identity struct {
	pair         nkeys.KeyPair
	public, seed string
}

func newIdentity(t *testing.T, kind nkeys.PrefixByte) identity {
	pair, err := nkeys.CreatePair(kind)
	must(t, err)
	public, _ := pair.PublicKey()
	seed, _ := pair.Seed()
	return identity{pair, public, string(seed)}
}

// vouch returns a NATS token about subject.
func (i identity) vouch(subject identity, kind, claims string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	text := encode(`{"typ":"JWT","alg":"ed25519-nkey"}`) + "." +
		encode(fmt.Sprintf(`{"iat":1,"iss":%q,"sub":%q,"nats":{%s"type":%q,"version":2}}`, i.public, subject.public, claims, kind))
	signature, _ := i.pair.Sign([]byte(text))
	return text + "." + encode(string(signature))
}

// certificate returns the files of one that is its own authority, for a server or a client.
func certificate(t *testing.T, dir string) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{{127, 0, 0, 1}}}
	template.Subject.CommonName = "fleet"
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return save(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}))),
		save(t, dir, "secret-key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))
}

func TestEveryWayToLogIn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	operator, system, account := newIdentity(t, nkeys.PrefixByteOperator), newIdentity(t, nkeys.PrefixByteAccount), newIdentity(t, nkeys.PrefixByteAccount)
	user, stranger := newIdentity(t, nkeys.PrefixByteUser), newIdentity(t, nkeys.PrefixByteUser)
	const open = `"subs":-1,"data":-1,"payload":-1,`
	creds := func(name string, holder identity) string {
		return save(t, dir, name, fmt.Sprintf("-----BEGIN NATS USER JWT-----\r\n%s\r\n------END NATS USER JWT------\r\n\r\n"+
			"-----BEGIN USER NKEY SEED-----\r\n%s\r\n------END USER NKEY SEED------\r\n", account.vouch(user, "user", open), holder.seed))
	}
	cert, key := certificate(t, dir)
	const byPassword = `authorization {timeout: 60, user: me, password: "` + password + `"}`

	// What is given is a flag, a variable, or else the login in the URL.
	for name, c := range map[string]struct {
		server       string
		right, wrong []string
	}{
		"password": {byPassword, []string{"NATS_USER=me", "NATS_PASSWORD=" + password}, []string{"NATS_USER=me", "NATS_PASSWORD=hunter2"}},
		"URL":      {byPassword, []string{"me:" + password + "@"}, []string{"me:hunter2@"}},
		"token":    {`authorization {timeout: 60, token: "` + password + `"}`, []string{"NATS_TOKEN=" + password}, []string{"NATS_TOKEN=hunter2"}},
		"nkey": {fmt.Sprintf("authorization {timeout: 60, users: [{nkey: %s}]}", user.public),
			[]string{"--nats-nkey=" + save(t, dir, "secret-seed", user.seed+"\n")}, []string{"--nats-nkey=" + save(t, dir, "other-seed", stranger.seed)}},
		"creds": {fmt.Sprintf("authorization {timeout: 60}\noperator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %q, %s: %q}",
			operator.vouch(operator, "operator", ""), system.public, operator.vouch(system, "account", ""), account.public,
			operator.vouch(account, "account", `"limits":{`+open+`"conn":-1,"wildcards":true,"disk_storage":-1,"streams":-1,"consumer":-1},`)),
			[]string{"--nats-creds=" + creds("secret-creds", user)}, []string{"--nats-creds=" + creds("other-creds", stranger)}},
		"TLS": {fmt.Sprintf("tls {cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true, timeout: 60}", cert, key),
			[]string{"--nats-ca=" + cert, "--nats-cert=" + cert, "--nats-key=" + key}, []string{"--nats-ca=" + cert}},
	} {
		t.Run(name, func(t *testing.T) {
			base := newSite(t, c.server)
			with := func(given []string) (s site, flags []string) {
				s = *base
				s.dir = dir
				for _, each := range given {
					if strings.HasPrefix(each, "--") {
						flags = append(flags, each)
					} else if strings.HasPrefix(each, "NATS_") {
						s.env = append(slices.Clone(s.env), each)
					} else {
						s.url = strings.Replace(s.url, "//", "//"+each, 1)
					}
				}
				return s, flags
			}
			s, flags := with(c.wrong)
			refused := s.batch(flags...)
			if <-refused.ended; refused.ProcessState.ExitCode() != 125 || !strings.Contains(refused.log.String(), "cannot connect to NATS at 127.0.0.1") {
				t.Errorf("a wrong login ends with %v", refused.ProcessState)
			}

			// The worker's project holds the files, and a script can read all but the worker's secret.
			s, flags = with(c.right)
			worker, b := s.worker(flags...), s.batch(flags...)
			b.send(`"script": "import os; print(os.listdir('/project'), os.environ)"`)
			seen := b.next(t).Stdout
			b.finish(t)
			secret := map[string]string{"nkey": "secret-seed", "creds": "secret-creds", "TLS": "secret-key"}[name]
			if !strings.Contains(seen, "cert.pem") || secret != "" && strings.Contains(seen, secret) {
				t.Errorf("the script sees %s", seen)
			}
			if said := seen + refused.log.String() + worker.log.String() + b.log.String(); strings.Contains(said, "hunter2") || strings.Contains(said, stranger.seed) {
				t.Errorf("a secret is in:\n%s", said)
			}
		})
	}
}
