import os, sqlite3, tempfile

for mode in 0o600, 0o664:
    for journal in "delete", "wal":
        fd, path = tempfile.mkstemp()
        os.fchmod(fd, mode)
        db = sqlite3.connect(path)
        db.executescript(f"pragma journal_mode={journal}; create table t(doc); insert into t values('[1, 2]')")
        print(oct(mode), journal, db.execute("select sum(value) from t, json_each(doc)").fetchone())
        db.close()
        os.remove(path)
