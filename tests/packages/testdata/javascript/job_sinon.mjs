import { expect } from 'chai';
import sinon from 'sinon';
const clock = sinon.useFakeTimers(1000), spy = sinon.spy();
setTimeout(spy, 500, 'late');
await clock.tickAsync(600);
console.log(spy.args, Date.now());
clock.restore();
try { expect({ a: [1] }).to.deep.equal({ a: [2] }); } catch (error) { console.log(error.message); }
