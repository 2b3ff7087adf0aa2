import os
import stat

os.makedirs("a/b")
os.chdir("a/b/..")
assert os.getcwd() == "/scratch/a"
assert os.path.exists(".")
assert not os.path.exists("")

with open("file", "w") as file:
    assert os.fstat(file.fileno()).st_mode & stat.S_IWUSR
os.chmod("file", 0o444)
assert stat.S_IMODE(os.stat("file").st_mode) == 0o444
os.chmod("file", 0o644)

os.utime("file", (2**32, 2**32))
assert os.stat("file").st_mtime == 2**32
print("ok")
