package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

// The tests run on synctest's clock, where a deadlock is a panic and a wait is exact.

func sized(memory int64, chosen bool) *Budget {
	return &Budget{capacity: Amount{memory, Unlimited, Unlimited, 200, 16}, chosen: chosen}
}

func growing(limit int64) Need {
	return Need{Start: Amount{Memory: 20, Descriptors: 10}, Limit: Amount{Memory: limit, Descriptors: 300}}
}

func fixed(limit int64) Need {
	return Need{Start: Amount{Memory: 20}, Limit: Amount{Memory: limit}, Fixed: true}
}

func memory(n int64) Amount { return Amount{Memory: n, Descriptors: 10} }

func started(t *testing.T, b *Budget, need Need) *Lease {
	t.Helper()
	l := b.Lease(need)
	if err := l.Begin(t.Context()); err != nil || l.Waited() != 0 {
		t.Fatalf("the start gave %v after %v", err, l.Waited())
	}
	return l
}

func grown(t *testing.T, l *Lease, want Amount) *Lease {
	t.Helper()
	if err := l.Hold(t.Context(), want, nil); err != nil || l.Waited() != 0 {
		t.Fatalf("growth to %v gave %v after %v", want, err, l.Waited())
	}
	return l
}

// later starts a request, and lets it go as far as it can.
func later(request func() error) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- request() }()
	synctest.Wait()
	return answer
}

func wantWaiting(t *testing.T, answers ...<-chan error) {
	t.Helper()
	synctest.Wait()
	for i, answer := range answers {
		if len(answer) > 0 {
			t.Fatalf("request %d did not wait: %v", i, <-answer)
		}
	}
}

func wantGranted(t *testing.T, answer <-chan error) {
	t.Helper()
	if err := <-answer; err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, want Refusal) {
	t.Helper()
	if got, ok := errors.AsType[*Refusal](err); !ok || *got != want {
		t.Fatalf("got %#v, want %+v", err, want)
	}
}

func TestSmallRunsGoOnBesideALargeOneAndOneThatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := sized(400, false)
		first, second := grown(t, started(t, b, growing(512)), memory(290)), started(t, b, growing(512))
		answer := later(func() error { return second.Hold(t.Context(), memory(290), func() Amount { return memory(5) }) })
		wantWaiting(t, answer)
		for range 4 {
			defer started(t, b, growing(512)).Close()
		}
		time.Sleep(time.Second)
		first.Close()
		if wantGranted(t, answer); second.Waited() != time.Second {
			t.Errorf("it waited %v", second.Waited())
		}
	})
}

func TestALoneRunMayHaveEverything(t *testing.T) {
	l := grown(t, started(t, sized(400, false), growing(512)), memory(400))
	wantRefusal(t, l.Hold(t.Context(), memory(401), nil), Refusal{Memory, 401, 400, 0})
}

func TestOnlyAChosenLimitAboveAChosenBudgetIsRefused(t *testing.T) {
	for _, need := range []Need{growing(512), fixed(512)} {
		started(t, sized(400, true), need)
		need.Chosen = true
		started(t, sized(400, false), need)
		started(t, sized(512, true), need)
		wantRefusal(t, sized(400, true).Lease(need).Begin(t.Context()), Refusal{Memory, 512, 400, 0})
	}
	wantRefusal(t, sized(19, true).Lease(growing(512)).Begin(t.Context()), Refusal{Memory, 20, 19, 0})
	if held := started(t, sized(400, true), fixed(512)).Held(); held[Memory] != 400 {
		t.Errorf("a fixed run got %d of 400", held[Memory])
	}
}

func TestStartsKeepTheirOrderAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := sized(400, true)
		first := started(t, b, fixed(300))
		ctx, cancel := context.WithCancel(t.Context())
		large := later(func() error { return b.Lease(fixed(300)).Begin(ctx) })
		small := later(func() error { return b.Lease(fixed(50)).Begin(t.Context()) })
		last := later(func() error { return b.Lease(fixed(300)).Begin(t.Context()) })
		wantWaiting(t, large, small, last)
		if cancel(); !errors.Is(<-large, context.Canceled) {
			t.Error("the wait was not cancelled")
		}
		wantGranted(t, small)
		wantWaiting(t, last)
		first.Close()
		wantGranted(t, last)
	})
}

