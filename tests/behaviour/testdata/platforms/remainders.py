# Remainders with many values alive at once, in each integer width that the interpreter uses.
import datetime, decimal, hashlib, math, sqlite3

values = [(-1) ** i * (i * 2654435761 % 2 ** (i % 90 + 1) + 1) for i in range(200)]
results = [(divmod(a, b), a % b, math.gcd(a, b), pow(a, 5, b)) for a in values for b in values[::7]]
results += [str(decimal.Decimal(a) / b) for a in values for b in values[::31]]
results += [str(datetime.datetime(1, 1, 1) + datetime.timedelta(microseconds=a % 10**17)) for a in values]
db = sqlite3.connect(":memory:")
small = [a for a in values if abs(a) < 2**62]
results += [db.execute("select ? % ?", (a, b)).fetchone() for a in small for b in small[::17]]
print(len(results), hashlib.sha256(repr(results).encode()).hexdigest())
