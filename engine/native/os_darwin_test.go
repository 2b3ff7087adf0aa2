package native

import (
	"strings"
	"testing"
)

func TestSystemPathsLeaveOutHomebrewsData(t *testing.T) {
	granted := strings.Fields(systemPaths)
	for path, want := range map[string]bool{
		"/usr/local/var/postgres": false, "/usr/local/etc/my.cnf": false, "/opt/homebrew/var": false,
		"/usr/local/Cellar/git": true, "/usr/bin/env": true,
	} {
		if got := longest(granted, path) != ""; got != want {
			t.Errorf("%s: granted is %v", path, got)
		}
	}
}
