import sqlite3

writer = sqlite3.connect("a.db")
reader = sqlite3.connect("a.db", timeout=0)
writer.executescript("""
    pragma journal_mode = wal;
    create virtual table words using fts5(text);
    create virtual table boxes using rtree(id, low, high);
    insert into words values ('hello there');
""")
query = "select text, sqrt(4), '[1]' ->> 0 from words('hello')"
assert reader.execute(query).fetchall() == [("hello there", 2.0, 1)]

writer.execute("begin immediate")
sqlite3.connect("other.db", timeout=0).execute("begin immediate")
try:
    reader.execute("begin immediate")
except sqlite3.OperationalError as error:
    assert str(error) == "database is locked"
    print("ok")
