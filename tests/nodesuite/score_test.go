package main

import "testing"

func TestEachKnownFailureHasAModuleAndAReason(t *testing.T) {
	if len(failing) == 0 {
		t.Fatal("failing.txt was read as empty")
	}
	for name, reason := range failing {
		if moduleOf(name) == "" || reason == "" {
			t.Errorf("%s: module %q, reason %q", name, moduleOf(name), reason)
		}
	}
}

func TestAKnownFailureCountsAsAFailure(t *testing.T) {
	score := scoreboard{}
	score.add("test-fs-a.js", true)
	score.add("test-stream-wrap.js", false)
	if got := score.total().rate(); got != 50 || failing["test-stream-wrap.js"] == "" {
		t.Errorf("the rate is %v%%", got)
	}
}

func TestASkipIsNoPass(t *testing.T) {
	if outcomeOf(true, "ok\n") != passedMark {
		t.Error("a test that ended well did not pass")
	}
	if outcomeOf(true, "1..0 # Skipped: 32 bits\n") == passedMark || outcomeOf(false, passedMark) == passedMark {
		t.Error("a test that skipped itself or failed passed")
	}
}
