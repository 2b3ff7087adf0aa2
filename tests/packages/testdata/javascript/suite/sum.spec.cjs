const assert = require('assert');

describe('sum', () => {
  let terms;
  beforeEach(() => { terms = [1, 2]; });
  it('adds', () => assert.strictEqual(terms[0] + terms[1], 3));
  it('calls back', (done) => { setTimeout(done, 5); });
  it('is pending');
});
