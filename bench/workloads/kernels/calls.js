// Recursion, closures, default arguments and methods.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function scale(value, factor = 2, offset = 0) {
  return value * factor + offset;
}

const adder = (step) => (value) => value + step;

class Account {
  constructor() {
    this.balance = 0;
  }

  deposit(amount) {
    this.balance = (this.balance + amount) % 1000003;
  }
}

function main() {
  const add = adder(3);
  const account = new Account();
  for (let i = 0; i < 150000; i++) account.deposit(scale(add(i), 2, 1));
  console.log(fib(27), account.balance);
}

main();
