✖ equal
  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  2 !== 3
   {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 2,
    expected: 3,
    operator: 'strictEqual'
  }

✖ deep
  AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  + actual - expected
  
    {
      a: [
  +     1
  -     2
      ],
  +   b: null
  -   b: 'x\ny'
    } {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: [Object],
    expected: [Object],
    operator: 'deepStrictEqual'
  }

✖ type error
  TypeError: bad {
    code: 'E_BAD'
  }

✖ callback
  Error: passed on

✖ both
  'passed a callback but also returned a Promise'

✖ plan
  'plan expected 1 assertions but received 0'

✖ timeout
  'test timed out after 5ms'

✖ uncaught
  Error: in a timer

✖ rejection
  Error: unhandled

✔ late
▶ subtests that are not awaited
  ✔ ends in time
  ✖ is too late
    'test did not finish before its parent and was cancelled'

✖ subtests that are not awaited
▶ parent
  ✖ child
    Error: child

  ✖ left behind
    'test did not finish before its parent and was cancelled'

✖ parent
▶ broken hook
  ✖ is cancelled
    'test did not finish before its parent and was cancelled'

✖ broken hook

  Error: setup

▶ broken body
  ✖ is cancelled too
    'test did not finish before its parent and was cancelled'

✖ broken body

  Error: body

✖ never ends
  'Promise resolution is still pending but the event loop has already resolved'

✖ never starts
  'Promise resolution is still pending but the event loop has already resolved'

ℹ Error: Test "late" generated asynchronous activity after the test ended. This activity created the error "Error: afterwards" and would have caused the test to fail, but instead triggered an uncaughtException event.
ℹ tests 20
ℹ suites 2
ℹ pass 2
ℹ fail 11
ℹ cancelled 7
ℹ skipped 0
ℹ todo 0
ℹ 

✖ failing tests:

✖ equal
  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  2 !== 3
   {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 2,
    expected: 3,
    operator: 'strictEqual'
  }

✖ deep
  AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  + actual - expected
  
    {
      a: [
  +     1
  -     2
      ],
  +   b: null
  -   b: 'x\ny'
    } {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: [Object],
    expected: [Object],
    operator: 'deepStrictEqual'
  }

✖ type error
  TypeError: bad {
    code: 'E_BAD'
  }

✖ callback
  Error: passed on

✖ both
  'passed a callback but also returned a Promise'

✖ plan
  'plan expected 1 assertions but received 0'

✖ timeout
  'test timed out after 5ms'

✖ uncaught
  Error: in a timer

✖ rejection
  Error: unhandled

✖ is too late
  'test did not finish before its parent and was cancelled'

✖ child
  Error: child

✖ left behind
  'test did not finish before its parent and was cancelled'

✖ is cancelled
  'test did not finish before its parent and was cancelled'

✖ broken hook
  Error: setup

✖ is cancelled too
  'test did not finish before its parent and was cancelled'

✖ broken body
  Error: body

✖ never ends
  'Promise resolution is still pending but the event loop has already resolved'

✖ never starts
  'Promise resolution is still pending but the event loop has already resolved'
