# Recursion, closures, keyword arguments and methods.
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def scale(value, factor=2, offset=0):
    return value * factor + offset


def adder(step):
    def add(value):
        return value + step

    return add


class Account:
    def __init__(self):
        self.balance = 0

    def deposit(self, amount):
        self.balance = (self.balance + amount) % 1000003


def main():
    add = adder(3)
    account = Account()
    for i in range(100000):
        account.deposit(scale(add(i), offset=1))
    print(fib(27), account.balance)


main()
