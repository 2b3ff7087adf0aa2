package service

import (
	"context"
	"testing"
)

func TestOneWhoLeavesTheLineLetsNobodyOvertake(t *testing.T) {
	var ls Lines
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	_, leaveFirst := ls.Join("a")
	second, leaveSecond := ls.Join("b", "a")
	third, leaveThird := ls.Join("b", "b")
	other, leaveOther := ls.Join("c")
	if second(gone) || !other(gone) {
		t.Fatal("the wrong one has its turn")
	}
	if leaveSecond(); third(gone) {
		t.Fatal("the third has overtaken the first")
	}
	leaveFirst()
	third(t.Context())
	leaveThird()
	if leaveOther(); len(ls.last) != 0 {
		t.Errorf("%d lines are left", len(ls.last))
	}
}