func TestAJamRefusesTheGreediest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := sized(400, false)
		greedy, modest := grown(t, started(t, b, growing(512)), memory(300)), started(t, b, growing(512))
		waiting := later(func() error { return modest.Hold(t.Context(), memory(150), nil) })
		wantRefusal(t, greedy.Hold(t.Context(), memory(390), nil), Refusal{Memory, 390, 400, 0})
		wantWaiting(t, waiting)
		greedy.Close()
		wantGranted(t, waiting)
	})
}

func TestNothingWaitsForAnIdleSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := sized(400, true)
		session := grown(t, started(t, b, growing(512)), memory(390))
		run := later(func() error { return b.Lease(growing(512)).Begin(t.Context()) })
		wantWaiting(t, run)
		session.Rest(memory(390), memory(395))
		wantRefusal(t, <-run, Refusal{Memory, 20, 400, 390})

		if err := session.Begin(t.Context()); err != nil || session.Held()[Memory] != 395 {
			t.Fatalf("its next call got %v: %v", session.Held(), err)
		}
		session.Rest(memory(300), memory(395))
		l := grown(t, started(t, b, growing(512)), memory(100))
		wantRefusal(t, l.Hold(t.Context(), memory(101), nil), Refusal{Memory, 101, 400, 300})
		session.Close()
		grown(t, l, memory(400))
	})
}

func TestARunInsideAHostFunction(t *testing.T) {
	for _, passesContext := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			b := sized(400, true)
			outer := grown(t, started(t, b, growing(512)), memory(200))
			queued := later(func() error { return b.Lease(fixed(300)).Begin(t.Context()) })
			done := outer.Calling()
			wantWaiting(t, queued)

			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if passesContext {
				ctx = outer.Context(ctx)
			}
			inner := b.Lease(growing(512))
			if err := errors.Join(inner.Begin(ctx), inner.Hold(ctx, memory(200), nil)); err != nil || inner.Waited() != 0 {
				t.Fatalf("%v after %v", err, inner.Waited())
			}
			if err := inner.Hold(ctx, memory(201), nil); passesContext {
				wantRefusal(t, err, Refusal{Memory, 201, 400, 0})
			} else if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, though the function might have returned", err)
			}
			inner.Close()
			done()
			outer.Close()
			wantGranted(t, queued)
		})
	}
}

func TestRunsThatAllWaitForAPlaceInsideAreRefused(t *testing.T) {
	b := sized(400, true)
	b.capacity[Places] = 1
	outer := started(t, b, growing(100))
	defer outer.Calling()()
	wantRefusal(t, b.Lease(growing(100)).Begin(outer.Context(t.Context())), Refusal{Places, 1, 1, 0})
	session := growing(100)
	session.Session = true
	started(t, b, session)
}

func TestAHoarderOfFilesLeavesHalf(t *testing.T) {
	b := sized(4000, true)
	hoarder := grown(t, started(t, b, growing(512)), Amount{Memory: 20, Descriptors: 100})
	wantRefusal(t, hoarder.Hold(t.Context(), Amount{Memory: 20, Descriptors: 101}, nil), Refusal{Descriptors, 101, 200, 0})
	for range 10 {
		started(t, b, growing(512))
	}
}

func TestTheTimeoutStandsStillDuringAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, cause, began := sized(400, false), errors.New("late"), time.Now()
		other, l := started(t, b, fixed(300)), started(t, b, growing(512))
		time.AfterFunc(time.Minute, other.Close)
		ctx, cancel := l.WithTimeout(t.Context(), 3*time.Second, cause)
		defer cancel()
		derived, cancel := context.WithCancel(ctx)
		defer cancel()
		time.Sleep(time.Second)
		if err := l.Hold(ctx, memory(200), nil); err != nil {
			t.Fatal(err)
		}
		<-derived.Done()
		deadline, _ := ctx.Deadline()
		if time.Since(began) != 62*time.Second || !deadline.Equal(time.Now()) {
			t.Errorf("it ended after %v, with the deadline %v", time.Since(began), deadline.Sub(began))
		}
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) || !errors.Is(derived.Err(), context.DeadlineExceeded) || !errors.Is(context.Cause(ctx), cause) {
			t.Errorf("it ended with %v, %v and %v", ctx.Err(), derived.Err(), context.Cause(ctx))
		}
	})
}

