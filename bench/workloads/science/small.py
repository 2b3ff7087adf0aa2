import pandas as pd

sales = pd.DataFrame(
    {"region": ["north", "south", "north", "east", "south"], "units": [3, 5, 2, 7, 1]}
)
for region, units in sales.groupby("region")["units"].sum().items():
    print(region, units)
