//go:debug x509usefallbackroots=1

package behaviour

import (
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testweb"
)

// webSite is a server on loopback that remembers what reached it.
type webSite struct {
	*httptest.Server
	address string

	mu   sync.Mutex
	seen []http.Header
}

var trustTestServers sync.Once

func serveSite(t *testing.T, secure bool) *webSite {
	s, handler := &webSite{}, testweb.Handler()
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.seen = append(s.seen, r.Header)
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog, s.address = log.New(io.Discard, "", 0), s.Listener.Addr().String()
	if secure {
		s.StartTLS()
		trustTestServers.Do(func() {
			roots := x509.NewCertPool()
			roots.AddCert(s.Certificate())
			x509.SetFallbackRoots(roots)
		})
	} else {
		s.Start()
	}
	t.Cleanup(s.Close) // which waits for every request to end
	return s
}

// values returns a header of each request since the last time.
func (s *webSite) values(name string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, header := range s.seen {
		values = append(values, strings.Join(header.Values(name), ", "))
	}
	s.seen = nil
	return values
}

func (s *webSite) allowed() policy.Policy {
	return policy.Policy{AllowHosts: []string{s.address}, Env: map[string]string{"SITE": s.URL}}
}

// getting prints the body at each of its arguments.
var getting = both{
	"import sys, urllib.request as r\nfor url in sys.argv[1:]: print(r.urlopen(url).read().decode(), end='')",
	"for (const url of process.argv.slice(-Number(process.env.COUNT))) process.stdout.write(await (await fetch(url)).text())",
}

func asking(req ijfw.Request, p policy.Policy, urls ...string) ijfw.Request {
	req.Policy, req.Args = p, urls
	req.Policy.Env = map[string]string{"COUNT": fmt.Sprint(len(urls))}
	return req
}

// Each script checks itself, and passes under python3 or node too.
func TestHTTPClientsWork(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			both{read(t, "testdata", "hosts", "clients.py"), read(t, "testdata", "hosts", "clients.mjs")}.each(t, func(t *testing.T, req ijfw.Request) {
				s, closed := serveSite(t, scheme == "https"), serveSite(t, false)
				req.Policy = s.allowed()
				req.Policy.AllowHosts = append(req.Policy.AllowHosts, closed.address)
				req.Policy.Timeout, req.Policy.Env["CLOSED"] = time.Minute, closed.address
				closed.Close()
				if res := run(t, req); !res.OK() || res.Stdout != "ok\n" || res.Stderr != "" || res.Warnings != nil {
					t.Error(describe(res))
				}
			})
		})
	}
}

func TestOnlyListedHostsAreReachedAlsoByRedirect(t *testing.T) {
	getting.each(t, func(t *testing.T, req ijfw.Request) {
		listed, other := serveSite(t, false), serveSite(t, false)
		p, moved := listed.allowed(), listed.URL+"/redirect/302?to="+other.URL+"/bytes/2"
		for _, c := range []struct {
			p   policy.Policy
			url string
		}{{p, other.URL}, {p, moved}, {policy.Policy{}, other.URL}} {
			res := run(t, asking(req, c.p, c.url))
			if advice := fmt.Sprintf("Policy.AllowHosts set to %q", other.address); res.OK() || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], advice) {
				t.Errorf("%s: want the hint %s: %s", c.url, advice, describe(res))
			}
		}
		if got := other.values("Host"); got != nil {
			t.Errorf("%d requests reached a host that is not listed", len(got))
		}
		p.AllowHosts = append(p.AllowHosts, other.address)
		wantOutput(t, asking(req, p, other.URL+"/bytes/1", moved), "xxx")
	})
}

func TestASecretHeaderReachesOnlyItsHost(t *testing.T) {
	const token = "s3cret-0123456789"
	own := openRunner(t, ijfw.WithLog())
	both{`
import os, urllib.request as r
for path in "/echo", "/redirect/302?to=" + os.environ["OTHER"] + "/echo":
    print(r.urlopen(r.Request(os.environ["SITE"] + path, headers={"X-Key": "mine"})).read().decode())
print(os.environ)`, `
for (const path of ["/echo", "/redirect/302?to=" + process.env.OTHER + "/echo"]) {
  console.log(await (await fetch(process.env.SITE + path, {headers: {"X-Key": "mine"}})).text());
}
console.log(process.env)`}.each(t, func(t *testing.T, req ijfw.Request) {
		api, other := serveSite(t, true), serveSite(t, true)
		req.Policy = api.allowed()
		p := &req.Policy
		p.AllowHosts, p.Env["OTHER"], p.ProjectRoot = append(p.AllowHosts, other.address), other.URL, t.TempDir()
		p.HostHeaders = []policy.HostHeader{{Host: api.address, Name: "x-key", Value: "Bearer " + token}}
		res, err := own.Run(t.Context(), req)
		must(t, err)
		if got := api.values("X-Key"); !slices.Equal(got, []string{"Bearer " + token, "Bearer " + token}) {
			t.Errorf("its host got %q: %s", got, describe(res))
		}
		if got := other.values("X-Key"); !slices.Equal(got, []string{"mine"}) {
			t.Errorf("the other got %q", got)
		}
		encoded, err := json.Marshal(p)
		must(t, err)
		if shown := fmt.Sprintf("%+v %+v %#v %s %s", res, *p, *p, encoded, read(t, res.LogPath)); strings.Contains(shown, token) || !strings.Contains(res.Stdout, "Bearer *****") {
			t.Errorf("the secret shows, or its echo does not: %s", shown)
		}
	})
}

