//go:build unix

package proc

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// resourceLimit is a limit for the interpreter, soft and hard alike.
type resourceLimit struct {
	resource int
	value    unix.Rlimit
}

// limitsFor returns the plan's limits, or this process's own where those are lower.
func limitsFor(plan *Plan) ([]resourceLimit, error) {
	var limits []resourceLimit
	for resource, wanted := range resourceLimits(plan) {
		l := resourceLimit{resource: resource}
		if err := unix.Getrlimit(resource, &l.value); err != nil {
			return nil, l.refusal(err)
		}
		l.value.Max = min(wanted, l.value.Max)
		l.value.Cur = l.value.Max
		limits = append(limits, l)
	}
	return limits, nil
}

func (l resourceLimit) refusal(err error) error {
	return fmt.Errorf("setting resource limit %d: %w", l.resource, err)
}
