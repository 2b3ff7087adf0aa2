from tabulate import tabulate

for style in ("github", "grid", "html"):
    print(tabulate([["nut", 3e9, 0.125], ["bolt", 12, None]], ["item", "count", "price"], style, floatfmt=".2f"))
