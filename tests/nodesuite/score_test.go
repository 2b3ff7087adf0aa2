package main

import "testing"

func TestEachTestSetAsideHasAModuleAndAReason(t *testing.T) {
	if len(setAside) == 0 {
		t.Fatal("aside.txt was read as empty")
	}
	for name, reason := range setAside {
		if moduleOf(name) == "" || reason == "" {
			t.Errorf("%s: module %q, reason %q", name, moduleOf(name), reason)
		}
	}
}

func TestOnlyAFailureIsSetAside(t *testing.T) {
	score := scoreboard{}
	score.add("test-fs-a.js", true, false)
	score.add("test-fs-b.js", false, false)
	score.add("test-url-c.js", false, true)
	score.add("test-url-d.js", true, true)
	if got, want := score.total(), (tally{counted: 4, passed: 2, aside: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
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
