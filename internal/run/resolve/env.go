package resolve

import (
	"maps"
	"slices"
	"strings"
)

var secretWords = []string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL"}

// HostEnv returns the variables of environ that a script may see.
func HostEnv(environ []string) map[string]string {
	env := map[string]string{}
	for _, entry := range environ {
		if name, value, ok := strings.Cut(entry, "="); ok && inherited(name) {
			env[name] = value
		}
	}
	return env
}

func inherited(name string) bool {
	switch name {
	case "LANG", "TZ", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE":
		return true
	case "NODE_OPTIONS", "NODE_DEBUG", "NODE_PATH", "NODE_REPL_HISTORY", "NODE_TLS_REJECT_UNAUTHORIZED":
		return false
	case "IJFW_PROJECT_ROOT": // the engine sets it, as the script must spell it
		return false
	}
	if !strings.HasPrefix(name, "LC_") && !strings.HasPrefix(name, "IJFW_") && !strings.HasPrefix(name, "NODE_") {
		return false
	}
	upper := strings.ToUpper(name)
	return !slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(upper, word) })
}

// environment lays the caller's variables over the host's.
func environment(host, given map[string]string) (map[string]string, error) {
	env := make(map[string]string, len(host)+len(given)+1)
	maps.Copy(env, host)
	for name, value := range given {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return nil, badRequest(`bad environment variable name %.80q: it must not be empty, nor hold "=" or NUL`, name)
		}
		if hasNUL(value) {
			return nil, badRequest("the value of environment variable %.80q holds a NUL byte: remove it", name)
		}
		env[name] = value
	}
	env["IJFW_COMPUTE_SANDBOXED"] = "1"
	return env, nil
}
