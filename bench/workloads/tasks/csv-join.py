# Joins orders with customers, and adds up the revenue of each country.
import csv
from collections import defaultdict

with open("customers.csv", newline="") as file:
    customers = {row["id"]: row for row in csv.DictReader(file)}
revenue = defaultdict(int)
with open("orders.csv", newline="") as file:
    for order in csv.DictReader(file):
        revenue[customers[order["customer"]]["country"]] += int(order["quantity"]) * int(order["cents"])
for country in sorted(revenue):
    print(country, revenue[country])
