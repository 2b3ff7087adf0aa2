import random

random.seed(1)
print(random.sample(range(10**9, 10**10), 2), random.choices(range(10**11, 0, -7), k=2))
print(random.Random(2).sample(population=range(5), k=5), random.sample(range(0), 0), random.sample("ab", 3, counts=[2, 2]))
