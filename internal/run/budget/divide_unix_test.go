//go:build unix

package budget

import "testing"

func TestEveryShareHasTheDescriptorsForAScript(t *testing.T) {
	if FreeDescriptors() >= Unlimited {
		t.Skip("there is no limit on open files")
	}
	shares := []Share{{Places: 1}, {Places: 4000}}
	parts, refusal := Divide(1000*mib, shares, FreeDescriptors()-100)
	if refusal != nil || parts[0].capacity[Descriptors] != 32 || parts[1].capacity[Descriptors] < 50 {
		t.Fatal(parts, refusal)
	}
	if _, refusal = Divide(1000*mib, shares, FreeDescriptors()-40); refusal == nil || refusal.Resource != Descriptors {
		t.Error("two shares were made of 40 descriptors:", refusal)
	}
}
