package httpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ijfw/ijfw-wasm/internal/service"
)

const (
	tenantsVersion = 1
	maxTenantsFile = 4 << 20
)

// ReadTenants reads the file of --tenants, and takes the variables that it names out of the
// environment. The callers have no shares that the file does not give: see [Share].
func ReadTenants(path string) ([]Caller, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTenantsFile+1))
	if err != nil {
		return nil, err
	}
	var form struct {
		Version int `json:"version"`
		Tenants []struct {
			service.Tenant
			Token    string `json:"token"`
			TokenEnv string `json:"tokenEnv"`
		} `json:"tenants"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&form)
	switch syntax, malformed := errors.AsType[*json.SyntaxError](err); {
	case len(text) > maxTenantsFile:
		return nil, fmt.Errorf("it is larger than %d MiB", maxTenantsFile>>20)
	case form.Version > tenantsVersion:
		return nil, fmt.Errorf("it has version %d, and this release reads %d: upgrade ijfw-wasm", form.Version, tenantsVersion)
	case malformed:
		return nil, fmt.Errorf("line %d is not JSON, which has no comments and no comma before a bracket: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case decoder.More():
		return nil, errors.New("more text follows its object")
	case len(form.Tenants) == 0 || len(form.Tenants) > service.MaxTenants:
		return nil, fmt.Errorf(`it must list from 1 to %d tenants, as in {"version": 1, "tenants": [{"name": "a", "token": "..."}]}`, service.MaxTenants)
	}
	var callers []Caller
	names, tokens := map[string]bool{}, map[string]string{}
	for _, t := range form.Tenants {
		if err := t.Check(); err != nil {
			return nil, err
		}
		token, err := CleanToken(cmp.Or(t.Token, os.Getenv(t.TokenEnv)))
		_ = os.Unsetenv(t.TokenEnv) // since scripts get some of the host's variables
		switch {
		case names[t.Name]:
			return nil, fmt.Errorf("two tenants are named %q", t.Name)
		case (t.Token == "") == (t.TokenEnv == ""):
			return nil, fmt.Errorf("the tenant %q needs either token or tokenEnv", t.Name)
		case err != nil:
			return nil, fmt.Errorf("the token of the tenant %q %w", t.Name, err)
		case tokens[token] != "":
			return nil, fmt.Errorf("the tenants %q and %q have the same token", tokens[token], t.Name)
		}
		names[t.Name], tokens[token] = true, t.Name
		callers = append(callers, Caller{Token: token, Tenant: &t.Tenant})
	}
	return callers, nil
}

// CleanToken trims a token. Its error continues a sentence that names that.
func CleanToken(token string) (string, error) {
	switch token = strings.TrimSpace(token); {
	case token == "":
		return "", errors.New("is empty")
	case len(token) > 1024 || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("must have up to 1,024 visible ASCII characters, and no space")
	}
	return token, nil
}

// Total is what a flag gives all tenants together.
type Total struct {
	Flag  string
	Count int
	Fixed bool // the operator set it, so it does not grow to fit their shares
}

// Share gives the tenants that have no share of runs or of sessions an equal part of what
// the others leave, and returns the sums.
func Share(callers []Caller, runs, sessions Total) (allRuns, allSessions int, err error) {
	if allRuns, err = divide(callers, runs, "maxRuns", func(t *service.Tenant) *int { return &t.MaxRuns }); err != nil {
		return 0, 0, err
	}
	for i := range callers {
		callers[i].MaxRuns = callers[i].Tenant.MaxRuns
	}
	allSessions, err = divide(callers, sessions, "maxSessions", func(t *service.Tenant) *int { return &t.MaxSessions })
	return allRuns, allSessions, err
}

func divide(callers []Caller, total Total, field string, share func(*service.Tenant) *int) (sum int, err error) {
	const most, least = 4096, 4 // for one tenant
	var open []*int
	for _, c := range callers {
		if n := share(c.Tenant); *n > most {
			return 0, fmt.Errorf("the tenant %q has a %s above %d", c.Tenant.Name, field, most)
		} else if sum += *n; *n == 0 {
			open = append(open, n)
		}
	}
	if needed := sum + len(open); total.Fixed && needed > total.Count {
		return 0, fmt.Errorf("the tenants need a %s of %d together, and %s is %d: raise that, or leave it out", field, needed, total.Flag, total.Count)
	}
	left := total.Count - sum
	for _, n := range open {
		if *n = left / len(open); !total.Fixed {
			*n = max(*n, least)
		}
		sum += *n
	}
	return sum, nil
}
