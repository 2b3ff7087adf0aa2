# Loads two CSV files into SQLite, then indexes, joins and groups them.
import csv
import sqlite3

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT)")
db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, quantity INTEGER, cents INTEGER)")
for table, marks in (("customers", "?, ?, ?"), ("orders", "?, ?, ?, ?")):
    with open(f"{table}.csv", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
db.execute("CREATE INDEX by_customer ON orders (customer)")
db.commit()
query = """
    SELECT country, SUM(quantity * cents) FROM customers JOIN orders ON orders.customer = customers.id
    GROUP BY country ORDER BY country
"""
for country, revenue in db.execute(query):
    print(country, revenue)
