# Prints a million lines, one call for each.
for i in range(1000000):
    print(f"line {i}")
