// JSON: encoding and decoding nested records.
function main() {
  let records = Array.from({ length: 4000 }, (_, i) => ({
    id: i,
    name: `item "${i}"`,
    price: (i % 500) + 0.25,
    active: i % 3 === 0,
    tags: ['new', 'sale', `shelf-${i % 40}`],
    owner: { id: i % 97, email: `user${i % 97}@example.org`, note: null },
  }));
  let total = 0;
  for (let round = 0; round < 2; round++) {
    const text = JSON.stringify(records);
    records = JSON.parse(text);
    total += text.length + records.reduce((sum, record) => sum + (record.active ? record.owner.id : 0), 0);
  }
  console.log(total);
}

main();
