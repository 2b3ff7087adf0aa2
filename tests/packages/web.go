//go:debug x509usefallbackroots=1

package main

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testweb"
)

// web is a site on loopback, by HTTP and by HTTPS, for the jobs that are named *_web.
type web struct {
	plain, secure *httptest.Server
	authority     string // a file, for the host's interpreter
}

func serveWeb(dir string) (*web, error) {
	w := &web{httptest.NewServer(testweb.Handler()), httptest.NewUnstartedServer(testweb.Handler()), filepath.Join(dir, "authority.pem")}
	w.secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	w.secure.StartTLS()
	roots := x509.NewCertPool()
	roots.AddCert(w.secure.Certificate())
	x509.SetFallbackRoots(roots)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return w, os.WriteFile(w.authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: w.secure.Certificate().Raw}), 0o600)
}

// offer gives a job's policy the site, and returns the variables that do so outside the sandbox.
func (w *web) offer(job string, p *policy.Policy) (env []string) {
	if !strings.HasSuffix(strings.TrimSuffix(job, filepath.Ext(job)), "_web") {
		return nil
	}
	p.AllowHosts = []string{w.plain.Listener.Addr().String(), w.secure.Listener.Addr().String()}
	p.Env["SITES"] = w.plain.URL + " " + w.secure.URL
	env = []string{"SITES=" + p.Env["SITES"]}
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
		env = append(env, name+"="+w.authority)
	}
	return env
}
