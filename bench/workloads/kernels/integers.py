# Integer loops: Collatz chains, a sieve and a rolling checksum.
def longest_chain(limit):
    best = 0
    for start in range(1, limit):
        n, steps = start, 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        if steps > best:
            best = steps
    return best


def count_primes(limit):
    prime = [True] * limit
    count = 0
    for i in range(2, limit):
        if prime[i]:
            count += 1
            for j in range(i * 2, limit, i):
                prime[j] = False
    return count


def checksum(count):
    total = 0
    for i in range(count):
        total = (total * 31 + (i ^ (i >> 3))) & 0xFFFFFF
    return total


print(longest_chain(4500), count_primes(200000), checksum(200000))
