// Each change and look-up takes the same time however long the query is.
const address = new URL('http://example.invalid/');
const params = address.searchParams;
const COUNT = 6000;
for (let i = 0; i < COUNT; i++) params.set(`k${i}`, i);
for (let i = 0; i < COUNT; i++) if (!params.has('tag', i >> 1)) params.append('tag', params.get(`k${i >> 1}`));
console.log(params.size, address.href.length);
for (let i = 1; i < COUNT; i++) {
  params.delete(`k${i}`);
  params.delete('tag', i);
}
console.log(address.href);
