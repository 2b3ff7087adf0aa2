▶ hooks
  ✔ a
  ﹣ skipped # one # SKIP
  ▶ inner
    ✔ b
  ✔ inner
✔ hooks
✔ order
ℹ before,suite before,each a,a,done true,each b,inner each,hooks > inner > b,inner done,done true,suite after
✖ todo # later
  'text'

﹣ named # why
ℹ 'only' and 'runOnly' require the --test-only command-line option.
﹣ skipped suite # SKIP
▶ at once
  ✔ slow
  ✔ fast
✔ at once
▶ subtests
  ▶ awaited
    ✔ deeper
  ✔ awaited
  ✔ not awaited
✔ subtests
✔ mocks
✔ mocks are restored
✔ mock timers
✔ the clock is real again
ℹ tests 16
ℹ suites 4
ℹ pass 13
ℹ fail 0
ℹ cancelled 0
ℹ skipped 2
ℹ todo 1
ℹ 

✖ failing tests:

✖ todo # later
  'text'
