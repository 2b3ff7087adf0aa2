# What Windows does in its own way: names, modes, times, and the order of its errors.
import errno, os, stat


def attempt(label, action):
    try:
        print(label, action())
    except OSError as error:
        print(label, errno.errorcode[error.errno])


def write(name, text="text"):
    with open(name, "w") as file:
        file.write(text)


names = ["a\\b", "c:d", "NUL", "con.txt", "dot.", "space ", "q?*", '<|">', "tab\t", "é✓", "x" * 200]
os.mkdir("names")
for name in names:
    write("names/" + name, name)
print(sorted(os.listdir("names")) == sorted(names), all(open("names/" + name).read() == name for name in names))
deep = "/".join(["folder-with-a-long-name"] * 20)
os.makedirs(deep)
write(deep + "/file")
print(os.path.getsize(deep + "/file"))

write("file")
os.makedirs("full/inner")
os.mkdir("empty")
attempt("below a file", lambda: open("file/x"))
attempt("mkdir below a file", lambda: os.mkdir("file/x"))
attempt("mkdir twice", lambda: os.mkdir("empty"))
attempt("rmdir full", lambda: os.rmdir("full"))
attempt("rmdir file", lambda: os.rmdir("file"))
attempt("rename onto full", lambda: os.rename("empty", "full"))
attempt("rename onto empty", lambda: os.rename("full", "empty"))
attempt("too long", lambda: write("x" * 256))

os.chmod("file", 0o444)
print(oct(stat.S_IMODE(os.stat("file").st_mode)))
write("other", "new")
attempt("replace read-only", lambda: os.replace("other", "file"))
os.utime("file", (1e9, 1.5e9))
print(os.stat("file").st_mtime)

reader = os.open("file", os.O_RDONLY)
attempt("chmod by a reader", lambda: os.chmod(reader, 0o640))
attempt("utime by a reader", lambda: os.utime(reader, (1e9, 1.25e9)))
attempt("fsync by a reader", lambda: os.fsync(reader))
attempt("write by a reader", lambda: os.write(reader, b"x"))
print(oct(stat.S_IMODE(os.fstat(reader).st_mode)), os.fstat(reader).st_mtime)
os.close(reader)
folder = os.open("empty", os.O_RDONLY)
attempt("fsync a folder", lambda: os.fsync(folder))
attempt("utime a folder", lambda: os.utime("empty", (1e9, 1e9)))
attempt("chmod a folder", lambda: os.chmod("empty", 0o750))
os.close(folder)

with open("log", "a+") as log:
    log.write("one\ntwo\n")
    log.truncate(4)
    log.write("three\n")
    log.seek(0)
    print(repr(log.read()))
    attempt("rename while open", lambda: os.rename("log", "moved"))
    attempt("remove while open", lambda: os.remove("moved"))
    log.seek(0)
    print(repr(log.read()))
