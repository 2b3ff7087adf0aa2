package budget

import "context"

// Share asks for a part of what the process has.
type Share struct {
	Places int
	Memory int64 // zero for an equal part of what the other shares leave
}

// Divide returns a budget for each share, so that none ever waits for another. Together they have
// what [New] would, less the descriptors that are kept. The address space goes by places,
// and so do the descriptors beyond those that one script needs. It refuses shares that need more
// memory or descriptors than there are.
func Divide(memory int64, shares []Share, kept int64) ([]*Budget, *Refusal) {
	whole := New(memory, 0)
	if whole.capacity[Descriptors] < Unlimited {
		whole.capacity[Descriptors] -= kept
	}
	var places, asked, undecided int64
	for _, s := range shares {
		places, asked = places+int64(s.Places), min(asked+min(s.Memory, Unlimited), Unlimited)
		if s.Memory == 0 {
			undecided++
		}
	}
	const least = 32 * mib
	all := whole.capacity[Memory]
	if needed := asked + undecided*least; needed > all && all < Unlimited && (asked > 0 || undecided > 1) {
		return nil, &Refusal{Resource: Memory, Wanted: needed, Capacity: all}
	}
	const few = 32 // descriptors, of which one script may have half
	if needed := int64(len(shares)) * few; whole.capacity[Descriptors] < Unlimited {
		if needed > whole.capacity[Descriptors] {
			return nil, &Refusal{Resource: Descriptors, Wanted: needed, Capacity: whole.capacity[Descriptors]}
		}
		whole.capacity[Descriptors] -= needed
	}
	parts := make([]*Budget, len(shares))
	for i, s := range shares {
		b := &Budget{capacity: whole.capacity, chosen: whole.chosen || s.Memory != 0}
		for _, r := range []Resource{Heap, AddressSpace, Descriptors} {
			if b.capacity[r] < Unlimited {
				b.capacity[r] = int64(float64(b.capacity[r]) * float64(s.Places) / float64(places))
			}
		}
		b.capacity[Descriptors] = min(b.capacity[Descriptors]+few, Unlimited)
		if b.capacity[Places] = int64(s.Places); s.Memory != 0 {
			b.capacity[Memory] = min(s.Memory, Unlimited)
		} else if all < Unlimited {
			b.capacity[Memory] = (all - asked) / undecided
		}
		parts[i] = b
	}
	return parts, nil
}

// FreeDescriptors returns how many a budget made now would share out.
func FreeDescriptors() int64 { return processCapacity()[Descriptors] }

type budgetKey struct{}

// Context returns a context whose runs and sessions take from b, and not from their runner's budget.
func (b *Budget) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, budgetKey{}, b)
}

// For returns the budget that ctx carries, or else b.
func (b *Budget) For(ctx context.Context) *Budget {
	if carried, ok := ctx.Value(budgetKey{}).(*Budget); ok {
		return carried
	}
	return b
}
