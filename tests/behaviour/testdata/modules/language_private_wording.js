// The words for a private member that is used on an object of another class.
class Account {
  #balance = 0;
  #audit() {}
  static #count() {}
  static read(other) { return other.#balance; }
  static write(other) { other.#balance = 1; }
  static audit(other) { other.#audit(); }
  static count(other) { other.#count(); }
}
for (const use of [Account.read, Account.write, Account.audit, Account.count]) {
  for (const other of [{}, use === Account.count ? Account : new Account()]) {
    try {
      use(other);
      console.log('allowed');
    } catch (error) {
      console.log(error.name, error.message);
    }
  }
}
