package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hosts"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/policy"
)

func parseRequests(text string) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil || count <= 0 {
		return 0, errors.New("is not a positive whole number: give one such as 100")
	}
	return count, nil
}

// parseHostHeaders reads each HOST=NAME: VALUE. Its errors quote nothing that may be the secret.
func parseHostHeaders(entries, allowHosts []string) (headers []policy.HostHeader, _ error) {
	for i, entry := range entries {
		host, header, _ := strings.Cut(entry, "=")
		name, value, ok := strings.Cut(header, ":")
		target, err := hosts.Parse([]string{strings.TrimSpace(host)})
		if !ok || err != nil {
			return nil, fmt.Errorf("--host-header %d is not HOST=NAME: VALUE, as in 'api.example.com=Authorization: Bearer ${TOKEN}'", i+1)
		}
		allowed, err := hosts.Parse(allowHosts)
		if err != nil {
			return nil, nil //nolint:nilerr // the run is refused for that, as it is without a header
		}
		if !allowed.Meets(target) {
			return nil, fmt.Errorf("--host-header %d is for a host and port that no --allow-host covers: allow it, or correct the header's", i+1)
		}
		if value, err = expandSecret(value); err != nil {
			return nil, fmt.Errorf("--host-header %d %w", i+1, err)
		}
		headers = append(headers, policy.HostHeader{Host: strings.TrimSpace(host), Name: strings.TrimSpace(name), Value: value})
	}
	return headers, nil
}

// expandSecret puts the host's variable in place of each ${NAME}. Any other "$" is itself.
func expandSecret(value string) (_ string, err error) {
	value = regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(value, func(reference string) string {
		name := reference[2 : len(reference)-1]
		text := strings.TrimSpace(os.Getenv(name))
		if text == "" {
			err = fmt.Errorf("needs %s, which is empty or not set", reference)
		} else if len(resolve.HostEnv([]string{name + "="})) > 0 {
			err = fmt.Errorf("uses %s, which scripts inherit: keep the secret in a variable with TOKEN or KEY in its name", reference)
		}
		return text
	})
	return value, err
}
