// Joins orders with customers, and adds up the revenue of each country.
const fs = require('fs');

function readTable(name) {
  const [header, ...rows] = fs.readFileSync(name, 'utf8').trimEnd().split('\n').map((line) => line.split(','));
  return rows.map((row) => Object.fromEntries(header.map((column, i) => [column, row[i]])));
}

const customers = new Map(readTable('customers.csv').map((row) => [row.id, row]));
const revenue = {};
for (const order of readTable('orders.csv')) {
  const { country } = customers.get(order.customer);
  revenue[country] = (revenue[country] ?? 0) + Number(order.quantity) * Number(order.cents);
}
for (const country of Object.keys(revenue).sort()) console.log(country, revenue[country]);
