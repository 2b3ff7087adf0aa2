package mounts

import (
	"fmt"
	"testing"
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
