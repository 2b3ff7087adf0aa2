from importlib import metadata

from packaging.requirements import Requirement
from packaging.version import Version

print(sorted(map(Version, ["1.10", "1.9.post1", "1.10rc1"])))
for line in metadata.requires("flask"):
    needed = Requirement(line)
    if needed.marker is None:
        print(needed.name, metadata.version(needed.name) in needed.specifier)
print(sorted(point.name for point in metadata.entry_points(group="pytest11")))
