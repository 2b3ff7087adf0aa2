package mounts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// Patterns that no index can help with are charged one by one, so a stop lands between two.
func TestHidePatternsAreChargedAsTheyAreTried(t *testing.T) {
	x := newFixture(t, "project/a.txt", "project/b.txt")
	for i := range 2000 {
		x.req.Policy.Hide = append(x.req.Policy.Hide, fmt.Sprintf("*e%d*", i))
	}
	var total, largest int64
	x.start().FS.Meter(func(units int64) { total, largest = total+units, max(largest, units) })
	x.expectListing("/project", "a.txt b.txt")
	if total < 2*2000 || largest > 100 {
		t.Errorf("the listing cost %d units, and %d at once", total, largest)
	}
}

func TestMatchingBeforeTheRunIsBounded(t *testing.T) {
	name := strings.Repeat("a", 200)
	x := newFixture(t, "project/"+name).allow("project/" + name)
	x.req.Policy.Hide = []string{"*" + strings.Repeat("?", 100) + "[b]"}
	x.start().expect(check{"write /project/" + name, vfs.OK})
	x.req.Policy.Hide = slices.Repeat(x.req.Policy.Hide, 5000)
	if _, err := ForRun(&x.req, nil); err == nil || !strings.Contains(err.Error(), "takes too long") {
		t.Errorf("got %v", err)
	}
}