// Whatever the mix, the capacity holds and everything ends. Where no session or
// nesting takes the room, what stays within its promise is never refused.
func TestRandomCrowds(t *testing.T) {
	for seed := range uint64(150) {
		synctest.Test(t, func(t *testing.T) {
			b, plain := sized(400, true), seed%2 == 0
			var work func(context.Context, *rand.Rand, int)
			work = func(ctx context.Context, r *rand.Rand, depth int) {
				nap := func() { time.Sleep(time.Duration(r.IntN(1000))) }
				need, most := growing(512), []int64{30, 100, 300, 500}[r.IntN(4)]
				if r.IntN(6) == 0 {
					need = fixed(most)
				}
				l := b.Lease(need)
				defer l.Close()
				check := func(err error, want int64) bool {
					if err != nil && plain && want <= 300 {
						t.Errorf("seed %d: %v", seed, err)
					}
					b.mu.Lock()
					defer b.mu.Unlock()
					if !b.ledger().fits() {
						t.Errorf("seed %d: %+v is beyond the capacity", seed, b.ledger())
					}
					return err == nil
				}
				for call := 0; call < 3 && check(l.Begin(ctx), 20); call++ {
					for want := int64(20); !need.Fixed && want < most; {
						want = min(want+r.Int64N(most), most)
						if nap(); !check(l.Hold(ctx, Amount{Memory: want, Descriptors: 10 + r.Int64N(90)}, nil), want) {
							break
						}
						if r.IntN(4) == 0 && !plain {
							done := l.Calling()
							if nap(); depth < 2 {
								work(l.Context(ctx), r, depth+1)
							}
							done()
						}
					}
					if nap(); plain || need.Fixed || r.IntN(3) > 0 {
						return
					}
					l.Rest(memory(l.Held()[Memory]/2), memory(l.Held()[Memory]))
					nap()
				}
			}
			var crowd sync.WaitGroup
			for i := range uint64(40) {
				crowd.Go(func() { work(t.Context(), rand.New(rand.NewPCG(seed, i)), 0) })
			}
			if crowd.Wait(); len(b.leases)+len(b.queue)+b.waiting != 0 {
				t.Errorf("seed %d: %d leases, %d queued and %d waiting are left", seed, len(b.leases), len(b.queue), b.waiting)
			}
		})
	}
}

func TestTheControlGroupsLimit(t *testing.T) {
	const v1, v2, none = "sys/fs/cgroup/memory/", "sys/fs/cgroup/", "9223372036854771712\n"
	for name, c := range map[string]struct {
		memberships string
		files       map[string]string
		want        int64
	}{
		"no groups":       {"", nil, Unlimited},
		"v2 container":    {"0::/\n", map[string]string{v2 + "memory.max": "500\n", v2 + "memory.high": "max\n"}, 500},
		"v2 unlimited":    {"0::/a\n", map[string]string{v2 + "a/memory.max": "max\n"}, Unlimited},
		"v2 slice":        {"0::/a/b:c\n", map[string]string{v2 + "a/memory.max": "300\n", v2 + "a/b:c/memory.max": "400\n", v2 + "z/memory.max": "1\n"}, 300},
		"v2 throttled":    {"0::/a\n", map[string]string{v2 + "a/memory.max": "400\n", v2 + "a/memory.high": "200\n"}, 200},
		"v1":              {"5:cpu:/z\n4:memory:/a\n0::/\n", map[string]string{v1 + "a/memory.limit_in_bytes": "600\n", v1 + "memory.limit_in_bytes": none}, 600},
		"v1 container":    {"4:memory:/docker/abc\n", map[string]string{v1 + "memory.limit_in_bytes": "700\n"}, 700},
		"v1 unlimited":    {"4:memory:/\n", map[string]string{v1 + "memory.limit_in_bytes": none}, Unlimited},
		"outside of view": {"0::/../../a\n", map[string]string{v2 + "memory.max": "800\n"}, 800},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.memberships)}}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := groupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	for limit, want := range map[int64]int64{128 * mib: 64 * mib, 512 * mib: 400 * mib, Unlimited: Unlimited} {
		if got := afterHost(limit); got != want {
			t.Errorf("a limit of %d leaves %d, want %d", limit, got, want)
		}
	}
}

// BenchmarkLease is what a budget adds to a run that never waits.
func BenchmarkLease(b *testing.B) {
	budget := sized(400, false)
	for b.Loop() {
		l := budget.Lease(growing(512))
		err := l.Begin(b.Context())
		ctx, cancel := l.WithTimeout(l.Context(b.Context()), time.Minute, nil)
		if err = errors.Join(err, l.Hold(ctx, memory(21), nil)); err != nil {
			b.Fatal(err)
		}
		cancel()
		l.Close()
	}
}
