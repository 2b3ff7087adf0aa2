import { expect } from 'chai';

it('awaits', async () => expect(await Promise.resolve([1])).to.deep.equal([1]));
