package upstream

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

const (
	maxFile    = 1 << 20
	maxServers = 64

	// nestedVariable stops a file that also lists this server from starting it without end.
	nestedVariable = "IJFW_MCP_IS_UPSTREAM"
)

// Config says which servers to use, and which of their tools.
type Config struct {
	Servers map[string]Server

	// Allow, unless it is empty, and Deny hold patterns for the names that scripts
	// see, with * for any text. Deny wins.
	Allow, Deny []string

	// Log is told what the operator should know. It may be called from any goroutine.
	Log func(format string, args ...any)
}

// Server is one entry of a client's mcpServers. Fields that only clients know are passed over.
type Server struct {
	Type     string
	Disabled bool

	Command string
	Args    []string
	Env     map[string]string
	Cwd     string

	URL     string
	Headers map[string]string

	secrets []string // which no script may see
}

// ReadFile reads a client's configuration. Its errors quote no value.
func ReadFile(name string) (map[string]Server, error) {
	if os.Getenv(nestedVariable) != "" {
		return nil, errors.New("this server is itself an upstream of ijfw-wasm: leave it out of that one's file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, hostfs.Cause(err)
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFile+1), unicode.BOMOverride(transform.Nop)))
	if err != nil || len(text) > maxFile {
		return nil, cmp.Or(hostfs.Cause(err), errors.New("it is larger than 1 MiB"))
	}
	var parsed struct{ MCPServers, Servers map[string]Server }
	err = json.Unmarshal(text, &parsed)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON, which has no comments or trailing commas: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%q has the wrong type: args, env and headers hold only strings", wrong.Field)
	}
	servers := parsed.MCPServers
	if servers == nil {
		servers = parsed.Servers
	}
	if len(servers) == 0 || len(servers) > maxServers {
		return nil, fmt.Errorf(`it must have an object "mcpServers" with 1 to %d servers`, maxServers)
	}
	for name, s := range servers {
		if s.Disabled {
			delete(servers, name)
		} else if err := s.complete(); err != nil {
			return nil, fmt.Errorf("the server %q %w", name, err)
		} else {
			servers[name] = s
		}
	}
	return servers, nil
}

var (
	variable   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`) })
	secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)key|token|secret|pass|auth|credential|cookie`) })
)

// complete puts the host's variables in place of ${NAME} and ${NAME:-default}.
func (s *Server) complete() (err error) {
	keep := func(name, value string) {
		if secretName().MatchString(name) {
			s.secrets = append(s.secrets, value, value[strings.LastIndexByte(value, ' ')+1:]) // as after "Bearer"
		}
	}
	expand := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(use string) string {
			parts := variable().FindStringSubmatch(use)
			value, set := os.LookupEnv(parts[1])
			if !set && parts[2] == "" {
				err = fmt.Errorf("uses the variable %s, which is not set", parts[1])
			}
			keep(parts[1], value)
			return cmp.Or(value, strings.TrimPrefix(parts[2], ":-"))
		})
	}
	s.Command, s.Cwd, s.URL = expand(s.Command), expand(s.Cwd), expand(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
		if flag, value, joined := strings.Cut(s.Args[i], "="); joined {
			keep(flag, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "-") {
			keep(s.Args[i-1], s.Args[i])
		}
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = expand(value)
			keep(name, values[name])
		}
	}
	address, bad := url.Parse(s.URL)
	switch {
	case err != nil:
		return err
	case (s.Command == "") == (s.URL == ""):
		return errors.New(`needs either a "command" or a "url"`)
	case bad != nil, s.URL != "" && address.Scheme != "http" && address.Scheme != "https":
		return errors.New("has a url that is not http or https")
	}
	password, _ := address.User.Password()
	keep("password", password)
	for name, values := range address.Query() {
		keep(name, values[0])
	}
	// A short one would be found in ordinary text.
	s.secrets = slices.DeleteFunc(s.secrets, func(secret string) bool { return len(secret) < 8 })
	return nil
}

func (s *Server) transport() mcp.Transport {
	if s.Command != "" {
		cmd := exec.Command(s.Command, s.Args...)
		cmd.Dir, cmd.Stderr, cmd.Env = s.Cwd, os.Stderr, append(os.Environ(), nestedVariable+"=1")
		for name, value := range s.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	}
	client := &http.Client{Transport: s}
	if s.Type == "sse" {
		return &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}
	}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client}
}

// RoundTrip adds the server's headers, and sends nothing to another origin.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	if own, _ := url.Parse(s.URL); req.URL.Scheme != own.Scheme || req.URL.Host != own.Host {
		return nil, errors.New("it redirects to another origin")
	}
	req = req.Clone(req.Context())
	for name, value := range s.Headers {
		req.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(req)
}

// conceal takes the server's secrets out of JSON or text that it has sent.
func (s *Server) conceal(text string) string {
	for _, secret := range s.secrets {
		ours, _ := json.Marshal(secret)
		plain, _ := wire.Marshal(secret) // with & and < as they are
		for _, quoted := range []string{string(ours), string(plain), strings.ReplaceAll(string(plain), "/", `\/`)} {
			text = strings.ReplaceAll(text, quoted[1:len(quoted)-1], "[secret]")
		}
		text = strings.NewReplacer(secret, "[secret]", url.QueryEscape(secret), "[secret]").Replace(text)
	}
	return text
}

var otherCharacter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_]`) })

// matches spells a pattern as names are, so that it can be written with a tool's own.
func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	for i, part := range parts {
		parts[i] = otherCharacter().ReplaceAllString(part, "_")
	}
	found, _ := path.Match(strings.Join(parts, "*"), name)
	return found
}

func (c *Config) permits(name string) bool {
	match := func(pattern string) bool { return matches(pattern, name) }
	return !slices.ContainsFunc(c.Deny, match) && (len(c.Allow) == 0 || slices.ContainsFunc(c.Allow, match))
}
