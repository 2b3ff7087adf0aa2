package service

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestOneWhoLeavesTheLineLetsNobodyOvertake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ls Lines
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_, leaveFirst := ls.Join("a")
		second, leaveSecond := ls.Join("b", "a")
		third, leaveThird := ls.Join("a", "a")
		copied, leaveCopied := ls.Join("b")
		other, leaveOther := ls.Join("c")
		if second(gone) || copied(gone) || !other(gone) {
			t.Fatal("the wrong one has its turn")
		}
		if leaveSecond(); third(gone) {
			t.Fatal("the third has overtaken the first")
		}
		copied(t.Context())
		leaveCopied()
		if leaveOther(); len(ls.all) != 1 || ls.all["a"].Len() != 2 {
			t.Error("those who left are kept until the first ends")
		}
		leaveFirst()
		third(t.Context())
		if leaveThird(); len(ls.all) != 0 {
			t.Errorf("%d lines are left", len(ls.all))
		}
	})
}
