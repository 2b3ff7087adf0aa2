import pandas as pd

orders = pd.read_csv("orders.csv")
for quantity, cents in orders.groupby("quantity")["cents"].sum().items():
    print(quantity, cents)
