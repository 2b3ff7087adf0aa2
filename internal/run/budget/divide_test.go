package budget

import "testing"

func TestDividedBudgetsAddUp(t *testing.T) {
	parts, refusal := Divide(1000*mib, []Share{{Places: 2, Memory: 400 * mib}, {Places: 1}, {Places: 1}}, 10)
	if refusal != nil {
		t.Fatal(refusal)
	}
	var sum Amount
	for i, want := range []int64{400, 300, 300} {
		if sum = sum.plus(parts[i].capacity); parts[i].capacity[Memory] != want*mib || !parts[i].chosen {
			t.Errorf("part %d is %v", i, parts[i].capacity)
		}
	}
	if free := FreeDescriptors(); sum[Places] != 4 || free < Unlimited && sum[Descriptors] > free {
		t.Errorf("together they have %v", sum)
	}
	for memory, fits := range map[int64]bool{968 * mib: true, 969 * mib: false} {
		if _, refusal := Divide(1000*mib, []Share{{Places: 1, Memory: memory}, {Places: 1}}, 0); (refusal == nil) != fits {
			t.Errorf("%d: %v", memory, refusal)
		}
	}
	if own := New(0, 1); own.For(t.Context()) != own || own.For(parts[0].Context(t.Context())) != parts[0] {
		t.Error("a context does not choose the budget")
	}
}