func TestAScriptCannotChangeHowCertificatesAreVerified(t *testing.T) {
	s := serveSite(t, true)
	const py = "import os, ssl, urllib.request as r; c = ssl.create_default_context(); open('a.pem', 'w').write('-----BEGIN'); %s; print(r.urlopen(os.environ['SITE'] + '/bytes/1', context=c).status)"
	const node = "const https = require('https'), options = {}; %s; https.get(process.env.SITE + '/bytes/1', options, (r) => console.log(r.resume().statusCode))"
	for wish, script := range map[string]both{
		"turning verification off":       {python: "c = ssl._create_unverified_context()"},
		"the script's own certificates":  {python: "c.load_verify_locations('a.pem')"},
		"a client certificate":           {python: "c.load_cert_chain('a.pem')"},
		"rejectUnauthorized: false":      {js: "options.agent = new https.Agent({rejectUnauthorized: false})"},
		"checkServerIdentity":            {js: "options.checkServerIdentity = () => {}"},
		"ca":                             {js: "options.ca = 'x'"},
		"NODE_TLS_REJECT_UNAUTHORIZED=0": {js: "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'"},
	} {
		req := python(fmt.Sprintf(py, script.python))
		if script.js != "" {
			req = js(fmt.Sprintf(node, script.js))
		}
		wantFailure(t, under(s.allowed(), req), wish+" is not supported")
	}
	if got := s.values("Host"); got != nil {
		t.Errorf("%d requests were made", len(got))
	}
	wantOutput(t, under(s.allowed(), python(fmt.Sprintf(py, "pass"))), "200\n")
	wantOutput(t, under(s.allowed(), js(fmt.Sprintf(node, "options.checkServerIdentity = require('tls').checkServerIdentity"))), "200\n")

	// urllib3 1 compares the names itself, and gives none for an address.
	wantOutput(t, under(s.allowed(), python(fmt.Sprintf(py, "c.check_hostname = False; c.wrap_socket = lambda s, **_: ssl.SSLContext.wrap_socket(c, s)"))), "200\n")
}

func TestAllowedHostsGiveNoSocketOrProxy(t *testing.T) {
	s := serveSite(t, false)
	for script, want := range map[string]string{
		"socket.socket(type=socket.SOCK_DGRAM)":                                       "no sockets",
		"socket.socket().bind(('127.0.0.1', 0))":                                      "no sockets",
		"s = socket.create_connection(at); s.sendall(b'PING\\r\\n\\r\\n'); s.recv(1)": "only HTTP/1 requests",
		"os.environ['http_proxy'] = site; r.urlopen('http://a.invalid/')":             "cannot use a proxy",
		"os.environ['https_proxy'] = site; r.urlopen('https://a.invalid/')":           "cannot use a proxy",
	} {
		wantFailure(t, under(s.allowed(), python("import os, socket, urllib.request as r; site = os.environ['SITE']; at = '127.0.0.1', int(site.split(':')[2])\n"+script)), want)
	}
	res := wantFailure(t, under(s.allowed(), js("require('net').connect(new URL(process.env.SITE).port, '127.0.0.1')")), "not available")
	if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "but has no sockets") || strings.Contains(res.Warnings[0], "AllowHosts") {
		t.Errorf("the hint is %q", res.Warnings)
	}
	const wrapped = "const s = new (require('tls').TLSSocket)(new (require('stream').PassThrough)()); "
	wantOutput(t, js(wrapped+"console.log(typeof s._handle._parentWrap.constructor)"), "function\n")
	wantFailure(t, js(wrapped+"s.write('x')"), "tls.TLSSocket is not available")
	wantFailure(t, under(s.allowed(), js("require('http').get(process.env.SITE, {headers: {Host: 'a.invalid'}})")), "the Host header must be")
	if got := s.values("Host"); got != nil {
		t.Errorf("%d requests were made", len(got))
	}
	wantOutput(t, under(s.allowed(), js("require('http').get(process.env.SITE + '/bytes/1', (r) => r.pipe(process.stdout))")), "x")
}

