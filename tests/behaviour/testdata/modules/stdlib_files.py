import getpass, grp, os, pwd, resource, shutil, socket, sys, sysconfig, tempfile
from datetime import datetime, timezone
from pathlib import Path

os.chdir(tempfile.mkdtemp(dir="."))
home = os.getcwd()
Path("tree/sub").mkdir(parents=True)
tool = Path("tree/sub/tool")
tool.write_text("#!/bin/sh\n")
print(shutil.which("tool", path="tree/sub"))
tool.chmod(0o755)
print(shutil.which("tool", path="tree/sub"))

late = datetime(2100, 1, 2, tzinfo=timezone.utc).timestamp()
os.utime(tool, (late, late))
shutil.copytree("tree", "copy")
shutil.move("copy", "moved")
status = os.stat(shutil.copy2("moved/sub/tool", "again"))
print(oct(status.st_mode), datetime.fromtimestamp(status.st_mtime, timezone.utc))
for kind in "zip", "tar", "gztar", "bztar", "xztar":
    options = {} if kind == "zip" else {"filter": "tar"}
    shutil.unpack_archive(shutil.make_archive("packed", kind, "tree"), kind, **options)
    print(kind, [path.as_posix() for path in sorted(Path(kind).rglob("*"))])

with tempfile.NamedTemporaryFile("w", delete=False) as file:
    file.write("published")
os.replace(file.name, "result")
print(Path("result").read_text(), os.path.exists(file.name))

usage = shutil.disk_usage(".")
print(0 < usage.free < usage.total, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 1000)
print(tool.owner() == pwd.getpwuid(os.getuid()).pw_name, tool.group() == grp.getgrgid(os.getgid()).gr_name)
print(bool(getpass.getuser()), Path.home().is_dir(), shutil.get_terminal_size((70, 20)))
print([path for path in sysconfig.get_paths().values() if "//" in path])
print(bool(socket.gethostname()), socket.inet_ntoa(socket.inet_aton("10.0.0.1")))
shutil.chown(tool, tool.owner())

for name in "statistics", "calendar", "tempfile":
    Path(f"tree/{name}.py").write_text("OURS = True\n")
Path("moved/difflib.py").write_text("OURS = True\n")
sys.path.insert(0, "tree")
sys.path = ["moved"] + sys.path
import difflib, statistics, tempfile

print([hasattr(module, "OURS") for module in (difflib, statistics, tempfile)])
os.chdir("..")
shutil.rmtree(home)
print(os.path.exists(home))