func TestRequestsAreCappedAndLogged(t *testing.T) {
	own := openRunner(t, ijfw.WithLog())
	getting.each(t, func(t *testing.T, req ijfw.Request) {
		s := serveSite(t, false)
		p, one := s.allowed(), s.URL+"/bytes/1"
		p.MaxHTTPRequests, p.MaxHTTPBytes, p.ProjectRoot = 2, 10_000, t.TempDir()
		wantOutput(t, asking(req, p, one, s.URL+"/bytes/5000"), strings.Repeat("x", 5001))
		wantFailure(t, asking(req, p, s.URL+"/bytes/10000"), "limit of 10000 bytes")
		res, err := own.Run(t.Context(), asking(req, p, one, s.URL+"/redirect/302?to=/bytes/1"))
		must(t, err)
		want := regexp.MustCompile(`(?m)\A(.*\n)?\[ijfw http\] "GET ` + one + `" status=200 sent=\d+ received=\d+\n(x\n)?` +
			`\[ijfw http\] "GET .*/redirect/302\?to=/bytes/1" status=302 .*\n(x\n)?\[ijfw http\] .* error="EDQUOT the script has made 2 HTTP requests`)
		if text := read(t, res.LogPath); res.OK() || !want.MatchString(text) || strings.Count(text, "[ijfw http]") != 3 {
			t.Errorf("the log has:\n%s", text)
		}
	})
}

func TestSessionsMakeRequestsAcrossRollbacks(t *testing.T) {
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		s := serveSite(t, false)
		p := s.allowed()
		p.MaxHTTPRequests = 2 // for each call
		session := sit(t, runner, language, p)
		session.do(both{
			"import os, urllib.request as r\ndef ask(path): return r.urlopen(os.environ['SITE'] + path)",
			"const ask = (path) => fetch(process.env.SITE + path)",
		})
		small := both{"len(ask('/bytes/3').read())", "(await (await ask('/bytes/3')).text()).length"}
		session.do(both{"kept = ask('/bytes/2000000'); lost = ask('/bytes/2000000')", "const kept = await ask('/bytes/2000000'), lost = await ask('/bytes/2000000')"})
		session.want(both{"len(kept.read())", "(await kept.text()).length"}, "2000000")
		session.want(small, "3")

		res, err := session.Run(t.Context(), ijfw.Call{Script: both{"ask('/hang')", "await ask('/hang')"}.in(language), Timeout: 200 * time.Millisecond})
		if err != nil || !res.RolledBack {
			t.Fatal(err, describe(res.Result))
		}
		if res := session.try(both{"lost.read()", "await lost.text()"}); !strings.Contains(res.Stderr, "rolled back") {
			t.Errorf("a response that was open: %s", describe(res.Result))
		}
		session.want(small, "3")
	})
}

func TestHostsGoWithTheOtherGrants(t *testing.T) {
	s := serveSite(t, false)
	p := allowing(t, "", "cat")
	p.AllowHosts, p.Env, p.Overlay, p.Hide, p.ProjectRoot = s.allowed().AllowHosts, s.allowed().Env, true, []string{".env"}, folder(t, "n", "4", ".env", "x")
	req := under(p, python(`
import multiprocessing, os, subprocess, urllib.request as r
n = subprocess.check_output(["cat", "/project/n"], text=True)
open("/project/out", "wb").write(r.urlopen(os.environ["SITE"] + "/bytes/" + n).read())
print(os.path.exists("/project/.env"))`))
	req.Engine = ijfw.EngineAuto
	res := run(t, req)
	if _, err := os.Stat(filepath.Join(p.ProjectRoot, "out")); err == nil || res.Stdout != "False\n" || !strings.Contains(res.Patch, "+xxxx") {
		t.Error(describe(res), res.Patch)
	}
}

func TestHostsAreRefusedWhereTheyCannotBeEnforced(t *testing.T) {
	s := serveSite(t, false)
	req := under(s.allowed(), js("import 'node:cluster'; console.log((await fetch(process.env.SITE + '/orders')).status)"))
	fixed := req
	fixed.Policy.Deterministic = true
	native, goja := req, req
	native.Engine, goja.Engine = ijfw.EngineNative, ijfw.EngineGoja
	for _, refused := range []ijfw.Request{fixed, native, goja} {
		if _, err := runner.Run(t.Context(), refused); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), "Policy.AllowHosts") {
			t.Errorf("%s: %v", refused.Engine, err)
		}
	}
	req.Engine = ijfw.EngineAuto
	if res := run(t, req); res.Stdout != "200\n" || res.Engine != ijfw.EngineWasm || res.Warnings != nil {
		t.Error(describe(res))
	}
}
